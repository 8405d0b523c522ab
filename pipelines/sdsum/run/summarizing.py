"""Summarising a batch of dates: from their records to rows, each with its provenance."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from sdsum.dataset.provenance import Provenance
from sdsum.dataset.row_settings import RowSettings
from sdsum.dataset.rows import output_rows
from sdsum.dataset.schema import SCHEMA
from sdsum.dataset.withdrawals import read_withdrawals
from sdsum.input.date_records import DateRecords, unpack_contents
from sdsum.input.grouping import Grouped, Key, group
from sdsum.input.hashing import hash_rows, mixed
from sdsum.input.ingested import FileContents
from sdsum.run.job import Job
from sdsum.run.planning import DatePlan
from sdsum.run.redacting import Redaction, redact
from sdsum.run.totals import RunTotals
from sdsum.storage.models import ModelLocation
from sdsum_core.summaries import ROUGE_COLUMNS

_DETAILS = ["sentence_index", "start_s", "end_s", "speaker", "confidence", "features"]

type PlannedRecords = tuple[DatePlan, list[DateRecords]]


@dataclass(frozen=True)
class Summarized:
    """A batch of dates, summarised and ready to publish."""

    plans: list[DatePlan]
    grouped: Grouped
    rows: pa.Table  # one for each of its stories, or none in a dry run
    contents: dict[str, FileContents]  # of the files that `ingest` wrote, by path
    redactions: list[Redaction]
    model: ModelLocation
    totals: RunTotals


def summarize_dates(dates: Sequence[PlannedRecords], job: Job, model: ModelLocation) -> Summarized:
    plans, packed = [], []
    for plan, found in dates:
        usable = plan.input.usable(found)
        if sum(records.digest for records in usable) % 2**64 == plan.input.digest:  # or a file has changed
            plans.append(plan)
            packed += usable
    contents = unpack_contents(packed)
    grouped, redactions = redact(
        group(packed, job.settings.timed_only), contents, read_withdrawals(job.dataset), job.settings.keys
    )
    rows, totals = SCHEMA.empty_table(), RunTotals()
    if not job.dry_run:
        rows, totals = summarize_grouped(grouped, job.settings, model)
    totals = RunTotals.total([totals, RunTotals({"dates_deferred": len(dates) - len(plans)})])
    return Summarized(plans, grouped, rows, contents, redactions, model, totals)


def summarize_grouped(
    grouped: Grouped, settings: RowSettings, model: ModelLocation
) -> tuple[pa.Table, RunTotals]:
    """Return a row for each story, and the totals of their ROUGE scores."""
    from sdsum_core import Summarizer

    summarizer = Summarizer.from_settings(model.load(), settings.settings)
    if not grouped.keys:
        return SCHEMA.empty_table(), RunTotals(rouge_signature=summarizer.signature)
    summaries = summarizer.summarize_stories(grouped.stories())
    scored = ~np.isnan(summaries.rouge[:, 0]) & ~summaries.trained_on
    totals = RunTotals(
        counts={"stories_scored": int(scored.sum()), "stories_trained_on": int(summaries.trained_on.sum())},
        rouge_sums=dict(zip(ROUGE_COLUMNS, summaries.rouge[scored].sum(axis=0).tolist(), strict=True)),
        rouge_signature=summarizer.signature,
    )
    return output_rows(grouped, summaries, settings), totals


def provenance_of(grouped: Grouped, settings: RowSettings) -> list[Provenance]:
    """Return what each story's row is made from."""
    if not grouped.keys:
        return []
    sentences, firsts, ends = grouped.sentences, grouped.starts[:-1], grouped.starts[1:]
    hashes = sentences["fingerprint"].to_numpy().astype("<u4").tobytes()
    details = mixed(hash_rows([sentences[name].combine_chunks() for name in _DETAILS]))
    numbers = sentences["sentence_index"].to_numpy()
    indexes = numbers[firsts].tolist()
    for story in np.flatnonzero(numbers[ends - 1] - numbers[firsts] != ends - firsts - 1).tolist():
        indexes[story] = numbers[firsts[story] : ends[story]].tolist()
    return list(
        map(
            Provenance,
            grouped.about["revision"].to_numpy().tolist(),
            grouped.incomplete.tolist(),
            [hashes[start:end] for start, end in pairwise((grouped.starts * 4).tolist())],
            map(tuple, grouped.files),
            [settings.text] * len(firsts),
            grouped.about["channel"].to_numpy().tolist(),
            np.add.reduceat(details, firsts).astype("<u4").tolist(),
            indexes,
            strict=True,
        )
    )


def on_day(keys: Sequence[Key], day: int) -> slice:
    """Return where a day's stories lie among sorted keys."""
    return slice(bisect_left(keys, (day, "")), bisect_left(keys, (day + 1, "")))

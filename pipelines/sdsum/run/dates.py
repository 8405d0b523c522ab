"""The work on a batch of dates: summarise their stories, and add the rows to the dataset."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sdsum.dataset.merging import Verdict, judge, merge
from sdsum.dataset.partition import Partition, Provenance, Receipt, encode, read_partition
from sdsum.dataset.row_settings import RowSettings
from sdsum.dataset.rows import output_rows
from sdsum.dataset.schema import SCHEMA
from sdsum.input.date_records import DateRecords, date_of
from sdsum.input.faults import Reject
from sdsum.input.grouping import Grouped, Key, group
from sdsum.run.job import Job
from sdsum.run.planning import DatePlan, receipt_key, release
from sdsum.run.totals import RunTotals
from sdsum.storage import ConflictError
from sdsum.storage.models import ModelLocation
from sdsum_core.summaries import ROUGE_COLUMNS

WRITERS = 8  # threads, so that waits for the disk or the network overlap

Gathered = tuple[DatePlan, list[DateRecords]]


@dataclass(frozen=True)
class Summarized:
    """A batch in few objects, since Beam pickles some elements just to gauge their size."""

    plans: list[DatePlan]
    grouped: Grouped  # of its sentences, only the fingerprints
    rows: pa.Table
    outcome: RunTotals


class _Offer(NamedTuple):
    """One date as this run's input has it."""

    plan: DatePlan
    rows: pa.Table
    origins: dict[str, Provenance]
    rejects: list[Reject]
    unmatched: list[str]


class _Change(NamedTuple):
    outcome: RunTotals
    content: bytes | None = None  # None to leave the date alone, and empty to remove it
    version: str | None = None


def summarize_grouped(
    grouped: Grouped, recipe: RowSettings, model: ModelLocation
) -> tuple[pa.Table, RunTotals]:
    from sdsum_core import Summarizer

    summarizer = Summarizer.from_settings(model.load(), recipe.settings)
    if not grouped.keys:
        return SCHEMA.empty_table(), RunTotals(rouge_signature=summarizer.signature)
    summaries = summarizer.summarize_stories(grouped.stories())
    scored = ~np.isnan(summaries.rouge[:, 0]) & ~summaries.trained_on
    outcome = RunTotals(
        counts={"stories_scored": int(scored.sum()), "stories_trained_on": int(summaries.trained_on.sum())},
        rouge_sums=dict(zip(ROUGE_COLUMNS, summaries.rouge[scored].sum(axis=0).tolist(), strict=True)),
        rouge_signature=summarizer.signature,
    )
    return output_rows(grouped, summaries, recipe), outcome


def summarize_dates(dates: Sequence[Gathered], job: Job, model: ModelLocation) -> Summarized:
    plans, parcels = [], []
    for plan, gathered in dates:
        usable = [parcel for parcel in gathered if parcel.file not in plan.damaged]
        if sum(parcel.digest for parcel in usable) % 2**64 == plan.digest:  # or a file changed under us
            plans.append(plan)
            parcels += usable
    grouped = group(parcels, job.recipe.timed_only)
    rows, outcome = (
        (SCHEMA.empty_table(), RunTotals()) if job.dry_run else summarize_grouped(grouped, job.recipe, model)
    )

    slim = replace(grouped, sentences=grouped.sentences.select(["fingerprint"]), references=[])
    deferred = RunTotals({"dates_deferred": len(dates) - len(plans)})
    return Summarized(plans, slim, rows, RunTotals.total([outcome, deferred]))


def _offers(summarized: Summarized, recipe: RowSettings) -> Iterator[_Offer]:
    grouped = summarized.grouped
    origins = _origins(grouped, recipe)
    rejects: dict[object, list[Reject]] = {}
    for reject in grouped.rejects:
        rejects.setdefault(reject.broadcast_date, []).append(reject)
    for plan in summarized.plans:
        stories, strays = (_of_day(keys, plan.day) for keys in (grouped.keys, grouped.unmatched))
        yield _Offer(
            plan,
            summarized.rows[stories],
            dict(origins[stories]),
            rejects.get(date_of(plan.day), []),
            [story_id for _, story_id in grouped.unmatched[strays]],
        )


def _of_day(keys: list[Key], day: int) -> slice:
    return slice(bisect_left(keys, (day, "")), bisect_left(keys, (day + 1, "")))


def _origins(grouped: Grouped, recipe: RowSettings) -> list[tuple[str, Provenance]]:
    hashes = grouped.sentences["fingerprint"].to_numpy().astype("<u4").tobytes()
    return [
        (story_id, Provenance(revision, incomplete, hashes[start:end], tuple(files), recipe.text))
        for (_, story_id), revision, incomplete, (start, end), files in zip(
            grouped.keys,
            grouped.about["revision"].to_numpy().tolist(),
            grouped.incomplete.tolist(),
            pairwise((grouped.starts * 4).tolist()),
            grouped.files,
            strict=True,
        )
    ]


def publish_dates(summarized: Summarized, job: Job) -> RunTotals:
    """Safe to repeat, and to run beside other runs: a date that changed meanwhile is merged again."""
    storage, signature = job.dataset.storage, summarized.outcome.rouge_signature

    def commit(offer: _Offer, change: _Change) -> RunTotals:
        path = job.dataset.partition_path(date_of(offer.plan.day))
        while True:
            try:
                if change.content:
                    storage.write(path, change.content, replacing=change.version)
                elif change.content is not None and change.version:
                    storage.delete(path, change.version)
                return change.outcome
            except ConflictError:
                change = _change(offer, job, signature)

    offers = list(_offers(summarized, job.recipe))
    changes = [_change(offer, job, signature) for offer in offers]
    with ThreadPoolExecutor(WRITERS) as writers:
        return RunTotals.total([summarized.outcome, *writers.map(commit, offers, changes)])


def _change(offer: _Offer, job: Job, rouge_signature: str) -> _Change:
    day = date_of(offer.plan.day)
    stored, version = read_partition(job.dataset, day)
    set_aside = {reject.story_id or "" for reject in offer.rejects}
    verdict = judge(
        stored.origins,
        offer.origins,
        set_aside,
        job.force,
        job.inputs.vouches_for if offer.plan.prune else None,
    )
    receipt = Receipt(
        stories=len(offer.origins) + len(set_aside & stored.origins.keys()),
        rejects=[[reject.file, reject.reason, reject.story_id or ""] for reject in offer.rejects],
        unmatched=offer.unmatched,
        release=release() if offer.rejects else None,
    )
    taken, content = len(verdict.added) + len(verdict.replaced), None
    if job.dry_run:
        changed = bool(taken or verdict.pruned)
    else:
        receipts = {receipt_key(job, offer.plan.digest): receipt} if offer.origins or offer.rejects else {}
        merged = merge(stored, Partition(offer.rows, offer.origins, receipts), verdict)
        if changed := merged is not stored:
            content = encode(merged, job.recipe, rouge_signature) if merged.origins else b""
    unmatched = [story_id for story_id in offer.unmatched if story_id not in stored.origins]
    counts = {
        "dates_written" if changed else "dates_unchanged": int(changed or bool(stored.origins)),
        "stories_written" if changed else "stories_unchanged": taken,
        "stories_read": len(offer.origins) + len(set_aside),
        "stories_outdated": len(verdict.outdated),
        "stories_partial": len(verdict.partial),
        "stories_pruned": len(verdict.pruned),
        "references_unmatched": len(unmatched),
    }
    outcome = RunTotals(
        counts,
        rejects=offer.rejects,
        unmatched=[f"{day}/{story_id}" for story_id in unmatched],
        changes={day: _in_words(verdict) if job.dry_run else ""} if changed else {},
    )
    return _Change(outcome, content, version)


def _in_words(verdict: Verdict) -> str:
    amounts = {"add": len(verdict.added), "redo": len(verdict.replaced), "prune": len(verdict.pruned)}
    words = ", ".join(f"{verb} {amount:,}" for verb, amount in amounts.items() if amount)
    return f"{words} ({', '.join(verdict.pruned)})" if verdict.pruned else words

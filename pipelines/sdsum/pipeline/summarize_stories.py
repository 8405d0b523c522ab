"""The transform for users' own pipelines."""

import logging
import os
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import apache_beam as beam
from apache_beam.metrics import Metrics

from sdsum.dataset.row_settings import RowSettings
from sdsum.input.date_records import DateRecords, date_of
from sdsum.input.dicts import read_dicts
from sdsum.input.faults import Reject
from sdsum.input.grouping import group
from sdsum.input.records import REFERENCES, SENTENCES, RecordType
from sdsum.pipeline.steps import NAMESPACE, batched, count, forked, side_input
from sdsum.run.dates import summarize_grouped
from sdsum.run.totals import RunTotals
from sdsum.storage.models import ModelLocation
from sdsum_core.settings import Limit, RougeUnit

RECORDS_A_PARCEL = 10_000


@dataclass(eq=False)
class SummarizeStories(beam.PTransform):
    """Sentence records in, in any order; one row a story out, as a dict with its `broadcast_date`.

    Records have the fields of `schemas/sentence.avsc`, and `references` is a PCollection with those of
    `schemas/reference.avsc`. `model` is a folder that the workers can read; whatever is left out comes
    from it. What is set aside is logged and counted, or handed over by `with_rejects()`.
    """

    model: str | os.PathLike[str] | None = None
    _: KW_ONLY
    references: beam.PCollection | None = None
    method: str | None = None
    vectors: str | None = None
    ratio: float | None = None
    max_sentences: int | None = None
    max_chars: int | None = None
    max_seconds: float | None = None
    rouge_unit: RougeUnit | None = None
    gives_rejects: bool = False

    def __post_init__(self) -> None:
        self._location = ModelLocation.find(self.model)
        manifest = self._location.manifest
        limit = Limit.given(self.ratio, self.max_sentences, self.max_chars, self.max_seconds)
        self._recipe = RowSettings(
            manifest.model_id, manifest.settings(self.method, self.vectors, limit, self.rouge_unit)
        )

    def with_rejects(self) -> Self:
        """Gives `rows, rejects`. A reject has a `reason`, and maybe a `broadcast_date` and `story_id`."""
        return replace(self, gives_rejects=True)

    def expand(self, sentences: beam.PCollection) -> Any:
        given = {SENTENCES: sentences} | (
            {REFERENCES: self.references} if self.references is not None else {}
        )
        read = [
            forked(
                records | f"Batch {kind.name}s" >> beam.BatchElements(RECORDS_A_PARCEL, RECORDS_A_PARCEL),
                f"Pack {kind.name}s",
                beam.FlatMap(_pack, kind),
            )
            for kind, records in given.items()
        ]
        dates = (
            [parcels for parcels, _ in read]
            | "Parcels" >> beam.Flatten()
            | "Key" >> beam.Map(lambda parcel: (parcel.day, parcel)).with_output_types(tuple[int, Any])
            | "Group by date" >> beam.GroupByKey()
            | "Gather" >> beam.MapTuple(lambda _, parcels: list(parcels))
            | "Batch dates" >> batched(lambda parcels: sum(len(parcel.content) for parcel in parcels))
        )
        model = side_input(sentences.pipeline, self._location)
        rows, unfit = forked(dates, "Summarize", beam.FlatMap(_summarize, self._recipe, model))
        rejects = (
            [unfit, *(unusable for _, unusable in read)]
            | "Rejects" >> beam.Flatten()
            | "Note rejects" >> beam.Map(_note, not self.gives_rejects)
        )
        return (rows, rejects) if self.gives_rejects else rows


def _pack(records: list[Any], kind: RecordType) -> Iterator[Any]:
    for item in read_dicts(records, kind):
        yield beam.TaggedOutput("aside", item) if isinstance(item, Reject) else item


def _summarize(dates: list[list[DateRecords]], recipe: RowSettings, model: ModelLocation) -> Iterator[Any]:
    grouped = group([parcel for parcels in dates for parcel in parcels], recipe.timed_only)
    rows, outcome = summarize_grouped(grouped, recipe, model)
    counts = {"stories_written": len(rows), "references_unmatched": len(grouped.unmatched)}
    count(RunTotals(outcome.counts | counts))
    for (day, _), row in zip(grouped.keys, rows.to_pylist(), strict=True):
        yield {"broadcast_date": date_of(day), **row}
    yield from (beam.TaggedOutput("aside", reject) for reject in grouped.rejects)


def _note(reject: Reject, aloud: bool) -> Reject:
    Metrics.counter(NAMESPACE, "faults").inc()
    if aloud:
        logging.getLogger(NAMESPACE).warning("Set aside: %s", reject)
    return reject

"""The transform for users' own pipelines."""

import itertools
import logging
import os
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.transforms.window import GlobalWindows

from sdsum.dataset.row_settings import RowSettings
from sdsum.input.date_records import DateRecords, date_of
from sdsum.input.dicts import read_dicts
from sdsum.input.faults import Reject
from sdsum.input.grouping import group
from sdsum.input.records import REFERENCES, SENTENCES, RecordType
from sdsum.pipeline.steps import NAMESPACE, batched, count, forked, side_input
from sdsum.pipeline.streaming import CLOSED_S, DueStory, due_stories, keyed_by_story, with_key
from sdsum.run.ready_rows import MadeWith
from sdsum.run.summarizing import summarize_grouped
from sdsum.run.totals import RunTotals
from sdsum.storage.models import ModelLocation
from sdsum_core.errors import UsageError
from sdsum_core.settings import Limit, RougeUnit

RECORDS_A_BATCH = 10_000
STORIES_A_BATCH = 1000

type _RowsAndRejects = tuple[beam.PCollection, list[beam.PCollection]]


@dataclass(eq=False)
class SummarizeStories(beam.PTransform):
    """Sentence records in, in any order; one row a story out, as a dict with its `broadcast_date`.

    Records have the fields of `schemas/sentence.avsc`, and `references` is a bounded PCollection with those
    of `schemas/reference.avsc`. `model` is a folder that the workers can read; whatever is left out comes
    from it. What is set aside is logged and counted, or handed over by `with_rejects()`.

    In unbounded input, a story is summarised once none of its sentences has come for `quiet_s` seconds of
    event time. For `late_s` more, a new sentence or revision gives its row again; the row with the higher
    (`revision`, `sentence_count`) is the newer. The input's windows are ignored.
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
    transcripts: bool = False
    quiet_s: float = 60
    late_s: float = 86_400
    gives_rejects: bool = False

    def __post_init__(self) -> None:
        if not (0 < self.quiet_s <= CLOSED_S and 0 <= self.late_s <= CLOSED_S):
            raise UsageError("quiet_s must be above 0, late_s at least 0, and neither more than a year")
        self._model = ModelLocation.find(self.model)
        manifest = self._model.manifest
        limit = Limit.given(self.ratio, self.max_sentences, self.max_chars, self.max_seconds)
        settings = manifest.settings(self.method, self.vectors, limit, self.rouge_unit)
        self._settings = RowSettings(manifest.model_id, settings, self.transcripts)

    @property
    def made_with(self) -> MadeWith:
        return self._model, self._settings.settings

    def with_rejects(self) -> Self:
        """Return a transform that gives `rows, rejects`.

        A reject has a `reason`, and maybe a `broadcast_date` and `story_id`.
        """
        return replace(self, gives_rejects=True)

    def expand(self, sentences: beam.PCollection) -> Any:
        given = {SENTENCES: sentences}
        if self.references is not None:
            if not self.references.is_bounded:
                raise UsageError("references must be bounded; read them from files or a table")
            given[REFERENCES] = self.references
        given = {kind: in_one_window(records, f"Unwindow {kind.name}s") for kind, records in given.items()}
        model = side_input(sentences.pipeline, self._model)
        rows, set_aside = (self._in_batch if sentences.is_bounded else self._in_stream)(given, model)
        rejects = noted(set_aside | "Rejects" >> beam.Flatten(), aloud=not self.gives_rejects)
        return (rows, rejects) if self.gives_rejects else rows

    def _in_batch(self, given: dict[RecordType, beam.PCollection], model: Any) -> _RowsAndRejects:
        """Group by date, which moves far fewer elements than grouping by story."""
        read = [
            forked(
                records | f"Batch {kind.name}s" >> beam.BatchElements(RECORDS_A_BATCH, RECORDS_A_BATCH),
                f"Pack {kind.name}s",
                beam.FlatMap(_pack, kind),
            )
            for kind, records in given.items()
        ]
        dates = (
            [packed for packed, _ in read]
            | "Records" >> beam.Flatten()
            | "Key" >> beam.Map(lambda records: (records.day, records)).with_output_types(tuple[int, Any])
            | "Group by date" >> beam.GroupByKey()
            | "Gather" >> beam.MapTuple(lambda _, parts: list(parts))
            | "Batch dates" >> batched(lambda parts: sum(len(records.content) for records in parts))
            | "Join dates" >> beam.Map(lambda dates: [records for parts in dates for records in parts])
        )
        rows, unfit = forked(dates, "Summarize", beam.FlatMap(_summarize, self._settings, model))
        return rows, [unfit, *(unusable for _, unusable in read)]

    def _in_stream(self, given: dict[RecordType, beam.PCollection], model: Any) -> _RowsAndRejects:
        due, rejects = due_stories(given[SENTENCES], self.quiet_s, self.late_s)
        references = None
        if REFERENCES in given:
            named, unusable = forked(given[REFERENCES], "Name references", beam.FlatMap(keyed_by_story))
            references = beam.pvalue.AsMultiMap(with_key(named, "Key references", str))
            rejects.append(unusable)
        rows, unfit = forked(
            due, "Summarize", beam.FlatMap(_summarize_due, references, self._settings, model)
        )
        return rows, [unfit, *rejects]


def in_one_window(elements: beam.PCollection, label: str) -> beam.PCollection:
    """Return the elements in the global window, so that a user's windows cannot divide a story or a date."""
    return (
        elements if elements.windowing.is_default() else elements | label >> beam.WindowInto(GlobalWindows())
    )


def noted(rejects: beam.PCollection, aloud: bool) -> beam.PCollection:
    """Return the same rejects, counted and perhaps logged."""
    return rejects | "Note rejects" >> beam.Map(_note, aloud)


def _pack(records: list[Any], kind: RecordType) -> Iterator[Any]:
    for item in read_dicts(records, kind):
        yield beam.TaggedOutput("aside", item) if isinstance(item, Reject) else item


def _summarize_due(
    stories: list[DueStory], references: Any, settings: RowSettings, model: ModelLocation
) -> Iterator[Any]:
    for batch in itertools.batched(stories, STORIES_A_BATCH, strict=False):
        given = {SENTENCES: [sentence for story in batch for sentence in story.sentences]}
        if references is not None:
            given[REFERENCES] = [record for story in batch for _, record in references[str(story.key)]]
        packed = [item for kind, records in given.items() if records for item in _pack(records, kind)]
        yield from _summarize([item for item in packed if isinstance(item, DateRecords)], settings, model)
        yield from (item for item in packed if not isinstance(item, DateRecords))


def _summarize(records: list[DateRecords], settings: RowSettings, model: ModelLocation) -> Iterator[Any]:
    grouped = group(records, settings.timed_only)
    rows, totals = summarize_grouped(grouped, settings, model)
    counts = {"stories_written": len(rows), "references_unmatched": len(grouped.unmatched)}
    count(RunTotals(totals.counts | counts))
    for (day, _), row in zip(grouped.keys, rows.to_pylist(), strict=True):
        yield {"broadcast_date": date_of(day), **row}
    yield from (beam.TaggedOutput("aside", reject) for reject in grouped.rejects)


def _note(reject: Reject, aloud: bool) -> Reject:
    Metrics.counter(NAMESPACE, "faults").inc()
    if aloud:
        logging.getLogger(NAMESPACE).warning("Set aside: %s", reject)
    return reject

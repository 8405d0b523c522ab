"""The transform that publishes a user's own rows as a dataset."""

import os
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from sdsum.dataset.layout import Dataset
from sdsum.input.date_records import date_of, day_of
from sdsum.input.dicts import as_record
from sdsum.input.faults import Reject
from sdsum.pipeline.steps import forked
from sdsum.pipeline.streaming import GatherDue, with_key
from sdsum.pipeline.summarize_stories import STORIES_A_BATCH, SummarizeStories, in_one_window, noted
from sdsum.run.ready_rows import DatedRow, MadeWith, publish_rows
from sdsum.storage import absolute
from sdsum.storage.beam_private import transforms_before
from sdsum.tables import cells
from sdsum_core.errors import UsageError


@dataclass(eq=False)
class WriteDataset(beam.PTransform):
    """Rows of `SummarizeStories` in, bounded or not; out come rejects, for the rows that were not stored.

    `folder` is a local folder that all workers share, or on `gs://` or `s3://`. Rows are merged into it as
    `sdsum summarize` merges them, so a pipeline can be run again, or beside another run.
    """

    folder: str | os.PathLike[str]

    def __post_init__(self) -> None:
        if not os.fspath(self.folder) or os.path.isfile(self.folder):
            raise UsageError(f"{os.fspath(self.folder)!r} is not a folder; name a new or an existing one")

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        dated, undated = forked(in_one_window(rows, "Unwindow"), "Date", beam.FlatMap(_keyed_by_day))
        by_date = beam.GroupByKey() if rows.is_bounded else beam.ParDo(GatherDue())
        sources = [step.made_with for step in transforms_before(rows) if isinstance(step, SummarizeStories)]
        made_with = sources[0] if sources and all(other == sources[0] for other in sources) else None
        kept_out = (
            with_key(dated, "Key by date", int)
            | "Group by date" >> by_date
            | "Rows of a date" >> beam.MapTuple(lambda day, rows: [(date_of(day), row) for row in rows])
            | "Batch dates" >> beam.BatchElements(STORIES_A_BATCH, STORIES_A_BATCH, element_size_fn=len)
            | "Publish" >> beam.FlatMap(_publish, Dataset(absolute(self.folder)), made_with)
        )
        return noted((undated, kept_out) | "Rejects" >> beam.Flatten(), aloud=True)


def _keyed_by_day(row: Any) -> Iterator[Any]:
    try:
        record = as_record(row)
        day = day_of(cells.date(record["broadcast_date"]))
    except AttributeError, KeyError, ValueError:
        reason = f"not a summary row with a broadcast_date: {reprlib.repr(row)}"
        yield beam.TaggedOutput("aside", Reject("", reason))
    else:
        yield day, record


def _publish(dates: list[list[DatedRow]], dataset: Dataset, made_with: MadeWith | None) -> list[Reject]:
    return publish_rows(dataset, [row for rows in dates for row in rows], made_with)

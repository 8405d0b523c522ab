"""The transforms that every runner shares."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from sdsum.input.date_records import records_of
from sdsum.input.options import Fields
from sdsum.input.reading import FileDigest, PickledWhole, Piece, read_pieces
from sdsum.input.spill import BATCH_BYTES
from sdsum.run.job import Job
from sdsum.run.offers import publish_dates
from sdsum.run.summarizing import PlannedRecords, summarize_dates
from sdsum.run.totals import RunTotals
from sdsum.storage.models import ModelLocation
from sdsum_core.errors import SdsumError

NAMESPACE = "sdsum"


@dataclass(eq=False)
class ReadPieces(beam.PTransform):
    """Turns batches of pieces into a pair: lists of DateRecords, and a list of digests for each batch."""

    fields: Fields

    def expand(self, batches: beam.PCollection) -> Any:
        return forked(batches, "Read", beam.FlatMap(_read, self.fields))


def _read(pieces: Sequence[Piece], fields: Fields) -> Iterator[Any]:
    digests = PickledWhole[FileDigest]()
    for item in read_pieces(pieces, fields):
        if isinstance(item, FileDigest):
            digests.append(item)
        else:
            yield item
    Metrics.counter(NAMESPACE, "bytes_read").inc(sum(piece.end - piece.start for piece in pieces))
    Metrics.counter(NAMESPACE, "records_read").inc(sum(records_of(d.totals) + d.keyless for d in digests))
    yield beam.TaggedOutput("aside", digests)


@dataclass(eq=False)
class SummarizeAndPublish(beam.PTransform):
    """Turns batches of planned dates, each with its records, into RunTotals."""

    job: Job
    model: ModelLocation

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        model = side_input(batches.pipeline, self.model)
        return batches | "Summarize and publish" >> beam.Map(_summarize_and_publish, self.job, model)


def _summarize_and_publish(dates: Sequence[PlannedRecords], job: Job, model: ModelLocation) -> RunTotals:
    """One step, since Beam would pickle what passed between two just to gauge its size."""
    return publish_dates(summarize_dates(dates, job, model), job)


def forked(
    inputs: beam.PCollection, label: str, step: beam.ParDo
) -> tuple[beam.PCollection, beam.PCollection]:
    """Return a step's main output, and what it tags `aside`."""
    outputs = inputs | label >> step.with_outputs("aside", main="onward")
    return outputs.onward, outputs.aside


def batched(size_of: Callable[[Any], int]) -> beam.PTransform:
    """Return a transform that puts small dates together, since each call to summarise has a fixed cost."""
    return beam.BatchElements(BATCH_BYTES, BATCH_BYTES, element_size_fn=size_of)


def side_input(pipeline: beam.Pipeline, model: ModelLocation) -> Any:
    return beam.pvalue.AsSingleton(single(pipeline, "Model", model))


def single(pipeline: beam.Pipeline, label: str, value: object) -> beam.PCollection:
    """Return a collection of one element. It has fewer stages than `beam.Create`."""
    return pipeline | f"Start {label}" >> beam.Impulse() | label >> beam.Map(_second, value)


def _second(impulse: bytes, value: Any) -> Any:
    return value


def count(totals: RunTotals) -> RunTotals:
    """Add the totals to Beam's counters, and return them."""
    for name, amount in totals.counts.items():
        Metrics.counter(NAMESPACE, name).inc(amount)
    Metrics.counter(NAMESPACE, "faults").inc(len(totals.rejects))
    return totals


@contextmanager
def plain_errors() -> Iterator[None]:
    """Raise an expected fault as the step raised it, without the wrapping that Beam adds."""
    try:
        yield
    except Exception as error:
        original: BaseException | None = error
        while original and "[while running " in str(original):
            original = original.__context__
        raise (original if isinstance(original, SdsumError | OSError) else error) from None

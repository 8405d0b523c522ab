"""The steps that every runner shares."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from sdsum.input.files import FileDigest, Piece, read_piece
from sdsum.input.options import Fields
from sdsum.input.spill import BATCH_BYTES
from sdsum.run.dates import publish_dates, summarize_dates
from sdsum.run.job import Job
from sdsum.run.totals import RunTotals
from sdsum.storage.models import ModelLocation
from sdsum_core.errors import SdsumError

NAMESPACE = "sdsum"


@dataclass(eq=False)
class ReadPieces(beam.PTransform):
    """Pieces of files to (lists of parcels, surveys)."""

    fields: Fields

    def expand(self, pieces: beam.PCollection) -> Any:
        return forked(pieces, "Read", beam.FlatMap(_read, self.fields))


def _read(piece: Piece, fields: Fields) -> Iterator[Any]:
    for item in read_piece(piece, fields):
        if isinstance(item, FileDigest):
            Metrics.counter(NAMESPACE, "bytes_read").inc(piece.end - piece.start)
            Metrics.counter(NAMESPACE, "records_read").inc(int(item.days["records"].sum()) + item.keyless)
            yield beam.TaggedOutput("aside", item)
        else:
            yield item


@dataclass(eq=False)
class SummarizeAndPublish(beam.PTransform):
    """Batches of dates, each with its parcels, to outcomes."""

    job: Job
    model: ModelLocation

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return (
            batches
            | "Summarize" >> beam.Map(summarize_dates, self.job, side_input(batches.pipeline, self.model))
            | "Publish" >> beam.Map(publish_dates, self.job)
        )


def forked(
    inputs: beam.PCollection, label: str, step: beam.ParDo
) -> tuple[beam.PCollection, beam.PCollection]:
    """A step's main output, and what it tags `aside`."""
    outputs = inputs | label >> step.with_outputs("aside", main="onward")
    return outputs.onward, outputs.aside


def batched(size_of: Callable[[Any], int]) -> beam.PTransform:
    """Small dates are summarised together, since each call has a fixed cost."""
    return beam.BatchElements(BATCH_BYTES, BATCH_BYTES, element_size_fn=size_of)


def side_input(pipeline: beam.Pipeline, model: ModelLocation) -> Any:
    return beam.pvalue.AsSingleton(single(pipeline, "Model", model))


def single(pipeline: beam.Pipeline, label: str, value: object) -> beam.PCollection:
    return pipeline | f"Start {label}" >> beam.Impulse() | label >> beam.Map(_second, value)


def _second(impulse: bytes, value: Any) -> Any:
    return value


def count(outcome: RunTotals) -> RunTotals:
    for name, amount in outcome.counts.items():
        Metrics.counter(NAMESPACE, name).inc(amount)
    Metrics.counter(NAMESPACE, "faults").inc(len(outcome.rejects))
    return outcome


@contextmanager
def plain_errors() -> Iterator[None]:
    """Beam rewraps what a step raises, with the step's name. Expected faults read better as they were."""
    try:
        yield
    except Exception as error:
        original: BaseException | None = error
        while original and "[while running " in str(original):
            original = original.__context__
        raise (original if isinstance(original, SdsumError | OSError) else error) from None

"""The pipelines of a local run.

Beam's local runner keeps a shuffle in memory. So records are grouped by date on disk, and the work on
either side of that goes in chunks.
"""

import uuid
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from sdsum.input.options import Fields
from sdsum.input.reading import FileDigest, PickledWhole, Piece
from sdsum.input.spill import Spill
from sdsum.pipeline.steps import ReadPieces, SummarizeAndPublish, plain_errors
from sdsum.run.job import Job
from sdsum.run.planning import DatePlan
from sdsum.run.totals import RunTotals
from sdsum.storage.models import ModelLocation

# This runner works in the calling process. So a pipeline's input and results go through memory, which
# spares Beam pickling and compressing thousands of paths into the pipeline's graph.
_inputs: dict[str, Iterable[Any]] = {}
_results: dict[str, list[Any]] = {}


def read_chunk(
    fields: Fields, spill: Spill, beam_args: tuple[str, ...], batches: Sequence[list[Piece]]
) -> list[FileDigest]:
    """Read the pieces into the spill, and return their digests."""

    def build(pieces: beam.PCollection) -> beam.PCollection:
        records, digests = pieces | ReadPieces(fields)
        records | "Spill" >> beam.Map(spill.add)
        return digests

    return [digest for digests in _run(batches, build, beam_args) for digest in digests]


def summarize_chunk(
    job: Job, model: ModelLocation, spill: Spill, beam_args: tuple[str, ...], plans: Sequence[DatePlan]
) -> list[RunTotals]:
    """Summarise and publish the dates from the spill, and return the totals."""
    batches = map(PickledWhole, spill.batches(plans))  # Beam pickles some elements to gauge their size
    return _run(batches, lambda dates: dates | SummarizeAndPublish(job, model), beam_args)


@cache
def _options(beam_args: tuple[str, ...]) -> PipelineOptions:
    return PipelineOptions([*beam_args, "--no_pipeline_type_check"])


def _run(
    elements: Iterable[Any], build: Callable[[beam.PCollection], beam.PCollection], beam_args: tuple[str, ...]
) -> list[Any]:
    name = uuid.uuid4().hex
    _inputs[name], _results[name] = elements, []
    try:
        pipeline = beam.Pipeline(FnApiRunner(), _options(beam_args))
        build(pipeline | beam.Impulse() | "Chunk" >> beam.FlatMap(_input, name)) | beam.Map(_collect, name)
        with plain_errors():
            pipeline.run().wait_until_finish()
        return _results[name]
    finally:
        del _inputs[name], _results[name]


def _input(impulse: bytes, name: str) -> Iterable[Any]:
    return _inputs[name]


def _collect(result: Any, name: str) -> None:
    _results[name].append(result)

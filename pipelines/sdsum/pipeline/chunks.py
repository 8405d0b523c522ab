"""The pipelines of a local run.

Beam's local runner keeps a shuffle in memory. So records are grouped by date on disk, and the work on
either side of that goes in chunks.
"""

import uuid
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from sdsum.input.reading import FileDigest, Piece
from sdsum.input.spill import Spill
from sdsum.pipeline.steps import ReadPieces, SummarizeAndPublish, plain_errors, single
from sdsum.run.job import Job
from sdsum.run.planning import DatePlan
from sdsum.run.totals import RunTotals
from sdsum.storage.models import ModelLocation

# This runner works in the calling process, so a pipeline can hand its results back through memory.
_results: dict[str, list[Any]] = {}


def read_chunk(
    job: Job, spill: Spill, beam_args: tuple[str, ...], batches: Sequence[list[Piece]]
) -> list[FileDigest]:
    """Read the pieces into the spill, and return their digests."""

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        records, digests = (
            single(pipeline, "Chunk", batches) | beam.FlatMap() | ReadPieces(job.options.fields)
        )
        records | "Spill" >> beam.Map(spill.add)
        return digests

    return [digest for digests in _run(build, beam_args) for digest in digests]


def summarize_chunk(
    job: Job, model: ModelLocation, spill: Spill, beam_args: tuple[str, ...], plans: Sequence[DatePlan]
) -> list[RunTotals]:
    """Summarise and publish the dates from the spill, and return the totals."""

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        return (
            single(pipeline, "Chunk", plans) | beam.FlatMap(spill.batches) | SummarizeAndPublish(job, model)
        )

    return _run(build, beam_args)


@cache
def _options(beam_args: tuple[str, ...]) -> PipelineOptions:
    return PipelineOptions([*beam_args, "--no_pipeline_type_check"])


def _run(build: Callable[[beam.Pipeline], beam.PCollection], beam_args: tuple[str, ...]) -> list[Any]:
    name = uuid.uuid4().hex
    _results[name] = []
    try:
        pipeline = beam.Pipeline(FnApiRunner(), _options(beam_args))
        build(pipeline) | beam.Map(_collect, name)
        with plain_errors():
            pipeline.run().wait_until_finish()
        return _results[name]
    finally:
        del _results[name]


def _collect(result: Any, name: str) -> None:
    _results[name].append(result)

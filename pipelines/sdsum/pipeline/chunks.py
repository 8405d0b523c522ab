"""The pipelines of a local run. Beam's local runner keeps a shuffle in memory, so the grouping by date is
left to a spill on disk, and the work on either side of it goes in chunks.
"""

import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from sdsum.input.files import FileDigest, Piece
from sdsum.input.spill import BATCH_BYTES, Spill, in_batches
from sdsum.pipeline.steps import ReadPieces, SummarizeAndPublish, plain_errors, single
from sdsum.run.dates import Gathered
from sdsum.run.job import Job
from sdsum.run.planning import DatePlan
from sdsum.run.totals import RunTotals
from sdsum.storage.models import ModelLocation

# This runner works in the calling process, so a pipeline can hand its results back through memory.
_results: dict[str, list[Any]] = {}


def read_chunk(
    job: Job, spill: Spill, beam_args: tuple[str, ...], pieces: Sequence[Piece]
) -> list[FileDigest]:
    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        parcels, surveys = (
            single(pipeline, "Chunk", pieces) | beam.FlatMap() | ReadPieces(job.selection.fields)
        )
        parcels | "Spill" >> beam.Map(spill.add)
        return surveys

    return _run(build, beam_args)


def summarize_chunk(
    job: Job, model: ModelLocation, spill: Spill, beam_args: tuple[str, ...], plans: Sequence[DatePlan]
) -> list[RunTotals]:
    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        return (
            single(pipeline, "Chunk", plans) | beam.FlatMap(_gather, spill) | SummarizeAndPublish(job, model)
        )

    return _run(build, beam_args)


def _gather(plans: Sequence[DatePlan], spill: Spill) -> Iterator[list[Gathered]]:
    for batch in in_batches(plans, lambda plan: plan.cost, BATCH_BYTES):
        parcels = spill.parcels(plan.day for plan in batch)
        yield [(plan, parcels.pop(plan.day)) for plan in batch]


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

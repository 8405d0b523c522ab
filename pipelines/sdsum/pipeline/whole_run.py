"""A whole run as one job, for a cluster. Only the planning step sees all of anything: the files' surveys."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from sdsum.input.date_records import DateRecords
from sdsum.input.files import FileDigest, Piece, list_sources
from sdsum.pipeline.steps import ReadPieces, SummarizeAndPublish, batched, count, forked, single
from sdsum.run.dates import Gathered
from sdsum.run.job import Job
from sdsum.run.planning import DatePlan, pieces_for, plan_dates, recall, second_reading, skip
from sdsum.run.report import finish
from sdsum.run.totals import RunTotals
from sdsum.storage.models import ModelLocation


@dataclass(eq=False)
class SummarizeArchive(beam.PTransform):
    job: Job
    model: ModelLocation

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        job, fields, everything = (
            single(begin.pipeline, "Job", self.job),
            self.job.selection.fields,
            beam.pvalue.AsIter,
        )
        pieces, known = forked(job, "List files", beam.FlatMap(_list))
        parcels, surveys = (
            pieces | "Spread changed" >> beam.Reshuffle() | "Read changed" >> ReadPieces(fields)
        )

        plans, planned = forked(job, "Plan", beam.FlatMap(_plan, everything(known), everything(surveys)))
        stale, skipped = forked(
            plans | "Spread dates" >> beam.Reshuffle(), "Skip", beam.FlatMap(_skip, self.job)
        )

        needed = job | "Find unchanged" >> beam.FlatMap(_needed, everything(known), everything(stale))
        more, resurveys = (
            needed | "Spread unchanged" >> beam.Reshuffle() | "Read unchanged" >> ReadPieces(fields)
        )
        reread = job | "Check unchanged" >> beam.Map(second_reading, everything(resurveys))

        published = (
            [
                stale
                | "Key plans" >> beam.Map(lambda plan: (plan.day, plan)).with_output_types(tuple[int, Any]),
                parcels | "Key changed" >> beam.FlatMap(_by_day),
                more | "Key unchanged" >> beam.FlatMap(_by_day),
            ]
            | "Plans and parcels" >> beam.Flatten()
            | "Group by date" >> beam.GroupByKey()
            | "Gather" >> beam.FlatMapTuple(_gather)
            | "Batch" >> batched(lambda date: date[0].cost)
            | SummarizeAndPublish(self.job, self.model)
        )
        outcomes = [planned, skipped, reread, published]
        return (
            [part | f"Count {n}" >> beam.Map(count).with_output_types(Any) for n, part in enumerate(outcomes)]
            | "Outcomes" >> beam.Flatten()
            | "Add up" >> beam.CombineGlobally(RunTotals.total)
            | "Report" >> beam.Map(_report, self.job)
        )


def _list(job: Job) -> Iterator[Any]:
    known, pieces = recall(job, list_sources(job.inputs, job.references))
    yield from pieces
    yield from (beam.TaggedOutput("aside", survey) for survey in known)


def _plan(job: Job, known: Iterable[FileDigest], read: Iterable[FileDigest]) -> Iterator[Any]:
    plans, outcome = plan_dates(job, known, read)
    yield from plans
    yield beam.TaggedOutput("aside", outcome)


def _skip(plan: DatePlan, job: Job) -> Iterator[Any]:
    outcome = skip(job, plan)
    yield beam.TaggedOutput("aside", outcome) if outcome else plan


def _needed(job: Job, known: Iterable[FileDigest], stale: Iterable[DatePlan]) -> Iterator[Piece]:
    return pieces_for(known, {plan.day for plan in stale})


def _by_day(parcels: Iterable[DateRecords]) -> Iterator[tuple[int, Any]]:
    return ((parcel.day, parcel) for parcel in parcels)


def _gather(day: int, items: Iterable[Any]) -> Iterator[Gathered]:
    """A date without a plan needs no work."""
    plans: list[DatePlan] = []
    parcels: list[DateRecords] = []
    for item in items:
        if isinstance(item, DatePlan):
            plans.append(item)
        else:
            parcels.append(item)
    return ((plan, parcels) for plan in plans)


def _report(outcome: RunTotals, job: Job) -> str:
    return str(finish(job, outcome)["status"])

"""The driver that makes a whole run one job, for a cluster.

Only the steps that plan see all of anything, and that is the files' digests.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import apache_beam as beam

from sdsum.input.date_records import DateRecords
from sdsum.pipeline.steps import ReadPieces, SummarizeAndPublish, batched, count, forked, single
from sdsum.run.job import Job
from sdsum.run.planning import DatePlan
from sdsum.run.report import finish
from sdsum.run.steps import Step, run_steps
from sdsum.run.summarizing import PlannedRecords
from sdsum.run.totals import RunTotals
from sdsum.storage.models import ModelLocation

type Pair = tuple[beam.PCollection, beam.PCollection]


@dataclass(eq=False)
class SummarizeArchive(beam.PTransform):
    job: Job
    model: ModelLocation

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        return run_steps(_JobDriver(self.job, self.model, single(begin.pipeline, "Job", self.job)))


@dataclass
class _JobDriver:
    job: Job
    model: ModelLocation
    start: beam.PCollection  # the job, as the one element
    records: list[beam.PCollection] = field(default_factory=list)

    def once(self, step: Step, *inputs: beam.PCollection) -> Pair:
        return forked(self.start, step.__name__, beam.FlatMap(_once, step, *map(beam.pvalue.AsIter, inputs)))

    def each(self, step: Step, items: beam.PCollection) -> Pair:
        spread = items | f"Spread for {step.__name__}" >> beam.Reshuffle()
        return forked(spread, step.__name__, beam.FlatMap(_each, step, self.job))

    def read(self, label: str, batches: beam.PCollection) -> beam.PCollection:
        spread = batches | f"Spread {label}" >> beam.Reshuffle()
        records, digests = spread | f"Read {label}" >> ReadPieces(self.job.options.fields)
        self.records.append(records | f"Key {label}" >> beam.FlatMap(_by_day))
        return digests | f"Digests of {label}" >> beam.FlatMap()

    def summarize(self, plans: beam.PCollection) -> beam.PCollection:
        keyed = plans | "Key plans" >> beam.Map(lambda plan: (plan.day, plan)).with_output_types(
            tuple[int, Any]
        )
        return (
            [keyed, *self.records]
            | "Plans and records" >> beam.Flatten()
            | "Group by date" >> beam.GroupByKey()
            | "Gather" >> beam.FlatMapTuple(_gather)
            | "Batch" >> batched(lambda date: date[0].cost)
            | SummarizeAndPublish(self.job, self.model)
        )

    def report(self, *totals: beam.PCollection) -> beam.PCollection:
        return (
            [part | f"Count {n}" >> beam.Map(count).with_output_types(Any) for n, part in enumerate(totals)]
            | "Totals" >> beam.Flatten()
            | "Add up" >> beam.CombineGlobally(RunTotals.total)
            | "Report" >> beam.Map(_report, self.job)
        )


def _once(job: Job, step: Step, *inputs: Any) -> Iterator[Any]:
    onward, aside = step(job, *inputs)
    yield from onward
    yield from (beam.TaggedOutput("aside", item) for item in aside)


def _each(item: Any, step: Step, job: Job) -> Iterator[Any]:
    return _once(job, step, item)


def _by_day(packed: Iterable[DateRecords]) -> Iterator[tuple[int, Any]]:
    return ((records.day, records) for records in packed)


def _gather(day: int, items: Iterable[Any]) -> Iterator[PlannedRecords]:
    """Yield the date's plan with its records. A date without a plan needs no work."""
    plans: list[DatePlan] = []
    packed: list[DateRecords] = []
    for item in items:
        if isinstance(item, DatePlan):
            plans.append(item)
        else:
            packed.append(item)
    return ((plan, packed) for plan in plans)


def _report(totals: RunTotals, job: Job) -> str:
    return str(finish(job, totals)["status"])

"""The driver for this machine: small pipelines, one after another or in several processes."""

import gc
import importlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import pyarrow as pa

from sdsum.console import progress
from sdsum.dataset.upkeep import for_each_date
from sdsum.input.hashing import hash_rows
from sdsum.input.reading import FileDigest, Piece
from sdsum.input.spill import Spill, in_batches, temporary_spill
from sdsum.run.job import Job, Request, begin
from sdsum.run.locking import run_lock
from sdsum.run.planning import DatePlan
from sdsum.run.report import Report, finish
from sdsum.run.steps import Driver, Step, run_steps
from sdsum.run.totals import RunTotals
from sdsum.storage import is_local
from sdsum.storage.local import WORK_FOLDER
from sdsum.storage.models import ModelLocation
from sdsum.workers import cores, run_tasks
from sdsum_core.errors import SdsumError

# In bytes of input. Each chunk is a pipeline, which takes some 40 ms to set up.
SMALLEST_CHUNK, LARGEST_CHUNK = 2 << 20, 48 << 20
WORTH_A_WORKER = 12 << 20


@dataclass(frozen=True)
class Machine:
    workers: int | None = None
    beam_args: tuple[str, ...] = ()
    # Sleeps, and is called with 0 between chunks. It may raise StoppedError.
    pause: Callable[[float], None] = time.sleep


class StoppedError(Exception):
    """The run was asked to stop."""


def run_locally(request: Request, machine: Machine) -> Report:
    with run_lock(request.dataset, machine.pause, request.dry_run):
        return carry_out(*begin(request), machine)


def carry_out(job: Job, model: ModelLocation, machine: Machine) -> Report:
    # Beside the output where possible: the temporary folder may be small, or be memory.
    beside = is_local(job.dataset.root) and not job.dry_run
    with temporary_spill(job.dataset.path(WORK_FOLDER) if beside else None) as spill:
        chunks = _ChunkDriver(job, model, machine, spill)
        driver: Driver[list[Any], Report] = chunks
        try:
            return run_steps(driver)
        except StoppedError:
            return finish(job, RunTotals.total(chunks.totals_so_far), stopped=True)


@dataclass
class _ChunkDriver:
    """Beam is imported only once there is something to read, which a night with no new input is spared."""

    job: Job
    model: ModelLocation
    machine: Machine
    spill: Spill
    totals_so_far: list[RunTotals] = field(default_factory=list)

    def once(self, step: Step, *inputs: list[Any]) -> tuple[list[Any], list[Any]]:
        onward, aside = map(list, step(self.job, *inputs))
        self.totals_so_far += [item for item in aside if isinstance(item, RunTotals)]
        return onward, aside

    def each(self, step: Step, items: list[Any]) -> tuple[list[Any], list[Any]]:
        pairs = list(for_each_date(self.job.dataset, partial(self.once, step), items))
        onward = [item for some, _ in pairs for item in some]
        return onward, [item for _, aside in pairs for item in aside]

    def read(self, label: str, batches: list[list[Piece]]) -> list[FileDigest]:
        if not batches:
            return []
        _start_up()
        from sdsum.pipeline.chunks import read_chunk

        work = partial(read_chunk, self.job.options.fields, self.spill, self.machine.beam_args)
        return list(self._in_chunks("Reading", work, batches, lambda batch: sum(p.cost for p in batch)))

    def summarize(self, plans: list[DatePlan]) -> list[RunTotals]:
        if not plans:
            return []
        from sdsum.pipeline.chunks import summarize_chunk

        job = replace(self.job, at_rest=None, arriving=frozenset())  # each chunk's graph holds the job
        work = partial(summarize_chunk, job, self.model, self.spill, self.machine.beam_args)
        before = len(self.totals_so_far)
        self.totals_so_far += self._in_chunks("Summarising", work, plans, lambda plan: plan.cost)
        return self.totals_so_far[before:]

    def report(self, *totals: list[RunTotals]) -> Report:
        return finish(self.job, RunTotals.total(part for parts in totals for part in parts))

    def _in_chunks[Item](
        self,
        label: str,
        work: Callable[[list[Item]], list[Any]],
        items: list[Item],
        cost: Callable[[Item], int],
    ) -> Iterator[Any]:
        total = sum(map(cost, items))
        workers = self.machine.workers or min(cores(), 1 + total // WORTH_A_WORKER)
        chunks = _chunks(items, cost, total, workers)
        with progress(label, total) as advance, closing(run_tasks(work, chunks, workers)) as done:
            advance(0)
            try:
                for chunk, results in done:
                    advance(sum(map(cost, chunk)))
                    yield from results
                    self.machine.pause(0)
            except SdsumError:
                self.machine.pause(0)  # a SIGTERM that ends a watch may have reached its workers too
                raise


@cache
def _start_up() -> None:
    """Load Beam and numba here, once, rather than in each worker of each stage."""
    # What they make lives on. Searching it for garbage would add a fifth to the time of their imports.
    collects = gc.isenabled()
    gc.disable()
    try:
        for module in ("sdsum.pipeline.chunks", "sdsum_core.summarizer"):
            importlib.import_module(module)
        hash_rows([pa.array([""])])
    finally:
        gc.freeze()
        gc.unfreeze()  # into the oldest generation
        if collects:
            gc.enable()


def _chunks[Item](
    items: Sequence[Item], cost: Callable[[Item], int], left: int, workers: int
) -> Iterator[list[Item]]:
    """Yield the items in chunks. With several workers they shrink towards the end, to end together."""
    rest = iter(items)
    while True:
        share = left if workers == 1 else left / (1.5 * workers)
        if not (chunk := next(in_batches(rest, cost, min(max(share, SMALLEST_CHUNK), LARGEST_CHUNK)), None)):
            return
        left -= sum(map(cost, chunk))
        yield chunk

"""A run on this machine: small pipelines, one after another or in several processes."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import pyarrow as pa

from sdsum.console import progress
from sdsum.input.files import FileDigest, Piece, Source, list_sources
from sdsum.input.hashing import hash_rows
from sdsum.input.spill import Spill, in_batches
from sdsum.run.job import Job, Request, begin, turn
from sdsum.run.planning import DatePlan, pieces_for, plan_dates, recall, second_reading, skip
from sdsum.run.report import Report, finish
from sdsum.run.totals import RunTotals
from sdsum.storage import is_local
from sdsum.storage.local import WORK_FOLDER
from sdsum.storage.models import ModelLocation
from sdsum.workers import run_tasks

Item = TypeVar("Item")

# In bytes of decoded input. Each chunk is a pipeline, which takes some 40 ms to set up.
SMALLEST_CHUNK, LARGEST_CHUNK = 2 << 20, 48 << 20
WORTH_A_WORKER = 12 << 20
COST_OF_A_FILE = 30_000
MOST_WORKERS = 8  # by default; each takes about 400 MB


@dataclass(frozen=True)
class Machine:
    workers: int | None = None
    beam_args: tuple[str, ...] = ()
    # Sleeps, and is called with 0 between chunks. It may raise StoppedError.
    pause: Callable[[float], None] = time.sleep


class StoppedError(Exception):
    """The run was asked to stop."""


def run_locally(request: Request, machine: Machine) -> Report:
    with turn(request, machine.pause):
        job, model = begin(request)
        return carry_out(job, model, list_sources(job.inputs, job.references), machine)


def carry_out(job: Job, model: ModelLocation, sources: Sequence[Source], machine: Machine) -> Report:
    outcomes: list[RunTotals] = []
    with _work_folder(job) as folder:
        try:
            for outcome in _outcomes(job, model, sources, Spill(folder), machine):
                outcomes.append(outcome)
        except StoppedError:
            return finish(job, RunTotals.total(outcomes), stopped=True)
    return finish(job, RunTotals.total(outcomes))


def _work_folder(job: Job) -> tempfile.TemporaryDirectory[str]:
    """Beside the output where possible: the temporary folder may be small, or be memory."""
    parent = job.dataset.path(WORK_FOLDER) if is_local(job.dataset.root) and not job.dry_run else None
    if parent:
        os.makedirs(parent, exist_ok=True)
    return tempfile.TemporaryDirectory(prefix="sdsum-", dir=parent, ignore_cleanup_errors=True)


def _outcomes(
    job: Job, model: ModelLocation, sources: Sequence[Source], spill: Spill, machine: Machine
) -> Iterator[RunTotals]:
    known, pieces = recall(job, sources)
    plans, outcome = plan_dates(job, known, _read(job, pieces, spill, machine))
    yield outcome
    stale: list[DatePlan] = []
    with ThreadPoolExecutor(16) as threads:
        each: Any = map if is_local(job.dataset.root) else threads.map
        for some in in_batches(plans, lambda _: 1, 1000):
            skipped = list(each(partial(skip, job), some))
            stale += [plan for plan, outcome in zip(some, skipped, strict=True) if not outcome]
            yield RunTotals.total(filter(None, skipped))
    if stale:
        from sdsum.pipeline.chunks import summarize_chunk

        yield second_reading(
            job, _read(job, list(pieces_for(known, {plan.day for plan in stale})), spill, machine)
        )
        work = partial(summarize_chunk, job, model, spill, machine.beam_args)
        yield from _in_chunks("Summarising", work, stale, lambda plan: plan.cost, machine)


def _read(job: Job, pieces: Sequence[Piece], spill: Spill, machine: Machine) -> Iterator[FileDigest]:
    if not pieces:
        return iter(())
    from sdsum.pipeline.chunks import read_chunk

    hash_rows([pa.array([""])])  # starts numba here, once, rather than in each worker of each stage
    work = partial(read_chunk, job, spill, machine.beam_args)
    return _in_chunks(
        "Reading", work, pieces, lambda piece: piece.end - piece.start + COST_OF_A_FILE, machine
    )


def _in_chunks[Item](
    label: str,
    work: Callable[[list[Item]], list[Any]],
    items: Sequence[Item],
    cost: Callable[[Item], int],
    machine: Machine,
) -> Iterator[Any]:
    total = sum(map(cost, items))
    workers = machine.workers or min(_cores(), MOST_WORKERS, 1 + total // WORTH_A_WORKER)
    chunks = list(_chunks(items, cost, total, workers))
    with progress(label, total) as advance, closing(run_tasks(work, chunks, workers)) as done:
        advance(0)
        for chunk, results in done:
            advance(sum(map(cost, chunk)))
            yield from results
            machine.pause(0)


def _chunks[Item](
    items: Sequence[Item], cost: Callable[[Item], int], left: int, workers: int
) -> Iterator[list[Item]]:
    """With several workers the chunks shrink towards the end, so that all finish together."""
    rest = iter(items)
    while True:
        share = left if workers == 1 else left / (1.5 * workers)
        if not (chunk := next(in_batches(rest, cost, min(max(share, SMALLEST_CHUNK), LARGEST_CHUNK)), None)):
            return
        left -= sum(map(cost, chunk))
        yield chunk


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

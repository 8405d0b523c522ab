"""`--watch`: a run whenever the input has changed and come to rest."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from sdsum.console import note
from sdsum.input.files import Source, list_sources
from sdsum.input.records import REFERENCES
from sdsum.pipeline.local import Machine, StoppedError, carry_out
from sdsum.run.job import Request, begin, references_of
from sdsum.run.locking import run_lock
from sdsum.run.report import Report

POLL_SECONDS = 1.0
PATIENCE_SECONDS = 300  # a file that ends early and has not grown for this long is set aside


def keep_watch(request: Request, machine: Machine, show: Callable[[Report], None]) -> None:
    references = references_of(request.decide())
    first_seen: dict[Source, float] = {}
    done: list[Source] = []
    waiting: list[str] = []
    with _pause_until_signal() as pause, suppress(StoppedError):
        note(f"Watching {', '.join(map(str, request.inputs.places))}")
        while True:
            now = time.monotonic()
            listed = list_sources(request.inputs, references, may_be_empty=True)
            listing_seconds = time.monotonic() - now
            at_rest = [source for source in listed if source in first_seen]
            moving = [source for source in listed if source not in first_seen]
            first_seen = {source: first_seen.get(source, now) for source in listed}
            arriving = frozenset(
                s.file.path for s, seen in first_seen.items() if now - seen < PATIENCE_SECONDS
            )

            paths = {source.file.path for source in moving}
            news = at_rest != [source for source in done if source.file.path not in paths]
            # A run without some of the references would take the scores off their stories.
            if (news or not arriving.issuperset(waiting)) and all(s.kind != REFERENCES for s in moving):
                with run_lock(request.dataset, pause):
                    job, model = begin(request)
                    job = replace(
                        job, inputs=job.inputs.postponing(paths), at_rest=tuple(at_rest), arriving=arriving
                    )
                    report = carry_out(job, model, replace(machine, pause=pause))
                show(report)
                done, waiting, request = at_rest, report["waiting_files"], _repeated(request)
                references = job.references
            pause(max(POLL_SECONDS, 10 * listing_seconds))


def _repeated(request: Request) -> Request:
    """Return the request for later rounds, without the options that act once."""
    return replace(request, force=False, choices=request.choices._replace(forget_references=False))


@contextmanager
def _pause_until_signal() -> Iterator[Callable[[float], None]]:
    """Yield a sleep that raises StoppedError once SIGTERM or SIGINT has come."""
    received: list[int] = []

    def pause(seconds: float) -> None:
        end = time.monotonic() + seconds
        while not received and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 0.2))
        if received:
            raise StoppedError

    before = {
        n: signal.signal(n, lambda number, _: received.append(number))
        for n in (signal.SIGTERM, signal.SIGINT)
    }
    try:
        yield pause
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)

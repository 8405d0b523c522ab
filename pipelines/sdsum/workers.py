"""Running tasks in local worker processes."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from typing import Any

from sdsum_core.errors import SdsumError

MOST_WORKERS = 8  # by default; each takes about 400 MB

_work: Callable[[Any], Any]  # in a worker


def cores() -> int:
    """Return the most workers to start when the user has not said how many."""
    return min(os.process_cpu_count() or 1, MOST_WORKERS)


def run_tasks[Task, Result](
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int
) -> Generator[tuple[Task, Result]]:
    """Yield each task with its result as it finishes. Closing the generator ends the workers.

    With one worker or one task, the work is done in this process. Few tasks are taken ahead.
    """
    rest = iter(tasks)
    first = list(islice(rest, max(workers, 1)))
    if len(first) <= 1:
        yield from ((task, work(task)) for task in chain(first, rest))
        return
    # Forking saves each worker the imports, but is unsafe on macOS.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(len(first), context, _start_worker, (work,))
    processes = pool._processes
    try:
        running = {pool.submit(_do, task): task for task in chain(first, islice(rest, 1))}
        sentinels = [process.sentinel for process in list(processes.values())]
        while running:
            done, _ = wait(running, timeout=1, return_when=FIRST_COMPLETED)
            if not done and multiprocessing.connection.wait(sentinels, 0):
                raise BrokenProcessPool
            running |= {pool.submit(_do, task): task for task in islice(rest, len(done))}
            for future in done:
                yield running.pop(future), future.result()
    except BaseException as error:
        for process in list(processes.values()):
            process.kill()
        # The pool waits for ever for the rest of a result that a killed worker had begun to send,
        # unless every writing end of that pipe is closed.
        pool._result_queue._writer.close()  # type: ignore[attr-defined]
        if not isinstance(error, BrokenProcessPool):
            raise
        raise SdsumError(
            "a worker died; if memory ran out, give fewer --workers. What is written is sound, "
            "and the next run goes on from there"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # how a broken pool ends its other workers
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _do(task: Any) -> Any:
    return _work(task)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

"""Local worker processes, each with a pipe of its own.

The standard pools share one queue, and can hang for good if a worker is killed while it writes to it.
"""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar, cast

from sdsum_core.errors import SdsumError

Task = TypeVar("Task")
Result = TypeVar("Result")


def run_tasks[Task, Result](
    work: Callable[[Task], Result], tasks: Sequence[Task], workers: int
) -> Generator[tuple[Task, Result]]:
    """Results as they come. Closing the iterator ends the workers."""
    if min(workers, len(tasks)) <= 1:
        yield from ((task, work(task)) for task in tasks)
        return
    # Forking saves each worker the imports, but is unsafe on macOS.
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    waiting, processes = list(reversed(tasks)), {}
    busy: dict[Any, Task] = {}
    try:
        for _ in range(min(workers, len(tasks))):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(work, theirs))
            process.start()
            processes[ours] = process
            theirs.close()
        idle: list[Any] = list(processes)
        while waiting or busy:
            try:
                while waiting and idle:
                    pipe = idle.pop()
                    busy[pipe] = waiting.pop()
                    pipe.send(busy[pipe])
                pipe = cast(Connection, wait(list(busy))[0])
                result, error = pipe.recv()
            except EOFError, OSError:
                processes[pipe].join(1)
                raise SdsumError(
                    f"a worker died (exit code {processes[pipe].exitcode}); if memory ran out, give fewer "
                    "--workers. What is published is sound, and the next run goes on from there"
                ) from None
            if error:
                raise error
            idle.append(pipe)
            yield busy.pop(pipe), result
    finally:
        for pipe, process in processes.items():
            process.kill()
            process.join()
            pipe.close()


def _serve(work: Callable[[Any], Any], pipe: Connection) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)  # the parent decides when to stop
    threading.Thread(target=_follow_parent, daemon=True).start()
    while True:
        task = pipe.recv()
        try:
            answer: tuple[Any, Exception | None] = work(task), None
        except Exception as error:
            error.add_note(traceback.format_exc())
            answer = None, error
        pipe.send(answer)


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

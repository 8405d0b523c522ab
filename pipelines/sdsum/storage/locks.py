"""Taking turns on a local folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from sdsum.console import note


@contextmanager
def locked(path: str, waiting: str) -> Iterator[None]:
    """Hold the lock file at `path`, printing `waiting` if another process has it. A dead one holds none."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            note(waiting)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield

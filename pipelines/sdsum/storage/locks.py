"""Taking turns on a local folder."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from sdsum.console import note


@contextmanager
def locked(path: str, waiting: str, pause: Callable[[float], None] = time.sleep) -> Iterator[None]:
    """Hold the lock file at `path`, printing `waiting` if another process has it. A dead one holds none."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab") as lock:
        if not _took(lock):
            note(waiting)
            while not _took(lock):
                pause(0.2)
        yield


def _took(lock: BinaryIO) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True

"""Runs on one local folder take turns, and clear away what killed runs left."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from sdsum.console import note
from sdsum.dataset.layout import Dataset
from sdsum.input.spill import clear_abandoned_spills
from sdsum.storage import is_local
from sdsum.storage.local import WORK_FOLDER, LocalStorage


@contextmanager
def run_lock(dataset: Dataset, pause: Callable[[float], None], dry_run: bool = False) -> Iterator[None]:
    """Wait until no other run has the folder, and hold it. The system frees the lock of a run that dies.

    An object store has no such lock, and needs none: each date is written only if it is still as read.
    """
    if dry_run or not is_local(dataset.root):
        yield
        return
    with _lock_file(dataset) as lock:
        if not _took(lock):
            note(f"Waiting for another run on {dataset.root}")
            while not _took(lock):
                pause(0.2)
        _clear(dataset)
        yield


def clear_if_idle(dataset: Dataset) -> None:
    """Remove the working files of killed runs, unless a run is going, which has done so itself."""
    if is_local(dataset.root):
        with _lock_file(dataset) as lock:
            if _took(lock):
                _clear(dataset)


def _lock_file(dataset: Dataset) -> BinaryIO:
    os.makedirs(dataset.root, exist_ok=True)
    return open(dataset.path("_run.lock"), "ab")


def _took(lock: BinaryIO) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _clear(dataset: Dataset) -> None:
    LocalStorage(dataset.root).clear_drafts()
    clear_abandoned_spills(dataset.path(WORK_FOLDER), unlocked_too=True)

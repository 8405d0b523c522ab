"""Runs on one local folder take turns, and clear away what killed runs left."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sdsum.dataset.layout import Dataset
from sdsum.input.spill import clear_abandoned_spills
from sdsum.storage import is_local
from sdsum.storage.local import WORK_FOLDER, LocalStorage
from sdsum.storage.locks import locked


@contextmanager
def run_lock(dataset: Dataset, pause: Callable[[float], None], dry_run: bool = False) -> Iterator[None]:
    """Wait until no other run has the folder, and hold it. The system frees the lock of a run that dies.

    An object store has no such lock, and needs none: each date is written only if it is still as read.
    """
    if dry_run or not is_local(dataset.root):
        yield
        return
    with locked(dataset.path("_run.lock"), f"Waiting for another run on {dataset.root}", pause):
        clear_leftovers(dataset)
        yield


def clear_leftovers(dataset: Dataset) -> None:
    """Remove the working files of killed runs. Those of a run that is going are locked, and stay."""
    if is_local(dataset.root):
        LocalStorage(dataset.root).clear_drafts()
        clear_abandoned_spills(dataset.path(WORK_FOLDER), unlocked_too=True)

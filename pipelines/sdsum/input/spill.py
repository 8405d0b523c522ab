"""Grouping records by date on one machine, on disk, so that memory does not grow with the archive."""

import fcntl
import glob
import os
import pickle
import re
import shutil
import struct
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

from sdsum.input.date_records import DateRecords

BATCH_BYTES = 4 << 20
_DAYS_A_FOLDER = 32
_FRAME = struct.Struct("<iq")  # day, length
_LOCK = "sdsum-spill.lock"


class Dated(Protocol):
    @property
    def day(self) -> int: ...
    @property
    def cost(self) -> int: ...


@dataclass(frozen=True)
class Spill:
    """Each process appends to files of its own. The folder must be private, as it holds pickles."""

    folder: str

    def add(self, packed: Iterable[DateRecords]) -> None:
        by_day: dict[int, list[tuple[object, ...]]] = {}
        for records in packed:
            by_day.setdefault(records.day, []).append(tuple(records))
        frames: dict[int, list[bytes]] = {}
        for day, parts in by_day.items():
            content = pickle.dumps(parts)
            frames.setdefault(day // _DAYS_A_FOLDER, []).extend((_FRAME.pack(day, len(content)), content))
        for bucket, contents in frames.items():
            os.makedirs(f"{self.folder}/{bucket}", exist_ok=True)
            path = f"{self.folder}/{bucket}/{os.getpid()}"
            try:
                with open(path, "ab") as stream:
                    stream.writelines(contents)
            except OSError as error:
                raise OSError(error.errno, error.strerror, path) from error

    def batches[Date: Dated](self, dates: Iterable[Date]) -> Iterator[list[tuple[Date, list[DateRecords]]]]:
        """Yield the dates with their records, as many at a time as are worth summarising together."""
        for batch in in_batches(dates, lambda date: date.cost, BATCH_BYTES):
            found = self._records([date.day for date in batch])
            yield [(date, found.pop(date.day)) for date in batch]

    def _records(self, days: Iterable[int]) -> dict[int, list[DateRecords]]:
        found: dict[int, list[DateRecords]] = {day: [] for day in days}
        for bucket in {day // _DAYS_A_FOLDER for day in found}:
            for path in glob.glob(f"{glob.escape(self.folder)}/{bucket}/*"):
                with open(path, "rb") as stream:
                    while frame := stream.read(_FRAME.size):
                        day, length = _FRAME.unpack(frame)
                        if day in found:
                            found[day] += map(DateRecords._make, pickle.loads(stream.read(length)))
                        else:
                            stream.seek(length, os.SEEK_CUR)
        return found


@contextmanager
def temporary_spill(parent: str | None = None) -> Iterator[Spill]:
    """Yield a spill in a new folder under `parent`, by default the temporary folder, and then remove it."""
    parent = parent or tempfile.gettempdir()
    os.makedirs(parent, exist_ok=True)
    clear_abandoned_spills(parent)
    with (
        tempfile.TemporaryDirectory(prefix="sdsum-", dir=parent, ignore_cleanup_errors=True) as folder,
        open(f"{folder}/new", "wb") as lock,
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.rename(lock.name, f"{folder}/{_LOCK}")  # only now, so that no run ever finds it unlocked
        yield Spill(folder)


def clear_abandoned_spills(parent: str, unlocked_too: bool = False) -> None:
    """Remove the spills of killed runs, and nothing else.

    The first release's spills have no lock. `unlocked_too` removes those too, knowing them by their content.
    """
    for folder in glob.glob(f"{glob.escape(parent)}/sdsum-????????"):
        with suppress(OSError):  # in use, another user's, or no spill
            if os.path.islink(folder) or os.stat(folder).st_uid != os.geteuid():
                continue
            if not (unlocked_too and _holds_only_records(folder)):
                with open(f"{folder}/{_LOCK}", "r+b") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder)


def _holds_only_records(folder: str) -> bool:
    names = glob.glob("**", root_dir=folder, recursive=True, include_hidden=True)
    return all(re.fullmatch(r"-?\d+(/\d+)?", name) for name in names)


def in_batches[Item](
    items: Iterable[Item], size_of: Callable[[Item], int], limit: float
) -> Iterator[list[Item]]:
    """Yield lists of neighbouring items, each ending as soon as its sizes reach the limit."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

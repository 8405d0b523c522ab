"""Grouping parcels by date on one machine, on disk, so that memory does not grow with the archive."""

import glob
import os
import pickle
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from sdsum.input.date_records import DateRecords

Item = TypeVar("Item")

BATCH_BYTES = 4 << 20
_DAYS_A_FOLDER = 32
_FRAME = struct.Struct("<iq")  # day, length


@dataclass(frozen=True)
class Spill:
    """Each process appends to files of its own. The folder must be private, as it holds pickles."""

    folder: str

    def add(self, parcels: Iterable[DateRecords]) -> None:
        frames: dict[int, list[bytes]] = {}
        for parcel in parcels:
            content = pickle.dumps(tuple(parcel))
            frames.setdefault(parcel.day // _DAYS_A_FOLDER, []).extend(
                (_FRAME.pack(parcel.day, len(content)), content)
            )
        for bucket, parts in frames.items():
            os.makedirs(f"{self.folder}/{bucket}", exist_ok=True)
            path = f"{self.folder}/{bucket}/{os.getpid()}"
            try:
                with open(path, "ab") as stream:
                    stream.writelines(parts)
            except OSError as error:
                raise OSError(error.errno, error.strerror, path) from error

    def parcels(self, days: Iterable[int]) -> dict[int, list[DateRecords]]:
        found: dict[int, list[DateRecords]] = {day: [] for day in days}
        for bucket in {day // _DAYS_A_FOLDER for day in found}:
            for path in glob.glob(f"{glob.escape(self.folder)}/{bucket}/*"):
                with open(path, "rb") as stream:
                    while frame := stream.read(_FRAME.size):
                        day, length = _FRAME.unpack(frame)
                        if day in found:
                            found[day].append(DateRecords(*pickle.loads(stream.read(length))))
                        else:
                            stream.seek(length, os.SEEK_CUR)
        return found


def in_batches[Item](
    items: Iterable[Item], size_of: Callable[[Item], int], limit: float
) -> Iterator[list[Item]]:
    """Runs of neighbours that just reach the limit."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

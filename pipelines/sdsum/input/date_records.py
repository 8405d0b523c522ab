"""Records travel from the files to their dates in parcels: one file's rows of one date, as Arrow bytes."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdsum.input.hashing import hash_rows, mixed
from sdsum.input.options import ReadOptions
from sdsum.input.records import EPOCH, FIRST_DATE, LAST_DATE, REFERENCES, SENTENCES, RecordType

# What some records hold for each date, a row a date. Digests are sums over records, so they do not depend
# on the records' order, or on how a file was cut into pieces.
DAYS = np.dtype([("day", "<i4"), ("digest", "<u8"), ("records", "<i8"), ("size", "<i8")])
Days = NDArray[Any]

_FRAMING_BYTES = 1000
# A column's place here is part of its hash, and datasets store the hashes: add new columns at the end.
_HASHED = [
    *("story_id", "broadcast_date", "sentence_index", "revision", "language", "channel", "programme"),
    *("media_uri", "start_s", "end_s", "speaker", "confidence", "features", "fingerprint", "kind", "title"),
]
_SCHEMAS = {
    SENTENCES.name: SENTENCES.schema.append(pa.field("fingerprint", pa.uint64())),
    REFERENCES.name: REFERENCES.schema,
}


class DateRecords(NamedTuple):
    day: int  # since 1970
    kind: str
    file: str
    digest: int
    content: bytes


def date_of(day: int) -> date:
    return EPOCH + timedelta(day)


def day_of(when: date) -> int:
    return (when - EPOCH).days


def days_in(selection: ReadOptions) -> range:
    return range(day_of(selection.since or FIRST_DATE), day_of(selection.until or LAST_DATE) + 1)


def keyed(table: pa.Table) -> pa.Table:
    """The records that say which story they belong to."""
    usable = pc.and_(table["broadcast_date"].is_valid(), pc.binary_length(table["story_id"]).cast(pa.bool_()))
    return table if pc.all(usable, skip_nulls=False).as_py() else table.filter(usable)


def pack(table: pa.Table, kind: RecordType, file: str) -> tuple[Days, Iterator[DateRecords]]:
    """Keyed records in our schema, by date."""
    if not len(table):
        return np.empty(0, DAYS), iter(())
    batch = table.combine_chunks().to_batches()[0]
    days = batch["broadcast_date"].view(pa.int32()).to_numpy()
    if (np.diff(days) < 0).any():
        order = np.argsort(days, kind="stable")
        batch, days = batch.take(order), days[order]
    if kind == SENTENCES:
        batch = batch.append_column(
            "fingerprint", pa.array(hash_rows([batch["sentence_index"], batch["text"]]))
        )
    hashed = batch.select(_HASHED).columns if kind == SENTENCES else batch.columns
    # A dataset records which file each story came from, so a sentence that moves has changed.
    origin = hashlib.blake2b(os.fsencode(file) if kind == SENTENCES else b"", digest_size=8).digest()
    hashes = mixed(hash_rows(hashed) + np.frombuffer(origin, "<u8"))

    bounds = np.flatnonzero(np.concatenate([[True], days[1:] != days[:-1], [True]]))
    held = np.empty(len(bounds) - 1, DAYS)
    held["day"], held["records"] = days[bounds[:-1]], np.diff(bounds)
    held["digest"] = np.add.reduceat(hashes, bounds[:-1])
    held["size"] = held["records"] * batch.nbytes // len(batch) + _FRAMING_BYTES
    parcels = (
        DateRecords(day, kind.name, file, digest, batch.slice(start, end - start).serialize().to_pybytes())
        for (day, digest, _, _), (start, end) in zip(held.tolist(), pairwise(bounds.tolist()), strict=True)
    )
    return held, parcels


def unpack(parcels: Iterable[DateRecords], kind: RecordType) -> tuple[pa.Table, list[str]]:
    """The records of that kind, with a column `file` of places in the sorted list of their files."""
    schema, chosen = _SCHEMAS[kind.name], [parcel for parcel in parcels if parcel.kind == kind.name]
    batches = [pa.ipc.read_record_batch(pa.py_buffer(parcel.content), schema) for parcel in chosen]
    files = sorted({parcel.file for parcel in chosen})
    numbers = {file: number for number, file in enumerate(files)}
    origins = np.repeat(np.array([numbers[p.file] for p in chosen], np.int32), [len(b) for b in batches])
    return pa.Table.from_batches(batches, schema).combine_chunks().append_column("file", [origins]), files


def add_up(parts: Sequence[Days]) -> Days:
    """One row a date, in order."""
    if len(parts) == 1:
        return parts[0]
    every = np.frombuffer(b"".join(part.tobytes() for part in parts), DAYS)
    days, places = np.unique(every["day"], return_inverse=True)
    total = np.zeros(len(days), DAYS)
    total["day"] = days
    for name in ("digest", "records", "size"):
        np.add.at(total[name], places, every[name])
    return total

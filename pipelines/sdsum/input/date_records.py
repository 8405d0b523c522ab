"""Records packed by date, as Arrow bytes, to travel from the files to the work on each date."""

import hashlib
import os
import struct
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdsum.input.hashing import hash_rows, mixed
from sdsum.input.ingested import FileContents
from sdsum.input.options import ReadOptions
from sdsum.input.records import EPOCH, FIRST_DATE, LAST_DATE, REFERENCES, SENTENCES, RecordType
from sdsum_core.arrays import Ints, offsets

# What some records hold on one date. A digest is a sum over records, so it depends neither on their order
# nor on how a file was cut into pieces. A file keeps such rows as bytes, which are cheap to join and store.
DAY_TOTALS = np.dtype([("day", "<i4"), ("digest", "<u8"), ("records", "<i8"), ("size", "<i8")])
_DAY_ROW = struct.Struct("<iQqq")

CONTENTS = "contents"  # the kind of a DateRecords that holds files' FileContents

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
    """Some records of one date: of one piece of a file, or of several small files that were read whole."""

    day: int  # since 1970
    kind: str
    files: list[str]
    counts: list[int]  # how many records each file gave, in order
    digest: int
    content: bytes


def date_of(day: int) -> date:
    return EPOCH + timedelta(day)


def day_of(when: date) -> int:
    return (when - EPOCH).days


def days_in(options: ReadOptions) -> range:
    return range(day_of(options.since or FIRST_DATE), day_of(options.until or LAST_DATE) + 1)


def keyed(table: pa.Table) -> pa.Table:
    """Return the records that have both a date and a `story_id`."""
    usable = pc.and_(table["broadcast_date"].is_valid(), pc.binary_length(table["story_id"]).cast(pa.bool_()))
    return table if pc.all(usable, skip_nulls=False).as_py() else table.filter(usable)


def pack(table: pa.Table, kind: RecordType, file: str) -> tuple[bytes, list[DateRecords]]:
    """Return the DAY_TOTALS of one file's keyed records, and the records by date."""
    [totals], packed = pack_files(table, kind, [file], [len(table)])
    return totals, packed


def pack_files(
    table: pa.Table, kind: RecordType, files: Sequence[str], counts: Sequence[int]
) -> tuple[list[bytes], list[DateRecords]]:
    """Return the DAY_TOTALS of each file, and the records by date. The table has the files' rows in turn."""
    if not len(table):
        return [b""] * len(files), []
    batch, owners = table.combine_chunks().to_batches()[0], np.repeat(np.arange(len(files)), counts)
    days = batch["broadcast_date"].view(pa.int32()).to_numpy()
    if (np.diff(days) < 0).any():
        order = np.argsort(days, kind="stable")
        batch, days, owners = batch.take(order), days[order], owners[order]
    if kind == SENTENCES:
        fingerprints = hash_rows([batch["sentence_index"], batch["text"]])
        batch = batch.append_column("fingerprint", pa.array(fingerprints))
    # A dataset records which file each story came from, so a sentence that moves has changed.
    salts = np.array([_hash(os.fsencode(file) if kind == SENTENCES else b"") for file in files], np.uint64)
    hashes = mixed(hash_rows((batch.select(_HASHED) if kind == SENTENCES else batch).columns) + salts[owners])

    bounds = _runs(days.astype(np.int64) * len(files) + owners)
    totals, owners = np.empty(len(bounds) - 1, DAY_TOTALS), owners[bounds[:-1]]
    totals["day"], totals["records"] = days[bounds[:-1]], np.diff(bounds)
    totals["digest"] = np.add.reduceat(hashes, bounds[:-1])
    totals["size"] = totals["records"] * batch.nbytes // len(batch) + _FRAMING_BYTES

    paths, rows = [files[owner] for owner in owners.tolist()], bounds.tolist()
    dates, records, digests = (totals[name].tolist() for name in ("day", "records", "digest"))
    packed = [
        DateRecords(
            dates[first],
            kind.name,
            paths[first:end],
            records[first:end],
            sum(digests[first:end]),
            batch.slice(rows[first], rows[end] - rows[first]).serialize().to_pybytes(),
        )
        for first, end in pairwise(_runs(totals["day"]).tolist())
    ]
    by_file = totals[np.argsort(owners, kind="stable")].tobytes()
    ends = offsets(np.bincount(owners, minlength=len(files))) * DAY_TOTALS.itemsize
    return [by_file[start:end] for start, end in pairwise(ends.tolist())], packed


def pack_contents(contents: FileContents, file: str) -> tuple[bytes, DateRecords]:
    """Return what `pack` returns, for the note in a file's header."""
    day, [entry] = day_of(contents.date), contents.to_header().values()
    digest = _hash(os.fsencode(file) + entry.encode())
    return _DAY_ROW.pack(day, digest, 0, 0), DateRecords(day, CONTENTS, [file], [], digest, entry.encode())


def unpack(packed: Iterable[DateRecords], kind: RecordType) -> tuple[pa.Table, list[str]]:
    """Return the records of that kind, and the sorted list of files that their column `file` points into."""
    schema, chosen = _SCHEMAS[kind.name], [part for part in packed if part.kind == kind.name]
    batches = [pa.ipc.read_record_batch(pa.py_buffer(part.content), schema) for part in chosen]
    paths = [file for part in chosen for file in part.files]
    files = sorted(set(paths))
    numbers = {file: number for number, file in enumerate(files)}
    counts = [count for part in chosen for count in part.counts]
    owners = np.repeat(np.array([numbers[path] for path in paths], np.int32), counts)
    return pa.Table.from_batches(batches, schema).combine_chunks().append_column("file", [owners]), files


def unpack_contents(packed: Iterable[DateRecords]) -> dict[str, FileContents]:
    """Return the notes of the files that have one, by path."""
    return {part.files[0]: FileContents.parse(part.content) for part in packed if part.kind == CONTENTS}


def add_up(parts: Iterable[bytes]) -> NDArray[Any]:
    """Return DAY_TOTALS with one row a date, in order."""
    every = np.frombuffer(b"".join(parts), DAY_TOTALS)
    days, places = np.unique(every["day"], return_inverse=True)
    total = np.zeros(len(days), DAY_TOTALS)
    total["day"] = days
    for name in ("digest", "records", "size"):
        np.add.at(total[name], places, every[name])
    return total


def days_of(totals: bytes) -> set[int]:
    return {row[0] for row in _DAY_ROW.iter_unpack(totals)}


def records_of(totals: bytes) -> int:
    return sum(row[2] for row in _DAY_ROW.iter_unpack(totals))


def _runs(values: NDArray[Any]) -> Ints:
    """Return where each run of equal values starts, and where the last one ends."""
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))


def _hash(content: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), "little")

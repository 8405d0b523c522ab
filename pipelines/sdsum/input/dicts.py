"""Records that a user's own pipeline hands over as Python objects."""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple, Self

import pyarrow as pa

from sdsum.input.date_records import DateRecords, keyed, pack
from sdsum.input.faults import BadFileError, Reject
from sdsum.input.options import Fields
from sdsum.input.records import SENTENCES, RecordType, conform

type Record = Mapping[str, Any]

_UNUSABLE = (BadFileError, pa.ArrowException, OverflowError, UnicodeError, AttributeError)


class StoryKey(NamedTuple):
    broadcast_date: date
    story_id: str

    @classmethod
    def parse(cls, name: str) -> Self:
        day, _, story_id = name.partition("/")
        return cls(date.fromisoformat(day), story_id)

    def __str__(self) -> str:
        return f"{self.broadcast_date}/{self.story_id}"


def as_record(record: Any) -> Record:
    """Return a dict, a named tuple or a Beam row as a mapping."""
    return record if isinstance(record, dict | Mapping) else record._asdict()


def read_dicts(records: Sequence[Any], kind: RecordType) -> Iterator[DateRecords | Reject]:
    """Yield records that have our field names by date, and a reject for each that cannot be used."""
    try:
        table = _keyed_table(records, kind)
    except _UNUSABLE as error:
        if len(records) == 1:
            yield _reject(records[0], error)
        else:  # close in on the records at fault
            yield from read_dicts(records[: len(records) // 2], kind)
            yield from read_dicts(records[len(records) // 2 :], kind)
    else:
        yield from pack(table, kind, "")[1]


def story_of(record: Any) -> tuple[StoryKey, int] | Reject:
    """Return the story and the revision of a sentence or a reference, as `read_dicts` would read them."""
    try:
        return _story_of(*map(as_record(record).get, ("broadcast_date", "story_id", "revision")))
    except (*_UNUSABLE, TypeError) as error:
        return _reject(record, error)


@lru_cache(maxsize=4096, typed=True)
def _story_of(broadcast_date: Any, story_id: Any, revision: Any) -> tuple[StoryKey, int]:
    given = {"broadcast_date": broadcast_date, "story_id": story_id, "revision": revision}
    [row] = _keyed_table([given], SENTENCES).select(list(given)).to_pylist()
    return StoryKey(row["broadcast_date"], row["story_id"]), row["revision"] or 0


def _reject(record: Any, error: Exception) -> Reject:
    is_record = isinstance(record, Mapping) or hasattr(record, "_asdict")
    cause = str(error).partition(";")[0] if is_record else "not a dict, a named tuple or a Beam row"
    return Reject("", f"{cause}: {reprlib.repr(record)}")


def _keyed_table(records: Sequence[Any], kind: RecordType) -> pa.Table:
    table = keyed(conform(_table([as_record(record) for record in records], kind), kind, Fields()))
    if len(table) < len(records):
        raise BadFileError("no story_id, or no usable broadcast_date")
    return table


def _table(dicts: Sequence[Record], kind: RecordType) -> pa.Table:
    columns: dict[str, Any] = {name: [record.get(name) for record in dicts] for name in kind.schema.names}
    if "features" in columns:
        entries = [features and list(features.items()) for features in columns["features"]]
        columns["features"] = pa.array([e or None for e in entries], kind.schema.field("features").type)
    return pa.table(columns)

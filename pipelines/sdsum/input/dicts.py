"""Records that a user's own pipeline hands over as Python objects."""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from sdsum.input.date_records import DateRecords, keyed, pack
from sdsum.input.faults import BadFileError, Reject
from sdsum.input.options import Fields
from sdsum.input.records import RecordType, conform


def read_dicts(records: Sequence[Any], kind: RecordType) -> Iterator[DateRecords | Reject]:
    """Dicts, named tuples or Beam rows, with our field names."""
    dicts = [record if isinstance(record, dict | Mapping) else record._asdict() for record in records]
    try:
        table = keyed(conform(_table(dicts, kind), kind, Fields()))
        fault = "no story_id, or no usable broadcast_date" if len(table) < len(dicts) else None
    except (BadFileError, pa.ArrowException, OverflowError, UnicodeError, AttributeError) as error:
        fault = str(error).partition(";")[0]
    if not fault:
        yield from pack(table, kind, "")[1]
    elif len(dicts) == 1:
        yield Reject("", f"{fault}: {reprlib.repr(dicts[0])}")
    else:  # close in on the records at fault
        yield from read_dicts(dicts[: len(dicts) // 2], kind)
        yield from read_dicts(dicts[len(dicts) // 2 :], kind)


def _table(dicts: Sequence[Mapping[str, Any]], kind: RecordType) -> pa.Table:
    columns: dict[str, Any] = {name: [record.get(name) for record in dicts] for name in kind.schema.names}
    if "features" in columns:
        entries = [features and list(features.items()) for features in columns["features"]]
        columns["features"] = pa.array([e or None for e in entries], kind.schema.field("features").type)
    return pa.table(columns)

"""Other people's columns to ours: names, types, units and dates."""

import contextlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from importlib.resources import files
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from sdsum.input.faults import ForeignFileError
from sdsum.input.options import UNITS, Fields, Mapped

EPOCH = date(1970, 1, 1)
FIRST_DATE, LAST_DATE = date(1800, 1, 1), date(2299, 12, 31)

_TYPES = {"string": pa.string(), "int": pa.int32(), "long": pa.int64(), "boolean": pa.bool_()}
_TYPES |= {"double": pa.float64(), "float": pa.float32(), "array": pa.list_(pa.int32())}
_TYPES |= {"map": pa.list_(pa.struct([("key", pa.string()), ("value", pa.float64())]))}


@dataclass(frozen=True)
class RecordType:
    """Sentences or references, as `schemas/` describes them."""

    name: str

    @cached_property
    def _fields(self) -> list[Any]:
        return json.loads((files("sdsum") / "schemas" / f"{self.name}.avsc").read_bytes())["fields"]

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema([(field["name"], _arrow_type(field["type"])) for field in self._fields])

    @cached_property
    def required(self) -> list[str]:
        return [field["name"] for field in self._fields if "default" not in field]

    def choices(self, name: str, fields: Fields) -> list[Mapped]:
        """Where a column may come from, best first."""
        names = ["reference_text", name] if self == REFERENCES and name == "text" else [name]
        return [*(m for n in names for m in fields.mapped if m.name == n), Mapped(name, (name,))]

    def wanted(self, fields: Fields) -> frozenset[str]:
        names = [*self.schema.names, "sentence_index"]
        return frozenset(source for n in names for m in self.choices(n, fields) for source in m.sources)


SENTENCES, REFERENCES = RecordType("sentence"), RecordType("reference")


def _arrow_type(avro: Any) -> pa.DataType:
    if isinstance(avro, list):
        return _arrow_type(avro[1])
    if isinstance(avro, dict):
        return pa.date32() if avro.get("logicalType") == "date" else _TYPES[avro["type"]]
    return _TYPES[avro]


def conform(table: pa.Table, kind: RecordType, fields: Fields) -> pa.Table:
    """The table in our schema. A value that cannot be used becomes null; a whole such column is an error."""
    names = table.column_names

    def found(name: str) -> Mapped | None:
        mapped = next((m for m in kind.choices(name, fields) if set(m.sources).issubset(names)), None)
        return mapped if mapped and mapped.sources else None

    if missing := [name for name in kind.required if not found(name)]:
        raise ForeignFileError(
            f"Avro of another schema: it has no {', '.join(missing)}, which a {kind.name} needs; "
            f"name its own field with --field {missing[0]}=NAME"
        )
    if kind == REFERENCES and found("sentence_index"):
        raise ForeignFileError("it holds sentences, not references")
    columns = []
    for field in kind.schema:
        if not (mapped := found(field.name)):
            columns.append(pa.nulls(len(table), field.type))
            continue
        if any(names.count(source) > 1 for source in mapped.sources):
            raise ForeignFileError(f"several fields are called {mapped.sources[0]}, but for their case")
        sources = [table[source].combine_chunks() for source in mapped.sources]
        try:
            column = _joined(sources) if len(sources) > 1 else sources[0]
            columns.append(_converted(column, field, mapped.unit, fields.timezone))
        except pa.ArrowException, TypeError:
            spare = "" if field.name in kind.required else f", or ignore it with --field {field.name}="
            raise ForeignFileError(
                f"its {'+'.join(mapped.sources)} ({sources[0].type}) cannot be read as {field.name}; "
                f"name another field with --field {field.name}=NAME{spare}"
            ) from None
    return pa.Table.from_arrays(columns, schema=kind.schema)


def _joined(parts: list[pa.Array]) -> pa.Array:
    """`channel/number`; escaping keeps two different pairs from giving one id."""
    escaped = [pc.replace_substring(pc.replace_substring(_text(p), "%", "%25"), "/", "%2F") for p in parts]
    return pc.binary_join_element_wise(*escaped, "/")


def _converted(column: pa.Array, field: pa.Field, unit: str | None, timezone: str | None) -> pa.Array:
    if pa.types.is_null(column.type) or 0 < len(column) == column.null_count:
        return pa.nulls(len(column), field.type)
    if pa.types.is_date(field.type):
        return _dates(column, unit, timezone)
    if pa.types.is_string(field.type):
        return _text(column)
    if pa.types.is_floating(field.type):
        return _numbers(column, unit).cast(field.type, safe=False)
    if field.name == "sentence_index":
        return _within(column.cast(pa.int64()), 0, 2**31 - 1).cast(field.type)
    if field.name == "revision" and pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("us", column.type.tz), safe=False).cast(field.type)
    return column.cast(field.type)


def _text(column: pa.Array) -> pa.Array:
    if pa.types.is_binary(column.type):
        raise TypeError("decimal or fixed")
    return column.cast(pa.string())


def _numbers(column: pa.Array, unit: str | None) -> pa.Array:
    if pa.types.is_duration(column.type):
        column, unit = column.cast(pa.int64()), column.type.unit
    numbers = pc.divide(column.cast(pa.float64(), safe=False), float(UNITS[unit or "s"]))
    return pc.if_else(pc.is_finite(numbers), numbers, None)


def _within(numbers: pa.Array, low: int, high: int) -> pa.Array:
    least, most = (end.as_py() for end in pc.min_max(numbers).values())
    if least is None or low <= least <= most <= high:
        return numbers
    return pc.if_else(pc.and_(pc.greater_equal(numbers, low), pc.less_equal(numbers, high)), numbers, None)


def _dates(column: pa.Array, unit: str | None, timezone: str | None) -> pa.Array:
    def zone() -> ZoneInfo:
        if not timezone:
            raise ForeignFileError(
                "its dates are timestamps; give the zone that decides the date, as in --timezone Asia/Taipei"
            )
        return ZoneInfo(timezone)

    def of_text(text: str) -> date:
        moment = datetime.fromisoformat(re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", text.strip()))
        return (moment.astimezone(zone()) if moment.tzinfo else moment).date()

    def of_number(number: int) -> date:
        if abs(number) >= 10**8:
            raise ForeignFileError(
                f"its date {number} looks like a timestamp; give its unit, as in "
                "--field broadcast_date=NAME:ms, and a --timezone"
            )
        return of_text(str(number)) if number >= 10**7 else date.fromordinal(EPOCH.toordinal() + number)

    if pa.types.is_string(column.type):
        column = _each_distinct(column, of_text)
    elif pa.types.is_timestamp(column.type) or (unit and not pa.types.is_date(column.type)):
        stamped = pa.types.is_timestamp(column.type)
        place = ZoneInfo("UTC") if stamped and not column.type.tz else zone()
        per_second = UNITS[column.type.unit if stamped else unit or "s"]
        ticks = column.cast(pa.int64(), safe=False)
        column = _each_distinct(ticks, lambda tick: datetime.fromtimestamp(tick // per_second, place).date())
    elif pa.types.is_integer(column.type):
        column = _each_distinct(column, of_number)
    elif not pa.types.is_date32(column.type):
        raise TypeError("not a date")
    return _within(column.view(pa.int32()), (FIRST_DATE - EPOCH).days, (LAST_DATE - EPOCH).days).view(
        pa.date32()
    )


def _each_distinct(column: pa.Array, convert: Callable[[Any], date]) -> pa.Array:
    def converted(value: Any) -> date | None:
        with contextlib.suppress(ValueError, OverflowError, OSError):
            return convert(value)
        return None

    encoded = column.dictionary_encode()
    return pa.array(map(converted, encoded.dictionary.to_pylist()), pa.date32()).take(encoded.indices)

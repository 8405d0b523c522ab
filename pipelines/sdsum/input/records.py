"""Other people's columns to ours: names, types, units and dates."""

import contextlib
import json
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
from sdsum.tables import cells

EPOCH = date(1970, 1, 1)
FIRST_DATE, LAST_DATE = date(1800, 1, 1), date(2299, 12, 31)

_TYPES = {"string": pa.string(), "int": pa.int32(), "long": pa.int64(), "boolean": pa.bool_()}
_TYPES |= {"double": pa.float64(), "float": pa.float32(), "array": pa.list_(pa.int32())}
_TYPES |= {"map": pa.list_(pa.struct([("key", pa.string()), ("value", pa.float64())]))}


@dataclass(frozen=True)
class RecordType:
    """Sentences or references, as `schemas/` describes them."""

    name: str

    def __reduce__(self) -> str:
        """Return its name in this module, so that no pickle carries the cached schema."""
        return f"{self.name.upper()}S"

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
        """Return where a column may come from, best first."""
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
    """Return the table in our schema. A column of a type that cannot be used is an error.

    A date or a `sentence_index` that cannot be used becomes null, and the caller sets its record aside.
    """
    table = _with_records_gathered(table, kind, fields)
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
        except pa.ArrowException, TypeError, ValueError:
            spare = "" if field.name in kind.required else f", or ignore it with --field {field.name}="
            raise ForeignFileError(
                f"its {'+'.join(mapped.sources)} ({sources[0].type}) cannot be read as {field.name}; "
                f"name another field with --field {field.name}=NAME{spare}"
            ) from None
    return pa.Table.from_arrays(columns, schema=kind.schema)


def _with_records_gathered(table: pa.Table, kind: RecordType, fields: Fields) -> pa.Table:
    """Return the table with a column for each of our fields that it has as a nested record.

    The decoder gives only a record's members. Without this, the field would look absent and be left null.
    """
    names = table.column_names
    if not any("." in name for name in names):
        return table
    named = {source for mapped in fields.mapped for source in mapped.sources}
    for name in kind.schema.names:
        for mapped in kind.choices(name, fields):
            if set(mapped.sources).issubset(names):
                break
            prefix = f"{mapped.sources[0]}."
            members = {n.removeprefix(prefix): table[n] for n in names if n.startswith(prefix)}
            if members and not any(source.startswith(prefix) for source in named):
                table = table.append_column(mapped.sources[0], pa.table(members).to_struct_array())
                break
    return table


def _joined(parts: list[pa.Array]) -> pa.Array:
    """Return ids such as `channel/number`. Escaping keeps two different pairs from giving one id."""
    escaped = [
        pc.replace_substring(pc.replace_substring(p.cast(pa.string()), "%", "%25"), "/", "%2F") for p in parts
    ]
    return pc.binary_join_element_wise(*escaped, "/")


def _converted(column: pa.Array, field: pa.Field, unit: str | None, timezone: str | None) -> pa.Array:
    if pa.types.is_null(column.type) or 0 < len(column) == column.null_count:
        return pa.nulls(len(column), field.type)
    if pa.types.is_binary(column.type):
        raise TypeError("raw bytes")
    if pa.types.is_date(field.type):
        return _dates(column, unit, timezone)
    if field.name in ("start_s", "end_s") and pa.types.is_string(column.type) and not unit:
        with contextlib.suppress(ValueError):  # otherwise they may be numbers of another spelling
            return _each_distinct(column, lambda text: cells.seconds(text) if text else None, field.type)
    if pa.types.is_floating(field.type):
        return _numbers(column, unit).cast(field.type, safe=False)
    if field.name == "features":
        return _features(column, field.type)
    if field.name == "sentence_index":
        return _within(column.cast(pa.int64()), 0, 2**31 - 1).cast(field.type)
    if field.name == "revision" and pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("us", column.type.tz), safe=False).cast(field.type)
    return column.cast(field.type)


def _features(column: pa.Array, wanted: pa.DataType) -> pa.Array:
    """Return lists of name and number from a map, a list of pairs, a record of numbers, or JSON text."""
    if pa.types.is_string(column.type):
        return _each_distinct(column, lambda text: list(cells.named_numbers(text or "{}").items()), wanted)
    if pa.types.is_struct(column.type):
        given = ([pair for pair in record.items() if pair[1] is not None] for record in column.to_pylist())
        return pa.array([pairs or None for pairs in given], wanted)
    if not (pa.types.is_list(column.type) and pa.types.is_struct(column.type.value_type)):
        raise TypeError("not pairs")
    # Arrow's own cast goes by the members' names, and fills with nulls where they differ.
    names, values = sorted(column.values.flatten(), key=lambda member: not pa.types.is_string(member.type))
    if len(names) and not pa.types.is_string(names.type):
        raise TypeError("no names")
    members = [names.cast(pa.string()), values.cast(pa.float64(), safe=False)]
    pairs = pa.StructArray.from_arrays(members, fields=list(wanted.value_type))
    return pa.ListArray.from_arrays(column.offsets, pairs, wanted, mask=column.is_null())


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

    def of_number(number: int) -> date:
        if abs(number) >= 10**8:
            raise ForeignFileError(
                f"its date {number} looks like a timestamp; give its unit, as in "
                "--field broadcast_date=NAME:ms, and a --timezone"
            )
        return cells.date(number) if number >= 10**7 else date.fromordinal(EPOCH.toordinal() + number)

    def each(values: pa.Array, convert: Callable[[Any], date]) -> pa.Array:
        def date_or_null(value: Any) -> date | None:
            with contextlib.suppress(ValueError, OverflowError, OSError):
                return convert(value)
            return None

        return _each_distinct(values, date_or_null, pa.date32())

    if pa.types.is_string(column.type) and unit:
        with contextlib.suppress(pa.ArrowInvalid):  # in a table, numbers are text too
            column = column.cast(pa.float64())
    if pa.types.is_string(column.type):
        column = each(column, lambda text: cells.date(text, zone))
    elif pa.types.is_timestamp(column.type) or (unit and not pa.types.is_date(column.type)):
        stamped = pa.types.is_timestamp(column.type)
        place = ZoneInfo("UTC") if stamped and not column.type.tz else zone()
        per_second = UNITS[column.type.unit if stamped else unit or "s"]
        ticks = column.cast(pa.int64(), safe=False)
        column = each(ticks, lambda tick: datetime.fromtimestamp(tick // per_second, place).date())
    elif pa.types.is_integer(column.type):
        column = each(column, of_number)
    elif not pa.types.is_date32(column.type):
        raise TypeError("not a date")
    days = _within(column.view(pa.int32()), (FIRST_DATE - EPOCH).days, (LAST_DATE - EPOCH).days)
    return days.view(pa.date32())


def _each_distinct(column: pa.Array, convert: Callable[[Any], Any], wanted: pa.DataType) -> pa.Array:
    encoded = column.dictionary_encode()
    return pa.array(map(convert, encoded.dictionary.to_pylist()), wanted).take(encoded.indices)

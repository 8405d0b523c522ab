"""Avro records of any schema straight to Arrow columns, with no Python object for a record.

The schema becomes a table of nodes. One compiled loop follows it and records the numbers that each wanted
node reads: its values, the bounds of its strings, or the branches that it took. These make the columns.
"""

import contextlib
import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from sdsum.input.avro.nodes import BYTES, FIXED, FLOAT, ITEMS, NUMBER, RECORD, UNION
from sdsum.input.faults import BadFileError, ForeignFileError
from sdsum_core.arrays import Ints

MAX_NODES = 20_000
MAX_DECIMAL_BYTES = 64

_WIDTHS = {"boolean": 1, "float": 4, "double": 8}
_DEFINING_KEYS = {"record": "fields", "error": "fields", "enum": "symbols", "fixed": "size"}
_DEFINING_KEYS |= {"array": "items", "map": "values", "union": "branches"}
_LOGICAL = {"date": pa.date32()}
for _name, _unit in ("millis", "ms"), ("micros", "us"), ("nanos", "ns"):
    _LOGICAL[f"timestamp-{_name}"] = pa.timestamp(_unit, "UTC")
    _LOGICAL[f"local-timestamp-{_name}"] = pa.timestamp(_unit)
    _LOGICAL[f"time-{_name}"] = pa.duration(_unit)

# Makes a node's column from the data, what each node read, and the number of values.
type Builder = Callable[[pa.Buffer, Sequence[Ints], int], pa.Array]
# The lower-case dotted names to keep below a node: ALL of them, or none if the node itself is not wanted.
type Wanted = frozenset[str]
ALL: Wanted = frozenset([""])


class Decoder:
    def __init__(self, schema: Any, wanted: Wanted) -> None:
        self._nodes = [[NUMBER, 0, 0]]
        self._links: list[int] = []
        self._kept: list[int] = []
        self._named: dict[str, tuple[Any, str]] = {}
        self._skippers: dict[str, int] = {}
        self._build = self._add(schema, wanted, "")[1]
        self._tables = np.array(self._nodes, np.int64), np.array(self._links, np.int64)

    def decode(self, content: bytes, records: int) -> pa.Table:
        """Return the wanted fields under their lower-case dotted names."""
        data = np.zeros(len(content) + 16, np.uint8)
        data[:-16] = np.frombuffer(content, np.uint8)
        read = self._walk(data, records) if records or content else [np.empty(0, np.int64)] * len(self._nodes)
        try:
            table = pa.Table.from_struct_array(self._build(pa.py_buffer(data), read, records))
        except pa.ArrowException as error:
            raise BadFileError(f"corrupt: {error}") from None
        while any(pa.types.is_struct(kind) for kind in table.schema.types):
            table = table.flatten()
        return table

    def _walk(self, data: Any, records: int) -> list[Ints]:
        from sdsum.input.avro.loops import walk_records

        sizes = np.zeros(len(self._nodes), np.int64)
        sizes[self._kept] = 2 * records  # enough, except inside arrays and maps
        stack = np.empty((2 * MAX_NODES, 2), np.int64)
        while True:
            room = np.cumsum(sizes)
            starts = room - sizes
            at, values = starts.copy(), np.empty(room[-1], np.int64)
            if not walk_records(data, records, *self._tables, stack, values, at, room):
                raise BadFileError("corrupt: the records of a block do not fit the file's schema")
            if (at <= room)[self._kept].all():
                return [values[start:end] for start, end in zip(starts.tolist(), at.tolist(), strict=True)]
            sizes[self._kept] = (at - starts)[self._kept]

    def _add(self, schema: Any, wanted: Wanted, namespace: str) -> tuple[int, Builder]:
        if isinstance(schema, list):
            schema = {"type": "union", "branches": schema}
        elif isinstance(schema, str):
            name = next((name for name in (f"{namespace}.{schema}", schema) if name in self._named), None)
            if name in self._skippers and not wanted:  # also ends a type that holds itself
                return self._skippers[name], _nulls
            schema, namespace = self._named[name] if name else ({"type": schema}, namespace)
        kind = schema["type"]
        # Flink calls its record `record`, and Spark a decimal `fixed`: a definition is not a use of it.
        defines = isinstance(kind, str) and _DEFINING_KEYS.get(kind) in schema
        if not isinstance(kind, str) or (not defines and self._named.keys() & {kind, f"{namespace}.{kind}"}):
            return self._add(kind, wanted, namespace)

        node = len(self._nodes)
        if node == MAX_NODES:
            raise ValueError(f"it has more than {MAX_NODES:,} parts")
        self._nodes.append([])
        if wanted:
            self._kept.append(node)
        if kind in ("record", "error", "enum", "fixed") and "name" in schema:
            own, _, name = schema["name"].rpartition(".")
            namespace = own or schema.get("namespace", namespace) or ""
            name = f"{namespace}.{name}".lstrip(".")
            self._named[name] = schema, namespace
            if not wanted:
                self._skippers[name] = node

        if kind in ("record", "error"):
            return node, self._record(node, schema["fields"], wanted, namespace)
        if kind == "union":
            parts = [(branch, wanted) for branch in schema["branches"]]
            return node, _union(node, self._children(node, UNION, parts, namespace))
        if kind in ("array", "map"):
            entry = [{"name": "key", "type": "string"}, {"name": "value", "type": schema.get("values")}]
            item = schema["items"] if kind == "array" else {"type": "record", "fields": entry}
            [build] = self._children(node, ITEMS, [(item, ALL if wanted else wanted)], namespace)
            return node, _items(node, build)
        self._nodes[node], build = _leaf(node, schema)
        return node, build

    def _children(
        self, node: int, kind: int, parts: list[tuple[Any, Wanted]], namespace: str
    ) -> list[Builder]:
        added = [self._add(schema, wanted, namespace) for schema, wanted in parts]
        self._nodes[node] = [kind, len(self._links), len(added)]
        self._links += [child for child, _ in added]
        return [build for _, build in added]

    def _record(self, node: int, fields: list[Any], wanted: Wanted, namespace: str) -> Builder:
        names = [field["name"].lower() for field in fields]
        below = [
            ALL
            if "" in wanted
            else frozenset(w[len(name) + 1 :] for w in wanted if w.partition(".")[0] == name)
            for name in names
        ]
        parts = [(field["type"], inner) for field, inner in zip(fields, below, strict=True)]
        builders = self._children(node, RECORD, parts, namespace)
        kept = [(name, build) for name, build, inner in zip(names, builders, below, strict=True) if inner]
        kept = kept or [("", _nulls)]  # a struct with no fields would have no length
        return lambda data, read, count: pa.StructArray.from_arrays(
            [build(data, read, count) for _, build in kept], [name for name, _ in kept]
        )


@lru_cache(maxsize=64)
def decoder_for(schema: bytes, wanted: Wanted) -> Decoder:
    try:
        parsed = json.loads(schema)
        if not isinstance(parsed, dict) or parsed["type"] != "record":
            raise ForeignFileError("Avro of another schema: its values are not records")
        return Decoder(parsed, wanted)
    except RecursionError:
        raise BadFileError("its schema is nested too deeply") from None
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise BadFileError(f"corrupt: its schema cannot be read ({error})") from None


def _nulls(data: pa.Buffer, read: Sequence[Ints], count: int) -> pa.Array:
    return pa.nulls(count)


def _leaf(node: int, schema: Any) -> tuple[list[int], Builder]:
    kind, logical = schema["type"], schema.get("logicalType")
    if kind == "null":
        return [RECORD, 0, 0], _nulls
    if kind in ("string", "bytes") or (kind == "fixed" and schema["size"] >= 0):
        row = [FIXED, int(schema["size"]), 0] if kind == "fixed" else [BYTES, 0, 0]
        if logical == "decimal" and (scale := int(schema.get("scale", 0))) in range(100):
            return row, lambda data, read, _: _decimals(_strings(data, read[node]), scale)
        final = pa.binary() if kind == "fixed" or logical == "decimal" else pa.string()
        return row, lambda data, read, _: _strings(data, read[node]).cast(final)
    if kind in _WIDTHS:
        bits, viewed = f"u{_WIDTHS[kind]}", "?" if kind == "boolean" else f"f{_WIDTHS[kind]}"
        return [FLOAT, _WIDTHS[kind], 0], lambda _, read, __: pa.array(read[node].astype(bits).view(viewed))
    if kind == "enum":
        symbols = pa.array(schema["symbols"], pa.string())
        return [NUMBER, 0, 0], lambda _, read, __: symbols.take(read[node])
    if kind in ("int", "long"):
        final = _LOGICAL.get(logical, pa.int64())
        plain = pa.int32() if logical == "date" else pa.int64()
        return [NUMBER, 0, 0], lambda _, read, __: pa.array(read[node], plain).view(final)
    raise ValueError(f"unknown type {kind[:40]!r}")


def _decimals(packed: pa.Array, scale: int) -> pa.Array:
    """Return whole numbers if all are whole, as ids and indexes are, and floats otherwise."""
    encoded = packed.dictionary_encode()
    distinct = encoded.dictionary.to_pylist()
    if max(map(len, distinct), default=0) > MAX_DECIMAL_BYTES:
        raise BadFileError(f"a decimal has more than {MAX_DECIMAL_BYTES} bytes")
    units, one = [int.from_bytes(value, signed=True) for value in distinct], 10**scale
    if any(value % one for value in units):
        numbers = pa.array([value / one for value in units], pa.float64())
    else:
        numbers = pa.array([str(value // one) for value in units], pa.string())
        with contextlib.suppress(pa.ArrowInvalid):  # past 64 bits, they stay text
            numbers = numbers.cast(pa.int64())
    return numbers.take(encoded.indices)


def _strings(data: pa.Buffer, bounds: Ints) -> pa.Array:
    """Return the strings whose starts and ends alternate in `bounds`."""
    if not len(bounds):
        return pa.array([], pa.binary())
    buffers = [None, pa.py_buffer(bounds.astype(np.int32)), data]
    return pa.Array.from_buffers(pa.binary(), len(bounds) - 1, buffers).take(np.arange(0, len(bounds), 2))


def _items(node: int, build_items: Builder) -> Builder:
    def build(data: pa.Buffer, read: Sequence[Ints], count: int) -> pa.Array:
        blocks = np.abs(read[node])  # each array is some blocks of items, and then a 0
        starts = np.append(0, np.cumsum(blocks)[blocks == 0]).astype(np.int32)
        return pa.ListArray.from_arrays(starts, build_items(data, read, int(starts[-1])))

    return build


def _union(node: int, branches: list[Builder]) -> Builder:
    filled = [number for number, branch in enumerate(branches) if branch is not _nulls]

    def build(data: pa.Buffer, read: Sequence[Ints], count: int) -> pa.Array:
        taken = {number: rows for number in filled if len(rows := np.flatnonzero(read[node] == number))}
        if not taken:
            return pa.nulls(count, branches[filled[0]](data, read, 0).type if filled else None)
        parts = [branches[number](data, read, len(rows)) for number, rows in taken.items()]
        if len(parts[0]) == count:
            return parts[0]
        kinds = {part.type for part in parts}
        if len(kinds) > 1:
            common = pa.float64() if kinds <= {pa.int64(), pa.float32(), pa.float64()} else pa.string()
            parts = [part.cast(common) for part in parts]
        rows, places = np.concatenate(list(taken.values())), np.full(count, -1)
        places[rows] = np.arange(len(rows))
        return pa.concat_arrays(parts).take(pa.array(places, mask=places < 0))

    return build

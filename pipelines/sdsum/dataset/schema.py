"""The columns of a published row, from `schemas/summary.json`."""

import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import pyarrow as pa


def _arrow_type(described: Any) -> pa.DataType:
    if isinstance(described, str):
        return pa.type_for_alias(described)
    if "list" in described:
        return pa.list_(pa.field("element", _arrow_type(described["list"])))
    return pa.struct([(field["name"], _arrow_type(field["type"])) for field in described["struct"]])


_COLUMNS = json.loads((files("sdsum") / "schemas" / "summary.json").read_bytes())["columns"]
SCHEMA = pa.schema(_arrow_type({"struct": _COLUMNS}))
FORMAT_1_SCHEMA = pa.schema(list(SCHEMA)[: SCHEMA.get_field_index("title")])


def with_all_columns(rows: pa.Table, names: Sequence[str] = SCHEMA.names) -> pa.Table:
    """Return these columns. Rows of format 1 are of the kind `story`, and null in the other new columns."""
    present = rows.column_names
    if present == list(names):
        return rows

    def column(name: str) -> pa.Array | pa.ChunkedArray:
        if name in present:
            return rows[name]
        return (
            pa.repeat("story", len(rows)) if name == "kind" else pa.nulls(len(rows), SCHEMA.field(name).type)
        )

    return pa.table({name: column(name) for name in names})

"""Columns that Spark, Hive and Flink leave out of a file and put in its folders' names: `channel=north/`."""

import contextlib
from urllib.parse import unquote

import pyarrow as pa

_NULL = ("__HIVE_DEFAULT_PARTITION__", "__DEFAULT_PARTITION__")


def folder_columns(path: str) -> dict[str, str | None]:
    """Return the values in a path's folders by their lower-case names. Year, month and day make a date."""
    if "=" not in path:
        return {}
    pairs = (folder.split("=", 1) for folder in path.split("/")[:-1] if "=" in folder)
    values = {unquote(name).lower(): None if value in _NULL else unquote(value) for name, value in pairs}
    with contextlib.suppress(KeyError):
        values.setdefault("broadcast_date", "{year}-{month}-{day}".format_map(values))
    return values


def with_folder_columns(table: pa.Table, path: str) -> pa.Table:
    """Return the table with the columns of its path. A column of the file's own wins."""
    for name, value in folder_columns(path).items():
        if name not in table.column_names:
            table = table.append_column(name, pa.repeat(pa.scalar(value, pa.string()), len(table)))
    return table

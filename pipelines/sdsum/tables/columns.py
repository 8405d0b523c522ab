"""The columns that a caller wants of a table: how they are found among its headings, and their cells read."""

import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sdsum.tables import cells

# How R, pandas, databases and spreadsheets write a missing value. In a text column these are text.
_MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"})
_DECIMAL_COMMA = re.compile(r"\d+,\d+")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}\.\d{3}")

type RawRows = Iterator[tuple[int, dict[str, Any]]]  # each line's number, and its cells by column


class NoHeaderError(ValueError):
    """No line names all the required columns."""


@dataclass(frozen=True)
class Column:
    name: str
    parse: Callable[[object], Any]  # a function of `sdsum.tables.cells`
    required: bool = False
    aliases: tuple[str, ...] = ()
    default: Any = None  # for an empty cell; with one, a required column may have empty cells
    preferred: tuple[str, ...] = ()  # headings that the user named, which go before its own name


class Row(NamedTuple):
    line: int
    values: dict[str, Any]


def plain_key(heading: str) -> str:
    """Return a heading in the form that is compared: `Story ID`, `story-id` and `storyId` are one heading."""
    return re.sub(r"[\W_]+", "", heading).casefold()


def _find(headings: Sequence[str], columns: Sequence[Column]) -> dict[str, list[int]]:
    """Return the places of each column among the headings. Its own name goes before its aliases."""
    keys = [plain_key(heading) for heading in headings]
    found = {}
    for column in columns:
        names = (*column.preferred, column.name, *column.aliases)
        if key := next((key for key in map(plain_key, names) if key in keys), None):
            found[column.name] = [place for place, other in enumerate(keys) if other == key]
    return found


def places_of(
    headings: Sequence[str], columns: Sequence[Column], line: int, unread: set[str]
) -> dict[str, int]:
    """Return the one place of each column that is there, and add the other headings to `unread`."""
    found = _find(headings, columns)
    unread.update(one for place, one in enumerate(headings) if one.strip() and [place] not in found.values())
    for name, places in found.items():
        if len(places) > 1:
            raise ValueError(f"line {line} names {name} {len(places)} times; keep one")
    return {name: places[0] for name, places in found.items()}


def find_header(head: Iterable[Iterable[list[str]]], columns: Sequence[Column]) -> tuple[int, int]:
    """Return the first line that names every required column, and which of its ways to split does so."""
    required = [column.name for column in columns if column.required]
    missing = required
    for line, ways in enumerate(head, 1):
        for way, headings in enumerate(ways):
            found = _find(headings, columns)
            lacking = [name for name in required if name not in found]
            if not lacking:
                return line, way
            missing = min(missing, lacking, key=len)
    raise NoHeaderError(
        f"no column named {' or '.join(missing)}; the table needs a header row with {', '.join(required)}, "
        "separated by commas, semicolons or tabs"
    )


def typed(rows: RawRows, columns: Sequence[Column]) -> Iterator[Row]:
    """Yield the rows with a value for every column, or raise ValueError that names the line."""
    defaults = {column.name: column.default for column in columns}
    by_name = {column.name: column for column in columns}
    required = dict.fromkeys(column.name for column in columns if column.required)
    for line, raw in _with_clear_decimals(rows, columns):
        values = defaults.copy()
        for name, value in (required | raw).items():
            values[name] = _cell(value, by_name[name], line)
        yield Row(line, values)


def _with_clear_decimals(rows: RawRows, columns: Sequence[Column]) -> RawRows:
    """Yield the rows, but raise ValueError once a number such as `1.234` stands among those like `1,5`."""
    numeric = [column.name for column in columns if column.parse in (cells.number, cells.seconds)]
    decimal_comma, unclear = False, ""
    for line, raw in rows:
        yield line, raw
        for name in numeric:
            if isinstance(cell := raw.get(name), str):
                if "," in cell and _DECIMAL_COMMA.fullmatch(cell):
                    decimal_comma = True
                elif not unclear and cell[-4:-3] == "." and _THOUSANDS_OR_DECIMALS.fullmatch(cell):
                    unclear = f"line {line}: {name} {cell!r}"
        if decimal_comma and unclear:
            raise ValueError(f"{unclear} is unclear beside decimal commas; drop the thousands separators")


def _cell(value: object, column: Column, line: int) -> Any:
    if isinstance(value, str):
        bare = value.strip()
        if bare and column.parse is cells.text:  # most cells
            return bare
        if bare.lower() in _MISSING:
            value = None
    elif value != value:  # NaN, which is how Python writes a missing number into JSON
        value = None
    if value is None:
        if column.required and column.default is None:
            raise ValueError(f"line {line} has no {column.name}; fill it in, or delete the row")
        return column.default
    try:
        return column.parse(value)
    except ValueError as error:
        raise ValueError(f"line {line}: {column.name} {reprlib.repr(value)} {error}") from None

"""The one reader of CSV, JSON Lines and workbooks, as users save them.

columns = [Column("story_id", cells.text, required=True), Column("ranked", cells.boolean)]
for line, row in read_table(stream, "references.csv", columns):
    row["story_id"], row["ranked"]  # every column is there; an empty cell is None
"""

import codecs
import io
import itertools
import json
import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from sdsum.tables import cells, delimited, workbooks
from sdsum_core.errors import SdsumError

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 100
MAX_LINE_CHARS = 1 << 24

# How R, pandas, databases and spreadsheets write a missing value. In a text column these are text.
_MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"})
_DECIMAL_COMMA = re.compile(r"\d+,\d+")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}\.\d{3}")

type _RawRows = Iterator[tuple[int, dict[str, Any]]]


class TableError(SdsumError):
    """The table cannot be read. The message starts with its name."""


class _NoHeaderError(ValueError):
    pass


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


def read_table(
    stream: IO[bytes],
    name: str,
    columns: Sequence[Column],
    encoding: str = "utf-8",
    option: str = "",
    unread: set[str] | None = None,
) -> Iterator[Row]:
    """Yield the rows of a table, whose format is told by its content.

    `option` is the command's way to name another encoding, if it has one. The headings of columns that were
    not asked for are added to `unread`.
    """
    unread = set() if unread is None else unread
    start = stream.read(workbooks.MAGIC_BYTES)
    stream.seek(0)
    if start.startswith(codecs.BOM_UTF8):
        encoding = "utf-8"  # the encoding was named for the files beside it
    try:
        if workbooks.is_workbook(start):
            yield from _workbook_rows(stream, columns, unread)
        else:
            yield from _text_rows(stream, columns, encoding, unread)
    except UnicodeError:
        raise TableError(f"{name}: {encoding_fault(encoding, option)}") from None
    except ValueError as error:
        raise TableError(f"{name}: {error}") from None


def _text_rows(
    stream: IO[bytes], columns: Sequence[Column], encoding: str, unread: set[str]
) -> Iterator[Row]:
    decoded = io.TextIOWrapper(stream, encoding, newline=None)
    try:
        lines = _lines(decoded)
        head = list(itertools.islice(lines, MAX_TITLE_LINES))
        first = next((line for line in head if line.strip()), None)
        if first is None:
            raise ValueError("the file is empty")
        read = _json_rows if first.lstrip().startswith("{") else _csv_rows
        yield from _typed(read(head, lines, columns, unread), columns)
    finally:
        if not stream.closed:
            decoded.detach()  # the stream stays the caller's to close


def encoding_fault(encoding: str, option: str) -> str:
    other = f", or name its encoding with {option} (gb18030, big5, utf-16, cp1252)" if option else ""
    return f"the file is not {encoding.upper()} text; save it as UTF-8{other}"


def _lines(decoded: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: decoded.readline(MAX_LINE_CHARS), ""), 1):
        if len(line) == MAX_LINE_CHARS:
            raise ValueError(f"line {number} is past the limit of {MAX_LINE_CHARS:,} characters")
        yield line.lstrip("\ufeff")  # files joined end to end have a mark in the middle too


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


def _places(
    headings: Sequence[str], columns: Sequence[Column], line: int, unread: set[str]
) -> dict[str, int]:
    """Return the one place of each column that is there, and add the other headings to `unread`."""
    found = _find(headings, columns)
    unread.update(one for place, one in enumerate(headings) if one.strip() and [place] not in found.values())
    for name, places in found.items():
        if len(places) > 1:
            raise ValueError(f"line {line} names {name} {len(places)} times; keep one")
    return {name: places[0] for name, places in found.items()}


def _header(head: Iterable[Iterable[list[str]]], columns: Sequence[Column]) -> tuple[int, int]:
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
    raise _NoHeaderError(
        f"no column named {' or '.join(missing)}; the table needs a header row with {', '.join(required)}, "
        "separated by commas, semicolons or tabs"
    )


def _csv_rows(head: list[str], rest: Iterable[str], columns: Sequence[Column], unread: set[str]) -> _RawRows:
    header_line, way = _header((map(line.split, SEPARATORS) for line in head), columns)
    separator = SEPARATORS[way]
    headings = delimited.split_header(head[header_line - 1], separator)
    places = _places(headings, columns, header_line, unread)
    typed = {places[c.name]: c.parse for c in columns if c.name in places and c.parse is not cells.text}
    width = max(place for place, heading in enumerate(headings) if heading.strip()) + 1
    body = itertools.chain(head[header_line:], rest)
    rows = delimited.rows(body, header_line + 1, separator, width, typed)
    return _by_name(rows, headings, places)


def _workbook_rows(stream: IO[bytes], columns: Sequence[Column], unread: set[str]) -> Iterator[Row]:
    """Yield the rows of every sheet that has the header. Other sheets hold notes and the like."""
    sheets, refusals = workbooks.sheets(stream), []
    for name, rows in sheets.items():
        try:
            header_line, _ = _header(([row] for row in rows[:MAX_TITLE_LINES]), columns)
            headings = rows[header_line - 1]
            places = _places(headings, columns, header_line, unread)
            body = enumerate(rows[header_line:], header_line + 1)
            yield from _typed(_by_name(body, headings, places), columns)
        except _NoHeaderError as error:
            refusals.append(str(error).partition(", separated")[0])
        except ValueError as error:
            raise ValueError(f"sheet {name!r}: {error}") from None
    if len(refusals) == len(sheets):
        raise ValueError(min(refusals, key=len, default="the workbook has no sheets"))


def _by_name(rows: Iterable[tuple[int, list[str]]], headings: list[str], places: dict[str, int]) -> _RawRows:
    for line, row in rows:
        if "".join(row).strip() and row != headings:
            yield line, {name: row[place] for name, place in places.items() if place < len(row)}


def _json_rows(head: list[str], rest: Iterable[str], columns: Sequence[Column], unread: set[str]) -> _RawRows:
    keys: list[str] = []
    places: dict[str, int] = {}
    for number, line in enumerate(itertools.chain(head, rest), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except ValueError, RecursionError:
            record = None
        if not isinstance(record, dict):
            raise ValueError(f"line {number} is not a whole JSON object; JSON Lines has one on each line")
        if list(record) != keys:
            keys = list(record)
            places = _places(keys, columns, number, unread)
            if lacking := [
                column.name for column in columns if column.required and column.name not in places
            ]:
                raise ValueError(
                    f"line {number} has no {' or '.join(lacking)}; add the field, or rename yours"
                )
        yield number, {name: record[keys[place]] for name, place in places.items()}


def _typed(rows: _RawRows, columns: Sequence[Column]) -> Iterator[Row]:
    numeric = [column.name for column in columns if column.parse in (cells.number, cells.seconds)]
    decimal_comma = False
    doubtful = ""
    defaults = {column.name: column.default for column in columns}
    by_name = {column.name: column for column in columns}
    required = dict.fromkeys(column.name for column in columns if column.required)
    for line, raw in rows:
        values = defaults.copy()
        for name, value in (required | raw).items():
            values[name] = _cell(value, by_name[name], line)
        yield Row(line, values)
        for name in numeric:
            if isinstance(cell := raw.get(name), str):
                decimal_comma = decimal_comma or bool(_DECIMAL_COMMA.fullmatch(cell))
                if not doubtful and _THOUSANDS_OR_DECIMALS.fullmatch(cell):
                    doubtful = f"line {line}: {name} {cell!r}"
        if decimal_comma and doubtful:
            raise ValueError(f"{doubtful} is unclear beside decimal commas; drop the thousands separators")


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

"""The one reader of CSV, JSON Lines and workbooks, as users save them.

columns = [Column("story_id", cells.text, required=True), Column("ranked", cells.boolean)]
for line, row in read_table(stream, "references.csv", columns):
    row["story_id"], row["ranked"]  # every column is there; an empty cell is None
"""

import io
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from sdsum.tables import cells, delimited, workbooks
from sdsum.tables.columns import Column, NoHeaderError, RawRows, Row, find_header, places_of, typed
from sdsum.tables.encodings import check_mark, encoding_fault
from sdsum_core.errors import SdsumError

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 100
MAX_LINE_CHARS = 1 << 24


class TableError(SdsumError):
    """The table cannot be read. The message starts with its name."""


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
    try:
        check_mark(start, encoding)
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
        yield from typed(read(head, lines, columns, unread), columns)
    finally:
        if not stream.closed:
            decoded.detach()  # the stream stays the caller's to close


def _lines(decoded: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: decoded.readline(MAX_LINE_CHARS), ""), 1):
        if len(line) == MAX_LINE_CHARS:
            raise ValueError(f"line {number} is past the limit of {MAX_LINE_CHARS:,} characters")
        yield line.lstrip("\ufeff")  # files joined end to end have a mark in the middle too


def _csv_rows(head: list[str], rest: Iterable[str], columns: Sequence[Column], unread: set[str]) -> RawRows:
    header_line, way = find_header((map(line.split, SEPARATORS) for line in head), columns)
    separator = SEPARATORS[way]
    headings = delimited.split_header(head[header_line - 1], separator)
    places = places_of(headings, columns, header_line, unread)
    parsers = {places[c.name]: c.parse for c in columns if c.name in places and c.parse is not cells.text}
    width = max(place for place, heading in enumerate(headings) if heading.strip()) + 1
    body = itertools.chain(head[header_line:], rest)
    rows = delimited.rows(body, header_line + 1, separator, width, parsers)
    return _by_name(rows, headings, places)


def _workbook_rows(stream: IO[bytes], columns: Sequence[Column], unread: set[str]) -> Iterator[Row]:
    """Yield the rows of every sheet that has the header. Other sheets hold notes and the like."""
    sheets, refusals = workbooks.sheets(stream), []
    for name, rows in sheets.items():
        try:
            header_line, _ = find_header(([row] for row in rows[:MAX_TITLE_LINES]), columns)
            headings = rows[header_line - 1]
            places = places_of(headings, columns, header_line, unread)
            body = enumerate(rows[header_line:], header_line + 1)
            yield from typed(_by_name(body, headings, places), columns)
        except NoHeaderError as error:
            refusals.append(str(error).partition(", separated")[0])
        except ValueError as error:
            raise ValueError(f"sheet {name!r}: {error}") from None
    if len(refusals) == len(sheets):
        raise ValueError(min(refusals, key=len, default="the workbook has no sheets"))


def _by_name(rows: Iterable[tuple[int, list[str]]], headings: list[str], places: dict[str, int]) -> RawRows:
    for line, row in rows:
        if "".join(row).strip() and row != headings:
            yield line, {name: row[place] for name, place in places.items() if place < len(row)}


def _json_rows(head: list[str], rest: Iterable[str], columns: Sequence[Column], unread: set[str]) -> RawRows:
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
            places = places_of(keys, columns, number, unread)
            if lacking := " or ".join(c.name for c in columns if c.required and c.name not in places):
                raise ValueError(f"line {number} has no {lacking}; add the field, or rename yours")
        yield number, {name: record[keys[place]] for name, place in places.items()}

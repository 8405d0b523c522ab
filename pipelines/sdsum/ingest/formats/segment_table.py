"""A table with a row for each segment: the TSV of Whisper and FunASR, whisper.cpp's CSV, and their like."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from sdsum.ingest.formats import fields
from sdsum.ingest.spans import HOUR_S, Recording
from sdsum.tables.columns import plain_key

_TITLE_LINES = 10
_MAX_HEADER_CHARS = 500
_ROW_INSIDE_CELL = re.compile(r"\n(?:[\d.:]+[\t,;|] ?){2}")


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def header_of(content: str) -> Header | None:
    """Return the header if it has a text and a start. With a story's id too, the rows are sentence rows."""
    for number, line in enumerate(content.lstrip().split("\n", _TITLE_LINES)[:_TITLE_LINES]):
        start = line[:_MAX_HEADER_CHARS]
        for separator in (mark for mark in "\t,;|" if mark in start):
            names = [plain_key(name) for name in start.split(separator)]
            keys = fields.keys_of(tuple(names))
            if keys.text and keys.start and "storyid" not in names:
                return Header(number, separator, names)
    return None


def read_segment_table(content: str) -> list[Recording]:
    header = header_of(content)
    assert header
    rows = list(_rows(content, header))
    # Whisper and whisper.cpp write whole milliseconds under these names, and FunASR seconds with decimals.
    in_ms = header.names[:2] == ["start", "end"] and all(
        (row["start"] + row["end"]).isdecimal() for _, row in rows
    )
    spans = []
    for number, row in rows:
        try:
            span = fields.timed_text(row, 1000 if in_ms else 1)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
        spans.append(span._replace(speaker=None) if span.speaker == "?" else span)
    clock = any(":" in row[fields.keys_of(tuple(row)).start or ""] for _, row in rows[:1])
    return [Recording([spans], hour_s=HOUR_S if clock else 0)]


def _rows(content: str, header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    skipped = content[: len(content) - len(content.lstrip())].count("\n") + header.line + 1
    lines = content.split("\n")[skipped:]
    names = header.names[: max(place for place, name in enumerate(header.names, 1) if name)]
    if header.separator == ",":  # older versions of whisper.cpp put a backslash before a quotation mark
        lines = [line.replace('\\"', '""') for line in lines]
    # Whisper's TSV is never quoted, so there a quotation mark is speech, unless a spreadsheet saved it.
    quoted = header.separator != "\t" or bool(re.search(r'\t"[^\n"]*""|^"', content, re.M))
    reader = csv.reader(
        (line + "\n" for line in lines),
        delimiter=header.separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=header.separator != "\t",
        strict=True,
    )
    try:
        for cells in reader:
            number = skipped + reader.line_num
            while len(cells) > len(names) and not cells[-1].strip():
                cells.pop()
            if not "".join(cells).strip() or list(map(plain_key, cells)) == names:
                continue
            if _ROW_INSIDE_CELL.search(cells[-1]):
                raise ValueError(
                    f"line {number} closes a quotation that opens rows before; double both marks"
                )
            if len(cells) < len(names) - 1 or (len(cells) > len(names) and names[-1] not in fields.TEXT_KEYS):
                raise ValueError(f"line {number} has {len(cells)} cells, where the header has {len(names)}")
            last = (header.separator + " ").join(cells[len(names) - 1 :])
            yield number, dict(zip(names, [*cells[: len(names) - 1], last], strict=True))
    except csv.Error as error:
        raise ValueError(
            f"line {skipped + reader.line_num}: its quotation marks are damaged ({error})"
        ) from None

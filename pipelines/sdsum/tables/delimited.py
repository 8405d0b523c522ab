"""Lines of CSV or TSV to rows of cells."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

type Parsers = Mapping[int, Callable[[object], object]]  # of the columns that are not text, by their place

_ID = re.compile(r"[\w./:-]+")
_PROSE_AFTER_COMMA = re.compile(r"\s|\d{3}\b")


def split_header(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))


def rows(
    lines: Iterable[str], first_line: int, separator: str, width: int, parsers: Parsers
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its first line.

    In a file that was written without quoting, a quotation that opens in one row and closes in a later one
    looks like one quoted cell. Where every line of such a cell is a row by itself, the lines stay rows.
    """
    taken: list[str] = []

    def recorded() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    number = first_line
    try:
        for row in csv.reader(recorded(), delimiter=separator, skipinitialspace=True, strict=True):
            found = [row]
            if len(taken) > 1:
                unquoted = [line.rstrip("\n").split(separator) for line in taken]
                filled = [cells for cells in unquoted if cells != [""]]
                if all(_is_row(cells, width, parsers) for cells in filled) or _share_a_cell(filled, width):
                    found = unquoted
            for offset, cells in enumerate(found):
                if "".join(cells[width:]).strip():
                    raise ValueError(
                        f"line {number + offset} has more cells than the header; "
                        f"quote any text that holds {separator!r}, and double any quote inside it"
                    )
                yield number + offset, cells
            number += len(taken)
            taken.clear()
    except csv.Error as error:
        raise ValueError(
            f"line {number}: {error}; a quoted cell must end with a quote, and any quote inside it be doubled"
        ) from None


def _share_a_cell(lines: Sequence[list[str]], width: int) -> bool:
    """Return whether all lines fill the header and agree in a column, as the rows of one story do."""
    if any(len(cells) != width for cells in lines):
        return False
    return any(len(set(column)) == 1 and column[0].strip() for column in zip(*lines, strict=True))


def _is_row(cells: list[str], width: int, parsers: Parsers) -> bool:
    """Return whether a line is a whole row, and not a line of prose that happens to have commas."""
    if len(cells) < max(width, 2):
        return False
    given = {place: parse for place, parse in parsers.items() if cells[place].strip()}
    if not given:
        return bool(_ID.fullmatch(cells[0])) and not _PROSE_AFTER_COMMA.match(cells[1])
    try:
        for place, parse in given.items():
            parse(cells[place])
    except ValueError:
        return False
    return True

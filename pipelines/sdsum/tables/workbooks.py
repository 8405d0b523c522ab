"""Spreadsheet workbooks (.xlsx, .xls, .ods) to rows of cells, spelled as they would be in CSV."""

import datetime
import io
import re
import zipfile
import zlib
from typing import IO, Any

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAGIC_BYTES = 4
MAX_BYTES = 256 << 20  # unpacked
MAX_CELLS = 20_000_000  # in the rectangle around a sheet's values, all of which the library keeps in memory

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


def is_workbook(start: bytes) -> bool:
    return start.startswith((_ZIP, _OLE))


def sheets(stream: IO[bytes]) -> dict[str, list[list[str]]]:
    """Return the rows of each visible sheet, by its name. Raises ValueError for a damaged workbook."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = stream.read(MAX_BYTES + 1)
    is_ods = b"opendocument" in content[:100]  # whose merged cells the library cannot give
    try:
        _check_size(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return {
            sheet.name: _rows(workbook.get_sheet_by_name(sheet.name, load_merged_cells=not is_ods))
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(
            f"it is a zip file or a workbook that cannot be opened ({error}); "
            "unpack it, or save it as .xlsx with no password"
        ) from None


def _check_size(content: bytes) -> None:
    too_large = ValueError(f"the workbook is past the limit of {MAX_BYTES >> 20} MB unpacked; save it as CSV")
    if len(content) > MAX_BYTES:
        raise too_large
    if not content.startswith(_ZIP):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        if sum(member.file_size for member in packed.infolist()) > MAX_BYTES:
            raise too_large
        for name in packed.namelist():
            width = height = 0
            for cell in _FILLED_CELL.finditer(packed.read(name) if "worksheets/" in name else b""):
                column = sum(26**n * (letter - 64) for n, letter in enumerate(reversed(cell[1])))
                width, height = max(width, column), max(height, int(cell[2]))
            if width * height > MAX_CELLS:
                raise ValueError(
                    f"a sheet spans {height:,} rows and {width:,} columns, past the limit of {MAX_CELLS:,} "
                    "cells; delete stray cells, or save it as CSV"
                )


def _rows(sheet: Any) -> list[list[str]]:
    rows = [[_spelled(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    # A cell that is merged down over several rows holds for each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _spelled(value: object) -> str:
    match value:
        case float() if value.is_integer():
            return str(int(value))
        case datetime.timedelta():
            minutes, seconds = divmod(value.total_seconds(), 60)
            return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
        case _:
            return str(value)

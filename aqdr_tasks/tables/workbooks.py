"""Excel workbooks: the rows of the one sheet that holds a table."""

import io
import re
import zipfile
import zlib

from aqdr_tasks.model.errors import InputError
from aqdr_tasks.tables import limits
from aqdr_tasks.tables.headings import HEAD_ROWS, find_header, header_score

_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]{1,4})(\d{1,10})["'][^/<>]*>""")


def is_workbook(body: bytes) -> bool:
    return body.startswith((_XLSX, _XLS))


def read_sheet(name: str, body: bytes) -> list[list[object]]:
    """Entry `i` is row `i + 1`. An empty cell, or one holding an error, is None."""
    from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    try:
        if body.startswith(_XLSX):
            _check_expansion(name, body)
        book = load_workbook(io.BytesIO(body))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
        scores = {title: _score(s.to_python(nrows=HEAD_ROWS)) for title, s in sheets.items()}
        timed = [title for title, (names_time, _) in scores.items() if names_time]
        if len(timed) > 1:
            raise InputError(
                f"{name} has tables on sheets {timed[0]!r} and {timed[1]!r}. "
                "Join them on one sheet, or save each as a file of its own."
            )
        if not sheets:
            return []
        sheet = sheets[max(scores, key=scores.__getitem__)]
        rows = sheet.to_python(skip_empty_area=False)
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        RuntimeError,
        EOFError,
    ) as error:
        raise InputError(
            f"{name} is not a readable Excel workbook ({error}). Save it again as .xlsx or CSV."
        ) from None
    return [[None if cell == "" else cell for cell in row] for row in rows]


def _score(rows: list[list]) -> tuple[bool, int]:
    head = [list(map(str, row)) for row in rows]
    header = find_header(head)
    return header_score([] if header is None else head[header])


def _check_expansion(name: str, body: bytes) -> None:
    """The reader allocates every cell up to the furthest in use, so measure that first."""
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{name} is an archive, not a table. Unpack it, or save it as .xlsx.")
        size = sum(member.file_size for member in archive.infolist())
        limits.check_size(name, size, limits.MAX_WORKBOOK_BYTES, "bytes once unzipped")
        cells = 0
        for member in archive.infolist():
            letters, rows = set(), set()
            for cell in _FILLED_CELL.finditer(archive.read(member)):
                letters.add(cell[1])
                rows.add(cell[2])
            cells += max(map(_column_number, letters), default=0) * max(map(int, rows), default=0)
        limits.check_size(name, cells, limits.MAX_WORKBOOK_CELLS, "cells up to its last used one")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters)))

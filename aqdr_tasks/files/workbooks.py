"""Excel workbooks: the rows of the one sheet that holds a table."""

import io
import re
import zipfile

from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

from aqdr_tasks.core.errors import ZIP_DAMAGE, InputError
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.headings import HEAD_ROWS, find_header, header_score

_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_COLUMN = re.compile(rb' r="([A-Z]+)\d+"[^/<>]*>')
_FILLED_ROW = re.compile(rb' r="[A-Z]+(\d+)"[^/<>]*>')
_SHARED_TEXT = re.compile(rb' t="s"[^<>]*>\s*<(?:\w+:)?v>(\d+)')


def is_workbook(body: bytes) -> bool:
    return body.startswith((_XLSX, _XLS))


def read_sheet(name: str, body: bytes) -> list[list[object]]:
    """Entry `i` is row `i + 1`. An empty cell, or one holding an error, is None."""
    try:
        if body.startswith(_XLSX):
            _check_expansion(name, body)
        return _read_table_sheet(name, body)
    except InputError:
        raise
    except (CalamineError, *ZIP_DAMAGE) as error:
        raise InputError(
            f"{name} is not a readable Excel workbook ({error}). Save it again as .xlsx or CSV."
        ) from None


def _read_table_sheet(name: str, body: bytes) -> list:
    book = load_workbook(io.BytesIO(body))
    sheets = {
        sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False)
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    }
    scores = {title: _score(sheet.to_python(nrows=HEAD_ROWS)) for title, sheet in sheets.items()}
    timed = [title for title, (names_time, _) in scores.items() if names_time]
    if len(timed) > 1:
        raise InputError(
            f"{name} has tables on sheets {timed[0]!r} and {timed[1]!r}. "
            "Join them on one sheet, or save each as a file of its own."
        )
    if not sheets:
        return []
    sheet = sheets[max(scores, key=scores.__getitem__)]
    return sheet.to_python(skip_empty_area=False, empty_as_none=True)


def _score(rows: list[list]) -> tuple[bool, int]:
    head = [list(map(str, row)) for row in rows]
    header = find_header(head)
    return header_score([] if header is None else head[header])


def _check_expansion(name: str, body: bytes) -> None:
    """The reader allocates every cell up to the furthest, and copies a text for each use of it."""
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        members = archive.namelist()
        if "xl/workbook.xml" not in members:
            raise InputError(f"{name} is an archive, not a table. Unpack it, or save it as .xlsx.")
        size = sum(member.file_size for member in archive.infolist())
        size_limits.check_size(name, size, size_limits.MAX_WORKBOOK_BYTES, "bytes once unzipped")

        shared = "xl/sharedStrings.xml"
        texts = archive.read(shared).split(b"si>")[1::2] if shared in members else []
        lengths = {b"%d" % place: len(text) for place, text in enumerate(texts)}
        cells = text_bytes = 0
        for xml in map(archive.read, members):
            width = max(map(_column_number, set(_FILLED_COLUMN.findall(xml))), default=0)
            cells += width * max((int(row[1]) for row in _FILLED_ROW.finditer(xml)), default=0)
            size_limits.check_size(
                name, cells, size_limits.MAX_WORKBOOK_CELLS, "cells up to the last used"
            )
            text_bytes += sum(lengths.get(use[1], 0) for use in _SHARED_TEXT.finditer(xml))
            size_limits.check_size(
                name, text_bytes, size_limits.MAX_WORKBOOK_BYTES, "bytes of text"
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[:-5:-1]))

"""Excel workbooks: a grid for each sheet."""

import io
import re
import zipfile
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

from aqdr_tasks.core.errors import ZIP_DAMAGE, InputError
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.cells.column import Column
from aqdr_tasks.files.cells.table import Grid, Part

_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_COLUMN = re.compile(rb' r="([A-Z]+)\d+"[^/<>]*>')
_FILLED_ROW = re.compile(rb' r="[A-Z]+(\d+)"[^/<>]*>')
_SHARED_TEXT = re.compile(rb' t="s"[^<>]*>\s*<(?:\w+:)?v>(\d+)')


def is_workbook(body: bytes) -> bool:
    return body.startswith((_XLSX, _XLS))


def read_sheets(name: str, body: bytes) -> list[Grid]:
    """The visible sheets that hold anything. A cell that holds an error is empty."""
    try:
        if body.startswith(_XLSX):
            _check_expansion(name, body)
        book = load_workbook(io.BytesIO(body))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                skip_empty_area=False, empty_as_none=True
            )
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
    except InputError:
        raise
    except (CalamineError, *ZIP_DAMAGE) as error:
        raise InputError(
            f"{name} is not a readable Excel workbook ({error}). Save it again as .xlsx or CSV."
        ) from None
    if not (sheets := {title: rows for title, rows in sheets.items() if rows}):
        raise InputError(f"{name} is empty.")
    return [
        Grid(
            Part(f"{name}/{title}" if len(sheets) > 1 else name),
            [_column(cells) for cells in zip(*rows, strict=True)],
            np.arange(1, len(rows) + 1),
        )
        for title, rows in sheets.items()
    ]


def _column(cells: Sequence[object]) -> Column:
    if not {date, time, timedelta}.isdisjoint(map(type, cells)):
        cells = [_as_one_kind(cell) for cell in cells]
    return Column(pd.Series(cells, dtype=object))


def _as_one_kind(cell: object) -> object:
    """A sheet holds midnight as a date, and 23:00 as a time but 24:00 as a duration."""
    if isinstance(cell, timedelta):
        return "{:02}:{:02}:00".format(*divmod(round(cell.total_seconds() / 60), 60))
    if type(cell) is date:
        return datetime.combine(cell, time())
    return str(cell) if isinstance(cell, time) else cell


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

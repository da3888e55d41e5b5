"""Write a table as CSV, Excel or Parquet: whole or not at all, and with text kept as text."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from aqdr_tasks.core.errors import InputError

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_SUFFIXES = (*_TEXT_SUFFIXES, ".xlsx", ".parquet")
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384
# A spreadsheet runs a cell that starts with one of these, unless the cell is a number or an offset.
_FORMULA = r"^ *[=+\-@\t\r]"
_NUMBER = r"^\s*[+-]?[\d.,'\pZ]*([eE][+-]?\d+)?$|^[+-]\d\d?:\d\d$"


def is_text_file(path: Path) -> bool:
    return path.suffix.lower() in _TEXT_SUFFIXES


def check_destination(path: Path, rows: int = 0, columns: int = 0) -> None:
    """Refuse what `write_table` could not write, so that a caller can find out before long work."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"Cannot tell the format of {path}. End it in .csv, .xlsx or .parquet.")
    check_folder(path)
    if path.suffix.lower() == ".xlsx" and (rows >= _SHEET_ROWS or columns > _SHEET_COLUMNS):
        raise InputError(
            f"{rows:,} rows of {columns:,} columns do not fit an Excel sheet. "
            "Write .csv or .parquet."
        )


def check_folder(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it first.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"The folder {path.parent} is read-only. Choose another.")


def refuse_overwriting(output: Path, *inputs: Path | None) -> None:
    if any(
        output.samefile(path)
        if output.exists() and path.exists()
        else output.resolve() == path.resolve()
        for path in filter(None, inputs)
    ):
        raise InputError(f"{output} is an input, and would be overwritten. Choose another.")


def check_output(output: Path, *inputs: Path | None) -> None:
    check_destination(output)
    refuse_overwriting(output, *inputs)


def write_table(frame: pd.DataFrame, path: Path, separator: str = ",") -> None:
    """Write `frame`, without its index, in the format that the suffix of `path` names.

    Zoned times keep their offset; in Excel, which has no zones, they become text.
    """
    write_tables([frame], path, separator)


def write_tables(frames: Iterable[pd.DataFrame], path: Path, separator: str = ",") -> int:
    """Write frames with the same columns as one table, holding one at a time. Counts the rows."""
    suffix, count = path.suffix.lower(), 0

    def counted() -> Iterator[pd.DataFrame]:
        nonlocal count
        for frame in frames:
            count += len(frame)
            check_destination(path, count, frame.shape[1])
            yield frame

    with replacing(path) as file:
        if suffix == ".parquet":
            _write_parquet(counted(), file)
        elif suffix == ".xlsx":
            _write_excel(pd.concat(counted()), file)
        else:
            _write_csv(counted(), file, "\t" if suffix == ".tsv" else separator)
    return count


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole."""
    check_folder(path)
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_parquet(frames: Iterator[pd.DataFrame], file: BinaryIO) -> None:
    import pyarrow.parquet as pq

    tables = (
        pa.table([_to_arrow(column) for _, column in frame.items()], list(map(str, frame.columns)))
        for frame in frames
    )
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _to_arrow(column: pd.Series) -> pa.Array:
    try:
        cells = pa.array(column, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # a sheet's column can mix numbers and text
        cells = pa.array(column.astype("str"))
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _write_excel(frame: pd.DataFrame, file: BinaryIO) -> None:
    from xlsxwriter import Workbook

    options = {
        "constant_memory": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "nan_inf_to_errors": True,
        "default_date_format": "yyyy-mm-dd hh:mm",
    }
    # Zipped in memory, so that a full disk is an OSError here and not an error of the library's.
    zipped = io.BytesIO()
    with Workbook(zipped, options) as book:
        sheet = book.add_worksheet()
        # Left to itself, `write` takes "{=...}" for a formula whatever the options say.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, frame.shape[1] - 1, 17)  # wide enough to show a time
        sheet.write_row(0, 0, list(map(str, frame.columns)), book.add_format({"bold": True}))
        columns = [_excel_cells(column) for _, column in frame.items()]
        for row, cells in enumerate(zip(*columns, strict=True), start=1):
            sheet.write_row(row, 0, cells)
    file.write(zipped.getbuffer())


def _excel_cells(column: pd.Series) -> list[object]:
    if isinstance(column.dtype, pd.DatetimeTZDtype) or pa.types.is_nested(_to_arrow(column).type):
        column = column.astype("str")
    return column.astype(object).where(column.notna(), None).tolist()


def _write_csv(frames: Iterator[pd.DataFrame], file: BinaryIO, separator: str) -> None:
    """Polars is as quick as Arrow, and quotes only the cells that need it."""
    import polars as pl

    for index, frame in enumerate(frames):
        names = _as_text(pa.array(list(map(str, frame.columns)), pa.string())).to_pylist()
        table = pl.DataFrame(pa.table([_csv_cells(column) for _, column in frame.items()], names))
        table.write_csv(file, separator=separator, include_header=not index)


def _csv_cells(column: pd.Series) -> pa.Array:
    """Numbers as they are, and anything else through its distinct texts."""
    cells = _to_arrow(column)
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
        return cells
    if pa.types.is_nested(cells.type) or pa.types.is_null(cells.type):
        cells = _to_arrow(column.astype("str"))
    cells = cells.dictionary_encode()
    texts = cells.dictionary.to_pandas().astype(object).map(str)
    return _as_text(pa.array(texts.mask(texts == ""), pa.string())).take(cells.indices)


def _as_text(texts: pa.Array) -> pa.Array:
    """With an apostrophe before whatever a spreadsheet would run as a formula."""
    is_formula = pc.and_not(
        pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _NUMBER)
    )
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", texts, ""), texts)

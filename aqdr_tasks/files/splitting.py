"""The rows of a large delimited file, split by Arrow and kept as text."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Indices
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.headings import DATE_LIKE
from aqdr_tasks.files.table import first_row

_MAX_NOTES = 100_000  # each costs a call from Arrow into Python


def split_cells(
    name: str, data: bytes, separator: str, width: int, skip_lines: int
) -> tuple[pd.DataFrame, Indices]:
    """The cells of UTF-8 text after its first lines, and the line on which each row starts.

    Notes between or below the rows are passed over. A row of another width is an error.
    """
    start = re.match(rb"(?:[^\n]*\n?){%d}" % skip_lines, data).end()  # type: ignore[union-attr]
    if start == len(data):
        raise InputError(f"{name} has no rows of data.")
    line_count = data.count(b"\n", start) + (not data.endswith(b"\n"))
    size_limits.check_shape(name, line_count, width)
    has_quotes = data.find(b'"', start) >= 0
    notes: list[int] = []
    ragged: list[csv.InvalidRow] = []

    def on_other_width(row: csv.InvalidRow) -> str:
        if len(notes) < _MAX_NOTES and _is_note(row, separator):
            notes.append(row.number - 1)
            return "skip"
        ragged.append(row)
        return "error"

    names = list(map(str, range(width)))
    try:
        cells = csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[start:]),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=on_other_width,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise InputError(f"{name} has a quote or a line that never ends. Mend it.") from None
        raise InputError(
            f"{name}, line {skip_lines + ragged[0].number}: {ragged[0].actual_columns} cells "
            f"where the other rows have {width}: {ragged[0].text[:60]!r}. Mend or remove it."
        ) from None

    lines = np.delete(np.arange(cells.num_rows + len(notes)), notes) + skip_lines + 1
    if cells.num_rows + len(notes) < line_count:
        breaks = np.sum([pc.count_substring(column, "\n") for column in cells.columns], axis=0)
        lines += np.cumsum(breaks) - breaks
        if data.count(b'"', start) % 2 and len(lines):
            line = lines[first_row(breaks > 0)]
            raise InputError(f"{name}, line {line}: a quote is never closed. Mend or remove it.")
    return cells.to_pandas(), lines


def _is_note(row: csv.InvalidRow, separator: str) -> bool:
    """A blank line, or a single cell that is not the start of a row cut short."""
    if not row.text.strip(f"{separator} \t"):
        return True
    is_data = re.match(r'\s*"?\d\d', row.text) or DATE_LIKE.search(row.text)
    return row.actual_columns == 1 and not is_data

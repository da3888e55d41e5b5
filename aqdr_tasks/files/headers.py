"""From the rows of a sheet or a text file to named columns of data."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import fold_label
from aqdr_tasks.core.panel import Indices, Mask
from aqdr_tasks.files.headings import find_header, is_number, is_units_row
from aqdr_tasks.files.table import Table

Rows = Sequence[Sequence[str]]

_ABOUT_A_SERIES = re.compile(r"(status|units?|flags?)(\.\d+)?", re.IGNORECASE)


def locate_header(name: str, head: Rows) -> tuple[int, int]:
    """The indices of the header and of the first row of data."""
    if not any(cell.strip() for row in head for cell in row):
        raise InputError(f"{name} is empty.")
    header = find_header(head)
    if header is None or all(map(is_number, head[header])):
        above = [" ".join(row).split() for row in head[: header or 0]]
        if header and len(above[-1]) == len(head[header]):
            raise InputError(
                f"{name}, line {header}: the header is split by spaces, and the rows differently. "
                "Give it the same separator as the rows."
            )
        raise InputError(
            f"{name} has no header row. Name its columns on the first line, separated by commas, "
            "semicolons or tabs."
        )
    has_units = header + 1 < len(head) and is_units_row(head[header + 1])
    return header, header + 1 + has_units


def name_columns(
    name: str, frame: pd.DataFrame, lines: Indices, top: Rows, separator: str | None
) -> Table:
    """Also drops empty rows, repeated headers, a closing word, and columns of nothing."""
    *title, header = top
    names = [cell.strip() for cell in header] + [""] * frame.shape[1]
    idle = np.arange(len(frame))  # the rows in which nothing has been seen yet
    for heading, (_, column) in zip(names, frame.items(), strict=False):
        if len(idle):
            cells = column if len(idle) == len(column) else column.iloc[idle]
            idle = idle[_holds_only(cells, heading)]
    _refuse_second_table(name, frame, lines, idle)
    if len(idle):
        frame = frame.drop(index=idle).reset_index(drop=True)
        lines = np.delete(lines, idle)
    if len(frame) > 1 and "".join(_texts(frame, len(frame) - 1)).casefold() == "end":
        frame, lines = frame[:-1], lines[:-1]
    kept = [p for p in range(frame.shape[1]) if names[p] or not _holds_only(frame.iloc[:, p]).all()]
    names = _tell_apart(names, title[-1] if title else [])
    frame = frame.iloc[:, kept].infer_objects()
    frame.columns = [names[index] or f"Unnamed: {index}" for index in kept]
    return Table(name, frame, lines, separator, "\n".join(" ".join(row) for row in title))


def _tell_apart(names: list[str], above: Sequence[str]) -> list[str]:
    """A repeated `Status` takes its series' heading, and a repeated series the label above it."""
    words = [match[1] if (match := _ABOUT_A_SERIES.fullmatch(name)) else "" for name in names]
    counts = Counter(fold_label(word or name) for word, name in zip(words, names, strict=True))
    labels = [cell.strip() for cell in above] + [""] * len(names)
    is_grouped = sum(map(bool, labels)) > 1 and any(
        counts[fold_label(n)] > 1 for n in names if n and n not in words
    )
    told, label, series = [], "", ""
    for name, word, own in zip(names, words, labels, strict=False):
        label = own or label
        if not word:
            series = f"{label} {name}".strip() if is_grouped and name else name
        told.append(
            f"{series} {word}"
            if word and counts[fold_label(word)] > 1
            else name
            if word
            else series
        )
    return told


def _refuse_second_table(name: str, frame: pd.DataFrame, lines: Indices, idle: Indices) -> None:
    """A header that comes again under a title of its own starts other series."""
    if not len(idle):
        return
    after_data = idle[(idle > 0) & ~np.isin(idle - 1, idle)]
    for row in after_data[~_holds_only(frame.iloc[after_data, 0])][:100]:
        if is_units_row(_texts(frame, row - 1)):
            raise InputError(
                f"{name}, line {lines[row - 1]}: a second table starts here. "
                "Save each as a file of its own, and give them all."
            )


def _texts(frame: pd.DataFrame, row: int) -> list[str]:
    return [str(cell).strip() for cell in frame.iloc[row].dropna()]


def _holds_only(column: pd.Series, heading: str = "") -> Mask:
    """Where a column is empty or repeats its heading."""
    return (column.isna() | column.astype("str").str.strip().isin(["", heading])).to_numpy()

"""The rows of a result: the table's own, and one for each time that it lacks."""

from dataclasses import dataclass
from datetime import date, time
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_integer_dtype, is_numeric_dtype

from aqdr_tasks.core.panel import Indices, Mask
from aqdr_tasks.files.apply.records import Records


@dataclass(frozen=True)
class Rows:
    """Each has an entry for each row of the result."""

    source: Indices  # the table's row that it is, or is modelled on
    step: Indices
    is_added: Mask

    def take(self, rows: Indices | Mask) -> "Rows":
        return Rows(self.source[rows], self.step[rows], self.is_added[rows])


def arrange_rows(records: Records, has_estimate: Mask) -> Rows:
    """An absent time gets a row if it lies between its key's first and last, or has an estimate.

    Given rows keep their order, and new ones go where that order suggests.
    """
    step, rows = records.times.index, np.arange(len(records.key))
    row_at = np.full(has_estimate.shape, -1)
    row_at[step[::-1], records.key[::-1]] = rows[::-1]
    if _are_side_by_side(records):
        rows = rows[row_at[step, records.key] == rows]
    is_listed = row_at >= 0
    if is_listed.all():
        return Rows(rows, step[rows], np.zeros(len(rows), bool))

    before = np.maximum.accumulate(np.where(is_listed, np.arange(len(row_at))[:, None], -1))
    in_span = (before >= 0) & (before < before[-1]) & (records.places >= 0).any(axis=1)
    new_step, new_key = np.nonzero(~is_listed & (in_span | has_estimate))
    model_step = np.maximum(before[new_step, new_key], is_listed.argmax(axis=0)[new_key])
    source, steps = np.r_[rows, row_at[model_step, new_key]], np.r_[step[rows], new_step]

    moves = np.diff(step[rows])
    direction = -1 if (moves < 0).sum() > (moves > 0).sum() else 1
    is_in_time_order = (direction * moves >= 0).all()
    rank = direction * steps + (0 if is_in_time_order else source * 2 * len(row_at))
    order = np.argsort(rank, kind="stable")
    return Rows(source, steps, np.arange(len(source)) >= len(rows)).take(order)


def own_columns(records: Records, rows: Rows) -> dict[str, Any]:
    """The table's columns on those rows. An added one has only its times and its labels."""
    table, is_added, frame = records.table, rows.is_added, {}
    added = rows.take(is_added)
    times = records.times.spell(added.step, added.source) if is_added.any() else {}
    for name in (name for name in table.columns if name not in records.mark_columns):
        cells, source = table[name].to_series(), source_rows(records, rows, name)
        if name in times:
            source = np.where(is_added, len(cells) + np.cumsum(is_added) - 1, source)
            cells = pd.concat([cells, _like(cells, times[name])], ignore_index=True)
        elif is_added.any() and name not in records.description.lasting:
            source = np.where(is_added, -1, source)
            if is_integer_dtype(cells) or is_bool_dtype(cells):
                cells = cells.convert_dtypes()
        is_whole = len(source) == len(cells) and (source == np.arange(len(cells))).all()
        frame[name] = cells.array if is_whole else cells.array.take(source, allow_fill=True)
    return frame


def source_rows(records: Records, rows: Rows, name: str) -> Indices:
    """Where files with different columns share a time, each cell is from the file with it."""
    table = records.table
    has_it = np.array([name in part.columns for part in table.parts])
    if table.part is None or has_it.all() or not _are_side_by_side(records):
        return rows.source
    having = np.flatnonzero(has_it[table.part])
    row_at = np.full((records.times.count, len(records.places)), -1)
    row_at[records.times.index[having], records.key[having]] = having
    found = row_at[records.times.index[rows.source], records.key[rows.source]]
    return np.where(found < 0, rows.source, found)


def _are_side_by_side(records: Records) -> bool:
    names = {column.name for column in records.columns}
    return len({frozenset(names.intersection(part.columns)) for part in records.table.parts}) > 1


def _like(cells: pd.Series, new: object) -> pd.Series:
    """New time cells in the type of the given ones."""
    given = pd.to_numeric(pd.Series(new)) if is_numeric_dtype(cells) else pd.Series(new)
    if cells.dtype == object and isinstance(example := cells.iloc[0], date | time):
        given = given.map(type(example).fromisoformat)
    return given if isinstance(cells.dtype, pd.CategoricalDtype) else given.astype(cells.dtype)

"""Put estimates back into the table that they were made for, and mark them."""

import logging
from collections.abc import Iterable, Iterator
from datetime import date, time
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_bool_dtype, is_integer_dtype, is_numeric_dtype

from aqdr_tasks.core.filled import STATUSES, Filled, Unfilled
from aqdr_tasks.core.flags import name_flags
from aqdr_tasks.core.panel import Floats, Indices, Mask
from aqdr_tasks.files.records import Records
from aqdr_tasks.files.status_columns import TIDY_COLUMNS, WIDE_SUFFIXES

log = logging.getLogger(__name__)

_STATUS = pd.CategoricalDtype(STATUSES)
_REASON = pd.CategoricalDtype([reason.name.lower() for reason in Unfilled])


class _Layout:
    """Where each cell of a panel goes in the table, once its absent times have been added."""

    def __init__(self, records: Records, filled: Filled) -> None:
        self._records = records
        by_key = filled.estimates.value.reshape(records.times.count, len(records.keys), -1)
        self.source, self.step, self.is_added = _arrange_rows(
            records, np.isfinite(by_key).sum(axis=2) > 0
        )
        self._cell_rows = self.step * len(records.keys) + records.key[self.source]
        self.measured = self.by_column(filled.measured)

    def by_column(self, grid: np.ndarray) -> np.ndarray:
        """Time × series to columns × rows."""
        return np.ascontiguousarray(grid.reshape(-1, len(self._records.columns))[self._cell_rows].T)

    def value_columns(self, values: Floats, as_text: bool) -> dict[str, Any]:
        """With `as_text`, values stay text: each measurement in its own spelling."""
        records, source, columns = self._records, self.source, {}
        for index, (name, value) in enumerate(
            zip(records.columns, self.by_column(values), strict=True)
        ):
            cells = records.table.frame[name]
            if as_text:
                is_given = ~self.is_added & (records.values[source, index] == self.measured[index])
                given = pa.array(cells).take(pa.array(source, mask=~is_given))
                others = _spell(np.where(is_given, np.nan, value), records.decimal)
                columns[name] = pd.array(pc.coalesce(given, others), "str")
            else:
                columns[name] = value.astype(np.float32 if cells.dtype == np.float32 else float)
        return columns


def fill_in(records: Records, filled: Filled, as_text: bool) -> pd.DataFrame:
    """The table with its gaps filled and its absent times added, then the marks."""
    layout = _Layout(records, filled)
    return _assemble(records, layout, filled, as_text, {})


def fill_in_draws(
    records: Records, filled: Filled, planes: Iterable[Floats], as_text: bool
) -> Iterator[pd.DataFrame]:
    """That table for each plane, with its values for the estimates and its number in `draw`."""
    layout = _Layout(records, filled)
    table = _assemble(records, layout, filled, as_text, {"draw": 0})
    names = dict(zip(_kept_columns(records), table, strict=False))  # one may have made way
    for draw, plane in enumerate(planes, 1):
        drawn = layout.value_columns(plane, as_text)
        yield table.assign(draw=draw, **{names[name]: cells for name, cells in drawn.items()})


def _assemble(
    records: Records, layout: _Layout, filled: Filled, as_text: bool, last: dict[str, object]
) -> pd.DataFrame:
    estimates, by_column = filled.estimates, layout.by_column
    reported, flags = by_column(filled.reported), by_column(filled.flags)
    status, unfilled = by_column(filled.status), by_column(filled.unfilled)
    lower, upper = by_column(estimates.lower), by_column(estimates.upper)
    is_gap = np.isnan(layout.measured)

    frame = _extend(records, layout.source, layout.step, layout.is_added)
    frame |= layout.value_columns(filled.value, as_text)
    marks = {}
    for index, column in enumerate(records.columns):
        its = {
            "status": pd.Categorical.from_codes(status[index], dtype=_STATUS),
            "lower": lower[index],
            "upper": upper[index],
            "reason": pd.Categorical.from_codes(unfilled[index] - 1, dtype=_REASON),
        }
        if (is_gap[index] & ~np.isnan(reported[index])).any():
            its["reported"] = reported[index]
        if flags[index].any():
            its["flags"] = pd.Categorical.from_codes(*name_flags(flags[index]))
        if as_text and records.decimal != ".":
            for mark in its.keys() & {"lower", "upper", "reported"}:
                its[mark] = pd.array(_spell(its[mark], records.decimal), "str")
        elif as_text and "reported" in its:
            its["reported"] = pd.array(_spell(its["reported"], "."), "str")
        if records.is_tidy:
            (method,), (steps,) = by_column(estimates.method), by_column(filled.gap_steps)
            its["method"] = pd.Categorical.from_codes(method, estimates.method_names)
            its["gap_hours"] = _gap_hours(steps, filled.panel.step_hours)
            if as_text and records.decimal != "." and filled.panel.step_hours % 1:
                its["gap_hours"] = pd.array(_spell(its["gap_hours"], records.decimal), "str")
            marks = {mark: its[mark] for mark in TIDY_COLUMNS if mark in its}
        else:
            marks |= {f"{column}_{mark}": its[mark] for mark in WIDE_SUFFIXES if mark in its}

    if records.table.separator and not as_text:
        for column in frame.keys() - {*records.key_columns.all, *records.columns}:
            frame[column] = _as_integers(pd.Series(frame[column]))
    marks |= last
    kept = {_free_name(name, marks, frame): cells for name, cells in frame.items()}
    return pd.DataFrame(kept | marks, copy=False)


def fill_in_place(records: Records, filled: Filled) -> pd.DataFrame:
    """The table with its gaps filled, and no row or column added."""
    by_key = filled.value.reshape(records.times.count, len(records.keys), len(records.columns))
    values, frame = by_key[records.times.index, records.key].T, records.table.frame
    return frame.assign(**dict(zip(records.columns, values, strict=True)))


def _gap_hours(steps: np.ndarray, step_hours: float) -> Any:
    """Whole numbers where the step allows, and null outside gaps."""
    hours = np.where(steps > 0, np.round(steps * step_hours, 6), np.nan)
    return hours if step_hours % 1 else pd.array(hours, "Int32")


def _arrange_rows(records: Records, has_estimate: Mask) -> tuple[Indices, Indices, Mask]:
    """For each row of the result: the row that it is or is modelled on, its hour, and if it is new.

    An absent hour gets a row if it lies between its series' first and last, or has an estimate.
    Given rows keep their order, and new ones go where that order suggests.
    """
    hour, rows = records.times.index, np.arange(len(records.key))
    row_at = np.full(has_estimate.shape, -1)
    row_at[hour, records.key] = rows
    is_listed = row_at >= 0
    if is_listed.all():
        return rows, hour, np.zeros(len(rows), bool)

    before = np.maximum.accumulate(np.where(is_listed, np.arange(len(row_at))[:, None], -1))
    in_span = (before >= 0) & (before < before[-1])
    new_hour, new_key = np.nonzero(~is_listed & (in_span | has_estimate))
    model_hour = np.maximum(before[new_hour, new_key], is_listed.argmax(axis=0)[new_key])
    source, hours = np.r_[rows, row_at[model_hour, new_key]], np.r_[hour, new_hour]

    steps = np.diff(hour)
    direction = -1 if (steps < 0).sum() > (steps > 0).sum() else 1
    is_in_time_order = (direction * steps >= 0).all()
    rank = direction * hours + (0 if is_in_time_order else source * 2 * len(row_at))
    order = np.argsort(rank, kind="stable")
    return source[order], hours[order], order >= len(rows)


def _extend(records: Records, source: Indices, hour: Indices, is_added: Mask) -> dict[str, object]:
    """The table's columns on the new rows, where only times, labels and descriptions are set."""
    frame = {name: records.table.frame[name] for name in _kept_columns(records)}
    if not is_added.any():
        return frame
    times = records.times.spell(hour[is_added])
    for name, cells in frame.items():
        if name in times:
            with_new = pd.concat([cells, _like(cells, times[name])], ignore_index=True)
            places = np.where(is_added, len(cells) + np.cumsum(is_added) - 1, source)
            frame[name] = with_new.array.take(places)
        elif name not in records.columns and records.holds_at_any_time(name):
            frame[name] = cells.array.take(source)
        elif name not in records.columns:
            needs_null = is_integer_dtype(cells) or is_bool_dtype(cells)
            nullable = cells.convert_dtypes() if needs_null else cells
            frame[name] = nullable.array.take(np.where(is_added, -1, source), allow_fill=True)
    return frame


def _kept_columns(records: Records) -> list[str]:
    return [name for name in records.table.frame if name not in records.status_columns]


def _like(cells: pd.Series, new: object) -> pd.Series:
    """New time cells in the type of the given ones."""
    given = pd.to_numeric(pd.Series(new)) if is_numeric_dtype(cells) else pd.Series(new)
    if cells.dtype == object and isinstance(example := cells.iloc[0], date | time):
        given = given.map(type(example).fromisoformat)
    return given if isinstance(cells.dtype, pd.CategoricalDtype) else given.astype(cells.dtype)


def _as_integers(texts: pd.Series) -> pd.Series:
    """A text file's `year` or `hour` as numbers, where that loses no leading zero or digit."""
    is_integer = texts.dropna().astype("str").str.fullmatch("0|-?[1-9][0-9]{0,14}").all()
    return texts.astype("int64[pyarrow]") if is_integer else texts


def _spell(values: Floats, decimal: str) -> pa.Array:
    text = pa.array(values, from_pandas=True).cast(pa.large_string())
    return text if decimal == "." else pc.replace_substring(text, ".", decimal)


def _free_name(name: str, marks: dict[str, object], frame: dict[str, object]) -> str:
    """A person's own `status` or `method` column makes way for ours."""
    if name not in marks and name.casefold() not in marks:
        return name
    renamed = f"input_{name}"
    while renamed in frame:
        renamed = f"input_{renamed}"
    log.warning("The column %s is now %s.", name, renamed)
    return renamed

"""Put estimates back into the table that they were made for, and mark them."""

import logging
from datetime import date, time

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_bool_dtype, is_integer_dtype, is_numeric_dtype

from aqdr_tasks.core.filled import STATUSES, Filled, Unfilled
from aqdr_tasks.core.flags import name_flags
from aqdr_tasks.core.panel import Floats, Indices, Mask
from aqdr_tasks.files.headings import plain
from aqdr_tasks.files.records import DESCRIPTIONS, Records
from aqdr_tasks.files.status_columns import TIDY_COLUMNS, WIDE_SUFFIXES

log = logging.getLogger(__name__)

_STATUS = pd.CategoricalDtype(STATUSES)
_REASON = pd.CategoricalDtype([reason.name.lower() for reason in Unfilled])


def fill_in(records: Records, filled: Filled, as_text: bool) -> pd.DataFrame:
    """The table with its gaps filled and its absent hours added, then the marks.

    With `as_text`, values stay text: each measurement in its own spelling.
    """
    estimates, width = filled.estimates, len(records.columns)
    by_key = estimates.value.reshape(records.times.count, len(records.keys), width)
    source, hour, is_added = _arrange_rows(records, np.isfinite(by_key).sum(axis=2) > 0)
    cell_rows = hour * len(records.keys) + records.key[source]

    def by_column(grid: np.ndarray) -> np.ndarray:
        """Hours × series to columns × rows."""
        return np.ascontiguousarray(grid.reshape(-1, width)[cell_rows].T)

    measured, unfilled = by_column(filled.measured), by_column(filled.unfilled)
    reported, flags = by_column(filled.reported), by_column(filled.flags)
    is_gap = np.isnan(measured)
    value, status = by_column(filled.value), by_column(filled.status)
    lower, upper = by_column(estimates.lower), by_column(estimates.upper)

    frame, marks = _extend(records, source, hour, is_added), {}
    for place, column in enumerate(records.columns):
        cells = records.table.frame[column]
        its = {
            "status": pd.Categorical.from_codes(status[place], dtype=_STATUS),
            "lower": lower[place],
            "upper": upper[place],
            "reason": pd.Categorical.from_codes(unfilled[place] - 1, dtype=_REASON),
        }
        if (is_gap[place] & ~np.isnan(reported[place])).any():
            its["reported"] = reported[place]
        if flags[place].any():
            its["flags"] = pd.Categorical.from_codes(*name_flags(flags[place]))
        if as_text:
            is_given = ~is_added & (records.values[source, place] == measured[place])
            given = pa.array(cells).take(pa.array(source, mask=~is_given))
            others = _spell(np.where(is_given, np.nan, value[place]), records.decimal)
            frame[column] = pd.array(pc.coalesce(given, others), "str")
        else:
            frame[column] = value[place].astype(np.float32 if cells.dtype == np.float32 else float)
        if as_text and records.decimal != ".":
            for mark in its.keys() & {"lower", "upper", "reported"}:
                its[mark] = pd.array(_spell(its[mark], records.decimal), "str")
        if records.is_tidy:
            (method,), (hours,) = by_column(estimates.method), by_column(filled.gap_hours)
            its["method"] = pd.Categorical.from_codes(method, estimates.method_names)
            its["gap_hours"] = pd.arrays.IntegerArray(hours, mask=~is_gap[place])
            marks = {mark: its[mark] for mark in TIDY_COLUMNS if mark in its}
        else:
            marks |= {f"{column}_{mark}": its[mark] for mark in WIDE_SUFFIXES if mark in its}

    if records.table.separator and not as_text:
        for column in frame.keys() - {*records.key_columns, *records.columns}:
            frame[column] = _as_integers(pd.Series(frame[column]))
    kept = {_free_name(name, marks, frame): cells for name, cells in frame.items()}
    return pd.DataFrame(kept | marks, copy=False)


def _arrange_rows(records: Records, has_estimate: Mask) -> tuple[Indices, Indices, Mask]:
    """For each row of the result: the row that it is or is modelled on, its hour, and if it is new.

    An absent hour gets a row if it lies between its series' first and last, or has an estimate.
    Given rows keep their order, and new ones go where that order suggests.
    """
    hour, rows = records.times.hour, np.arange(len(records.key))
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
    frame = {
        name: cells
        for name, cells in records.table.frame.items()
        if name not in records.status_columns
    }
    if not is_added.any():
        return frame
    times = records.times.spell(hour[is_added])
    for name, cells in frame.items():
        if name in times:
            with_new = pd.concat([cells, _like(cells, times[name])], ignore_index=True)
            places = np.where(is_added, len(cells) + np.cumsum(is_added) - 1, source)
            frame[name] = with_new.array.take(places)
        elif name in records.key_columns or plain(name) in DESCRIPTIONS:
            frame[name] = cells.array.take(source)
        elif name not in records.columns:
            needs_null = is_integer_dtype(cells) or is_bool_dtype(cells)
            nullable = cells.convert_dtypes() if needs_null else cells
            frame[name] = nullable.array.take(np.where(is_added, -1, source), allow_fill=True)
    return frame


def _like(cells: pd.Series, new: object) -> pd.Series:
    """New time cells in the type of the given ones."""
    given = pd.to_numeric(pd.Series(new)) if is_numeric_dtype(cells) else pd.Series(new)
    if cells.dtype == object and isinstance(example := cells.iloc[0], date | time):
        given = given.map(type(example).fromisoformat)
    return given if isinstance(cells.dtype, pd.CategoricalDtype) else given.astype(cells.dtype)


def _as_integers(texts: pd.Series) -> pd.Series:
    """A text file's `year` or `hour` as numbers, where that loses no leading zero or digit."""
    is_integer = texts.dropna().str.fullmatch("0|-?[1-9][0-9]{0,14}").all()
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

"""Put estimates back into the table that they were made for, and mark them."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from aqdr_tasks.core.days import fixed_zone
from aqdr_tasks.core.filled import STATUSES, Filled, Unfilled
from aqdr_tasks.core.flags import name_flags
from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.files.apply.records import Records
from aqdr_tasks.files.cells.labels import read_keys
from aqdr_tasks.files.description import BY_YOU, PERIODS, TIDY_MARKS, WIDE_MARKS
from aqdr_tasks.files.write.rows import arrange_rows, own_columns, source_rows

log = logging.getLogger(__name__)

_STATUS = pd.CategoricalDtype(STATUSES)
_REASON = pd.CategoricalDtype([reason.name.lower() for reason in Unfilled])


class Result:
    """A table with its gaps filled and its absent times added, then the marks.

    Args:
        records, filled: The table, and its fill.
        as_text: Whether values stay text, each measurement in its own spelling.
        is_wanted: The times and series to write, if not all.
    """

    def __init__(
        self, records: Records, filled: Filled, as_text: bool, is_wanted: Mask | None = None
    ) -> None:
        self._records, self._filled, self._as_text = records, filled, as_text
        self._decimal = records.description.numerals.value.decimal
        has_estimate = np.isfinite(filled.estimates.value)[:, records.places]
        has_estimate &= records.places >= 0
        rows = arrange_rows(records, np.asarray(has_estimate.any(axis=2)))
        if is_wanted is not None:
            rows = rows.take(is_wanted[rows.step, records.places[records.key[rows.source], 0]])
        self._rows, self._key = rows, records.key[rows.source]
        self._places = records.places[self._key].T
        self._cells = rows.step.astype(np.intp) * len(records.series) + self._places
        self._measured = self._by_column(filled.measured)

    def frame(self, **last: object) -> pd.DataFrame:
        records = self._records
        frame = own_columns(records, self._rows) | self._values(self._filled.value)
        if records.table.separator and not self._as_text:
            read = {*records.description.keys.columns, *(one.name for one in records.columns)}
            frame |= {name: _as_integers(pd.Series(frame[name])) for name in frame.keys() - read}
        labels, units = self._from_outside()
        marks = units | self._marks() | last
        kept = {_free_name(name, marks | labels, frame): cells for name, cells in frame.items()}
        self._names = dict(zip(frame, kept, strict=True))  # one may have made way
        first = labels if records.table.part is not None else {}
        return pd.DataFrame(first | kept | labels | marks, copy=False)

    def copies(self, planes: Iterable[Floats]) -> Iterator[pd.DataFrame]:
        """The frame for each plane, with its values for the estimates and its number in `draw`."""
        frame = self.frame(draw=0)
        for draw, plane in enumerate(planes, 1):
            values = {self._names[name]: cells for name, cells in self._values(plane).items()}
            yield frame.assign(draw=draw, **values)

    def _by_column(self, grid: np.ndarray, blank: float = np.nan) -> np.ndarray:
        """Time × series to columns × rows, with `blank` in the rows of no series."""
        cells = grid.take(self._cells)
        cells[self._places < 0] = blank
        return cells

    def _values(self, values: Floats) -> dict[str, Any]:
        records, columns = self._records, {}
        for index, value in enumerate(self._by_column(values)):
            name = records.columns[index].name
            column, source = records.table[name], source_rows(records, self._rows, name)
            own, is_derived = records.values[source, index], self._places[index] < 0
            if self._as_text and column.is_text:
                is_given = is_derived | (~self._rows.is_added & (own == self._measured[index]))
                given = column.cells.take(pa.array(source, mask=~is_given)).dictionary_decode()
                spelled = _spell(np.where(is_given, np.nan, value), self._decimal)
                columns[name] = pd.array(pc.coalesce(given, spelled), "str")
            else:
                is_single = not column.is_text and column.cells.dtype == np.float32
                kind = np.float32 if is_single else float
                columns[name] = self._numbers(np.where(is_derived, own, value).astype(kind))
        return columns

    def _numbers(self, values: Floats, is_text: bool = False) -> Any:
        is_text = self._as_text and (is_text or self._decimal != ".")
        return pd.array(_spell(values, self._decimal), "str") if is_text else values

    def _marks(self) -> dict[str, Any]:
        filled, estimates = self._filled, self._filled.estimates
        reported = self._by_column(filled.reported)
        lower, upper = self._by_column(estimates.lower), self._by_column(estimates.upper)
        marks: dict[str, Any] = {}
        flags, unfilled = self._by_column(filled.flags, 0), self._by_column(filled.unfilled, 0)
        for index, status in enumerate(self._by_column(filled.status, -1)):
            its = {
                "status": pd.Categorical.from_codes(status, dtype=_STATUS),
                "lower": self._numbers(lower[index]),
                "upper": self._numbers(upper[index]),
                "reason": pd.Categorical.from_codes(unfilled[index] - 1, dtype=_REASON),
            }
            if (np.isnan(self._measured[index]) & ~np.isnan(reported[index])).any():
                its["reported"] = self._numbers(reported[index], is_text=True)
            if flags[index].any():
                its["flags"] = pd.Categorical.from_codes(*name_flags(flags[index]))
            if self._records.description.is_tidy:
                its |= self._tidy_marks()
                return {mark: its[mark] for mark in TIDY_MARKS if mark in its}
            name = self._records.columns[index].name
            marks |= {f"{name}_{mark}": its[mark] for mark in WIDE_MARKS if mark in its}
        return marks

    def _tidy_marks(self) -> dict[str, Any]:
        estimates, step_hours = self._filled.estimates, self._filled.panel.step_hours
        (method,) = self._by_column(estimates.method, -1)
        (steps,) = self._by_column(self._filled.gap_steps, 0)
        hours = np.where(steps > 0, np.round(steps * step_hours, 6), np.nan)
        return {
            "method": pd.Categorical.from_codes(method, estimates.method_names),
            "gap_hours": self._numbers(hours) if step_hours % 1 else pd.array(hours, "Int32"),
        }

    def _from_outside(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Columns for what the rows did not give: labels, and then units, zone and period."""
        records, keys = self._records, self._records.description.keys
        stations, variables, _ = zip(*read_keys(records.table, keys)[1], strict=True)
        labels = {}
        if keys.part_stations:
            labels["station"] = pd.array(stations, "str").take(self._key)
        if keys.part_variables:
            labels["variable"] = pd.array(variables, "str").take(self._key)
        if _is_named_by_key(records):
            named = pd.array([one.label for one in records.facts], "str")
            labels["variable"] = named.take(self._places[0], allow_fill=True)
        units, facts = {}, [one.unit for one in records.facts]
        names = pd.array([fact and fact.value for fact in facts], "str")
        is_lost = np.array([bool(fact and fact.is_outside_the_rows) for fact in facts])
        for index, column in enumerate(records.columns):
            if is_lost[records.places[:, index]].any():
                name = "unit" if records.description.is_tidy else f"{column.name}_unit"
                units[name] = names.take(self._places[index], allow_fill=True)
        if (offset := records.description.clock.offset) and offset.is_outside_the_rows:
            units["timezone"] = str(fixed_zone(offset.value))
        periods = records.description.are_ends
        is_mixed = len({one.value for one in periods}) > 1
        # A start is what a reader assumes, unless a person had to say so.
        is_unusual = periods[0].value or periods[0].evidence == BY_YOU
        if is_mixed or (is_unusual and any(one.is_outside_the_rows for one in periods)):
            table, names = records.table, pd.array([PERIODS[one.value] for one in periods], "str")
            part = np.zeros_like(table.lines) if table.part is None else table.part
            units["period"] = names.take(part[self._rows.source])
        return labels, units


def fill_in_place(records: Records, filled: Filled) -> pd.DataFrame:
    """The table with its gaps filled, and no row or column added."""
    places = records.places[records.key]
    values = filled.value[records.times.index[:, None], places]
    frame = {name: column.to_series() for name, column in records.table.columns.items()}
    for index, own in enumerate(np.where(places < 0, records.values, values).T):
        frame[records.columns[index].name] = own
    return pd.DataFrame(frame)


def _is_named_by_key(records: Records) -> bool:
    """Whether a person named variables that one column could hold."""
    if not any(one.variable.evidence == BY_YOU for one in records.facts):
        return False
    labels = np.array([one.label for one in records.facts])[records.places]
    return bool((records.places >= 0).all() and (labels == labels[:, :1]).all())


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

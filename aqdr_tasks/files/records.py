"""A table's rows as times, series and numbers. Tidy is the wide form with one column of values."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import fold_label
from aqdr_tasks.core.panel import Floats, Indices, Mask, Series
from aqdr_tasks.files import headings, size_limits
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.numbers import read_numbers
from aqdr_tasks.files.status_columns import find_estimates, find_status_columns, says
from aqdr_tasks.files.table import Table, first_row
from aqdr_tasks.files.times import Times, read_times
from aqdr_tasks.files.validity import find_flag_columns, find_invalid

# Columns that describe a station or a variable, and so hold at any hour.
DESCRIPTIONS = frozenset(
    (*headings.STATION, *headings.UNIT, *headings.LATITUDE, *headings.LONGITUDE)
) | {"elevation", "altitude", "code"}
_CALENDAR = {"year", "month", "day", "minute", "week", "weekday", "dayofweek", "dayofyear"}
_COUNTERS = {"", "id", "index", "row", "rowid", "unnamed0", "draw"}
_NOT_SERIES = DESCRIPTIONS | _CALENDAR | _COUNTERS | {*headings.STAMP, *headings.CLOCK}
_ANNOTATION = re.compile(
    r"(status|flags?|imputed|valid(ated|ity)?|(\b|_)q[ac]([ _]?code)?|_lower|_upper)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Records:
    table: Table
    times: Times
    key_columns: tuple[str, ...]  # of stations and of variables, where there are such
    key: Indices  # per row, a place in `keys`
    keys: tuple[Series, ...]  # "" where there is no such column
    columns: tuple[str, ...]  # of values
    values: Floats  # rows × columns; NaN where blank or marked as an estimate
    is_estimate: Mask  # rows × columns
    is_invalid: Mask  # rows × columns: numbers that their owner, or an earlier fill, set aside
    status_columns: tuple[str, ...]  # that an earlier fill left on these columns
    decimal: str

    @property
    def is_tidy(self) -> bool:
        return len(self.columns) == 1 and headings.plain(self.columns[0]) in headings.VALUE

    @cached_property
    def series(self) -> tuple[Series, ...]:
        """Each key's columns in turn, named as the table names them."""
        if self.is_tidy:
            return self.keys
        return tuple(
            Series(station, f"{variable} {column}".strip())
            for station, variable in self.keys
            for column in self.columns
        )

    @cached_property
    def cell_series(self) -> Indices:
        """Rows × columns: each cell's place in `series`."""
        return self.key[:, None] * len(self.columns) + np.arange(len(self.columns))

    def lay_out(self, values: Floats, places: Indices) -> Floats:
        """Rows × columns to times × places. `places` has one for each series, or -1 to omit it."""
        count = int(places.max()) + 1
        name = self.table.name
        size_limits.check_size(name, count, size_limits.MAX_SERIES, "series")
        size_limits.check_size(
            name, self.times.count * count, size_limits.MAX_PANEL_CELLS, "times × series"
        )
        size_limits.check_density(name, self.times.count * count, self.values.size)
        place = places[self.cell_series]
        is_given = ~np.isnan(values) & (place >= 0)
        cells = (self.times.index[:, None] * count + place)[is_given]
        given = values[is_given]
        grid = np.full(self.times.count * count, np.nan)
        grid[cells] = given
        if (is_overwritten := grid[cells] != given).any():
            twins = np.flatnonzero(cells == cells[first_row(is_overwritten)])
            other = twins[first_row(given[twins] != given[twins[0]])]
            raise self._conflict(values, *np.argwhere(is_given)[[twins[0], other]])
        return grid.reshape(-1, count)

    def lay_out_mask(self, holds: Mask, places: Indices) -> Mask:
        return self.lay_out(np.where(holds, 1.0, np.nan), places) == 1

    def _conflict(self, values: Floats, first: Indices, second: Indices) -> InputError:
        series = " ".join(filter(None, self.series[self.cell_series[*first]])) or self.columns[0]
        remedy = "Keep one of them."
        if self.times.offset is None and self._is_when_clocks_go_back(first[0]):
            remedy = "Keep one or, to fill across a change of clocks, give --timezone."
        elif not any(station for station, _ in self.keys):
            remedy = "Keep one or, if they are from two stations, name that column 'station'."
        return self.table.fault(
            second[0],
            f"{series} is {values[*second]:.15g}, but {self.table.place(first[0])} gives "
            f"{values[*first]:.15g} for the same time. {remedy}",
        )

    def _is_when_clocks_go_back(self, row: int) -> bool:
        time = pd.Timestamp(
            self.times.start + np.timedelta64(self.times.index[row] * self.times.step_seconds, "s")
        )
        return time.day_name() == "Sunday" and time.hour <= 3


def read_records(table: Table, hints: Hints) -> Records:
    station = table.find(*headings.STATION)
    if hints.station_column is not None:
        station = table.require(hints.station_column)
    variable = table.find(*headings.VARIABLE)
    key, keys = _read_keys(table, station, variable)
    key_columns = tuple(filter(None, (station, variable)))
    times = read_times(table, key, hints)
    if station and not hints.station_column and _are_values(keys, times):
        raise InputError(
            f"{table.name}: {station} is the name of a column of stations, but seems to hold "
            "values. Rename it."
        )
    marks = find_status_columns(table)
    all_marks = [name for found in marks.values() for name in found.values()]

    columns = list(dict.fromkeys(map(table.require, hints.columns)))
    if not columns and variable and (value := table.find(*headings.VALUE)):
        columns = [value]
    flag_column = hints.flag_column and table.require(hints.flag_column)
    taken = {*key_columns, *times.columns, *all_marks, flag_column}
    if clash := taken.intersection(columns):
        raise InputError(f"{table.name}: {clash.pop()!r} labels the rows, and holds no series.")
    numbers = read_numbers(
        table,
        columns or [c for c in table.frame if c not in taken and may_be_series(table, c)],
        skip_text=not columns,
        decimal=hints.decimal,
        missing=hints.missing,
    )
    is_series = [not _numbers_rows(values) for values in numbers.values.T]
    if columns or not any(is_series):
        is_series = [True] * len(is_series)
    columns = [column for column, kept in zip(numbers.columns, is_series, strict=True) if kept]
    if not columns:
        raise InputError(f"{table.name} has no column of numbers. {table.list_columns()}")

    is_estimate = np.column_stack([find_estimates(table, column) for column in columns])
    values = np.where(is_estimate, np.nan, numbers.values[:, is_series])
    is_invalid = np.zeros(values.shape, bool)
    own_marks = [marks.get(column) or marks.get("", {}) for column in columns]
    flag_columns = [
        [flag_column] if flag_column else find_flag_columns(table, column, all_marks)
        for column in columns
    ]
    if hints.valid and not any(flag_columns):
        raise InputError(f"{table.name}: --valid needs a column of flags. Give --flag-column.")
    for index, found in enumerate(own_marks):
        for name in flag_columns[index]:
            has_number = ~np.isnan(values[:, index])
            is_invalid[:, index] |= find_invalid(table, name, has_number, hints.valid)
        if "reported" in found:  # what was set aside stays so, and is not lost
            reported = read_numbers(table, [found["reported"]], decimal=numbers.decimal).values
            is_aside = ~np.isnan(reported[:, 0]) & ~says(table, found["status"], ("measured",))
            values[is_aside, index], is_invalid[is_aside, index] = reported[is_aside, 0], True
    return Records(
        table,
        times,
        key_columns,
        key,
        keys,
        tuple(columns),
        values,
        is_estimate,
        is_invalid,
        tuple(name for found in own_marks for name in found.values()),
        numbers.decimal,
    )


def _read_keys(
    table: Table, station: str | None, variable: str | None
) -> tuple[Indices, tuple[Series, ...]]:
    station_codes, stations = _read_labels(table, station)
    variable_codes, variables = _read_labels(table, variable)
    key, pairs = pd.factorize(station_codes * len(variables) + variable_codes)
    size_limits.check_size(table.name, len(pairs), size_limits.MAX_SERIES, "series")
    places = zip(*np.divmod(pairs, len(variables)), strict=True)
    return key, tuple(Series(stations[s], variables[v]) for s, v in places)


def _read_labels(table: Table, column: str | None) -> tuple[Indices, list[str]]:
    if column is None:
        return np.zeros(len(table.frame), np.intp), [""]
    codes, texts = table.distinct(column)
    size_limits.check_size(
        table.name, len(texts), size_limits.MAX_SERIES, f"different values of {column}"
    )
    if "" in texts and any(texts):
        row = first_row(codes == texts.index(""))
        raise table.fault(row, f"{column} is empty. Fill it in or remove the row.")
    folded, _ = pd.factorize(np.array([fold_label(text) for text in texts], object))
    firsts = np.unique(folded, return_index=True)[1]
    return folded[codes], [unicodedata.normalize("NFC", texts[first]) for first in firsts]


def _are_values(keys: tuple[Series, ...], times: Times) -> bool:
    """Whether the stations are many numbers, no two of which ever share an hour."""
    stations = {station for station, _ in keys}
    are_numbers = len(stations) > 5 and all(re.fullmatch(r"-?[\d.,]+", name) for name in stations)
    return are_numbers and np.bincount(times.index).max() == 1


def may_be_series(table: Table, column: str) -> bool:
    cells = table.frame[column]
    is_typed_otherwise = is_bool_dtype(cells) or is_datetime64_any_dtype(cells)
    # "No" counts rows, but "NO" and "no" are nitric oxide.
    is_label = headings.plain(column) in _NOT_SERIES or column in ("No", "No.")
    return not (is_typed_otherwise or is_label or _ANNOTATION.search(column))


def _numbers_rows(values: Floats) -> bool:
    """A count from 0 or 1, or identifiers with more digits than a float holds."""
    is_count = len(values) > 2 and values[0] in (0, 1) and (np.diff(values) == 1).all()
    return bool(is_count or (np.abs(values) >= 2**53).all())

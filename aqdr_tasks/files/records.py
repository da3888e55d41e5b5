"""A table's rows as times, series and numbers. Tidy is the wide form with one column of values."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.numerals import BLANK
from aqdr_tasks.core.panel import Floats, Indices, Mask, Series
from aqdr_tasks.files import headings, size_limits
from aqdr_tasks.files.formats.catalogue import find_format
from aqdr_tasks.files.formats.description import Format, find, find_all
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.keys import (
    KeyColumns,
    advise_on_collision,
    find_key_columns,
    is_constant,
    read_keys,
)
from aqdr_tasks.files.numbers import read_numbers
from aqdr_tasks.files.reshaping import reshape
from aqdr_tasks.files.roles import (
    DESCRIPTIONS,
    is_identifier,
    is_identifying,
    may_be_annotation,
    may_be_series,
)
from aqdr_tasks.files.status_columns import find_estimates, find_status_columns, says
from aqdr_tasks.files.table import Table, first_row
from aqdr_tasks.files.times import Times, read_times
from aqdr_tasks.files.validity import find_flag_columns, find_invalid


@dataclass(frozen=True)
class Records:
    table: Table
    times: Times
    format: Format
    key_columns: KeyColumns
    key: Indices  # per row, a place in `keys`
    keys: tuple[Series, ...]  # "" where there is no such column
    columns: tuple[str, ...]  # of values
    values: Floats  # rows × columns; NaN where blank or marked as an estimate
    is_estimate: Mask  # rows × columns
    is_invalid: Mask  # rows × columns: numbers that their owner, or an earlier fill, set aside
    marks: tuple[dict[str, str], ...]  # per column: where an earlier fill left each mark
    decimal: str
    is_tidy: bool

    @cached_property
    def status_columns(self) -> tuple[str, ...]:
        return tuple(name for found in self.marks for name in found.values())

    @cached_property
    def other_columns(self) -> list[str]:
        taken = {*self.key_columns.all, *self.times.columns, *self.columns, *self.status_columns}
        return [column for column in self.table.frame if column not in taken]

    def holds_at_any_time(self, column: str) -> bool:
        """Whether a column describes a row's series, so that an added row may repeat it."""
        if column in self.key_columns.all or headings.plain(column) in DESCRIPTIONS:
            return True
        is_label = self.format.name or is_identifier(column)
        return (
            bool(is_label)
            and not may_be_annotation(column)
            and is_constant(self.table, column, self.key)
        )

    @cached_property
    def series(self) -> tuple[Series, ...]:
        """Each key's columns in turn, named as the table names them."""
        if self.is_tidy:
            return self.keys
        if self.key_columns.variable and not self.key_columns.station:
            return tuple(
                Series(column, key.variable) for key in self.keys for column in self.columns
            )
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
        others = self.other_columns + (list(self.columns) if len(self.columns) > 1 else [])
        remedy = advise_on_collision(
            self.table, self.key_columns, others, self.key, self.times.index
        )
        if self.times.offset is None and not remedy and self._is_when_clocks_go_back(first[0]):
            remedy = "Keep one or, to fill across a change of clocks, give --timezone."
        remedy = remedy or "Keep one of them."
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
    known = find_format(table)
    table = reshape(table, known)
    _check_duration(table, known)
    key_columns = find_key_columns(table, hints, known)
    key, keys = read_keys(table, key_columns)
    times = read_times(table, key, hints, known)
    if (
        key_columns.station
        and not (hints.station_column or known.station)
        and _are_values(keys, times)
    ):
        raise InputError(
            f"{table.name}: {key_columns.station[0]} is the name of a column of stations, but "
            "seems to hold values. Rename it."
        )
    marks = find_status_columns(table)
    all_marks = [name for found in marks.values() for name in found.values()]

    value = table.require(hints.value_column) if hints.value_column else find(table, known.value)
    columns = list(dict.fromkeys(map(table.require, hints.columns)))
    if not columns and (value or key_columns.variable):
        columns = [*filter(None, [value or table.find(*headings.VALUE)])]
    columns = columns or [c for c in find_all(table, known.series) if c not in all_marks]
    flag_column = hints.flag_column and table.require(hints.flag_column)
    taken = {*key_columns.all, *times.columns, *all_marks, flag_column}
    if clash := taken.intersection(columns):
        raise InputError(f"{table.name}: {clash.pop()!r} labels the rows, and holds no series.")
    candidates = columns or [c for c in table.frame if c not in taken and may_be_series(table, c)]
    numbers = read_numbers(
        _without_marks(table, candidates, known),
        candidates,
        skip_text=not columns,
        decimal=hints.decimal,
        missing=hints.missing,
    )
    is_series = (
        [
            not is_identifying(column, values, key)
            for column, values in zip(numbers.columns, numbers.values.T, strict=True)
        ]
        if not columns
        else []
    )
    if not any(is_series):
        is_series = [True] * len(numbers.columns)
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
        has_number = ~np.isnan(values[:, index])
        if known.invalid_mark:
            is_invalid[:, index] = has_number & table.matches(
                columns[index], f".*{known.invalid_mark}"
            )
        for name in flag_columns[index]:
            if known.invalid_flag and not hints.valid:
                is_invalid[:, index] |= has_number & table.matches(name, known.invalid_flag)
            else:
                is_invalid[:, index] |= find_invalid(table, name, has_number, hints.valid)
        if "reported" in found:  # what was set aside stays so, and is not lost
            reported = read_numbers(table, [found["reported"]], decimal=numbers.decimal).values
            is_aside = ~np.isnan(reported[:, 0]) & ~says(table, found["status"], ("measured",))
            values[is_aside, index], is_invalid[is_aside, index] = reported[is_aside, 0], True
    return Records(
        table,
        times,
        known,
        key_columns,
        key,
        keys,
        tuple(columns),
        values,
        is_estimate,
        is_invalid,
        tuple(own_marks),
        numbers.decimal,
        len(columns) == 1 and (columns[0] == value or headings.plain(columns[0]) in headings.VALUE),
    )


def _check_duration(table: Table, known: Format) -> None:
    if column := find(table, known.duration):
        codes, texts = table.distinct(column)
        if len(stated := [*filter(None, texts)]) > 1:
            raise table.fault(
                first_row(codes == texts.index(stated[1])),
                f"{column} is {stated[1]!r}, but {stated[0]!r} before. Keep one averaging period.",
            )


def _without_marks(table: Table, columns: list[str], known: Format) -> Table:
    """With a format's marks taken off its numbers, and its words put as numbers."""
    if not (known.invalid_mark or known.words):
        return table

    def bare(cell: object) -> object:
        if not isinstance(cell, str):
            return cell
        text = (
            re.sub(f"(?i){known.invalid_mark}$", "", cell.strip()) if known.invalid_mark else cell
        )
        return cell if re.match(BLANK, cell.strip()) else known.words.get(text, text)

    cells = table.frame[columns]
    bared = {c: cells[c].map({cell: bare(cell) for cell in cells[c].unique()}) for c in columns}
    return replace(table, frame=pd.DataFrame(bared))


def _are_values(keys: tuple[Series, ...], times: Times) -> bool:
    """Whether the stations are many numbers, no two of which ever share an hour."""
    stations = {station for station, _ in keys}
    are_numbers = len(stations) > 5 and all(re.fullmatch(r"-?[\d.,]+", name) for name in stations)
    return are_numbers and np.bincount(times.index).max() == 1

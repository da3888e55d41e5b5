"""A table's rows as times, series and numbers. Tidy is the wide form with one column of values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Floats, Indices, Mask, Series
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.apply.readings import Readings, read_values
from aqdr_tasks.files.apply.times import Times, place_times
from aqdr_tasks.files.cells.labels import read_keys
from aqdr_tasks.files.cells.moments import read_moments
from aqdr_tasks.files.cells.stamps import DAY
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Description, SeriesFacts, ValueColumn

BLOCK_CELLS = 1 << 16  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Records(Readings):
    table: Table
    description: Description
    times: Times
    key: Indices  # per row

    @property
    def columns(self) -> tuple[ValueColumn, ...]:
        return self.description.values.value

    @cached_property
    def facts(self) -> list[SeriesFacts]:
        return [one for one in self.description.series if one]

    @cached_property
    def series(self) -> tuple[Series, ...]:
        return tuple(Series(one.station, one.label) for one in self.facts)

    @cached_property
    def places(self) -> Indices:
        """Keys × columns: each one's place in `series`, or -1 if it is none."""
        is_series = np.array([one is not None for one in self.description.series])
        return np.where(is_series, np.cumsum(is_series) - 1, -1).reshape(-1, len(self.columns))

    @cached_property
    def mark_columns(self) -> set[str]:
        return {name for column in self.columns for name in column.marks.values()}

    def lay_out(self, values: Floats, chosen: Indices | None = None) -> Floats:
        """Rows × columns to times × series. `chosen` gives each series another place, or -1."""
        places = self.places if chosen is None else np.append(chosen, -1)[self.places]
        count, name = int(places.max()) + 1, self.table.name
        size_limits.check_size(name, count, size_limits.MAX_SERIES, "series")
        size = self.times.count * count
        size_limits.check_size(name, size, size_limits.MAX_PANEL_CELLS, "times × series")
        size_limits.check_density(name, size, self.values.size)
        grid, length = np.full(size, np.nan), BLOCK_CELLS // values.shape[1] + 1
        for first in range(0, len(values), length):
            rows = slice(first, first + length)
            place = places[self.key[rows]]
            is_given = ~np.isnan(values[rows]) & (place >= 0)
            cells = (self.times.index[rows, None] * count + place)[is_given]
            given, earlier = values[rows][is_given], grid[cells]
            grid[cells] = given
            if (differs := (grid[cells] != given) | (np.abs(earlier - given) > 0)).any():
                raise self._conflict(values, places, *divmod(cells[differs.argmax()], count))
        return grid.reshape(-1, count)

    def lay_out_mask(self, holds: Mask, chosen: Indices | None = None) -> Mask:
        if chosen is None and not holds.any():
            return np.zeros((self.times.count, len(self.series)), bool)
        return self.lay_out(np.where(holds, 1.0, np.nan), chosen) == 1

    def _conflict(self, values: Floats, places: Indices, time: int, place: int) -> InputError:
        is_twin = (self.times.index == time)[:, None] & (places[self.key] == place)
        first, *twins = map(tuple, np.argwhere(is_twin & ~np.isnan(values)))
        second = next(cell for cell in twins if values[cell] != values[first])
        series = " ".join(self.series[self.places[self.key[first[0]], first[1]]]).strip()
        return self.table.fault(
            second[0],
            f"{series or self.columns[0].name} is {values[second]:.15g}, but "
            f"{self.table.place(first[0])} gives {values[first]:.15g} for the same time. "
            + self._remedy([first[0], second[0]]),
        )

    def _remedy(self, rows: list[int]) -> str:
        moments = read_moments(self.table, self.description.clock, self.description.keys)
        first, second = moments.wall[moments.codes[rows]]
        part, time = self.table.part, pd.Timestamp(first, unit="s")
        if first != second:
            return "The readings are off any regular step: give --average 1h."
        if part is not None and np.ptp(part[rows]) and not self.description.keys.station.value:
            return "Keep one or, if each file is another station, give --files stations."
        may_change_clocks = time.day_name() == "Sunday" and time.month in (3, 4, 9, 10, 11)
        is_naive = self.times.offset is None and self.times.step_seconds < DAY
        steps = self.times.index[self.key == self.key[rows[0]]]
        if (step := self.times.index[rows[0]]) - 1 not in steps and step - 2 in steps:
            return "No row has the time before. Give one of them that time, or remove one."
        if is_naive and may_change_clocks and time.hour <= 3:
            return "Keep one or, to fill across a change of clocks, give --timezone."
        return "Keep one of them."


def read_records(table: Table, description: Description) -> Records:
    times, key = place_times(table, description), read_keys(table, description.keys)[0]
    readings = read_values(table, description)
    return Records(**vars(readings), table=table, description=description, times=times, key=key)

"""A sheet: one month of observations, holding the winning reading of each series and slot."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.model.hours import HOUR, MONTH, hours_between, months_spanning
from aqdr_tasks.model.panel import Floats, Mask
from aqdr_tasks.model.readings import RANKS_PER_ORIGIN, choose_readings
from aqdr_tasks.model.stations import POLLUTANT_SERIES, SERIES_INDEX, WEATHER_SERIES, Series

Ranks = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    series: tuple[Series, ...]
    slots_per_hour: int

    @property
    def step(self) -> np.timedelta64:
        return HOUR.astype("m8[m]") // self.slots_per_hour

    @property
    def offset(self) -> int:
        """Where these series start in `stations.SERIES`."""
        return SERIES_INDEX[self.series[0]]


POLLUTANT = Kind("pollutants", POLLUTANT_SERIES, slots_per_hour=1)
WEATHER = Kind("weather", WEATHER_SERIES, slots_per_hour=6)
KINDS = (POLLUTANT, WEATHER)


@dataclass(frozen=True)
class Sheet:
    kind: Kind
    month: np.datetime64
    rows: NDArray[np.intp]  # rising places in `kind.series`
    values: Floats  # rows × slots
    ranks: Ranks  # 0 where there is no reading

    @classmethod
    def empty(cls, kind: Kind, month: np.datetime64) -> Self:
        shape = (0, hours_between(month, month + MONTH) * kind.slots_per_hour)
        return cls(kind, month, np.empty(0, np.intp), np.empty(shape), np.empty(shape, np.int64))

    @cached_property
    def origins(self) -> NDArray[np.int8]:
        return (self.ranks // RANKS_PER_ORIGIN).astype(np.int8)

    @property
    def slot_ends(self) -> NDArray[np.datetime64]:
        return self.month + np.arange(1, self.values.shape[1] + 1) * self.kind.step

    def equals(self, other: Self) -> bool:
        return (
            np.array_equal(self.rows, other.rows)
            and np.array_equal(self.ranks, other.ranks)
            and np.array_equal(self.values, other.values, equal_nan=True)
        )

    def overlaid(self, other: Self, where: Callable[[Ranks, Ranks], Mask]) -> Self:
        """This sheet, with the other's readings where a test of ours and its ranks holds."""
        rows = np.union1d(self.rows, other.rows)
        (values, ranks), (other_values, other_ranks) = self._on_rows(rows), other._on_rows(rows)
        chosen = where(ranks, other_ranks)
        values[chosen], ranks[chosen] = other_values[chosen], other_ranks[chosen]
        return replace(self, rows=rows, values=values, ranks=ranks)

    def _on_rows(self, rows: NDArray[np.intp]) -> tuple[Floats, Ranks]:
        """Copies of the values and ranks, spread over `rows`, which must include the sheet's."""
        values = np.full((len(rows), self.values.shape[1]), np.nan)
        ranks = np.zeros(values.shape, np.int64)
        places = np.searchsorted(rows, self.rows)
        values[places], ranks[places] = self.values, self.ranks
        return values, ranks

    def merge(self, readings: NDArray[np.void]) -> tuple[Self, int]:
        """The sheet with these readings of its month in it, and how many slots were in dispute.

        The higher rank wins. Between equal ranks, a dispute, the larger number does. Both rules
        are maxima, so neither the order of arrival nor a repeat can change the outcome.
        """
        series, offered_ranks = readings["series"] - self.kind.offset, readings["rank"].copy()
        is_used = np.bincount(np.r_[self.rows, series]) > 0
        rows = np.flatnonzero(is_used)
        values, ranks = self._on_rows(rows)
        minutes = (readings["end"] - self.month.astype("M8[m]")).view("i8")
        slots = (minutes - 1) // (60 // self.kind.slots_per_hour)
        cells = (np.cumsum(is_used) - 1)[series] * values.shape[1] + slots

        flat_values, flat_ranks = values.reshape(-1), ranks.reshape(-1)
        flat_values[cells[offered_ranks > flat_ranks[cells]]] = np.nan
        np.maximum.at(flat_ranks, cells, offered_ranks)
        wins = offered_ranks == flat_ranks[cells]
        cells, offered = cells[wins], readings["value"][wins]
        held = flat_values[cells]
        np.fmax.at(flat_values, cells, offered)
        disputed = np.unique(cells[np.fmin(held, offered) < flat_values[cells]])
        return replace(self, rows=rows, values=values, ranks=ranks), len(disputed)


def by_sheet(readings: NDArray[np.void]) -> Iterator[tuple[Kind, np.datetime64, NDArray[np.void]]]:
    """Sort readings by the sheet that they belong on. One ending at midnight is the old day's."""
    if not len(readings):
        return
    starts = readings["end"].view("i8") - 1  # whole numbers are far quicker than times
    months = months_spanning(
        np.datetime64(int(starts.min()), "m"), np.datetime64(int(starts.max()), "m")
    )
    places = np.searchsorted(np.array(months, "M8[m]").view("i8"), starts, "right") - 1
    sheets = 2 * places + (readings["series"] >= WEATHER.offset)
    for sheet in np.flatnonzero(np.bincount(sheets)):
        yield KINDS[sheet % 2], months[sheet // 2], choose_readings(readings, sheets == sheet)

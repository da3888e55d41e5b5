"""A sheet: one month of observations, holding the winning reading of each series and slot."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.panel import Floats, Mask, Series
from aqdr_tasks.hongkong.clock import HOUR, MONTH, hours_between, months_spanning
from aqdr_tasks.hongkong.readings import RANKS_PER_ORIGIN, Origin, choose_readings
from aqdr_tasks.hongkong.stations import POLLUTANT_SERIES, SERIES_INDEX, WEATHER_SERIES

Ranks = NDArray[np.int64]
_GRIDS = ("values", "ranks", "withdrawals")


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
class ObservedMonth:
    kind: Kind
    month: np.datetime64
    rows: NDArray[np.intp]  # rising places in `kind.series`
    values: Floats  # rows × slots
    ranks: Ranks  # 0 where there is no reading
    withdrawals: Ranks  # of the latest dash that withdraws, less its origin; 0 where there is none

    @classmethod
    def empty(cls, kind: Kind, month: np.datetime64) -> Self:
        shape = (0, hours_between(month, month + MONTH) * kind.slots_per_hour)
        ranks = np.empty(shape, np.int64)
        return cls(kind, month, np.empty(0, np.intp), np.empty(shape), ranks, ranks)

    @cached_property
    def origins(self) -> NDArray[np.int8]:
        return (self.ranks // RANKS_PER_ORIGIN).astype(np.int8)

    @cached_property
    def is_withdrawn(self) -> Mask:
        """Numbers of the feed that a later document took back."""
        is_withdrawn = self.withdrawals > 0
        number = self.ranks[is_withdrawn] - Origin.FEED * RANKS_PER_ORIGIN
        is_withdrawn[is_withdrawn] = (number >= 0) & (number < self.withdrawals[is_withdrawn])
        return is_withdrawn

    @cached_property
    def is_invalid(self) -> Mask:
        """Numbers that their own table marked as invalid."""
        is_table = (self.origins == Origin.TABLE) | (self.origins == Origin.VALIDATED)
        return is_table & (self.ranks & 1).astype(bool)

    @property
    def slot_ends(self) -> NDArray[np.datetime64]:
        return self.month + np.arange(1, self.values.shape[1] + 1) * self.kind.step

    def equals(self, other: Self) -> bool:
        return (
            np.array_equal(self.rows, other.rows)
            and np.array_equal(self.ranks, other.ranks)
            and np.array_equal(self.withdrawals, other.withdrawals)
            and np.array_equal(self.values, other.values, equal_nan=True)
        )

    def overlaid(self, other: Self, where: Callable[[Ranks, Ranks], Mask]) -> Self:
        """This sheet, with the other's readings where a test of ours and its ranks holds."""
        rows = np.union1d(self.rows, other.rows)
        ours, theirs = self.on_rows(rows), other.on_rows(rows)
        chosen = where(ours.ranks, theirs.ranks)
        for name in _GRIDS:
            getattr(ours, name)[chosen] = getattr(theirs, name)[chosen]
        return ours

    def on_rows(self, rows: NDArray[np.intp]) -> Self:
        """A copy that is spread over `rows`, which must include the sheet's."""
        shape = (len(rows), self.values.shape[1])
        ranks, withdrawals = np.zeros((2, *shape), np.int64)
        spread = type(self)(self.kind, self.month, rows, np.full(shape, np.nan), ranks, withdrawals)
        for name in _GRIDS:
            getattr(spread, name)[np.searchsorted(rows, self.rows)] = getattr(self, name)
        return spread

    @property
    def standing(self) -> Floats:
        """The numbers that are neither withdrawn nor marked as invalid."""
        return np.where(self.is_withdrawn | self.is_invalid, np.nan, self.values)

    def merge(self, readings: NDArray[np.void]) -> tuple[Self, int]:
        """The sheet with these readings of its month in it, and how many slots were in dispute.

        The higher rank wins. Between equal ranks, a dispute, the larger number does. Every rule
        is a maximum, so neither the order of arrival nor a repeat can change the outcome.
        """
        series, offered_ranks = readings["series"] - self.kind.offset, readings["rank"].copy()
        is_used = np.bincount(np.r_[self.rows, series]) > 0
        merged = self.on_rows(np.flatnonzero(is_used))
        minutes = (readings["end"] - self.month.astype("M8[m]")).view("i8")
        slots = (minutes - 1) // (60 // self.kind.slots_per_hour)
        cells = (np.cumsum(is_used) - 1)[series] * self.values.shape[1] + slots
        withdraws = readings["withdraws"]
        np.maximum.at(
            merged.withdrawals.reshape(-1),
            cells[withdraws],
            offered_ranks[withdraws] % RANKS_PER_ORIGIN,
        )

        flat_values, flat_ranks = merged.values.reshape(-1), merged.ranks.reshape(-1)
        flat_values[cells[offered_ranks > flat_ranks[cells]]] = np.nan
        np.maximum.at(flat_ranks, cells, offered_ranks)
        wins = offered_ranks == flat_ranks[cells]
        cells, offered = cells[wins], readings["value"][wins]
        held = flat_values[cells]
        np.fmax.at(flat_values, cells, offered)
        disputed = np.unique(cells[np.fmin(held, offered) < flat_values[cells]])
        return merged, len(disputed)


def by_month(readings: NDArray[np.void]) -> Iterator[tuple[Kind, np.datetime64, NDArray[np.void]]]:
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

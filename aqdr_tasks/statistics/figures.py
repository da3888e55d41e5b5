"""Yearly means, counts, ranks and peak seasons of one copy of a panel's values."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.panel import Floats, Panel
from aqdr_tasks.statistics import means
from aqdr_tasks.statistics.years import Year

_PERIODS = {
    "annual_mean": "step",
    "hours_over": "hour",
    "days_over": "day",
    "days_8h_over": "8 hours",
    "peak_season": "8 hours",
}


@dataclass(frozen=True)
class Figure:
    """One number to compute."""

    column: int
    year: Year
    statistic: str
    mean_share: float  # of its steps, that a mean needs
    maximum_needs_hours: bool
    level: float = np.nan  # a count is of the values above it
    place: int = 0  # if not 0, the value that is this far from the top, and not the count


class _Averaging(NamedTuple):
    period: str
    share: float
    maximum_needs_hours: bool


class Calculator:
    """Each kind of average is taken once, for the series that need it."""

    def __init__(self, panel: Panel, figures: Sequence[Figure]) -> None:
        self._panel, self._count = panel, len(figures)
        hours, self._hour_rows = means.periods(panel.times, "h")
        days, self._day_rows = means.periods(panel.times, "D")
        self._day_hours = means.periods(hours, "D")[1]
        self._times = {"step": panel.times, "hour": hours, "day": days, "8 hours": days}
        self._levels = np.array([figure.level for figure in figures])
        self._columns = np.array([figure.column for figure in figures], np.intp)
        self._jobs: dict[_Averaging, dict[tuple[Year, str, int], list[int]]] = {}
        for index, one in enumerate(figures):
            averaging = _Averaging(_PERIODS[one.statistic], one.mean_share, one.maximum_needs_hours)
            jobs = self._jobs.setdefault(averaging, defaultdict(list))
            jobs[one.year, one.statistic, one.place].append(index)

    def compute(self, values: Floats) -> Floats:
        """The figures, in their order. `values` is shaped like the panel's."""
        found = np.full(self._count, np.nan)
        for averaging, jobs in self._jobs.items():
            columns = np.unique(self._columns[np.concatenate(list(jobs.values()))])
            averages, times = (
                self._average(values, columns, averaging),
                self._times[averaging.period],
            )
            for (year, statistic, place), indices in jobs.items():
                own = np.searchsorted(columns, self._columns[indices])
                first = year.season_first if statistic == "peak_season" else year.first
                rows = slice(*np.searchsorted(times, [first.astype(times.dtype), year.stop]))
                if statistic == "annual_mean":
                    found[indices] = _means(averages[rows])[own]
                elif statistic == "peak_season":
                    daily = averages[rows, own]
                    found[indices] = _peak_season(daily, times[rows], year, averaging.share)
                elif place:
                    found[indices] = _ranked(averages[rows, own], place)
                else:
                    found[indices] = (averages[rows, own] > self._levels[indices]).sum(axis=0)
        return found

    def _average(self, values: Floats, columns: np.ndarray, averaging: _Averaging) -> Floats:
        period, share, needs_hours = averaging
        values = values if len(columns) == values.shape[1] else values.take(columns, axis=1)
        if period == "day":
            return means.period_means(values, self._day_rows, self._panel.steps_in(24), share)
        if period != "step" and (size := self._panel.steps_in(1)) > 1:
            values = means.period_means(values, self._hour_rows, size, share)
        if period == "8 hours":
            return means.highest_8h_means(values, self._day_hours, share, needs_hours)
        return values


def _means(values: Floats) -> Floats:
    values = np.ascontiguousarray(values)  # the order of a sum's terms follows the layout
    is_known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):  # 0/0 where there is no value
        return values.sum(axis=0, where=is_known) / np.count_nonzero(is_known, axis=0)


def _ranked(values: Floats, place: int) -> Floats:
    if place > len(values):
        return np.full(values.shape[1], np.nan)
    return -np.partition(-values, place - 1, axis=0)[place - 1]  # NaN sorts last


def _peak_season(daily: Floats, days: NDArray[np.datetime64], year: Year, share: float) -> Floats:
    highest = np.full(daily.shape[1], np.nan)
    for first, stop in year.seasons:
        if len(season := daily[slice(*np.searchsorted(days, [first, stop]))]):
            size = int((stop - first).astype(int))
            highest = np.fmax(highest, means.period_means(season, np.array([0]), size, share)[0])
    return highest

"""The calendar years of a record, and the stretch of time that each one's figures are of."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from aqdr_tasks.core.days import DayRange
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Panel
from aqdr_tasks.impute.long_gaps import CONTEXT_DAYS

LEAST_SPAN = 0.75  # of a year. A record that spans less has figures for its span alone
PEAK_MONTHS = 6


@dataclass(frozen=True)
class Year:
    """Each `stop` is the first second after."""

    number: int
    span_first: np.datetime64  # of the record's part of it
    span_stop: np.datetime64
    record_first: np.datetime64

    @property
    def seconds(self) -> np.timedelta64:
        return _new_year(self.number + 1) - _new_year(self.number)

    @property
    def spanned(self) -> float:
        return float((self.span_stop - self.span_first) / self.seconds)

    @property
    def is_whole(self) -> bool:
        return self.spanned >= LEAST_SPAN

    @property
    def first(self) -> np.datetime64:
        return _new_year(self.number) if self.is_whole else self.span_first

    @property
    def stop(self) -> np.datetime64:
        return _new_year(self.number + 1) if self.is_whole else self.span_stop

    @property
    def seasons(self) -> list[tuple[np.datetime64, np.datetime64]]:
        """The first and the stop day of the six months that end with each of its months."""
        stops = _new_year(self.number).astype("M8[M]") + np.arange(1, 13).astype("m8[M]")
        firsts = stops - np.timedelta64(PEAK_MONTHS, "M")
        seasons = zip(firsts.astype("M8[D]"), stops.astype("M8[D]"), strict=True)
        # A few days of January do not make the autumn before a season of this year.
        return [one for one in seasons if one[0] >= _new_year(self.number) or one[1] <= self.stop]

    @property
    def season_first(self) -> np.datetime64:
        """The earliest time that its peak season can hold."""
        first = min(self.seasons[0][0].astype("M8[s]"), self.first)
        return first if self.is_whole else max(first, self.record_first)


def whole_years(days: DayRange) -> DayRange:
    return DayRange(date(days.first.year, 1, 1), date(days.last.year, 12, 31))


def with_context(days: DayRange) -> DayRange:
    """The days that bear on a range's figures. One that cuts a year hides what lies beyond."""
    first, last, context = days.first, days.last, timedelta(CONTEXT_DAYS)
    if (first.month, first.day) == (1, 1) and first.year > date.min.year:
        first -= context
    if (last.month, last.day) == (12, 31) and last.year < date.max.year:
        last += context
    return DayRange(first, last)


def lay_out(filled: Filled, days: DayRange, has_seasons: bool) -> tuple[Filled, list[Year]]:
    """The years that these days touch, and a fill that has a row for every step of them."""
    asked = filled.panel.times[days.rows(filled.panel.times)][[0, -1]].astype("M8[Y]").tolist()
    filled = filled.part(with_context(days).rows(filled.panel.times))
    panel = filled.panel
    first = panel.start.astype("M8[s]")
    stop = first + len(panel.values) * panel.step
    years = [
        Year(number, max(first, _new_year(number)), min(stop, _new_year(number + 1)), first)
        for number in range(asked[0].year, asked[1].year + 1)
    ]
    earliest = min(year.season_first if has_seasons else year.first for year in years)
    before, after = (first - earliest) // panel.step, -((stop - years[-1].stop) // panel.step)
    return filled.padded(max(int(before), 0), max(int(after), 0)), years


def rows_between(panel: Panel, first: np.datetime64, stop: np.datetime64) -> slice:
    ends = (-((panel.start - moment) // panel.step) for moment in (first, stop))
    return slice(*(min(max(int(end), 0), len(panel.values)) for end in ends))


def _new_year(number: int) -> np.datetime64:
    return np.datetime64(number - 1970, "Y").astype("M8[s]")

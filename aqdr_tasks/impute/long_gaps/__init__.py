"""Draws of the cells that a fill leaves empty, and of outages that last for months.

No hour of these can be estimated usefully, but a yearly figure needs them all. Over months the
error is mostly a slow offset, so the model is of daily means, and hours only give each day a shape.
It needs nothing but the values, and so serves a table and the store's published rows alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from aqdr_tasks.core.panel import Floats, Indices, Mask, Panel
from aqdr_tasks.impute.bounds import goes_below_zero
from aqdr_tasks.impute.long_gaps.days import (
    SHARED_DAYS,
    DailyModel,
    Reference,
    local_excess,
    weighted_mean,
)
from aqdr_tasks.impute.long_gaps.episodes import Episode, find_episodes
from aqdr_tasks.impute.long_gaps.hours import Shapes, log_shapes
from aqdr_tasks.solvers.threads import one_thread

CONTEXT_DAYS = 183  # on either side of a calendar year: those that it learns from too
LEAST_DAYS = 3  # known, or the series is not drawn
MEASURED_SHARE, VALUED_SHARE = 0.5, 0.75  # of its steps, for a day's mean to count as known
MOST_PARTNERS = 8


@dataclass(frozen=True)
class _Part:
    """The wanted cells of one series in one year."""

    column: int
    rows: Indices
    window: slice  # the days of the model, among all
    days: Indices  # among those of the model
    cells: Indices  # each row's place in those days' steps
    model: DailyModel
    shapes: Shapes
    episodes: list[Episode]

    def draw(self, rng: np.random.Generator | None, weather: Floats) -> Floats:
        means = self.model.draw(rng, weather[self.window])[self.days]
        values = self.shapes.spread(means, rng).take(self.cells)
        if rng:
            for episode in self.episodes:
                episode.prolong(values, rng)
        return values


class LongGaps:
    """A model for each series and year that has cells to draw.

    Args:
        panel: The measurements that can be trusted.
        values: Those, and the estimates in short gaps.
        wanted: The cells to draw. Those of a series with hardly any known day are left alone.
    """

    def __init__(self, panel: Panel, values: Floats, wanted: Mask) -> None:
        self._panel = panel
        self._parts: list[_Part] = []
        self._highest = [variable.bounds[1] for variable in panel.variables]
        if not wanted.any():
            return
        days = panel.times.astype("M8[D]")
        self._days, firsts, self._day = np.unique(days, return_index=True, return_inverse=True)
        self._slot = (panel.times - days) // panel.step
        self._zeros = np.where(goes_below_zero(panel), np.fmin.reduce(values, initial=0), 0)
        self._values = np.maximum(values - self._zeros, 0)
        self._daily = self._known_days(firsts)
        with one_thread():
            self._parts = list(self._fit(wanted))

    @property
    def is_drawn(self) -> Mask:
        found = np.zeros(self._panel.values.shape, bool)
        for part in self._parts:
            found[part.rows, part.column] = True
        return found

    @property
    def in_episode(self) -> Mask:
        """The cells of silences that began or ended in an episode."""
        found = np.zeros(self._panel.values.shape, bool)
        for part in self._parts:
            for episode in part.episodes:
                found[part.rows[episode.cells], part.column] = True
        return found

    def complete(self, plane: Floats, first: int, rng: np.random.Generator | None = None) -> None:
        """Write a draw into the rows from `first` on. With no generator, the likeliest values."""
        if not self._parts:
            return
        weather = rng.standard_normal(len(self._days), np.float32) if rng else np.empty(0)
        for part in self._parts:
            values = part.draw(rng, weather) + self._zeros[part.column]
            plane[part.rows - first, part.column] = np.minimum(values, self._highest[part.column])

    def _known_days(self, firsts: Indices) -> Floats:
        measured, valued = (
            np.add.reduceat(~np.isnan(one), firsts, dtype=np.int32)
            for one in (self._panel.values, self._values)
        )
        steps = self._panel.steps_in(24)
        is_known = (measured >= MEASURED_SHARE * steps) & (valued >= VALUED_SHARE * steps)
        totals = np.add.reduceat(np.nan_to_num(self._values), firsts)
        return np.where(is_known, totals / np.maximum(valued, 1), np.nan)

    def _fit(self, wanted: Mask) -> Iterator[_Part]:
        years = self._days.astype("M8[Y]")
        for year in np.unique(years):
            own, is_in_year = np.flatnonzero(years == year), (years == year)[self._day]
            for column in np.flatnonzero(wanted[is_in_year].any(axis=0)).tolist():
                is_known = ~np.isnan(self._daily[:, column])
                # Months before a series began need the same months of its first year.
                context = CONTEXT_DAYS * (1 if is_known[own].sum() >= SHARED_DAYS else 2)
                window = slice(max(own[0] - context, 0), own[-1] + 1 + context)
                if is_known[window].sum() >= LEAST_DAYS:
                    rows = np.flatnonzero(wanted[:, column] & is_in_year)
                    yield self._fit_part(column, rows, window)

    def _fit_part(self, column: int, rows: Indices, window: slice) -> _Part:
        daily, day = self._daily[window], self._day[rows] - window.start
        days, places = np.unique(day, return_inverse=True)
        is_wanted = np.isin(np.arange(len(daily)), days)
        # Only a station that measured on some of those days can help.
        peers = self._peers(column)
        reference = Reference.of(daily, column, peers[~np.isnan(daily[days][:, peers]).all(axis=0)])
        model = DailyModel(daily, column, is_wanted, reference, self._partners(daily, column))

        own, *_ = steps = self._by_day([column, *reference.columns], window)
        followed = weighted_mean(log_shapes(np.moveaxis(steps[1:], 0, -1)), reference.weights)
        shapes = Shapes(own, ~np.isnan(daily[:, column]), followed, days)

        is_silent = np.zeros(len(self._day), bool)
        is_silent[rows] = np.isnan(followed[day, self._slot[rows]])
        episodes = [
            Episode(np.searchsorted(rows, one.cells), one.level, one.lasting_steps)
            for one in find_episodes(self._values[:, column], is_silent, self._panel.step_hours)
        ]
        cells = places * own.shape[1] + self._slot[rows]
        return _Part(column, rows, window, days, cells, model, shapes, episodes)

    def _peers(self, column: int) -> Indices:
        """The same variable at the other stations."""
        variables = self._panel.variable_numbers
        return np.setdiff1d(np.flatnonzero(variables == variables[column]), column)

    def _partners(self, daily: Floats, column: int) -> Floats:
        panel = self._panel
        is_here = (panel.station_numbers == panel.station_numbers[column]) & panel.is_target
        others = np.setdiff1d(np.flatnonzero(is_here), column)[:MOST_PARTNERS]
        excesses = [local_excess(daily, other, self._peers(other)) for other in others.tolist()]
        return np.reshape(excesses, (len(others), len(daily))).T

    def _by_day(self, columns: list[int], window: slice) -> Floats:
        """Series × days × steps."""
        rows = slice(*np.searchsorted(self._day, [window.start, window.stop]))
        day = self._day[rows] - window.start
        steps = np.full((len(columns), day[-1] + 1, self._slot.max() + 1), np.nan)
        steps[:, day, self._slot[rows]] = self._values[rows, columns].T
        return steps

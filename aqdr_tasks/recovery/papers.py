"""The papers' methods on a panel: how each one's matrix is cut, scaled and weighted."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from aqdr_tasks import solvers
from aqdr_tasks.model.hours import HOUR
from aqdr_tasks.model.methods import Method
from aqdr_tasks.model.panel import Floats, Mask, Panel
from aqdr_tasks.recovery.calendar import PAPER_WINDOW_DAYS
from aqdr_tasks.recovery.gaps import GapCells
from aqdr_tasks.recovery.intervals import Calibration, Draft, describe
from aqdr_tasks.recovery.masks import practice_gaps
from aqdr_tasks.recovery.scaling import centre_and_spread, varies

WEEK_HOURS = 24 * PAPER_WINDOW_DAYS
PRACTICE_SHARE = 0.12
PRACTICE_WEEKS = 16
# For dynamic recovery. On the tuning years these did 2% better than its own cross-validation,
# in a fortieth of the time.
BANDWIDTH_HOURS = 2.0
PENALTY = 0.03


class NotConvergedError(ArithmeticError):
    pass


def bands(panel: Panel, method: Method, wanted: Mask) -> Iterator[tuple[Draft, Floats]]:
    """Those `wanted` cells that the method can fill, with their bounds and values.

    If a week does not converge, the other weeks are given first, and then the error is raised.
    """
    rng = np.random.default_rng(0)
    week = np.arange(len(wanted)) // WEEK_HOURS
    hidden = practice_gaps(panel, PRACTICE_SHARE, rng)
    hidden &= (week % (1 + week[-1] // PRACTICE_WEEKS) == 0)[:, None]
    shown = replace(panel, values=np.where(hidden, np.nan, panel.values))
    practice, _ = _draft(shown, method, hidden)
    calibration = Calibration.fit(practice, panel.values[practice.rows, practice.columns])
    draft, stalled = _draft(panel, method, wanted)
    yield draft, calibration.band(draft)
    if stalled:
        raise NotConvergedError(f"{len(stalled)} of the weeks, the first from {stalled[0]}")


def _draft(panel: Panel, method: Method, wanted: Mask) -> tuple[Draft, list[np.datetime64]]:
    """Also returns the first hour of each week that did not converge."""
    stalled = []
    centre, spread = centre_and_spread(panel.values)
    standard = (panel.values - centre) / spread
    if method is Method.LINEAR:
        filled = solvers.linear(panel.values).estimate
    else:
        filled = np.full_like(standard, np.nan)
        for week, own in _weeks(len(standard)):
            if wanted[own].any():
                solved = _solve(method, replace(panel, values=standard[week]))
                if solved.converged:
                    filled[own] = centre + spread * solved.estimate[own.start - week.start :]
                else:
                    stalled.append(panel.start + own.start * HOUR)
        filled[:, ~varies(panel.values)] = np.nan  # a straight line is right for a constant
    cells = GapCells.of(~np.isnan(standard), wanted & ~np.isnan(filled))
    value, scale = cells.at(filled), spread[cells.columns]
    estimate = (value - centre[cells.columns]) / scale
    stations, variables = panel.station_numbers, panel.variable_numbers
    kind, clues = describe(cells, standard, estimate, np.ones(len(value)), stations, variables)
    return Draft(cells.rows, cells.columns, value, scale, kind, clues, clues[:, :0]), stalled


def _weeks(hours: int) -> Iterator[tuple[slice, slice]]:
    """Each week, and the rows that it answers for. The last reaches back to make a full week."""
    for first in range(0, hours, WEEK_HOURS):
        stop = min(first + WEEK_HOURS, hours)
        yield slice(max(stop - WEEK_HOURS, 0), stop), slice(first, stop)


def _solve(method: Method, week: Panel) -> solvers.Solution:
    """Complete a standardised week. NaN where the method has nothing to go on."""
    if method is Method.DYNAMIC:
        return _dynamic(week)
    # Cp comes after standardising, which would otherwise cancel it.
    weighted = week.values * np.where(week.is_target, 1, week.weights)
    return solvers.svt(weighted) if method is Method.SVT else solvers.isvt(weighted)


def _dynamic(week: Panel) -> solvers.Solution:
    """One station × variable matrix of the targets for each hour."""
    targets = week.columns(week.is_target)
    rows, columns = targets.station_numbers, targets.variable_numbers
    centre, _ = centre_and_spread(targets.values)
    matrices = np.full((len(week.values), rows.max() + 1, columns.max() + 1), np.nan)
    matrices[:, rows, columns] = targets.values - centre
    solved = solvers.dynamic(matrices, BANDWIDTH_HOURS, PENALTY)
    filled = np.full_like(week.values, np.nan)
    filled[:, week.is_target] = centre + solved.estimate[:, rows, columns]
    return replace(solved, estimate=filled)

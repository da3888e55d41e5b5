"""The papers' methods on a panel: how it is cut into weeks, scaled and weighted."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.impute.calibrated import WEEK_STEPS, calibrated_method
from aqdr_tasks.impute.interface import Method
from aqdr_tasks.impute.scaling import centre_and_spread, varies
from aqdr_tasks.solvers import Solution


def weekly_method(name: str, solve: Callable[[Panel], Solution]) -> Method:
    """`solve` completes one standardised week, with NaN where it has nothing to go on."""

    def complete(panel: Panel, wanted: Mask) -> tuple[Floats, str]:
        centre, spread = centre_and_spread(panel.values)
        standard = (panel.values - centre) / spread
        completed, stalled = np.full_like(standard, np.nan), []
        for first in range(0, len(standard), WEEK_STEPS):
            own = slice(first, min(first + WEEK_STEPS, len(standard)))
            if not wanted[own].any():
                continue
            week = slice(max(own.stop - WEEK_STEPS, 0), own.stop)  # the last one reaches back
            solved = solve(replace(panel, values=standard[week]))
            if solved.converged:
                completed[own] = centre + spread * solved.estimate[first - week.start :]
            else:
                stalled.append(panel.times[first])
        completed[:, ~varies(panel.values)] = np.nan  # a straight line is right for a constant
        return (
            completed,
            f"{len(stalled)} of the weeks, the first from {stalled[0]}" if stalled else "",
        )

    return replace(calibrated_method(name, complete), is_weekly=True)


def weighted(week: Panel) -> Floats:
    """The ISVT paper's matrix. Cp comes after standardising, which would otherwise cancel it."""
    return week.values * np.where(week.is_target, 1, week.weights)

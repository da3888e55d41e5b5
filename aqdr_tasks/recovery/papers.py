"""The papers' methods on a panel: how each one's matrix is cut, scaled and weighted."""

from collections.abc import Callable, Iterator

import numpy as np

from aqdr_tasks import solvers
from aqdr_tasks.model.methods import Method
from aqdr_tasks.model.panel import Floats, Mask, Panel
from aqdr_tasks.recovery.masks import label_numbers
from aqdr_tasks.recovery.scaling import centre_and_spread

WEEK_HOURS = 168


class NotConvergedError(ArithmeticError):
    pass


def estimate(panel: Panel, method: Method, wanted: Mask) -> Floats:
    """Estimates for at least the `wanted` cells, or NaN where the method has nothing to go on."""
    if method is Method.LINEAR:
        return solvers.linear(panel.values).estimate
    centre, spread = centre_and_spread(panel.values)
    standard = (panel.values - centre) / spread
    filled = np.full_like(standard, np.nan)
    for week, own in _weeks(len(standard)):
        if wanted[own].any():
            filled[own] = _SOLVE[method](standard[week], panel)[own.start - week.start :]
    return centre + spread * filled


def _weeks(hours: int) -> Iterator[tuple[slice, slice]]:
    """Each week, and the rows that it answers for. The last reaches back to make a full week."""
    for first in range(0, hours, WEEK_HOURS):
        stop = min(first + WEEK_HOURS, hours)
        yield slice(max(stop - WEEK_HOURS, 0), stop), slice(first, stop)


def _converged(solution: solvers.Solution) -> Floats:
    if not solution.converged:
        raise NotConvergedError(f"no convergence in {solution.iterations} iterations")
    return solution.estimate


def _weighted(solver: Callable[[Floats], solvers.Solution]) -> Callable[[Floats, Panel], Floats]:
    # Cp comes after standardising, which would otherwise cancel it.
    def solve(standard: Floats, panel: Panel) -> Floats:
        weights = np.where(panel.is_target, 1, panel.weights)
        return _converged(solver(standard * weights))

    return solve


def _dynamic(standard: Floats, panel: Panel) -> Floats:
    """One station × variable matrix of the targets for each hour."""
    targets = [series for series, kept in zip(panel.series, panel.is_target, strict=True) if kept]
    rows = label_numbers([series.station for series in targets])
    columns = label_numbers([series.variable for series in targets])
    matrices = np.full((len(standard), rows.max() + 1, columns.max() + 1), np.nan)
    centre, _ = centre_and_spread(standard[:, panel.is_target])
    matrices[:, rows, columns] = standard[:, panel.is_target] - centre
    filled = np.full_like(standard, np.nan)
    filled[:, panel.is_target] = centre + _converged(solvers.dynamic(matrices))[:, rows, columns]
    return filled


_SOLVE = {
    Method.SVT: _weighted(lambda matrix: solvers.svt(matrix)),
    Method.ISVT: _weighted(lambda matrix: solvers.isvt(matrix)),
    Method.DYNAMIC: _dynamic,
}

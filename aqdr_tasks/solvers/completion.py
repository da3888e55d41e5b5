"""SVT and ISVT.

Yu, Yu, Li and Lam, "A Novel Interpolation-SVT Approach for Recovering Missing Low-Rank Air Quality
Data", IEEE Access 8 (2020).
"""

import numpy as np
from numpy.typing import ArrayLike

from aqdr_tasks.solvers.interpolation import linear
from aqdr_tasks.solvers.problem import Floats, Solution, checked, linked_cells, require_positive
from aqdr_tasks.solvers.shrinkage import shrink

# Table 4: the best share α of the gaps to interpolate, at each missing rate p.
BEST_ALPHA = {0.10: 0.01, 0.15: 0.05, 0.20: 0.6, 0.25: 0.6, 0.30: 0.2, 0.40: 0.4, 0.50: 0.5}


def svt(
    matrix: ArrayLike,
    *,
    tau: float | None = None,
    tolerance: float = 1e-4,
    max_iterations: int = 2000,
) -> Solution:
    """Complete a matrix: minimise τ‖M‖* + ½‖M‖² with the observed cells held (problem 10)."""
    values = checked(matrix, "matrix", ("time", "series"))
    require_positive(tau=tau, tolerance=tolerance, max_iterations=max_iterations)
    observed = ~np.isnan(values)
    supported = linked_cells(observed)
    if not values[observed].any() or (observed == supported).all():
        return Solution(np.where(supported & ~observed, 0, values), 0, True)
    if tau is None and np.sqrt(np.mean(values[observed] ** 2)) > 10:
        filled = observed.any(axis=0)
        centre, spread = np.zeros(len(filled)), np.ones(len(filled))
        centre[filled], spread[filled] = (
            np.nanmean(values[:, filled], 0),
            np.nanstd(values[:, filled], 0),
        )
        spread[spread == 0] = 1
        inner = svt((values - centre) / spread, tolerance=tolerance, max_iterations=max_iterations)
        estimate = np.where(observed, values, centre + spread * inner.estimate)
        return Solution(estimate, inner.iterations, inner.converged)
    start = np.where(supported, linear(values).estimate, 0)
    solved = _admm(start, observed, tau or 1.2 * np.sqrt(values.size), tolerance, max_iterations)
    return Solution(np.where(supported, solved[0], np.nan), *solved[1:])


def isvt(matrix: ArrayLike, *, alpha: float | None = None, seed: int = 0) -> Solution:
    """Interpolate a random share α of the gaps, then complete the rest by `svt` (Algorithm 3)."""
    values = checked(matrix, "matrix", ("time", "series"))
    missing = np.isnan(values)
    gaps = np.flatnonzero(missing)
    if alpha is None:
        rate = gaps.size / max(values.size, 1)
        alpha = float(np.interp(rate, list(BEST_ALPHA), list(BEST_ALPHA.values())))
    if not 0 <= alpha <= 1:
        raise ValueError(f"alpha must be between 0 and 1, not {alpha}")
    chosen = np.zeros_like(missing)
    chosen.flat[np.random.default_rng(seed).permutation(gaps)[: round(alpha * gaps.size)]] = True
    chosen[missing.all(axis=1)] = True
    return svt(np.where(chosen, linear(values).estimate, values))


def _admm(
    start: Floats, observed: np.ndarray, tau: float, tolerance: float, max_iterations: int
) -> tuple[Floats, int, bool]:
    threshold = 3 * np.sqrt(np.mean(start**2))
    rho = tau / threshold
    point = start
    for iteration in range(1, max_iterations + 1):
        feasible = np.where(observed, start, point * (rho / (1 + rho)))
        step = shrink(2 * feasible - point, threshold)[0] - feasible
        point = point + 1.6 * step
        if np.linalg.norm(step) <= tolerance * np.linalg.norm(start):
            return feasible, iteration, True
    return feasible, max_iterations, False

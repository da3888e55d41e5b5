"""SVT and ISVT.

Yu, Yu, Li and Lam, "A Novel Interpolation-SVT Approach for Recovering Missing Low-Rank Air Quality
Data", IEEE Access 8 (2020).
"""

from dataclasses import replace
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from aqdr_tasks.solvers.admm import complete
from aqdr_tasks.solvers.interpolation import linear
from aqdr_tasks.solvers.problem import Solution, checked, linked_cells, require_positive
from aqdr_tasks.solvers.threads import one_thread

TAU_PER_ROOT_CELL = 1.2  # equation 17
# Table 4: the best share α of the gaps to interpolate, at each missing rate p. Its rows for 0.2 and
# 0.3 are nearly flat, so there α is the one that lies in line with the rows beside them.
BEST_ALPHA = {0.10: 0.01, 0.15: 0.05, 0.20: 0.6, 0.25: 0.6, 0.30: 0.5, 0.40: 0.4, 0.50: 0.5}
RAW_SIZE = 10  # root mean square; a normalised matrix has about 1 or less
TOLERANCE = 5e-4
MAX_ITERATIONS = 2000


def svt(
    matrix: ArrayLike,
    *,
    tau: float | None = None,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
) -> Solution:
    """Complete a time × series matrix by solving the paper's problem (10):

        minimise τ‖M‖* + ½‖M‖²  with the observed cells held, where τ = 1.2 √(n₁n₂) unless given.

    The optimum is that of Algorithm 2, but is found by ADMM, which has no step size to diverge. It
    stops when a step is below `tolerance` times the size of the estimates. Observed cells come back
    exactly, and an empty row or column stays NaN.

    The paper's τ presumes a normalised matrix, and would pull the estimates of raw concentrations
    most of the way to zero. So where `tau` is not given and the root mean square is above 10, the
    columns are standardised for the solve and the estimates are returned in their own units.
    """
    values = checked(matrix, "matrix", ("time", "series"))
    require_positive(tau=tau, tolerance=tolerance, max_iterations=max_iterations)
    missing = np.isnan(values)
    supported = linked_cells(~missing)
    wanted = missing & supported
    if not wanted.any():
        return Solution(values.copy(), iterations=0, converged=True)

    start = np.where(supported, linear(values).estimate, 0)
    centre, spread = 0, 1
    if tau is None and np.vdot(start, start) > RAW_SIZE**2 * np.count_nonzero(supported):
        observed = np.ma.masked_invalid(values)
        centre, spread = observed.mean(axis=0).filled(0), observed.std(axis=0).filled(0)
        start = np.where(supported, (start - centre) / np.where(spread > 0, spread, 1), 0)
    solution = Solution(start, iterations=0, converged=True)
    if start.any():
        tau = tau or TAU_PER_ROOT_CELL * sqrt(values.size)
        with one_thread():
            solution = complete(start, wanted, float(tau), tolerance, max_iterations)
    return replace(solution, estimate=np.where(wanted, centre + spread * solution.estimate, values))


def isvt(
    matrix: ArrayLike,
    *,
    alpha: float | None = None,
    seed: int = 0,
    tau: float | None = None,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
) -> Solution:
    """Interpolate a random share α of the gaps, then complete the rest by `svt` (Algorithm 3).

    Unless given, α follows the missing rate as in the paper's Table 4. Unlike in the paper, an
    empty row is interpolated whole, since `svt` would have little or nothing to go on there.
    """
    values = checked(matrix, "matrix", ("time", "series"))
    missing = np.isnan(values)
    gaps = np.flatnonzero(missing & ~missing.all(axis=0))
    if alpha is None:
        rate = gaps.size / max(gaps.size + int(np.count_nonzero(~missing)), 1)
        alpha = float(np.interp(rate, list(BEST_ALPHA), list(BEST_ALPHA.values())))
    if not 0 <= alpha <= 1:
        raise ValueError(f"alpha must be between 0 and 1, not {alpha}")
    chosen = np.zeros_like(missing)
    chosen.flat[np.random.default_rng(seed).permutation(gaps)[: round(alpha * gaps.size)]] = True
    chosen[missing.all(axis=1)] = True
    enriched = np.where(chosen, linear(values).estimate, values)
    return svt(enriched, tau=tau, tolerance=tolerance, max_iterations=max_iterations)

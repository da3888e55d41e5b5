"""The ISVT paper's problem (10) by ADMM, in its Douglas–Rachford form.

One matrix, the `point`, carries both the estimate and the multipliers. Each iteration takes from
it the nearest matrix that holds the observed cells, shrinks the reflection in that, and moves by
the difference, which is zero at the optimum.
"""

from math import inf, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import ssyevd

from aqdr_tasks.solvers.problem import Floats, Mask, Solution
from aqdr_tasks.solvers.shrinkage import shrink_in_basis, singular_basis

# These set the speed, not the optimum. They were chosen on Hong Kong 2015 and Beijing 2013 to 2014.
RELAXATION = 1.7
QUICK_ITERATIONS = 150  # in single precision; each later one decomposes the matrix, in double
RENEWALS = range(4, QUICK_ITERATIONS, 5)  # the quick iterations that decompose it
REBALANCINGS = range(14, 500, 5)  # finitely many, so that ADMM's proof of convergence holds
LEAST_THRESHOLD = 1e-4  # of the largest value; below it, rounding would pass for a residual


def complete(
    start: Floats, missing: Mask, tau: float, tolerance: float, max_iterations: int
) -> Solution:
    """Minimise τ‖M‖* + ½‖M‖² over the `missing` cells of `start`, which must not be all zero."""
    # Rotating the columns that have no gaps changes no singular value, and where they repeat one
    # another, as shared weather does, it turns some into zeros that need not be carried.
    has_gaps = missing.any(axis=0)
    values, basis = singular_basis(whole := start[:, ~has_gaps])
    whole = whole @ basis[:, values > 1e-7 * values.max(initial=0)]
    narrow = np.hstack([start[:, has_gaps], whole])
    free = np.hstack([missing[:, has_gaps], np.zeros(whole.shape, bool)])
    solution = _iterate(narrow, free, tau, tolerance, max_iterations)
    filled = start.copy()
    filled[:, has_gaps] = solution.estimate[:, : np.count_nonzero(has_gaps)]
    return Solution(filled, solution.iterations, solution.converged)


def _iterate(
    start: Floats, missing: Mask, tau: float, tolerance: float, max_iterations: int
) -> Solution:
    if start.shape[0] < start.shape[1]:
        tall = _iterate(start.T, missing.T, tau, tolerance, max_iterations)
        return Solution(tall.estimate.T, tall.iterations, tall.converged)

    unit = float(np.abs(start).max())  # keeps any data within the range of single precision
    scaled: NDArray = (start / unit).astype(np.float32)
    free: NDArray = missing.astype(np.float32)
    held, share, reach = scaled * (1 - free), float(free.mean()), _reach(free)
    tau = min(max(tau / unit, 1e-15), 1e15)  # beyond these, one term alone counts
    point, threshold, basis = _opening(scaled, share, tau)
    # Estimates that are all but zero are judged against the observed cells instead.
    least_size = 0.01 * _norm(scaled) * sqrt(share)

    step, residual, stale, converged = np.zeros_like(point), inf, False, False
    for iteration in range(1, max_iterations + 1):
        if iteration == QUICK_ITERATIONS + 1:
            held, point = np.where(missing, 0, start / unit), point.astype(np.float64)
        gaps = point * free * (tau / (tau + threshold))
        feasible = held + gaps
        if iteration in REBALANCINGS:
            wanted = max(threshold * _rebalancing(step, free), LEAST_THRESHOLD)
            factor = min(wanted, tau) / threshold
            threshold, point = threshold * factor, feasible + factor * (point - feasible)
        reflected = 2 * feasible - point
        if stale or iteration > QUICK_ITERATIONS:
            _, basis = singular_basis(reflected)
        elif iteration in RENEWALS:  # single precision will do, and numpy's `eigh` has none
            _, basis, _ = ssyevd(reflected.T @ reflected)
        step = shrink_in_basis(reflected, threshold, basis) - feasible
        point += RELAXATION * step

        previous, residual = residual, _norm(step)
        stale = residual > previous  # with an exact basis, steps never grow
        # Where a large mean is most of the estimates' size, the threshold is the finer yardstick.
        size = min(max(_norm(gaps), least_size), 2 * threshold * sqrt(share * len(basis)))
        if converged := _norm(step * reach) <= tolerance * size:
            break
    filled = point.astype(np.float64) * (unit * tau / (tau + threshold))
    return Solution(np.where(missing, filled, start), iteration, converged)


def _opening(matrix: NDArray, share_missing: float, tau: float) -> tuple[NDArray, float, NDArray]:
    """The point that would be optimal if `matrix` were, a threshold and a basis.

    ADMM is fastest with a threshold near the median singular value, not counting the zeros that
    repeated or constant series leave, and never above τ.
    """
    values, basis = singular_basis(matrix)
    present = values[values > 1e-5 * values[-1]]
    present = present[present > 0.03 * present[len(present) // 2]]
    threshold = min(1.1 * float(present[len(present) // 2]) / (1 - share_missing), tau)
    pull = (threshold / np.maximum(values, threshold / 2)).astype(matrix.dtype)
    return matrix - matrix @ (basis * pull) @ basis.T, threshold, basis


def _reach(free: NDArray) -> NDArray:
    """Roughly how much error in the estimates a unit step in each cell stands for.

    A gap settles the more slowly the emptier its row or column is. A step in an observed cell
    mostly moves the multipliers.
    """
    observed_share = 1 - np.maximum(free.mean(axis=0), free.mean(axis=1, keepdims=True))
    return free / np.maximum(observed_share, 0.25) + 0.03 * (1 - free)


def _rebalancing(step: NDArray, free: NDArray) -> float:
    """A factor for the threshold: higher moves the estimates faster, and lower the multipliers."""
    ratio = 2.5 * _norm(step * free) / max(_norm(step * (1 - free)), 1e-300)
    return 1.0 if 0.5 < ratio < 2 else min(max(sqrt(ratio), 0.25), 4)


def _norm(matrix: NDArray) -> float:
    return sqrt(np.vdot(matrix, matrix))

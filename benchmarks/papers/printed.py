"""The papers' algorithms, line for line and with no thought of speed. Tests hold ours to these."""

import numpy as np

from aqdr_tasks.solvers import Solution
from aqdr_tasks.solvers.problem import Floats, Mask


def shrinkage(matrix: Floats, threshold: float) -> Floats:
    """Equation 11 of the ISVT paper."""
    u, singular_values, vt = np.linalg.svd(matrix, full_matrices=False)
    return (u * np.maximum(singular_values - threshold, 0)) @ vt


def algorithm_2(
    matrix: Floats, delta: float | None = None, epsilon: float = 1e-4, k_max: int = 20_000
) -> Solution:
    """SVT, with τ and δ from equations 17 and 18."""
    omega = ~np.isnan(matrix)
    observed = np.where(omega, matrix, 0)
    tau = 1.2 * np.sqrt(matrix.size)
    delta = delta or 1.5 * matrix.size / omega.sum()
    limit = epsilon * np.linalg.norm(observed)
    x = np.zeros_like(observed)
    for k in range(1, k_max + 1):
        m = shrinkage(x, tau)
        residual = omega * (observed - m)
        if np.linalg.norm(residual) <= limit:
            return Solution(m, k, converged=True)
        x = x + delta * residual
    return Solution(m, k_max, converged=False)


def algorithm_3(matrix: Floats, subset: Mask, delta: float | None = None) -> Solution:
    """ISVT, given the subset I₁ of the missing cells that step 1 drew."""
    enriched = matrix.copy()
    for row, column in np.argwhere(subset):
        known = np.flatnonzero(~np.isnan(matrix[:, column]))
        enriched[row, column] = np.interp(row, known, matrix[known, column])
    return algorithm_2(enriched, delta)


def dynamic_fista(
    designs: Floats, responses: Floats, bandwidth: float, penalty: float, tor: float = 1e-13
) -> Floats:
    """The dynamic paper's algorithm for its objective (3), on time × n × rows × columns designs.

    Step 9 thresholds at λ/L, as the objective implies, and the kernel's weights sum to 1.
    """
    steps, n, *shape = designs.shape
    x, y = designs.reshape(steps * n, -1), responses.ravel()
    m, estimates = np.zeros(shape), []
    for t in range(steps):
        omega = 0.75 * np.maximum(1 - ((np.arange(steps) - t) / bandwidth) ** 2, 0)
        weights = np.repeat(omega / omega.sum() / n, n)
        lipschitz = 2 * np.linalg.eigvalsh(x.T @ (weights[:, None] * x))[-1]
        before, s_before, s, objective = m, 1.0, 1.0, np.inf
        for _ in range(20_000):
            ahead = m + (s_before - 1) / s * (m - before)
            gradient = (2 * (weights * (x @ ahead.ravel() - y)) @ x).reshape(shape)
            before, m = m, shrinkage(ahead - gradient / lipschitz, penalty / lipschitz)
            s_before, s = s, (1 + np.sqrt(1 + 4 * s**2)) / 2
            previous = objective
            objective = weights @ (x @ m.ravel() - y) ** 2 + penalty * np.linalg.norm(m, "nuc")
            if abs(objective - previous) <= tor:
                break
        estimates.append(m)
    return np.array(estimates)

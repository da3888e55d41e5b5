"""Straight lines across gaps: the ISVT paper's LIN."""

import numpy as np
from numpy.typing import ArrayLike

from aqdr_tasks.solvers.problem import Solution, checked


def linear(matrix: ArrayLike) -> Solution:
    """Interpolate each column of a time × series matrix.

    Before a column's first value and after its last, that value is held. An empty column stays NaN.
    """
    estimate = checked(matrix, "matrix", ("time", "series")).copy()
    for column, gaps in zip(estimate.T, np.isnan(estimate).T, strict=True):
        missing, known = gaps.nonzero()[0], (~gaps).nonzero()[0]
        if missing.size and known.size:
            column[missing] = np.interp(missing, known, column[known])
    return Solution(estimate, iterations=0, converged=True)

"""Straight lines across gaps: the ISVT paper's LIN."""

import numpy as np
from numpy.typing import ArrayLike

from aqdr_tasks.solvers.problem import Solution, checked


def linear(matrix: ArrayLike) -> Solution:
    """Interpolate each column of a time × series matrix.

    Before a column's first value and after its last, that value is held. An empty column stays NaN.
    """
    values = checked(matrix, "matrix", ("time", "series"))
    length = len(values)
    # The columns end to end, so that all gaps are filled in one pass.
    cells = values.flatten(order="F")
    is_gap = np.isnan(cells)
    gaps, known = np.flatnonzero(is_gap), np.flatnonzero(~is_gap)
    if gaps.size and known.size:
        known_before = gaps - np.arange(gaps.size)
        left, right = (known.take(known_before + side, mode="clip") for side in (-1, 0))
        has_left, has_right = (end // length == gaps // length for end in (left, right))
        left = np.where(has_left, left, np.where(has_right, right, gaps))
        right = np.where(has_right, right, left)
        along = (gaps - left) / np.maximum(right - left, 1)
        cells[gaps] = cells[left] + along * (cells[right] - cells[left])
    estimate = np.ascontiguousarray(cells.reshape(values.shape, order="F"))
    return Solution(estimate, iterations=0, converged=True)

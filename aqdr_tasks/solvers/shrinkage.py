"""Singular value shrinkage, the step that both papers repeat."""

import numpy as np
from numpy.typing import NDArray


def shrink(matrices: NDArray, thresholds: NDArray | float) -> tuple[NDArray, NDArray]:
    """Lower each singular value by its threshold, stopping at zero (ISVT paper, equation 11).

    Takes one matrix or a stack. Returns the result and its singular values, smallest first, which
    is also the order of `thresholds`. The eigenvectors of the smaller Gram matrix cost a fraction
    of an SVD, and lose accuracy only in values so small that they are cut anyway.
    """
    if matrices.shape[-2] < matrices.shape[-1]:
        shrunk, values = shrink(matrices.mT, thresholds)
        return shrunk.mT, values
    squares, vectors = np.linalg.eigh(matrices.mT @ matrices)
    before = np.sqrt(np.maximum(squares, np.finfo(squares.dtype).tiny))
    after = np.maximum(before - thresholds, 0)
    cut = after.shape[-1] - np.count_nonzero(after, axis=-1).max()
    kept = vectors[..., cut:]
    return (matrices @ (kept * (after / before)[..., None, cut:])) @ kept.mT, after

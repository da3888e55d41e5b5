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


def singular_basis(matrix: NDArray) -> tuple[NDArray, NDArray]:
    """The singular values of a tall matrix, smallest first, and its right singular vectors."""
    double = matrix.astype(np.float64, copy=False)
    squares, vectors = np.linalg.eigh(double.T @ double)
    return np.sqrt(np.maximum(squares, 0)), vectors.astype(matrix.dtype, copy=False)


def shrink_in_basis(matrix: NDArray, threshold: float, basis: NDArray) -> NDArray:
    """`shrink` by four products and no decomposition, given nearly the right singular vectors.

    Shrinkage multiplies M by f(MᵀM), where f(σ²) = max(1 − threshold / σ, 0). In `basis`, MᵀM is
    almost diagonal, and the Daleckii–Krein formula gives f of it to first order: f on the diagonal,
    and each other entry times the divided difference of f. The result is exact if the basis is.
    """
    rotated = matrix @ basis
    gram = rotated.T @ rotated
    squares = gram.diagonal().copy()
    lost = threshold / np.sqrt(np.maximum(squares, threshold**2))  # 1 − f, with less rounding
    gram *= lost - lost[:, None]
    gram /= squares[:, None] - squares + 1e-30  # tied values give 0, until the basis is renewed
    np.fill_diagonal(gram, 1 - lost)
    return rotated @ (gram @ basis.T)

"""The simulated data of the dynamic matrix recovery paper."""

import numpy as np

from aqdr_tasks.solvers.problem import Floats


def rotating_matrices(
    rng: np.random.Generator, steps: int = 100, shape: tuple[int, int] = (500, 300), rank: int = 10
) -> Floats:
    """M(s) = U(s) D(s) V(s)ᵀ for s up to 1, where U and V each turn through a right angle.

    D(s) = 10 (diag(r², …, 4, 1) + s diag(r, …, 2, 1)).
    """
    left, _, right = np.linalg.svd(rng.standard_normal(shape), full_matrices=False)
    order = np.arange(rank, 0, -1)
    matrices = np.empty((steps, *shape))
    for matrix, s in zip(matrices, np.arange(1, steps + 1) / steps, strict=True):
        cos, sin = np.cos(np.pi * s / 2), np.sin(np.pi * s / 2)
        u = cos * left[:, :rank] + sin * left[:, rank : 2 * rank]
        v = cos * right[:rank] + sin * right[rank : 2 * rank]
        matrix[:] = (u * 10 * (order**2 + s * order)) @ v
    return matrices


def sample_cells(rng: np.random.Generator, truth: Floats, rate: float) -> Floats:
    """Draw `rate` × cells at each step, with replacement and unit noise. Repeats are averaged."""
    size = truth[0].size
    samples = np.full((len(truth), size), np.nan)
    for sample, matrix in zip(samples, truth, strict=True):
        drawn = rng.integers(size, size=round(rate * size))
        readings = matrix.ravel()[drawn] + rng.standard_normal(drawn.size)
        counts = np.bincount(drawn, minlength=size)
        np.divide(np.bincount(drawn, readings, size), counts, out=sample, where=counts > 0)
    return samples.reshape(truth.shape)


def sense(rng: np.random.Generator, truth: Floats, count: int) -> tuple[Floats, Floats]:
    """`count` Gaussian designs of about unit norm at each step, and their noisy responses."""
    designs = rng.standard_normal((len(truth), count, *truth.shape[1:])) / np.sqrt(truth[0].size)
    clean = np.einsum("tnij,tij->tn", designs, truth)
    return designs, clean + rng.standard_normal(clean.shape)

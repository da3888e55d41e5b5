"""Gaps in a vector autoregression, filled with their exact Gaussian posterior.

    z_t = A₁ z_{t−1} + A₂ z_{t−2} + e_t,    e_t ~ N(0, Σ / w_t)

Taken two hours at a time, the precision matrix of all cells is block tridiagonal, and so is its
restriction to the missing cells. One pass forward and one back, over blocks only as large as the
gaps, give what a Kalman smoother over every series would.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpotrf, dtrtri

from aqdr_tasks.solvers.problem import Floats, Indices, Mask

LAGS = 2


@dataclass(frozen=True)
class Autoregression:
    """The process whose `lagged` rows have these second moments."""

    moments: Floats

    @cached_property
    def whitener(self) -> Floats:
        """Turns a `lagged` row into its last hour's innovations, independent and of variance 1."""
        size = len(self.moments)
        last_hour = np.eye(size, size // (LAGS + 1), -LAGS * size // (LAGS + 1))
        return solve_triangular(self._root, last_hour, lower=True, trans="T", check_finite=False).T

    @cached_property
    def first_precision(self) -> Floats:
        """Of a block of `LAGS` hours with nothing before it."""
        width = LAGS * len(self.whitener)
        inverse = dtrtri(self._root[:width, :width], lower=True)[0]
        return inverse.T @ inverse

    @cached_property
    def step_precision(self) -> Floats:
        """What a block's innovations add to the precision of the block before it and itself."""
        series, size = self.whitener.shape
        of_one_hour = self.whitener.T @ self.whitener
        total = np.zeros((2 * LAGS * series,) * 2)
        for first in range(0, LAGS * series, series):
            total[first : first + size, first : first + size] += of_one_hour
        return total

    @cached_property
    def _root(self) -> Floats:
        return _cholesky(self.moments)


@dataclass(frozen=True)
class Posterior:
    mean: Floats  # time × series; observed cells are as they came
    variance: Floats  # time × series; 0 at observed cells


def lagged(values: Floats) -> Floats:
    """Row t holds hours t … t + `LAGS`, side by side."""
    rows = max(len(values) - LAGS, 0)
    return np.hstack([values[lag : lag + rows] for lag in range(LAGS + 1)])


def smooth(
    values: Floats,
    processes: Sequence[Autoregression],
    regimes: Indices,
    weights: Floats,
    scatter: Floats | None = None,
    with_variance: bool = True,
) -> Posterior:
    """The posterior of the NaN cells of a time × series matrix.

    Hour t follows `processes[regimes[t]]`, with w_t = `weights[t]`. A block of `LAGS` hours takes
    the regime of its first hour, and the mean of its weights. The weighted sum of the posterior
    covariances of the `lagged` rows, which EM needs, is added to `scatter` if that is given.
    Without variances, which are then left at 0, it is a third quicker.
    """
    hours, series = values.shape
    padding = -hours % LAGS
    blocks = np.vstack([values, np.full((padding, series), np.nan)]).reshape(-1, LAGS * series)
    regimes = regimes[::LAGS]
    weights = np.pad(weights, (0, padding), "edge").reshape(-1, LAGS).mean(axis=1)
    missing = np.isnan(blocks)
    mean, variance = np.where(missing, 0, blocks), np.zeros_like(blocks)
    of_pairs = None if scatter is None else np.zeros((2 * LAGS * series,) * 2)

    solved = _pull(mean, processes, regimes, weights)[missing]
    steps = _eliminate(missing, solved, processes, regimes, weights)
    for own, following, _, _, inverse, link in reversed(steps):
        solved[own] = (solved[own] - link.dot(solved[following])).dot(inverse)
    if with_variance:
        variance[missing] = _variances(steps, len(solved), of_pairs)
    mean[missing] = solved

    if scatter is not None and of_pairs is not None:
        for first in range(0, LAGS * series, series):
            scatter += of_pairs[first : first + len(scatter), first : first + len(scatter)]
    return Posterior(mean.reshape(-1, series)[:hours], variance.reshape(-1, series)[:hours])


def _pull(
    known: Floats, processes: Sequence[Autoregression], regimes: Indices, weights: Floats
) -> Floats:
    """−Q z with zeros in the gaps: the right-hand side of the posterior mean's equations."""
    width = known.shape[1]
    pull = np.zeros_like(known)
    pull[0] = -processes[regimes[0]].first_precision @ known[0]
    for regime in np.unique(regimes[1:]):
        steps = 1 + np.flatnonzero(regimes[1:] == regime)
        pairs = np.hstack([known[steps - 1], known[steps]]) * weights[steps, None]
        force = pairs @ processes[regime].step_precision
        pull[steps - 1] -= force[:, :width]
        pull[steps] -= force[:, width:]
    return pull


class _Step(NamedTuple):
    """From one block to the next."""

    own: slice  # of the missing cells
    following: slice
    cells: Indices  # the places of both in a pair of blocks
    weight: float
    inverse: Floats  # of the block's Cholesky factor
    link: Floats  # the factor's entries for the next block


def _eliminate(
    missing: Mask,
    pull: Floats,
    processes: Sequence[Autoregression],
    regimes: Indices,
    weights: Floats,
) -> list[_Step]:
    """Block Cholesky, forward in time. Turns `pull` into L⁻¹ `pull`."""
    as_earlier = missing.nonzero()[1]
    as_later = as_earlier + missing.shape[1]
    edges = [0, *np.cumsum(missing.sum(axis=1)).tolist(), len(pull)]
    first = as_earlier[: edges[1]]
    carried = processes[regimes[0]].first_precision[np.ix_(first, first)]
    onward = zip([*regimes[1:].tolist(), 0], [*weights[1:].tolist(), 0], strict=True)
    steps = []
    for block, (regime, weight) in enumerate(onward):
        start, middle, stop = edges[block : block + 3]
        if start == stop:
            continue
        own, following, size = slice(start, middle), slice(middle, stop), middle - start
        cells = np.concatenate((as_earlier[own], as_later[following]))
        precision = processes[regime].step_precision.take(cells, 0).take(cells, 1)
        precision *= weight
        inverse = precision[:0, :0]
        if size:
            inverse = dtrtri(_cholesky(carried + precision[:size, :size]), lower=True)[0]
        link = inverse.dot(precision[:size, size:])
        pull[own] = inverse.dot(pull[own])
        pull[following] -= pull[own].dot(link)
        carried = precision[size:, size:] - link.T.dot(link)
        steps.append(_Step(own, following, cells, weight, inverse, link))
    return steps


def _variances(steps: list[_Step], count: int, scatter: Floats | None) -> Floats:
    """The diagonal of Q⁻¹, backward in time."""
    variances = np.empty(count)
    later = np.empty((0, 0))  # the covariance of the following block
    for own, _, cells, weight, inverse, link in reversed(steps):
        gain = inverse.T.dot(link)
        cross = gain.dot(later)
        covariance = inverse.T.dot(inverse) + cross.dot(gain.T)
        variances[own] = covariance.diagonal()
        if scatter is not None:
            size, pair = len(covariance), np.empty((len(cells),) * 2)
            pair[:size, :size], pair[size:, size:] = covariance, later
            pair[:size, size:], pair[size:, :size] = -cross, -cross.T
            places = cells[:, None] * len(scatter) + cells
            np.add.at(scatter.ravel(), places.ravel(), weight * pair.ravel())
        later = covariance
    return variances


def _cholesky(matrix: Floats) -> Floats:
    root, failure = dpotrf(matrix, lower=True)
    if failure:
        raise np.linalg.LinAlgError("a covariance is not positive definite")
    return root

"""What to believe about an autoregression before its data has spoken."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from aqdr_tasks.solvers.interpolation import linear
from aqdr_tasks.solvers.problem import Floats, Indices, Mask
from aqdr_tasks.solvers.statespace import LAGS, Autoregression, lagged

NEAR_STEPS = 3  # within this of a measurement, a straight line is a fair first guess
RIDGE_STEPS = 100
LONG_STEPS = 24  # a gap this long gets a regression of its own
MEMORY = 0.8  # a usual correlation between successive residuals
NOISE_FLOOR = 0.005  # of a series' variance; keeps duplicated columns solvable
# The priors on offer. With fewer rows than LEAST_ROWS, choosing did worse than not choosing.
PRIOR_HOURS = (30, 300, 2000)
INDEPENDENCES = (0.02, 0.1, 0.4)
USUAL_PRIOR = (2000, 0.15)
LEAST_ROWS = 72


def first_guess(values: Floats) -> tuple[Floats, Floats]:
    """A complete matrix for EM to start from, and the scatter that its `lagged` rows lack.

    Long gaps get a regression on the other series. Short ones get a straight line, bent as that
    regression bends. From a flat start, EM would take dozens of steps to learn a monitor that is
    blank for most of the record, and would keep some of its first bias for good.
    """
    missing = np.isnan(values)
    far = missing.copy()
    for step in range(1, NEAR_STEPS + 1):
        far[step:] &= missing[:-step]
        far[:-step] &= missing[step:]
    far &= ~missing.all(axis=0)
    start = np.where(far, 0, np.nan_to_num(linear(values).estimate))
    for _ in range(2):  # the second round learns from the first one's guesses
        start, scatter = _regress_long_gaps(start, far)

    precision = np.linalg.inv(start.T @ start + RIDGE_STEPS * np.eye(start.shape[1]))
    fitted = start - start @ (precision / precision.diagonal())
    is_near = missing & ~far
    bend = np.nan_to_num(fitted - linear(np.where(is_near, np.nan, fitted)).estimate)
    return start + bend * is_near, scatter


def _regress_long_gaps(guess: Floats, far: Mask) -> tuple[Floats, Floats]:
    count, better = guess.shape[1], guess.copy()
    gram = guess.T @ guess + RIDGE_STEPS * np.eye(count)
    scatter = np.zeros(((LAGS + 1) * count,) * 2)
    for column in np.flatnonzero(far.any(axis=0)):
        rows = np.flatnonzero(far[:, column])
        precision = np.linalg.inv(gram - (blank := guess[rows]).T @ blank)
        runs = np.split(rows, 1 + np.flatnonzero(np.diff(rows) > 1))
        short = np.concatenate([rows[:0], *(run for run in runs if len(run) < LONG_STEPS)])
        squares = 0.0
        for run in (run for run in (*runs, short) if len(run) >= LONG_STEPS or run is short):
            # Series that are out at the same time, as a station's are, can tell nothing.
            is_out = 2 * far[run].sum(axis=0) >= max(len(run), 1)
            is_out[column] = True
            own = np.count_nonzero(is_out[:column])
            covariances = np.linalg.inv(precision[np.ix_(is_out, is_out)])[own]
            better[run, column] = guess[run] @ (-(covariances @ precision[is_out]) * ~is_out)
            squares += len(run) * covariances[own] / (len(guess) - len(rows))
        lags = np.arange(LAGS + 1)
        scatter[column::count, column::count] = squares * MEMORY ** np.abs(lags - lags[:, None])
    return better, scatter


@dataclass(frozen=True)
class Prior:
    """A network whose stations are all alike, and whose series are partly independent.

    A day of data cannot give the covariance of 5,000 pairs of series, but it can give that of NO2
    with NO2 elsewhere, or of NO2 with O3 at the same station.
    """

    stations: Indices  # of each column; −1 for one that is tied to no other
    variables: Indices
    hours: float  # of data that it is worth
    independence: float  # from 0 to 1

    @classmethod
    def choose(cls, filled: Floats, seen: Mask, stations: Indices, variables: Indices) -> Self:
        """The prior under which half of the rows best predict the other half."""
        if len(filled) < LEAST_ROWS:
            return cls(stations, variables, *USUAL_PRIOR)
        rows, seen = lagged(filled), seen[LAGS:] & (stations >= 0)
        half = np.arange(len(rows)) // min(len(rows) // 4, 168) % 2
        priors = [
            cls(stations, variables, *choice) for choice in product(PRIOR_HOURS, INDEPENDENCES)
        ]
        errors = np.zeros(len(priors))
        for taught in (half == 0, half == 1):
            total, count = rows[taught].T @ rows[taught], taught.sum()
            pooled = priors[0].pooled(total / count)
            tested = np.flatnonzero(~taught)[:: 1 + len(rows) // 1000]
            for place, prior in enumerate(priors):
                moments = (total + prior.hours * prior.moments(pooled)) / (count + prior.hours)
                errors[place] += (
                    _misses(Autoregression(moments), rows[tested])[seen[tested]] ** 2
                ).sum()
        return priors[int(errors.argmin())]

    def pooled(self, moments: Floats) -> Floats:
        """Each moment replaced by the mean of its kind: lags, variables, and one station or two."""
        hour = np.repeat(np.arange(LAGS + 1), len(self.stations))
        station, variable = np.tile(self.stations, LAGS + 1), np.tile(self.variables, LAGS + 1)
        kind = hour * (variable.max() + 1) + variable
        pairs = (kind[:, None] * (kind.max() + 1) + kind) * 2 + (station[:, None] == station)
        means = np.bincount(pairs.ravel(), moments.ravel()) / np.bincount(pairs.ravel()).clip(1)
        tied = ((station[:, None] >= 0) & (station >= 0)) | (variable[:, None] == variable)
        strengths, shapes = np.linalg.eigh(means[pairs] * tied)
        return (shapes * strengths.clip(0)) @ shapes.T  # a ragged grid leaves some below zero

    def moments(self, pooled: Floats) -> Floats:
        column = np.tile(np.arange(len(self.stations)), LAGS + 1)
        kept = np.where(column[:, None] == column, 1, 1 - self.independence)
        return pooled * kept + NOISE_FLOOR * np.eye(len(pooled))


def _misses(process: Autoregression, rows: Floats) -> Floats:
    """The error of each series' last hour, predicted from the rest of its `lagged` row."""
    present = process.whitener[:, -len(process.whitener) :]
    return rows @ (process.whitener.T @ present) / (present**2).sum(axis=0)

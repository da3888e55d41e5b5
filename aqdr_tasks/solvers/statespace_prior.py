"""What to believe about an autoregression before its data has spoken."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from aqdr_tasks.solvers.interpolation import linear
from aqdr_tasks.solvers.problem import Floats, Indices, Mask
from aqdr_tasks.solvers.statespace import LAGS, Autoregression, lagged

NEAR_HOURS = 3  # within this of a measurement, a straight line is a fair first guess
RIDGE_HOURS = 100
NOISE_FLOOR = 0.005  # of a series' variance; keeps duplicated columns solvable
# The priors on offer. With fewer rows than LEAST_ROWS, choosing did worse than not choosing.
PRIOR_HOURS = (30, 300, 2000)
INDEPENDENCES = (0.02, 0.1, 0.4)
USUAL_PRIOR = (2000, 0.15)
LEAST_ROWS = 72


def first_guess(values: Floats) -> tuple[Floats, Floats]:
    """A complete matrix for EM to start from, and the scatter that its `lagged` rows lack.

    Short gaps get a straight line, and long ones a regression on the other series. From a flat
    start, EM would take dozens of steps to learn a monitor that is blank for most of the record.
    """
    missing = np.isnan(values)
    far = missing.copy()
    for step in range(1, NEAR_HOURS + 1):
        far[step:] &= missing[:-step]
        far[:-step] &= missing[step:]
    start = np.nan_to_num(linear(values).estimate)
    flat = np.where(far, 0, start)
    gram = flat.T @ flat
    ridge = RIDGE_HOURS * np.eye(len(gram))
    scatter = np.zeros(((LAGS + 1) * len(gram),) * 2)
    for column in np.flatnonzero(far.any(axis=0) & ~missing.all(axis=0)):
        rows = far[:, column]
        blank = flat[rows]
        known = gram - blank.T @ blank
        target = known[column].copy()
        known[column] = known[:, column] = target[column] = 0
        fitted = flat @ np.linalg.solve(known + ridge, target)
        start[rows, column] = fitted[rows]
        residuals = lagged((flat[:, column] - fitted)[~rows, None])
        own = slice(column, None, len(gram))
        scatter[own, own] = residuals.T @ residuals * len(blank) / max(len(residuals), 1)
    return start, scatter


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

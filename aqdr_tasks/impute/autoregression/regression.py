"""A ridge regression of each series on the others, for long outages.

An autoregression is fitted one step ahead, and its small errors add up over weeks. A direct
regression has no memory to go wrong.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg.lapack import dposv

from aqdr_tasks.core.panel import Floats, Indices
from aqdr_tasks.core.runs import run_lengths
from aqdr_tasks.impute.autoregression.dynamics import Encoded
from aqdr_tasks.impute.scaling import harmonics

RIDGE_STEPS = 60  # the penalty, as so many observations of unit variance
MEAN_REACH = 12  # steps on either side, in a series' running mean
SHORT_GAP = 6  # steps. The smoother fills these well enough for them to count as data
HINGES, PATTERNS, HINGE_RIDGE_STEPS = 128, 8, 600
MOST_PEERS = 12  # series of the same variable whose lags and running means are used too


@dataclass(frozen=True)
class Regression:
    """Two for each target: on all other series, and on those of the other stations alone."""

    coefficients: Floats  # 2 × regressors × targets
    spread: Floats  # 2 × targets: of the residuals, allowing for the coefficients fitted
    rows: Floats  # per target: those that it was fitted on
    hinges: Floats  # regressors × hinges: random directions in the main patterns and the weather
    hinge_slopes: Floats  # (hinges and a constant) × targets: what they add to the first regression

    @classmethod
    def fit(cls, encoded: Encoded, stations: Indices, variables: Indices, likeness: Floats) -> Self:
        """`stations` and `variables` label the targets, and `likeness` ranks their peers."""
        count, width = len(stations), encoded.filled.shape[1]
        design = _design(encoded) * (encoded.weights > 0)[:, None]
        gram = (design.T @ design).astype(float)
        is_guessed = run_lengths(np.isnan(encoded.winsorised[:, :count])) > SHORT_GAP
        coefficients, spread = np.zeros((2, len(gram), count), np.float32), np.ones((2, count))
        rows = np.maximum((~is_guessed[encoded.weights > 0]).sum(axis=0), 1)
        for target in range(count):
            is_own = stations == stations[target]
            peers = np.flatnonzero((variables == variables[target]) & ~is_own)
            peers = peers[np.argsort(-likeness[target, peers], kind="stable")[:MOST_PEERS]]
            partners = np.setdiff1d(np.flatnonzero(is_own), target)
            shifts = width * np.arange(4)[:, None]
            elsewhere = np.r_[
                np.flatnonzero(~is_own),
                count:width,
                (shifts[1:] + peers).ravel(),
                4 * width : len(gram),
            ]
            chosen = np.r_[elsewhere, (shifts + partners).ravel(), target]
            guessed = design[is_guessed[:, target]].take(chosen, axis=1)
            moments = gram[np.ix_(chosen, chosen)] - guessed.T @ guessed
            for kind, size in enumerate((len(chosen) - 1, len(elsewhere))):
                ridged = moments[:size, :size] + RIDGE_STEPS * np.eye(size)
                _, solved, failure = dposv(ridged, moments[:size, -1])
                if failure:
                    raise np.linalg.LinAlgError("a regression has no solution")
                coefficients[kind, chosen[:size], target] = solved
                # With the penalty left in, a fit to few rows does not flatter itself.
                spread[kind, target] = np.sqrt(
                    max(moments[-1, -1] - solved @ moments[:size, -1], 0) / rows[target]
                )
        hinges = _random_hinges(gram, count, width)
        bent = _bent(design, hinges, width)
        residuals = (design[:, :count] - design @ coefficients[0]) * ~is_guessed
        ridged = bent.T @ bent + HINGE_RIDGE_STEPS * np.eye(bent.shape[1])
        slopes = np.linalg.solve(ridged, bent.T @ residuals).astype(np.float32)
        return cls(coefficients, spread + 0.01, rows, hinges, slopes)

    def predict(self, encoded: Encoded) -> Floats:
        """3 × time × targets: the two regressions, and what the hinges add to the first."""
        design = _design(encoded)
        added = _bent(design, self.hinges, encoded.filled.shape[1]) @ self.hinge_slopes
        return np.concatenate([design @ self.coefficients, added[None]])


def _random_hinges(gram: Floats, count: int, width: int) -> Floats:
    """They let a station depend on the wind, or on the hour, in ways that are not linear."""
    strengths, shapes = np.linalg.eigh(gram[:count, :count] / gram[width - 1, width - 1].clip(1))
    patterns = shapes[:, -PATTERNS:] / np.sqrt(strengths[-PATTERNS:].clip(0.1))
    others = np.r_[count:width, 4 * width : 4 * width + 4]  # the weather, a constant and the hour
    directions = np.random.default_rng(0).standard_normal((len(patterns.T) + len(others), HINGES))
    hinges = np.zeros((len(gram), HINGES))
    hinges[:count], hinges[others] = patterns @ directions[len(others) :], directions[: len(others)]
    hinges[width - 1] *= 2
    hinges[others[-4:]] *= 1.5
    return (hinges / np.sqrt(len(directions))).astype(np.float32)


def _bent(design: Floats, hinges: Floats, width: int) -> Floats:
    """The hinges' magnitudes, and the constant."""
    return np.column_stack([np.abs(design @ hinges).clip(max=4), 10 * design[:, width - 1]])


def _design(encoded: Encoded) -> Floats:
    """Every column now, a step before, a step after and as a running mean; then the calendar."""
    now = encoded.filled.astype(np.float32)
    padded = np.pad(encoded.filled, [(MEAN_REACH + 1, MEAN_REACH), (0, 0)], "edge")
    totals = padded.cumsum(axis=0)
    mean = (totals[2 * MEAN_REACH + 1 :] - totals[: len(now)]) / (2 * MEAN_REACH + 1)
    before, after = np.vstack([now[:1], now[:-1]]), np.vstack([now[1:], now[-1:]])
    waves = harmonics(encoded.turns)
    weekend = np.column_stack([encoded.weekday == 5, encoded.weekday == 6])
    calendar = [waves, 2 * weekend, 2 * waves[:, :4] * weekend.any(axis=1, keepdims=True)]
    return np.hstack([now, before, after, mean, *calendar], dtype=np.float32)

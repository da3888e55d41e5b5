"""A Gaussian process over days: a regression, with errors that last for days and for months."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky

from aqdr_tasks.core.panel import Floats, Indices

YEAR_DAYS = 365.25
WEATHER_DAYS, SLOW_DAYS = 1.5, 120  # the memories of the two lasting errors
WHITE_VARIANCE, WEATHER_VARIANCE = 0.3, 0.5  # beside the slow error's 1
SEASONAL_SHARE = 0.5  # of the slow error, which comes back every year
LEAST_VARIANCE = 1e-4
DEGREES_OF_FREEDOM = 6  # an unseen season can be unlike the seen ones, so tails are heavy
WIDENING = 1.1  # so that 90% intervals held 90% on the tuning years


@dataclass(frozen=True)
class Posterior:
    """Of the unknown days, given the known."""

    gain: Floats  # unknown × known: the mean is this times the known values
    root: Floats  # of the covariance

    @classmethod
    def fit(
        cls, features: Floats, sizes: Floats, known: Indices, values: Floats, unknown: Indices
    ) -> Self:
        """The days are rows of `features`, whose coefficients have standard normal priors.

        Args:
            features: Days × features.
            sizes: Per day: its error, relative to that of the others.
            known, values: Some days, and their values.
            unknown: The days to predict.
        """
        days, seen = np.r_[known, unknown], len(known)
        explained = features[days] @ features[days].T
        errors = _error_covariance(len(features))[np.abs(days[:, None] - days)]
        errors *= np.outer(sizes[days], sizes[days])

        # One step towards the likeliest size of the errors, from the values' own variance.
        errors *= np.var(values) + LEAST_VARIANCE
        factor = cho_factor(explained[:seen, :seen] + errors[:seen, :seen], check_finite=False)
        errors *= (values @ cho_solve(factor, values, check_finite=False) + 1) / (seen + 1)

        whole = explained + errors
        factor = cho_factor(whole[:seen, :seen], check_finite=False)
        gain = cho_solve(factor, whole[:seen, seen:], check_finite=False).T
        root = cholesky(whole[seen:, seen:] - gain @ whole[:seen, seen:], True, check_finite=False)
        return cls(gain.astype(np.float32), root.astype(np.float32))

    def error(self, rng: np.random.Generator) -> Floats:
        size = np.sqrt((DEGREES_OF_FREEDOM - 2) / rng.chisquare(DEGREES_OF_FREEDOM))
        return WIDENING * size * (self.root @ rng.standard_normal(len(self.root), np.float32))


def _error_covariance(count: int) -> Floats:
    """At lags of 0 to `count` − 1 days."""
    lags = np.arange(count)
    across_year = YEAR_DAYS / np.pi * np.abs(np.sin(np.pi * lags / YEAR_DAYS))
    slow = SEASONAL_SHARE * np.exp(-across_year / SLOW_DAYS)
    slow += (1 - SEASONAL_SHARE) * np.exp(-lags / SLOW_DAYS)
    quick = WHITE_VARIANCE * (lags == 0) + WEATHER_VARIANCE * np.exp(-lags / WEATHER_DAYS)
    return quick + slow

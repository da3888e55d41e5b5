"""A Gaussian process over days: a regression, with errors that last for days and for months."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky

from aqdr_tasks.core.panel import Floats, Indices

YEAR_DAYS = 365.25
SLOW_DAYS = 120  # the memory of the slow error
SEASONAL_SHARE = 0.5  # of the slow error, which comes back every year
EVIDENCE_SHARE = 0.3  # of a series' own log likelihood, in weighing its slow error
LEAST_VARIANCE = 1e-4
DEGREES_OF_FREEDOM = 6  # an unseen season can be unlike the seen ones, so tails are heavy
WIDENING = 1.1  # so that 90% intervals held 90% on the tuning years


@dataclass(frozen=True)
class Errors:
    """The variances of a day's errors, relative to one another."""

    white: float
    weather: float
    weather_days: float  # its memory
    slow: tuple[float, ...]  # those that a series may have
    shared: float  # the share of them all that every series has in common

    def quick_covariance(self, count: int) -> Floats:
        """At lags of 0 to `count` − 1 days."""
        lags = np.arange(count)
        return self.white * (lags == 0) + self.weather * np.exp(-lags / self.weather_days)


AMONG_PEERS = Errors(0.3, 0.5, 1.5, (0.6, 3), 0)  # who share most of the weather
ALONE = Errors(0.1, 1, 2, (0.2, 1.5), 0.8)


@dataclass(frozen=True)
class Posterior:
    """Of the unknown days, given the known."""

    gain: Floats  # unknown × known: the mean is this times the known values
    root: Floats  # of the covariance
    doubt: Floats  # per day: the variance of `error`, less that of real days from one to the next

    @classmethod
    def fit(
        cls,
        features: Floats,
        sizes: Floats,
        known: Indices,
        values: Floats,
        unknown: Indices,
        errors: Errors,
    ) -> Self:
        """The days are rows of `features`, whose coefficients have standard normal priors.

        Args:
            features: Days × features.
            sizes: Per day: its error, relative to that of the others.
            known, values: Some days, and their values.
            unknown: The days to predict.
            errors: Their kinds.
        """
        days, seen = np.r_[known, unknown], len(known)
        explained = features[days] @ features[days].T
        lags, scales = np.abs(days[:, None] - days), np.outer(sizes[days], sizes[days])
        quick, slow = (
            one[lags] * scales
            for one in (errors.quick_covariance(len(features)), _slow_covariance(len(features)))
        )
        own = np.s_[:seen, :seen]
        size, slowness = _fit_errors(explained[own], quick[own], slow[own], values, errors.slow)
        whole = explained + size * (quick + slowness * slow)
        factor = cho_factor(whole[:seen, :seen], check_finite=False)
        gain = cho_solve(factor, whole[:seen, seen:], check_finite=False).T
        root = cholesky(whole[seen:, seen:] - gain @ whole[:seen, seen:], True, check_finite=False)
        doubt = WIDENING**2 * (root**2).sum(axis=1) - size * quick.diagonal()[seen:]
        return cls(gain.astype(np.float32), root.astype(np.float32), np.maximum(doubt, 0))

    def error(self, rng: np.random.Generator, common: Floats, share: float) -> Floats:
        """`common` is standard normal for each day, and gives that share of the variance."""
        size = np.sqrt((DEGREES_OF_FREEDOM - 2) / rng.chisquare(DEGREES_OF_FREEDOM))
        own = rng.standard_normal(len(self.root), np.float32)
        return WIDENING * size * (self.root @ ((1 - share) ** 0.5 * own + share**0.5 * common))


def _fit_errors(
    explained: Floats, quick: Floats, slow: Floats, values: Floats, slownesses: tuple[float, ...]
) -> tuple[float, float]:
    """The size of the errors, and the slow one's weight.

    A few months say little of how far a series drifts, so the possible weights are blended.
    """
    start, sizes, scores = np.var(values) + LEAST_VARIANCE, [], []
    for slowness in slownesses:
        factor = cho_factor(explained + start * (quick + slowness * slow), check_finite=False)
        misfit = (values @ cho_solve(factor, values, check_finite=False) + 1) / (len(values) + 1)
        sizes.append(start * misfit)  # one step towards the likeliest size
        scores.append(-np.log(factor[0].diagonal()).sum() - len(values) / 2 * np.log(misfit))
    weights = np.exp(EVIDENCE_SHARE * (np.array(scores) - max(scores)))
    size, slowness = np.exp(np.log([sizes, slownesses]) @ weights / weights.sum())
    return size, slowness


def _slow_covariance(count: int) -> Floats:
    lags = np.arange(count)
    across_year = YEAR_DAYS / np.pi * np.abs(np.sin(np.pi * lags / YEAR_DAYS))
    seasonal, passing = np.exp(-across_year / SLOW_DAYS), np.exp(-lags / SLOW_DAYS)
    return SEASONAL_SHARE * seasonal + (1 - SEASONAL_SHARE) * passing

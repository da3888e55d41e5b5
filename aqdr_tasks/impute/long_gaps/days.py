"""The daily means of one series in its long gaps.

On a day that other stations measure its pollutant, the starting point is the regulators' method:
the series keeps its usual ratio to the most alike of them. The data then corrects that. On a day
that none does, there is only the season and the series' own memory.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from aqdr_tasks.core.panel import Floats, Indices, Mask
from aqdr_tasks.impute.long_gaps.process import (
    ALONE,
    AMONG_PEERS,
    YEAR_DAYS,
    Errors,
    Posterior,
)

ROOT_SHIFT = 0.2  # of a series' mean; keeps the root from magnifying noise near zero
POWER = 0.25
MOST_PEERS = 12
SHARED_DAYS = 20  # that a peer needs with the series, or half of the series' own if that is fewer
SMOOTHING_DAYS = 31
# Prior standard deviations of the coefficients. A series' mean is about 1.
PEER_SPREAD = 0.1  # of each peer's weight
SLOW_GAIN_SPREAD, QUICK_GAIN_SPREAD = 0.1, 0.4  # of how fully the series follows its peers
PARTNER_SPREAD = 0.3  # of how it follows another pollutant's local excess at its station
WEEKDAY_SPREAD = 0.04
LOCAL_SEASON_SPREAD = 0.03
SEASON_SPREAD = 0.8  # with no peers, in standard deviations of the series


@dataclass(frozen=True)
class Reference:
    """The stations most like a series, as roots that are centred on its own."""

    columns: Indices
    weights: Floats
    roots: Floats  # days × peers
    misfits: Floats  # per peer: the mean square of its difference from the series

    @classmethod
    def of(cls, daily: Floats, column: int, peers: Indices) -> Self:
        own = daily[:, column]
        is_known = ~np.isnan(own)
        is_shared = ~np.isnan(daily[:, peers]) & is_known[:, None]
        is_usable = is_shared.sum(axis=0) >= max(min(SHARED_DAYS, is_known.sum() / 2), 2)
        is_usable &= np.where(is_shared, daily[:, peers], 0).sum(axis=0) > 0
        peers, is_shared = peers[is_usable], is_shared[:, is_usable]

        def shared_mean(values: Floats) -> Floats:
            return np.where(is_shared, values, 0).sum(axis=0) / is_shared.sum(axis=0)

        relative = own[:, None] / _mean_level(own)
        roots = _root(daily[:, peers] * shared_mean(relative) / shared_mean(daily[:, peers]))
        roots -= shared_mean(roots - _root(relative))
        misfits = shared_mean((roots - _root(relative)) ** 2) + 1e-6
        best = np.argsort(misfits, kind="stable")[:MOST_PEERS]
        weights = misfits[best] ** -2
        return cls(peers[best], weights / weights.sum(), roots[:, best], misfits[best])

    @property
    def mean(self) -> Floats:
        """Per day; NaN where no peer is known."""
        return weighted_mean(self.roots, self.weights)

    @property
    def error_sizes(self) -> Floats:
        """Per day: larger where the best peers are missing."""
        best = np.where(np.isnan(self.roots), np.inf, self.misfits).min(axis=1)
        return np.sqrt(np.minimum(best, self.misfits[-1]) / self.misfits[0])


@dataclass(frozen=True)
class _Stage:
    """Some unknown days, drawn given some others."""

    given: Indices
    drawn: Indices
    baseline: Floats  # per day
    posterior: Posterior
    shared: float


class DailyModel:
    """Draws of one series' daily means.

    Args:
        daily: Days × series, none below zero. The series' own are NaN where they are not known.
        column: The series.
        wanted: The days to draw.
        reference: Its peers.
        partners: Days × the station's other pollutants, from `local_excess`.
    """

    def __init__(
        self, daily: Floats, column: int, wanted: Mask, reference: Reference, partners: Floats
    ) -> None:
        self._level = _mean_level(daily[:, column])
        self._roots = _root(daily[:, column] / self._level)
        self._stages: list[_Stage] = []
        is_known = ~np.isnan(self._roots)
        is_alone, peers, days = wanted & ~is_known, reference.mean, len(daily)
        if (drawn := is_alone & ~np.isnan(peers)).any():
            calendar = _calendar_features(days, LOCAL_SEASON_SPREAD)
            features = np.hstack([_peer_features(reference), PARTNER_SPREAD * partners, calendar])
            given = is_known & ~np.isnan(peers)
            self._add_stage(given, drawn, peers, features, reference.error_sizes, AMONG_PEERS)
        if (is_alone := is_alone & ~drawn).any():
            features = _calendar_features(days, SEASON_SPREAD * float(np.nanstd(self._roots)))
            self._add_stage(
                is_known | drawn, is_alone, np.zeros(days), features, np.ones(days), ALONE
            )

    def draw(self, rng: np.random.Generator | None, weather: Floats) -> Floats:
        """Every day's mean, where it is known or wanted. With no generator, the likeliest.

        `weather` is each day's noise that all series share, where no station saw it.
        """
        roots = self._roots.copy()
        for stage in self._stages:
            anomalies = (roots - stage.baseline)[stage.given].astype(np.float32)
            roots[stage.drawn] = stage.baseline[stage.drawn] + stage.posterior.gain @ anomalies
            if rng:
                # Undoing the root is convex, so doubt alone would raise a day's mean by this much.
                inflation = (1 - POWER) / 2 * stage.posterior.doubt
                error = stage.posterior.error(rng, weather[stage.drawn], stage.shared)
                roots[stage.drawn] += error - inflation
        return self._level * _undo_root(roots)

    def _add_stage(
        self,
        given: Mask,
        drawn: Mask,
        baseline: Floats,
        features: Floats,
        sizes: Floats,
        errors: Errors,
    ) -> None:
        known, unknown = np.flatnonzero(given), np.flatnonzero(drawn)
        values = (_root(self.draw(None, np.empty(0)) / self._level) - baseline)[known]
        posterior = Posterior.fit(features, sizes, known, values, unknown, errors)
        self._stages.append(_Stage(known, unknown, baseline, posterior, errors.shared))


def local_excess(daily: Floats, column: int, peers: Indices) -> Floats:
    """Per day: how far a series stands above what its peers imply, or 0 if that is not known."""
    own = daily[:, column]
    return np.nan_to_num(_root(own / _mean_level(own)) - Reference.of(daily, column, peers).mean)


def weighted_mean(values: Floats, weights: Floats) -> Floats:
    """Along the last axis, over the values that are known."""
    with np.errstate(invalid="ignore"):  # 0/0 where none is
        return (np.nan_to_num(values) @ weights) / (~np.isnan(values) @ weights)


def _peer_features(reference: Reference) -> Floats:
    mean = reference.mean
    contrasts = np.nan_to_num(reference.roots - mean[:, None])
    contrasts *= PEER_SPREAD * np.sqrt(reference.weights * len(reference.weights))
    total, count = (
        np.convolve(one, np.ones(SMOOTHING_DAYS))[SMOOTHING_DAYS // 2 :][: len(one)]
        for one in (np.nan_to_num(mean), (~np.isnan(mean)).astype(float))
    )
    slow = total / np.maximum(count, 1)
    quick = np.nan_to_num(mean - slow)
    return np.column_stack([contrasts, SLOW_GAIN_SPREAD * slow, QUICK_GAIN_SPREAD * quick])


def _calendar_features(count: int, season_spread: float) -> Floats:
    """A constant, the days of the week, and a wave of a year."""
    days = np.arange(count)[:, None]
    angles = 2 * np.pi * days / YEAR_DAYS + [0, np.pi / 2]
    weekdays = days % 7 == np.arange(7)
    return np.hstack(
        [np.ones_like(days), WEEKDAY_SPREAD * weekdays, season_spread * np.sin(angles)]
    )


def _mean_level(values: Floats) -> float:
    return float(np.nansum(values) / max(np.count_nonzero(~np.isnan(values)), 1)) or 1


def _root(relative: Floats) -> Floats:
    """Box and Cox's. It is 0 at a series' mean, and about its relative excess near there."""
    return (((relative + ROOT_SHIFT) / (1 + ROOT_SHIFT)) ** POWER - 1) / POWER


def _undo_root(roots: Floats) -> Floats:
    shifted = np.maximum(1 + POWER * roots, 0) ** (1 / POWER)
    return np.maximum((1 + ROOT_SHIFT) * shifted - ROOT_SHIFT, 0)

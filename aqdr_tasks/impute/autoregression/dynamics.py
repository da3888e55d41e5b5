"""How the encoded series move together: learned from a history, and adapted to each window."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.impute.autoregression.encoding import Encoder, hours_of_day
from aqdr_tasks.impute.autoregression.regimes import Regimes
from aqdr_tasks.solvers.problem import Indices
from aqdr_tasks.solvers.statespace import LAGS, Autoregression, Posterior, lagged, smooth
from aqdr_tasks.solvers.statespace_prior import Prior, first_guess

STRETCH_HOURS = 14 * 24  # smoothed at one go, which bounds the memory
SILENT_HOURS = 24  # this far from any measurement, only the daily cycle is known
EARLY_STEP_HOURS = 5000  # all but the last step of EM see at most about this many
TRUST_HOURS = 1500  # the most that a history weighs against the hours around a gap


@dataclass(frozen=True)
class Encoded:
    """Encoded hours, with a first fill of their gaps."""

    start: np.datetime64
    hours: Indices  # of the day
    raw: Floats  # hours × columns
    winsorised: Floats
    filled: Floats
    weights: Floats  # per hour: below 1 where the whole network is restless, 0 where it is silent

    @classmethod
    def of(cls, panel: Panel, encoder: Encoder) -> Self:
        raw = encoder.encode(panel)
        winsorised = encoder.winsorise(raw)
        measured = ~np.isnan(raw[:, : len(encoder.targets)]).all(axis=1)
        nearby = np.convolve(measured, np.ones(2 * SILENT_HOURS + 1))[SILENT_HOURS:-SILENT_HOURS]
        weights = (nearby > 0).astype(float)
        return cls(
            panel.start, hours_of_day(panel), raw, winsorised, np.nan_to_num(winsorised), weights
        )

    def __getitem__(self, rows: slice) -> Self:
        arrays: tuple[np.ndarray, ...] = (
            self.hours,
            self.raw,
            self.winsorised,
            self.filled,
            self.weights,
        )
        return type(self)(self.start + np.timedelta64(rows.start, "h"), *(a[rows] for a in arrays))

    @cached_property
    def guess(self) -> tuple[Floats, Floats]:
        """The `first_guess` of the live hours."""
        return first_guess(self.winsorised[self.weights > 0])

    def only(self, rows: Mask) -> Self:
        """With all other hours taken for silent, so that they cost nothing."""
        return replace(self, weights=self.weights * rows)

    def posterior(
        self, processes: list[Autoregression], regimes: Indices, scatter: Floats | None = None
    ) -> Posterior:
        """In a long silence each series is at its mean, with its whole spread."""
        live = self.weights > 0
        whole = Posterior(np.nan_to_num(self.winsorised), np.isnan(self.winsorised).astype(float))
        if live.any():
            found = smooth(
                self.winsorised[live], processes, regimes[live], self.weights[live], scatter
            )
            whole.mean[live], whole.variance[live] = found.mean, found.variance
        return whole

    def weighted_rows(self) -> Floats:
        """The `lagged` rows of the live hours."""
        weights = self.weights[LAGS:]
        return (lagged(self.filled) * np.sqrt(weights[:, None]))[weights > 0]


@dataclass(frozen=True)
class Dynamics:
    moments: Floats  # regimes × lagged columns × lagged columns
    regimes: Regimes
    hours_seen: int

    @cached_property
    def overall(self) -> Autoregression:
        return Autoregression(self.moments.mean(axis=0))

    def follow(self, track: Encoded, scatter: Floats | None = None) -> Encoded:
        """The E step: fill the gaps, and weigh each hour as if its noise followed Student's t."""
        filled, surprise = np.nan_to_num(track.winsorised), np.ones(len(track.hours))
        for rows in stretches(len(filled)):
            if not track.weights[rows].any():
                continue
            part = track[rows]
            filled[rows] = part.posterior([self.overall], np.zeros_like(part.hours), scatter).mean
            innovations = lagged(filled[rows]) @ self.overall.whitener.T
            unseen = np.isnan(part.winsorised[LAGS:])  # their squared innovations are expected at 1
            surprise[rows][LAGS:] = (innovations**2 + unseen).mean(axis=1)
        live = track.weights > 0
        weights = live / (1 + surprise)
        return replace(track, filled=filled, weights=weights * live.sum() / (weights.sum() or 1))

    def adapted(self, track: Encoded) -> list[Autoregression]:
        """One process for each regime, drawn towards how the series move in `track`."""
        rows = track.weighted_rows()
        trust = min(TRUST_HOURS, 5 * (self.hours_seen + 1))
        local, total = rows.T @ rows, trust + len(rows)
        return [Autoregression((local + trust * moments) / total) for moments in self.moments]


@dataclass(frozen=True)
class EmSettings:
    """How to learn dynamics. Settled once, so that practice runs learn as the real one does."""

    prior: Prior
    steps: int
    switching: bool  # between regimes

    @classmethod
    def choose(cls, track: Encoded, encoder: Encoder, switching: bool) -> Self:
        live = track.weights > 0
        seen = ~np.isnan(track.winsorised[live])
        prior = Prior.choose(track.guess[0], seen, *encoder.labels)
        # EM slows as more is missing, and a short record's first guess is rough.
        steps = 1 + int((1 - seen.mean()) / 0.15) + (len(seen) < 2 * STRETCH_HOURS)
        return cls(prior, min(steps, 4), switching)

    def learn(self, track: Encoded) -> tuple[Dynamics, Encoded]:
        """Expectation–maximisation. Also returns the track as last filled."""
        live, filled = track.weights > 0, track.filled.copy()
        filled[live], scatter = track.guess
        dynamics = self._maximise(replace(track, filled=filled), scatter)
        every = 1 + len(live) // EARLY_STEP_HOURS
        sample = track.only(np.arange(len(live)) // 168 % every == 0)
        for _ in range(self.steps - 1):
            scatter = np.zeros_like(scatter)
            sample = dynamics.follow(sample, scatter)
            dynamics = self._maximise(sample, scatter)
        scatter = np.zeros_like(scatter)
        track = dynamics.follow(track, scatter)
        return self._maximise(track, scatter, self.switching), track

    def _maximise(self, track: Encoded, scatter: Floats, switching: bool = False) -> Dynamics:
        rows = track.weighted_rows()
        total = rows.T @ rows
        pooled = self.prior.pooled((total + scatter) / max(len(rows), 1))
        regimes, totals = Regimes.single(len(track.filled.T)), total[None]
        if switching and len(rows):
            used = LAGS + np.flatnonzero(track.weights[LAGS:])
            regimes = Regimes.fit(track.filled[used], self.prior.stations >= 0)
            totals = regimes.totals(rows, track.filled[used], track.hours[used])
        totals += scatter + self.prior.hours * self.prior.moments(pooled)
        return Dynamics(totals / (len(rows) + self.prior.hours), regimes, len(rows))


def stretches(hours: int, longest: int = STRETCH_HOURS) -> Iterator[slice]:
    """Runs of rows of equal length that cover `hours`."""
    edges = np.linspace(0, hours, -(-hours // longest) + 1).astype(int).tolist()
    return map(slice, edges, edges[1:])

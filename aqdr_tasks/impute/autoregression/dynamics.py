"""How the encoded series move together: learned from a history, and adapted to each window."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.core.runs import distance_to_nearest
from aqdr_tasks.impute.autoregression.encoding import Encoder
from aqdr_tasks.impute.autoregression.regimes import Regimes
from aqdr_tasks.impute.scaling import turns_of
from aqdr_tasks.solvers.problem import Indices
from aqdr_tasks.solvers.statespace import LAGS, Autoregression, Posterior, lagged, smooth
from aqdr_tasks.solvers.statespace_prior import Prior, first_guess

STRETCH_STEPS = 14 * 24  # smoothed at one go in the E step, which bounds the memory
SILENT_STEPS = 24  # this far from any measurement, only the cycle is known
MISSING_PER_STEP = 0.33  # EM takes one step more for each such share of missing cells
TRUST_STEPS = 1500  # the most that a history weighs against the rows around a gap


@dataclass(frozen=True)
class Encoded:
    """A panel as the model's columns, with a first fill of its gaps. Each array is per row."""

    turns: Floats  # through the cycle, from 0 to 1
    weekday: Indices  # 0 is Monday
    cycle: Floats  # time × targets
    raw: Floats  # time × columns
    winsorised: Floats
    filled: Floats
    weights: Floats  # below 1 where the whole network is restless, 0 where it is silent

    @classmethod
    def of(cls, panel: Panel, encoder: Encoder) -> Self:
        turns = turns_of(panel)
        weekday = (panel.times.astype("M8[D]").astype(np.intp) + 3) % 7  # 1970 began on a Thursday
        cycle = encoder.scale.cycle(turns)
        raw = encoder.encode(panel, cycle)
        winsorised = encoder.winsorise(raw)
        measured = ~np.isnan(raw[:, : len(encoder.targets)]).all(axis=1)
        weights = (distance_to_nearest(np.asarray(measured)) <= SILENT_STEPS).astype(float)
        return cls(turns, weekday, cycle, raw, winsorised, _zero_gaps(winsorised), weights)

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def guess(self) -> tuple[Floats, Floats]:
        """The `first_guess` of the rows that are not silent."""
        return first_guess(self.winsorised[self.weights > 0])

    def only(self, rows: Mask) -> Self:
        """With all other rows taken for silent, so that they cost nothing."""
        return replace(self, weights=self.weights * rows)

    def posterior(
        self,
        processes: list[Autoregression],
        regimes: Indices,
        scatter: Floats | None = None,
        with_variance: bool = True,
    ) -> Posterior:
        """In a long silence each series is at its mean, with its whole spread."""
        live = self.weights > 0
        whole = Posterior(_zero_gaps(self.winsorised), np.isnan(self.winsorised).astype(float))
        if live.any():
            arrays = self.winsorised[live], processes, regimes[live], self.weights[live]
            found = smooth(*arrays, scatter, with_variance)
            whole.mean[live], whole.variance[live] = found.mean, found.variance
        return whole

    def weighted_rows(self) -> Floats:
        """The `lagged` rows that are not silent."""
        weights = self.weights[LAGS:]
        rows = lagged(self.filled)
        rows *= np.sqrt(weights[:, None])
        return rows if weights.all() else rows[weights > 0]


@dataclass(frozen=True)
class Dynamics:
    moments: Floats  # regimes × lagged columns × lagged columns
    regimes: Regimes
    rows_seen: int

    @cached_property
    def overall(self) -> Autoregression:
        return Autoregression(self.moments.mean(axis=0))

    @cached_property
    def partial_correlation(self) -> Floats:
        """Of the columns at one time."""
        columns = len(self.overall.whitener)
        precision = np.linalg.inv(self.overall.moments[-columns:, -columns:])
        root = np.sqrt(precision.diagonal())
        return -precision / np.outer(root, root)

    def e_step(self, encoded: Encoded, scatter: Floats | None = None) -> Encoded:
        """Fill the gaps, and weigh each row as if its noise followed Student's t."""
        filled, surprise = _zero_gaps(encoded.winsorised), np.ones(len(encoded.turns))
        for rows in stretches(len(filled)):
            if not encoded.weights[rows].any():
                continue
            part = encoded[rows]
            regimes = np.zeros_like(part.weekday)
            filled[rows] = part.posterior(
                [self.overall], regimes, scatter, scatter is not None
            ).mean
            innovations = lagged(filled[rows]) @ self.overall.whitener.T
            unseen = np.isnan(part.winsorised[LAGS:])  # their squared innovations are expected at 1
            surprise[rows][LAGS:] = (innovations**2 + unseen).mean(axis=1)
        live = encoded.weights > 0
        weights = live / (1 + surprise)
        return replace(encoded, filled=filled, weights=weights * live.sum() / (weights.sum() or 1))

    def adapted(self, encoded: Encoded) -> list[Autoregression]:
        """One process for each regime, drawn towards how the series move in `encoded`."""
        rows = encoded.weighted_rows()
        trust = min(TRUST_STEPS, 5 * (self.rows_seen + 1))
        local, total = rows.T @ rows, trust + len(rows)
        return [Autoregression((local + trust * moments) / total) for moments in self.moments]


@dataclass(frozen=True)
class EmSettings:
    """How to fit dynamics. They are chosen once, so that masked validation fits in the same way."""

    prior: Prior
    steps: int
    has_regimes: bool

    @classmethod
    def choose(cls, encoded: Encoded, encoder: Encoder, has_regimes: bool) -> Self:
        seen = ~np.isnan(encoded.winsorised[encoded.weights > 0])
        prior = Prior.choose(encoded.guess[0], seen, *encoder.labels)
        # EM slows as more is missing, and a short record's first guess is rough.
        steps = 1 + int((1 - seen.mean()) / MISSING_PER_STEP) + 2 * (len(seen) < 2 * STRETCH_STEPS)
        return cls(prior, steps, has_regimes)

    def fit(self, encoded: Encoded) -> tuple[Dynamics, Encoded]:
        """Expectation–maximisation. Also returns the panel as the last E step filled it."""
        live, filled = encoded.weights > 0, encoded.filled.copy()
        filled[live], scatter = encoded.guess
        dynamics = self._m_step(replace(encoded, filled=filled), scatter)
        for step in range(1, self.steps + 1):
            scatter = np.zeros_like(scatter)
            encoded = dynamics.e_step(encoded, scatter)
            dynamics = self._m_step(encoded, scatter, self.has_regimes and step == self.steps)
        return dynamics, encoded

    def _m_step(self, encoded: Encoded, scatter: Floats, has_regimes: bool = False) -> Dynamics:
        rows = encoded.weighted_rows()
        total = rows.T @ rows
        pooled = self.prior.pooled((total + scatter) / max(len(rows), 1))
        regimes, totals = Regimes.single(len(encoded.filled.T)), total[None]
        if has_regimes and len(rows):
            used = LAGS + np.flatnonzero(encoded.weights[LAGS:])
            regimes = Regimes.fit(encoded.filled[used], self.prior.stations >= 0)
            totals = regimes.totals(rows, encoded.filled[used], encoded.turns[used])
        totals += scatter + self.prior.hours * self.prior.moments(pooled)
        return Dynamics(totals / (len(rows) + self.prior.hours), regimes, len(rows))


def stretches(count: int, longest: int = STRETCH_STEPS) -> Iterator[slice]:
    """Runs of rows of equal length that cover `count`."""
    edges = np.linspace(0, count, -(-count // longest) + 1).astype(int).tolist()
    return map(slice, edges, edges[1:])


def _zero_gaps(values: Floats) -> Floats:
    return np.where(np.isnan(values), 0, values)

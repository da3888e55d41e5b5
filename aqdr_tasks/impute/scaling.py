"""Series in their own units to standard ones, and back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from aqdr_tasks.core.panel import Floats, Indices, Mask, Panel

Columns = Indices | slice
ALL = slice(None)
ROOT_SHIFT = 0.3  # of a series' mean; keeps the root from magnifying noise near zero
HARMONICS = 3
CYCLE_PRIOR_STEPS = 300  # with this many measurements, half of the daily cycle is believed
SPREAD_PRIOR_STEPS = 2  # a series with hardly any measurements borrows the others' spread
FENCE = 3  # times the range of the middle 98% of a series


def centre_and_spread(values: Floats) -> tuple[Floats, Floats]:
    """Each column's mean (NaN if it is empty) and standard deviation (1 if it has none)."""
    seen = ~np.isnan(values)
    count = np.maximum(seen.sum(axis=0), 1)
    known = np.where(seen, values, 0)
    size = np.abs(known).max(axis=0, initial=0)  # squares of huge or tiny numbers would not fit
    size[size == 0] = 1
    known /= size
    centre = known.sum(axis=0) / count
    spread = np.sqrt((np.where(seen, known - centre, 0) ** 2).sum(axis=0) / count)
    return np.where(seen.any(axis=0), centre * size, np.nan), np.where(spread > 0, spread, 1) * size


def varies(values: Floats) -> Mask:
    """Per column: whether it holds two different values."""
    return np.fmax.reduce(values, initial=-np.inf) > np.fmin.reduce(values, initial=np.inf)


def turns_of(panel: Panel) -> Floats:
    """Where each row lies in the cycle, from 0 to 1: in the day or, for daily data, in the week."""
    period = 24 * 3600 * (7 if panel.step_hours == 24 else 1)
    return panel.times.astype("M8[s]").astype(np.int64) % period / period


def harmonics(turns: Floats) -> Floats:
    """Rows × the sine and cosine of each harmonic."""
    angles = 2 * np.pi * np.outer(turns, np.arange(1, HARMONICS + 1))
    return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(len(turns), 2 * HARMONICS)


@dataclass(frozen=True)
class Scale:
    """A square root, less the cycle, in standard deviations. Each array is per series."""

    unit: Floats  # the mean magnitude
    is_signed: Mask  # these take no root
    centre: Floats
    amplitudes: Floats  # `harmonics` × series
    spread: Floats

    @classmethod
    def fit(cls, values: Floats, turns: Floats, is_signed: Mask) -> Self:
        """`turns` is from `turns_of`. No column may be empty or constant."""
        values = _fenced(values)
        unit = centre_and_spread(np.abs(values))[0]
        rooted = _root(values / unit, is_signed)
        seen, waves = ~np.isnan(values), harmonics(turns)
        centre = np.where(seen, rooted, 0).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
        products = (waves[:, :, None] * waves[:, None]).reshape(len(waves), (2 * HARMONICS) ** 2)
        gram = (seen.T @ products).reshape(-1, 2 * HARMONICS, 2 * HARMONICS)
        gram += CYCLE_PRIOR_STEPS / 2 * np.eye(2 * HARMONICS)
        sums = np.where(seen, rooted - centre, 0).T @ waves
        amplitudes = np.ascontiguousarray(np.linalg.solve(gram, sums[..., None])[..., 0].T)
        spread = centre_and_spread(rooted - waves @ amplitudes)[1]
        usual = np.median(spread) if len(spread) else 1
        doubt = SPREAD_PRIOR_STEPS / (SPREAD_PRIOR_STEPS + seen.sum(axis=0))
        return cls(unit, is_signed, centre, amplitudes, spread ** (1 - doubt) * usual**doubt)

    def cycle(self, turns: Floats) -> Floats:
        """Time × series: the usual root."""
        return self.centre + harmonics(turns) @ self.amplitudes

    def standardise(self, values: Floats, cycle: Floats, columns: Columns = ALL) -> Floats:
        """Takes a matrix, or a list of cells with their `columns`. `cycle` has the same shape."""
        rooted = _root(values / self.unit[columns], self.is_signed[columns])
        return (rooted - cycle) / self.spread[columns]

    def restore(self, standard: Floats, cycle: Floats, columns: Columns = ALL) -> Floats:
        rooted = standard * self.spread[columns] + cycle
        above_zero = np.maximum(rooted - np.sqrt(ROOT_SHIFT), 0)
        squared = 2 * np.sqrt(ROOT_SHIFT) * (rooted - np.sqrt(ROOT_SHIFT)) + above_zero**2
        return np.where(self.is_signed[columns], rooted, squared) * self.unit[columns]


def _fenced(values: Floats) -> Floats:
    """Clip what is so far out that it alone would set a series' scale."""
    ordered, count = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    outer, columns = np.minimum(count // 10, 1 + count // 100), np.arange(len(count))
    low, high = ordered[outer, columns], ordered[count - 1 - outer, columns]
    reach = np.where(high > low, FENCE * (high - low), np.inf)
    return values.clip(low - reach, high + reach)


def _root(values: Floats, is_signed: Mask) -> Floats:
    """√(x + shift), which goes on as a straight line below zero: a first frost must fit too."""
    rooted = np.sqrt(np.maximum(values, 0) + ROOT_SHIFT)
    rooted += np.minimum(values, 0) / (2 * np.sqrt(ROOT_SHIFT))
    return np.where(is_signed, values, rooted)

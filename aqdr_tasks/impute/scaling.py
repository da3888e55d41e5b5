"""Series in their own units to standard ones, and back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.solvers.problem import Indices

Columns = Indices | slice
ALL = slice(None)
ROOT_SHIFT = 0.3  # of a series' mean; keeps the root from magnifying noise near zero
HARMONICS = 3
CYCLE_PRIOR_HOURS = 300  # with this many measurements, half of the daily cycle is believed
SPREAD_PRIOR_HOURS = 2  # a series with hardly any measurements borrows the others' spread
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


@dataclass(frozen=True)
class Scale:
    """A square root, less the daily cycle, in standard deviations. Each array is per series."""

    unit: Floats  # the mean magnitude
    is_signed: Mask  # these take no root
    cycle: Floats  # hour of the day × series
    spread: Floats

    @classmethod
    def fit(cls, values: Floats, hours: Indices, is_signed: Mask) -> Self:
        """`hours` holds each row's hour of the day. No column may be empty or constant."""
        values = _fenced(values)
        unit = centre_and_spread(np.abs(values))[0]
        rooted = _root(values / unit, is_signed)
        centre, _ = centre_and_spread(rooted)
        seen = ~np.isnan(values)
        of_hour = (np.arange(24)[:, None] == hours).astype(float)
        counts, sums = of_hour @ seen, of_hour @ np.where(seen, rooted - centre, 0)
        angles = np.outer(np.arange(24), np.arange(1, HARMONICS + 1)) * (2 * np.pi / 24)
        waves = np.hstack([np.sin(angles), np.cos(angles)])
        gram = np.einsum("hs,ha,hb->sab", counts, waves, waves)
        gram += CYCLE_PRIOR_HOURS / 2 * np.eye(2 * HARMONICS)
        cycle = centre + waves @ np.linalg.solve(gram, (sums.T @ waves)[..., None])[..., 0].T
        spread = centre_and_spread(rooted - cycle[hours])[1]
        usual = np.median(spread) if len(spread) else 1
        doubt = SPREAD_PRIOR_HOURS / (SPREAD_PRIOR_HOURS + seen.sum(axis=0))
        return cls(unit, is_signed, cycle, spread ** (1 - doubt) * usual**doubt)

    def standardise(self, values: Floats, hours: Indices, columns: Columns = ALL) -> Floats:
        """Takes a matrix, or a list of cells with their `columns`."""
        rooted = _root(values / self.unit[columns], self.is_signed[columns])
        return (rooted - self.cycle[hours, columns]) / self.spread[columns]

    def restore(self, standard: Floats, hours: Indices, columns: Columns = ALL) -> Floats:
        rooted = standard * self.spread[columns] + self.cycle[hours, columns]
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

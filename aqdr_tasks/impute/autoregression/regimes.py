"""Series move together differently by day and by night, and in clean air and in an episode."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.solvers.problem import Indices

PARTS_OF_DAY = 4
LEVELS = 3
LEVELS_FROM_HOURS = 60  # for each column; a shorter record is not split by level too
BANDWIDTH_HOURS = 3
BANDWIDTH_RANKS = 0.15  # as a share of all hours
FLOOR = 0.1  # the least weight of any hour in any regime


@dataclass(frozen=True)
class Regimes:
    """Each part of the day at each level of the network."""

    parts: int
    axis: Floats  # an hour's level is its values times this
    edges: Floats  # between the levels

    @classmethod
    def single(cls, columns: int) -> Self:
        return cls(1, np.zeros(columns), np.zeros(0))

    @classmethod
    def fit(cls, filled: Floats, is_target: Mask) -> Self:
        """The level is the first principal component of the targets."""
        axis = np.zeros(len(is_target))
        targets = filled[:, is_target]
        axis[is_target] = np.linalg.eigh(targets.T @ targets)[1][:, -1]
        levels = LEVELS if len(filled) >= LEVELS_FROM_HOURS * len(axis) else 1
        return cls(PARTS_OF_DAY, axis, np.quantile(filled @ axis, np.arange(1, levels) / levels))

    def of(self, filled: Floats, hours: Indices) -> Indices:
        """The regime of each row."""
        return (
            np.searchsorted(self.edges, filled @ self.axis) * self.parts + hours * self.parts // 24
        )

    def totals(self, rows: Floats, filled: Floats, hours: Indices) -> Floats:
        """For each regime, the sum of the rows' outer products as if all of them were in it."""
        rank = (filled @ self.axis).argsort().argsort() / len(rows)
        levels = len(self.edges) + 1
        totals = []
        for level, part in np.ndindex(levels, self.parts):
            hours_off = (hours - 0.5 - (part + 0.5) * 24 / self.parts + 12) % 24 - 12
            weights = _kernel(hours_off / BANDWIDTH_HOURS)
            if levels > 1:
                weights *= _kernel((rank - (level + 0.5) / levels) / BANDWIDTH_RANKS)
            weighted = rows * np.sqrt(weights / weights.mean())[:, None]
            totals.append(weighted.T @ weighted)
        return np.array(totals)


def _kernel(distance: Floats) -> Floats:
    return FLOOR + np.exp(-0.5 * distance**2)

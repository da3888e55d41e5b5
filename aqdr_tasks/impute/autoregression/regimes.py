"""Series move together differently by day and by night, and in clean air and in an episode."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from aqdr_tasks.core.panel import Floats, Indices, Mask

PARTS_OF_DAY = 4
LEVELS = 3
LEVELS_FROM_STEPS = 60  # for each column; a shorter record is not split by level too
# Each regime learns from all rows, weighted by how near they are to it.
BANDWIDTH_TURNS = 3 / 24  # of the day
BANDWIDTH_RANKS = 0.15  # as a share of all rows
FLOOR = 0.1  # the least weight of any row in any regime
BINS = (12, 6)  # of the time of day and of the level, within which the weight is taken as constant


@dataclass(frozen=True)
class Regimes:
    """Each part of the day at each level of the network."""

    parts: int
    axis: Floats  # a row's level is its values times this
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
        levels = LEVELS if len(filled) >= LEVELS_FROM_STEPS * len(axis) else 1
        return cls(PARTS_OF_DAY, axis, np.quantile(filled @ axis, np.arange(1, levels) / levels))

    def of(self, filled: Floats, turns: Floats) -> Indices:
        """The regime of each row. `turns` is its time of day, from 0 to 1."""
        part = (turns * self.parts).astype(np.intp)
        return np.searchsorted(self.edges, filled @ self.axis) * self.parts + part

    def totals(self, rows: Floats, filled: Floats, turns: Floats) -> Floats:
        """For each regime, the sum of the rows' outer products as if all of them were in it."""
        levels = len(self.edges) + 1
        ranks = (filled @ self.axis).argsort().argsort() / len(rows)
        bins = (turns * BINS[0]).astype(int) * BINS[1] + (ranks * BINS[1]).astype(int) * (
            levels > 1
        )
        members = [bins == one for one in np.unique(bins)]
        turn, rank, count = np.array(
            [(turns[m].mean(), ranks[m].mean(), m.sum()) for m in members]
        ).T
        level, part = np.indices((levels, self.parts)).reshape(2, -1, 1)
        # A regime holds for a block of two steps, so it is centred half a step later.
        turns_off = (turn - 0.5 / 24 - (part + 0.5) / self.parts + 0.5) % 1 - 0.5
        weights = _kernel(turns_off / BANDWIDTH_TURNS)
        if levels > 1:
            weights *= _kernel((rank - (level + 0.5) / levels) / BANDWIDTH_RANKS)
        weights *= len(rows) / (weights @ count)[:, None]
        grams = np.array([(own := rows[member]).T @ own for member in members])
        return np.tensordot(weights, grams, 1)


def _kernel(distance: Floats) -> Floats:
    return FLOOR + np.exp(-0.5 * distance**2)

"""What statistics are made from: a filled panel with its faults redrawn, and copies of it.

A stuck or dead run is drawn like a gap. A reading that may be a fault or may be real is kept in
the odd draws and drawn in the even ones, so that an interval covers both cases.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.flags import BROKEN, UNSURE, Flag
from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.core.runs import run_lengths
from aqdr_tasks.impute.draws import Sampler
from aqdr_tasks.impute.long_gaps import LongGaps
from aqdr_tasks.impute.screening.dead import along_idle_runs

LONG_GAP_DAYS = 28  # the draws of estimates are calibrated on gaps up to this long


@dataclass(frozen=True)
class Doubts:
    is_broken: Mask  # the measurements of stuck or dead monitors
    is_unsure: Mask  # those that may be faults or may be real

    @classmethod
    def of(cls, filled: Filled, follows_runs: bool = False) -> Self:
        """Screening remembers only weeks, and so loses sight of a monitor that idles for months.

        With `follows_runs`, the rest of such a run is unsure too.
        """
        is_broken, is_unsure = filled.is_flagged(BROKEN), filled.is_flagged(UNSURE)
        if follows_runs:
            idles = filled.is_flagged(Flag.DEAD | Flag.FLATLINE | Flag.SUSPECT)
            is_unsure |= along_idle_runs(filled.panel, idles)
        return cls(is_broken, is_unsure & ~is_broken)

    @cached_property
    def is_any(self) -> Mask:
        return self.is_broken | self.is_unsure


class Completion:
    """The likeliest values of a record, and draws of them.

    Args:
        filled: The record. Any estimates that it has of doubtful readings are used.
        rows: Those that `value` and a plane hold; by default, all. The others only set the scene.
        doubts: By default, those that screening raised.
        wanted: For yearly figures, the cells that must all have a value. By default, a cell that
            the fill left empty stays empty.
    """

    def __init__(
        self,
        filled: Filled,
        rows: slice = slice(None),
        doubts: Doubts | None = None,
        wanted: Mask | None = None,
    ) -> None:
        self._measured, self._rows = filled.measured, rows
        self.doubts = doubts or Doubts.of(filled)
        trusted = filled.without(self.doubts.is_any)
        self.is_long = np.isnan(trusted.value)
        if wanted is None:
            wanted = np.zeros_like(self.is_long)
            wanted[rows] = self.doubts.is_any[rows]
        else:
            gap_steps = run_lengths(np.isnan(filled.measured) | self.doubts.is_broken)
            self.is_long |= gap_steps > filled.panel.steps_in(24 * LONG_GAP_DAYS)
        self.is_long &= wanted
        estimates = np.where(self.is_long, np.nan, trusted.estimates.value)
        self._short = replace(trusted, estimates=replace(trusted.estimates, value=estimates))
        self._long_gaps = LongGaps(trusted.panel, self._short.value, self.is_long)

    @cached_property
    def is_left_empty(self) -> Mask:
        """Over all the record's rows, like `is_long`: wanted cells that could not be drawn."""
        return self.is_long & ~self._long_gaps.is_drawn

    @cached_property
    def in_episode(self) -> Mask:
        return self._long_gaps.in_episode

    @cached_property
    def value(self) -> Floats:
        """The likeliest value of each cell. An unsure reading is kept."""
        plane = self._short.value[self._rows].copy()
        self._long_gaps.complete(plane, self._rows.start or 0)
        return self._with_unsure(plane)

    def plane(self, seed: int, draw: int) -> Floats:
        """One completed copy, time × series. It depends on the seed and on its number alone."""
        plane = self._sampler.plane(seed, draw)
        first_minute = int(self._short.panel.start.astype("M8[m]").astype(np.int64)) % 2**32
        rng = np.random.default_rng([seed, draw, first_minute])
        self._long_gaps.complete(plane, self._rows.start or 0, rng)
        return self._with_unsure(plane) if draw % 2 else plane

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self._short, self._rows)

    @cached_property
    def _unsure_cells(self) -> tuple[np.ndarray, ...]:
        return self.doubts.is_unsure[self._rows].nonzero()

    def _with_unsure(self, plane: Floats) -> Floats:
        plane[self._unsure_cells] = self._measured[self._rows][self._unsure_cells]
        return plane

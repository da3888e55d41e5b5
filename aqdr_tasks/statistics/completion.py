"""What statistics are made from: a filled panel with its faults redrawn, and copies of it.

A stuck or dead run is drawn like a gap. A reading that may be a fault or may be real is kept in
the odd draws and drawn in the even ones, so that an interval covers both cases.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.flags import BROKEN, DOUBTFUL, UNSURE
from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.core.runs import run_lengths
from aqdr_tasks.impute.draws import Sampler
from aqdr_tasks.impute.long_gaps import LongGaps
from aqdr_tasks.impute.screening.hindsight import find_long_faults

LONG_GAP_DAYS = 28  # the draws of estimates are calibrated on gaps up to this long


@dataclass(frozen=True)
class Doubts:
    is_broken: Mask  # the measurements of stuck or dead monitors
    is_unsure: Mask  # those that may be faults or may be real

    @classmethod
    def flagged(cls, filled: Filled) -> Self:
        is_broken = filled.is_flagged(BROKEN)
        return cls(is_broken, filled.is_flagged(UNSURE) & ~is_broken)

    @classmethod
    def in_hindsight(cls, filled: Filled) -> Self:
        """Those, and the faults that last for longer than screening remembers."""
        flagged, (is_broken, is_unsure) = cls.flagged(filled), find_long_faults(filled)
        is_broken |= flagged.is_broken
        return cls(is_broken, (is_unsure | flagged.is_unsure) & ~is_broken)

    @classmethod
    def none(cls, filled: Filled) -> Self:
        return cls(*np.zeros((2, *filled.flags.shape), bool))

    @cached_property
    def is_any(self) -> Mask:
        return self.is_broken | self.is_unsure


class Completion:
    """The likeliest values of a record, and draws of them.

    Args:
        filled: The record. Any estimates that it has of doubtful readings are used.
        doubts: The readings to redraw.
        rows: Those that `value` and a plane hold; by default, all. The rest still inform them.
        wanted: For yearly figures, the cells that must all have a value. By default, a cell that
            the fill left empty stays empty.
    """

    def __init__(
        self,
        filled: Filled,
        doubts: Doubts,
        rows: slice = slice(None),
        wanted: Mask | None = None,
    ) -> None:
        self._measured, self._rows = filled.measured, rows
        trusted = filled.without(doubts.is_any)
        self.doubts, self.is_long = doubts, np.isnan(trusted.value)
        is_gap = np.isnan(trusted.measured)
        # The estimates beside a doubtful reading that informed them cannot be trusted either.
        if (has_informed := doubts.is_any & ~filled.is_flagged(DOUBTFUL)).any():
            self.is_long |= run_lengths(is_gap) != run_lengths(is_gap & ~has_informed)
        # Estimates are too sure of a whole day that no station saw, as in 1-in-3 sampling.
        is_silent = np.asarray(is_gap[:, filled.panel.is_target].all(axis=1))
        is_unseen = is_gap & (run_lengths(is_silent) >= filled.panel.steps_in(24))[:, None]
        if wanted is None:
            wanted = np.zeros_like(is_gap)
            wanted[rows] = (doubts.is_any | ~np.isnan(filled.value))[rows]
            self.is_long |= is_unseen & doubts.is_any
        else:
            self.is_long |= is_unseen
            self.is_long |= run_lengths(is_gap) > filled.panel.steps_in(24 * LONG_GAP_DAYS)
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

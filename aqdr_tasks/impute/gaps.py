"""Where each cell to be filled lies in its gap, and what was measured around it."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from aqdr_tasks.core.panel import Floats, Indices, Mask

NO_END_STEPS = 1000  # stands for the distance to an end that the panel does not hold


@dataclass(frozen=True)
class GapCells:
    """A list of missing cells. Each array but `seen` has one entry per cell.

    A *plane* is an array of time × series, from which the methods pick each cell's number.
    """

    seen: Mask  # a plane
    rows: Indices
    columns: Indices
    before: Indices  # the row of the measurement before; of the one after, if there is none
    after: Indices
    since: Indices  # steps from the measurement before
    until: Indices

    @classmethod
    def of(cls, seen: Mask, wanted: Mask) -> Self:
        rows, columns = wanted.nonzero()
        counter = np.arange(len(seen), dtype=np.int32)[:, None]
        last = np.maximum.accumulate(np.where(seen, counter, -1))[rows, columns]
        next_ = np.minimum.accumulate(np.where(seen, counter, len(seen))[::-1])[::-1][rows, columns]
        has_last, has_next = last >= 0, next_ < len(seen)
        return cls(
            seen,
            rows,
            columns,
            before=np.where(has_last, last, np.where(has_next, next_, rows)),
            after=np.where(has_next, next_, np.where(has_last, last, rows)),
            since=np.where(has_last, rows - last, NO_END_STEPS).clip(max=NO_END_STEPS),
            until=np.where(has_next, next_ - rows, NO_END_STEPS).clip(max=NO_END_STEPS),
        )

    def __getitem__(self, part: slice) -> Self:
        return type(self)(
            self.seen, *(getattr(self, field.name)[part] for field in fields(self)[1:])
        )

    def in_columns(self, columns: Indices) -> Self:
        """The same rows of other series."""
        return replace(self, columns=columns)

    @cached_property
    def progress(self) -> Floats:
        """From 0 at the start of the gap to 1 at its end."""
        return np.divide(self.since, self.since + self.until, dtype=np.float32)

    def at(self, plane: np.ndarray, shift: int = 0) -> np.ndarray:
        """`plane`, `shift` steps after each cell."""
        if not shift and plane.flags.c_contiguous and plane.shape[1] == self.seen.shape[1]:
            return plane.take(self._flat[0])
        return self.in_rows(plane, self.rows + shift)

    def in_rows(self, plane: np.ndarray, rows: Indices) -> np.ndarray:
        return plane.take(
            np.minimum(np.maximum(rows, 0), len(plane) - 1) * plane.shape[1] + self.columns
        )

    def ends(self, plane: Floats) -> Floats:
        return plane.take(self._flat[1:])

    def line(self, plane: Floats) -> Floats:
        """`plane`, interpolated between the ends of each cell's gap."""
        first, last = self.ends(plane)
        return first + self.progress * (last - first)

    def means(self, plane: Floats, *reaches: int, usual: float = 0) -> list[Floats]:
        """Of `plane` over the measured rows within each reach, with one more at `usual`."""
        totals = running_totals(np.where(self.seen, plane, 0)), running_totals(self.seen)
        means = []
        for reach in reaches:
            total, count = (self.at(part, reach + 1) - self.at(part, -reach) for part in totals)
            means.append((total + usual) / (count + 1))
        return means

    def windows(self, steps: int) -> Callable[[Floats], Floats]:
        """From `running_totals` to 2 × cells: the sums over `steps` before and after the gap."""
        before = np.minimum(self.before + 1, self.rows)
        after = np.maximum(self.after, self.rows)
        return self._sums(np.array([before - steps, after]), np.array([before, after + steps]), 1)

    def same_phase(self, period: int, cycles: int) -> Callable[[Floats], Floats]:
        """From `running_totals` by `period` to sums at the same phase, around the gap."""
        back = (self.rows - np.minimum(self.before, self.rows)) // period + cycles
        ahead = (np.maximum(self.after, self.rows) - self.rows) // period + cycles
        first = self.rows - period * np.minimum(back, self.rows // period)
        stop = self.rows + period * (
            1 + np.minimum(ahead, (len(self.seen) - 1 - self.rows) // period)
        )
        return self._sums(first, stop, period)

    def _sums(self, first: Indices, stop: Indices, period: int) -> Callable[[Floats], Floats]:
        width, end = self.seen.shape[1], len(self.seen) + period - 1
        first, stop = (rows.clip(0, end) * width + self.columns for rows in (first, stop))
        return lambda totals: totals.take(stop) - totals.take(first)

    @cached_property
    def _flat(self) -> Indices:
        return np.array([self.rows, self.before, self.after]) * self.seen.shape[1] + self.columns


def running_totals(plane: np.ndarray, period: int = 1) -> Floats:
    """Row r holds the sum of the plane's rows r − period, r − 2 × period and so on."""
    rows, width = plane.shape
    totals = np.zeros((period * (-(-rows // period) + 1), width), np.float32)
    totals[period : period + rows] = plane
    by_cycle = totals.reshape(-1, period * width)
    np.cumsum(by_cycle, axis=0, out=by_cycle)
    return totals

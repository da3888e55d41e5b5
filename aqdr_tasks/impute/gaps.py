"""Where each cell to be filled lies in its gap, and what was measured around it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.solvers.problem import Indices

NO_END_HOURS = 500  # stands for the distance to an end that the window does not hold


@dataclass(frozen=True)
class GapCells:
    """A list of missing cells. Each array but `seen` has one entry per cell."""

    seen: Mask  # hours × series
    rows: Indices
    columns: Indices
    before: Indices  # the row of the measurement before; of the one after, if there is none
    after: Indices
    since: Indices  # hours from the measurement before
    until: Indices

    @classmethod
    def of(cls, seen: Mask, wanted: Mask) -> Self:
        rows, columns = wanted.nonzero()
        hours = len(seen)
        counter = np.arange(hours, dtype=np.int32)[:, None]
        last = np.maximum.accumulate(np.where(seen, counter, -1))[rows, columns]
        next_ = np.minimum.accumulate(np.where(seen, counter, hours)[::-1])[::-1][rows, columns]
        has_last, has_next = last >= 0, next_ < hours
        return cls(
            seen,
            rows,
            columns,
            before=np.where(has_last, last, np.where(has_next, next_, rows)),
            after=np.where(has_next, next_, np.where(has_last, last, rows)),
            since=np.where(has_last, rows - last, NO_END_HOURS).clip(max=NO_END_HOURS),
            until=np.where(has_next, next_ - rows, NO_END_HOURS).clip(max=NO_END_HOURS),
        )

    @cached_property
    def progress(self) -> Floats:
        """From 0 at the start of the gap to 1 at its end."""
        return self.since / (self.since + self.until)

    def at(self, plane: np.ndarray, shift: int = 0, columns: Indices | None = None) -> np.ndarray:
        """`plane`, `shift` hours after each cell, in the cell's own column or in `columns`."""
        rows = (self.rows + shift).clip(0, len(plane) - 1) if shift else self.rows
        return plane[rows, self.columns if columns is None else columns]

    def ends(self, plane: Floats, columns: Indices | None = None) -> tuple[Floats, Floats]:
        columns = self.columns if columns is None else columns
        return plane[self.before, columns], plane[self.after, columns]

    def line(self, plane: Floats, columns: Indices | None = None) -> Floats:
        """`plane`, interpolated between the ends of each cell's gap."""
        first, last = self.ends(plane, columns)
        return first + self.progress * (last - first)

    def means(self, plane: Floats, *reaches: int, usual: float = 0) -> list[Floats]:
        """Of `plane` over the measured hours within each reach, with one more at `usual`."""
        totals = np.zeros((2, len(plane) + 1, self.seen.shape[1]))
        np.cumsum([np.where(self.seen, plane, 0), self.seen], axis=1, out=totals[:, 1:])
        means = []
        for reach in reaches:
            total, count = (self.at(part, reach + 1) - self.at(part, -reach) for part in totals)
            means.append((total + usual) / (count + 1))
        return means

"""The result of a fill. Files, published tables, statistics and the report all take it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.flags import Flag
from aqdr_tasks.core.panel import Floats, Mask, Panel

STATUSES = ("measured", "imputed", "missing")


class Unfilled(IntEnum):
    """Why a gap has no estimate. Published in lower case."""

    NO_RECENT_MEASUREMENT = 1
    NETWORK_SILENT = 2
    NO_SUPPORT = 3
    GAP_TOO_LONG = 4


@dataclass(frozen=True)
class Estimates:
    """Arrays shaped like a panel's values, set only at the cells that were estimated."""

    value: Floats
    lower: Floats  # with `upper`, the 90% interval
    upper: Floats
    method: NDArray[np.int8]  # an index in `method_names`; -1 where there is no estimate
    method_names: tuple[str, ...]
    notes: tuple[str, ...] = ()  # solver trouble, and the method that stood in

    @property
    def band(self) -> Floats:
        """(lower, value, upper) × time × series."""
        return np.array([self.lower, self.value, self.upper])


@dataclass(frozen=True)
class Filled:
    """A panel with its gaps filled. Every array is time × series."""

    panel: Panel  # its values are the accepted measurements
    reported: Floats  # every number as it came, even if it was set aside
    flags: NDArray[np.uint16]  # of `Flag`
    estimates: Estimates
    gap_steps: NDArray[np.int32]  # the length of the gap that a cell lies in; 0 outside gaps
    unfilled: NDArray[np.int8]  # of `Unfilled`; 0 where measured or estimated

    @property
    def measured(self) -> Floats:
        return self.panel.values

    def is_flagged(self, flags: Flag) -> Mask:
        return (self.flags & np.uint16(flags.value)) > 0

    def without(self, cells: Mask) -> "Filled":
        """With these measurements made gaps, in which any estimates of them stand."""
        if not cells.any():
            return self
        return replace(
            self, panel=replace(self.panel, values=np.where(cells, np.nan, self.measured))
        )

    def part(self, rows: slice, series: int | None = None) -> "Filled":
        """These rows of the first so many series; by default, of all."""
        count = len(self.panel.series)
        is_kept = np.arange(count) < (count if series is None else series)
        panel = self.panel.rows(rows.start or 0, rows.stop).columns(is_kept)
        return self.reshaped(panel, lambda cells, _: cells[rows, :series])

    def padded(self, before: int, after: int) -> "Filled":
        """With so many empty rows at either end."""
        if not before and not after:
            return self

        def pad(cells: np.ndarray, empty: float) -> np.ndarray:
            return np.pad(cells, [(before, after), (0, 0)], constant_values=empty)

        start = self.panel.start - before * self.panel.step
        return self.reshaped(
            replace(self.panel, start=start, values=pad(self.measured, np.nan)), pad
        )

    def reshaped(self, panel: Panel, change: Callable[[Any, float], np.ndarray]) -> "Filled":
        """`change` takes each array, with what stands for nothing in it."""
        found = self.estimates
        value, lower, upper = (
            change(one, np.nan) for one in (found.value, found.lower, found.upper)
        )
        return Filled(
            panel,
            change(self.reported, np.nan),
            change(self.flags, 0),
            replace(found, value=value, lower=lower, upper=upper, method=change(found.method, -1)),
            change(self.gap_steps, 0),
            change(self.unfilled, 0),
        )

    @cached_property
    def value(self) -> Floats:
        """The measurement, else the estimate."""
        return np.where(np.isnan(self.measured), self.estimates.value, self.measured)

    @cached_property
    def status(self) -> NDArray[np.int8]:
        """An index in `STATUSES`."""
        return np.isnan(self.measured).astype(np.int8) + np.isnan(self.value)

"""The result of a fill. Files, published tables, statistics and the report all take it."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.panel import Floats, Panel

STATUSES = ("measured", "imputed", "missing")


class Unfilled(IntEnum):
    """Why a gap has no estimate. Published in lower case."""

    NO_RECENT_MEASUREMENT = 1
    NETWORK_SILENT = 2
    NO_SUPPORT = 3
    GAP_TOO_LONG = 4


@dataclass(frozen=True)
class Estimates:
    """Arrays shaped like a panel's values, set only at the gaps that were filled."""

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

    def part(self, rows: slice, series: int) -> "Filled":
        """These rows of the first so many series."""
        cells, found = np.s_[rows, :series], self.estimates
        panel = self.panel.rows(rows.start, rows.stop).columns(
            np.arange(len(self.panel.series)) < series
        )
        estimates = replace(
            found,
            **{name: getattr(found, name)[cells] for name in ("value", "lower", "upper", "method")},
        )
        return Filled(
            panel,
            self.reported[cells],
            self.flags[cells],
            estimates,
            self.gap_steps[cells],
            self.unfilled[cells],
        )

    @cached_property
    def value(self) -> Floats:
        """The measurement, else the estimate."""
        return np.where(np.isnan(self.measured), self.estimates.value, self.measured)

    @cached_property
    def status(self) -> NDArray[np.int8]:
        """An index in `STATUSES`."""
        return np.isnan(self.measured).astype(np.int8) + np.isnan(self.value)

"""The result of a fill. Files, published tables, statistics and the report all take it."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Estimates:
    """Arrays shaped like a panel's values, set only at the gaps that were filled."""

    value: Floats
    lower: Floats  # with `upper`, the 90% interval
    upper: Floats
    method: NDArray[np.int8]  # an index in `method_names`; -1 where there is no estimate
    method_names: tuple[str, ...]
    notes: tuple[str, ...] = ()  # solver trouble, and the method that stood in


@dataclass(frozen=True)
class Filled:
    """A panel with its gaps filled. Every array is time × series."""

    panel: Panel  # its values are the accepted measurements
    reported: Floats  # every number as it came, even if it was set aside
    flags: NDArray[np.uint16]  # of `Flag`
    estimates: Estimates
    gap_hours: NDArray[np.int32]  # the length of the gap that a cell lies in; 0 outside gaps
    unfilled: NDArray[np.int8]  # of `Unfilled`; 0 where measured or estimated

    @property
    def measured(self) -> Floats:
        return self.panel.values

    @cached_property
    def value(self) -> Floats:
        """The measurement, else the estimate."""
        return np.where(np.isnan(self.measured), self.estimates.value, self.measured)

    @cached_property
    def status(self) -> NDArray[np.int8]:
        """An index in `STATUSES`."""
        return np.isnan(self.measured).astype(np.int8) + np.isnan(self.value)

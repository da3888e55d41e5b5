"""What is known of each monitor-hour: the input of every published table."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.flags import BROKEN, Flag
from aqdr_tasks.core.panel import Floats, Mask


class Cause(IntEnum):
    """Why an hour has no measurement. Published in lower case."""

    NOT_REPORTED = 0
    VALIDATED_BLANK = 1
    REJECTED = 2
    WITHDRAWN = 3
    NOT_FETCHED = 4


@dataclass(frozen=True)
class Cells:
    """Arrays of hours × `stations.POLLUTANT_SERIES`: 18 stations, each with its 6 pollutants."""

    filled: Filled
    in_operation: Mask  # only these cells are published
    validated: Mask  # only a measurement can be
    causes: NDArray[np.int8]  # of `Cause`, where there is no measurement
    settled: Mask
    is_final: bool = True  # whether routine runs will no longer revise the estimates

    @property
    def hours(self) -> NDArray[np.datetime64]:
        return self.filled.panel.times.astype("M8[h]")

    @property
    def measured(self) -> Floats:
        return self.filled.measured

    @cached_property
    def sound(self) -> Filled:
        """With each stuck or dead run made a gap, as the daily statistics and the AQHI take it."""
        return self.filled.without(self.filled.is_flagged(BROKEN))

    @property
    def value(self) -> Floats:
        """The sound measurement, else the estimate."""
        return np.where(self.in_operation, self.sound.value, np.nan)

    def is_settled_despite(self, doubts: Flag) -> Mask:
        """For a figure that redraws such readings, and so waits for the estimates."""
        return self.settled & (self.is_final | ~self.filled.is_flagged(doubts))

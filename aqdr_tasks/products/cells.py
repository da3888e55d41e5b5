"""What is known of each monitor-hour: the input of every published table."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.filled import Estimates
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

    start: np.datetime64  # the first hour
    in_operation: Mask  # only these cells are published
    reported: Floats  # EPD's number, even if rejected
    measured: Floats  # the accepted measurement
    validated: Mask  # only a measurement can be
    causes: NDArray[np.int8]  # of `Cause`, where there is no measurement
    flags: NDArray[np.uint16]  # of `Flag`
    gap_hours: NDArray[np.int32]  # 0 where measured
    unfilled: NDArray[np.int8]  # of `Unfilled`; 0 where measured or estimated
    estimates: Estimates
    settled: Mask  # per hour

    @property
    def hours(self) -> NDArray[np.datetime64]:
        return self.start + np.arange(len(self.measured)).astype("m8[h]")

    @property
    def value(self) -> Floats:
        return np.where(np.isnan(self.measured), self.estimates.value, self.measured)

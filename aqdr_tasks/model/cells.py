"""What is known of each monitor-hour: the input of every published table."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag, auto

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.model.panel import Estimates, Floats, Mask


class Flag(IntFlag):
    """Quality checks. Published in lower case."""

    OUT_OF_RANGE = auto()
    NETWORK_ZERO = auto()
    NETWORK_FROZEN = auto()
    FLATLINE = auto()
    SPIKE = auto()
    PM25_ABOVE_PM10 = auto()


IMPOSSIBLE = Flag.OUT_OF_RANGE | Flag.NETWORK_ZERO  # the only flags that reject a reading


class Unfilled(IntEnum):
    """Why a gap has no estimate. Published in lower case."""

    NO_RECENT_MEASUREMENT = 1
    NETWORK_SILENT = 2
    NO_SUPPORT = 3


@dataclass(frozen=True)
class Cells:
    """Arrays of hours × `stations.POLLUTANT_SERIES`: 18 stations, each with its 6 pollutants."""

    start: np.datetime64  # the first hour
    in_operation: Mask  # only these cells are published
    reported: Floats  # EPD's number, even if rejected
    measured: Floats  # the accepted measurement
    validated: Mask
    flags: NDArray[np.uint8]  # of `Flag`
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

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
    DEAD = auto()
    LOGGER_CODE = auto()
    INVALID = auto()


# These make a reading a gap.
REJECTED = Flag.OUT_OF_RANGE | Flag.NETWORK_ZERO | Flag.LOGGER_CODE | Flag.INVALID
# These leave it a measurement, but keep it from informing an estimate.
DOUBTFUL = Flag.NETWORK_FROZEN | Flag.FLATLINE | Flag.SPIKE | Flag.DEAD
FLAG_NAMES = tuple(name.lower() for name in Flag.__members__)


def name_flags(flags: NDArray[np.uint16]) -> tuple[NDArray[np.intp], list[str]]:
    """Each cell's index among the names of the sets of flags that occur; -1 for no flag."""
    sets = np.unique(flags[flags > 0])
    names = [",".join(n for bit, n in enumerate(FLAG_NAMES) if one >> bit & 1) for one in sets]
    return np.where(flags > 0, np.searchsorted(sets, flags), -1), names


class Cause(IntEnum):
    """Why an hour has no measurement. Published in lower case."""

    NOT_REPORTED = 0
    VALIDATED_BLANK = 1
    REJECTED = 2
    WITHDRAWN = 3
    NOT_FETCHED = 4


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

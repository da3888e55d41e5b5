"""The flags that screening raises."""

from enum import IntFlag, auto

import numpy as np
from numpy.typing import NDArray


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
    SUSPECT = auto()


# These make a reading a gap.
REJECTED = Flag.OUT_OF_RANGE | Flag.NETWORK_ZERO | Flag.LOGGER_CODE | Flag.INVALID
# These leave it a measurement, but one of a broken monitor. Statistics redraw it like a gap.
BROKEN = Flag.NETWORK_FROZEN | Flag.FLATLINE | Flag.DEAD
# These may be faults or may be real. The interval of a statistic covers both cases.
UNSURE = Flag.SPIKE | Flag.SUSPECT
# These keep a measurement from informing an estimate.
DOUBTFUL = BROKEN | Flag.SPIKE
FLAG_NAMES = tuple(name.lower() for name in Flag.__members__)


def name_flags(flags: NDArray[np.uint16]) -> tuple[NDArray[np.intp], list[str]]:
    """Each cell's index among the names of the sets of flags that occur; -1 for no flag."""
    sets = np.unique(flags[flags > 0])
    names = [",".join(n for bit, n in enumerate(FLAG_NAMES) if one >> bit & 1) for one in sets]
    return np.where(flags > 0, np.searchsorted(sets, flags), -1), names

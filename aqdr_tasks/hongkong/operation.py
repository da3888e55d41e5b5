"""When each monitor is in operation, and so has rows."""

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.core.runs import since_last
from aqdr_tasks.hongkong.readings import Origin
from aqdr_tasks.hongkong.stations import EPD_STATIONS, POLLUTANTS

FEED_MEMORY_DAYS = 30  # how long a monitor that the live feed listed is taken to go on

_EXISTS = np.array([p in station.pollutants for station in EPD_STATIONS for p in POLLUTANTS])
_OPENED = np.array([station.opened or "1970-01-01" for station in EPD_STATIONS], "M8[D]")


def is_open(start: np.datetime64, hours: int) -> Mask:
    """Hours × EPD stations, from the day on which each opened."""
    return (start + np.arange(hours).astype("m8[h]"))[:, None] >= _OPENED


def in_operation(start: np.datetime64, reported: Floats, origins: NDArray[np.int8]) -> Mask:
    """Hours × `POLLUTANT_SERIES` in which a monitor exists, whether or not it has a value.

    A number proves a monitor, and so does a blank unless the station is known to lack it. The
    feed covers the whole network, so silence after it is an outage. A file covers only its own
    span, and nothing is assumed beyond it.
    """
    can_be_blank = _EXISTS & is_open(start, len(reported)).repeat(len(POLLUTANTS), axis=1)
    is_listed = ~np.isnan(reported) | ((origins != Origin.NOTHING) & can_be_blank)
    is_in_feed = is_listed & ((origins == Origin.FEED) | (origins == Origin.FEED_BLANK))
    return is_listed | (since_last(is_in_feed) <= 24 * FEED_MEMORY_DAYS)

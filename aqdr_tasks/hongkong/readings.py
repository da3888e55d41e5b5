"""Readings: what every parser yields, and the rank that decides which of two wins."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

# `withdraws` is set on a dash with which EPD takes back any number of an earlier document.
READING = np.dtype(
    [("series", "i2"), ("end", "M8[m]"), ("value", "f8"), ("rank", "i8"), ("withdraws", "?")]
)


class Origin(IntEnum):
    """Where a reading is from, weakest first. A blank says that the monitor was in operation."""

    NOTHING = 0
    TABLE_BLANK = 1
    FEED_BLANK = 2
    TABLE = 3  # a number, or a blank that withdraws an earlier table's
    FEED = 4
    VALIDATED = 5  # a number, or a blank that withdraws one


# A rank has three parts, strongest first: the origin, the minute at which the document says that it
# was issued, and the minute at which it was captured. Eight digits of minutes last until 2160.
# A table has no capture. Its last part is twice the millisecond at which it was issued, plus one
# for a number that it marks as invalid.
RANKS_PER_ISSUE = 10**8
RANKS_PER_ORIGIN = 10**16
UNDATED = np.datetime64(0, "m")


def make_readings(
    series: ArrayLike,
    end: ArrayLike,
    value: ArrayLike,
    origin: Origin,
    issued: np.datetime64 = UNDATED,
    is_invalid: ArrayLike = False,
) -> NDArray[np.void]:
    """Pack one document's readings into an array of `READING`.

    `series` holds places in `stations.SERIES`; `end` the Hong Kong minutes at which the periods
    end; `value` numbers in the units of `stations`, with NaN for a blank. Among readings of one
    `origin`, the one `issued` later wins. Only a table can mark a number as invalid.
    """
    value = np.asarray(value, dtype=float)
    readings = np.zeros(len(value), READING)
    readings["series"], readings["end"], readings["value"] = series, end, value
    readings["rank"] = np.where(np.isnan(value), *_ranks(origin, issued)) + is_invalid
    return readings


@lru_cache(maxsize=4)
def _ranks(origin: Origin, issued: np.datetime64) -> tuple[int, int]:
    """Those of a blank and of a number."""
    minute, millisecond = divmod(int(issued.astype("M8[ms]").astype(int)), 60_000)
    dated = minute * RANKS_PER_ISSUE + 2 * millisecond
    blank = Origin.FEED_BLANK if origin is Origin.FEED else origin
    return blank * RANKS_PER_ORIGIN + dated, origin * RANKS_PER_ORIGIN + dated


# numpy copies records field by field, but opaque bytes several times quicker.
_OPAQUE = np.dtype((np.void, READING.itemsize))


def join_readings(parts: list[NDArray[np.void]]) -> NDArray[np.void]:
    return np.concatenate([np.empty(0, _OPAQUE), *(p.view(_OPAQUE) for p in parts)]).view(READING)


def choose_readings(readings: NDArray[np.void], keep: NDArray[np.bool_]) -> NDArray[np.void]:
    return readings.view(_OPAQUE)[keep].view(READING)


@dataclass(frozen=True)
class Parsed:
    """A document's readings, and what was left out of them."""

    readings: NDArray[np.void]
    unknown_stations: frozenset[str] = frozenset()
    problems: tuple[str, ...] = ()  # each names the file, the place and the cause
    broke_parser: bool = False

"""Time. Inside the pipeline, a `datetime64` is Hong Kong wall-clock time.

Its unit says what it is: an hour (labelled by its start), a day or a month. Readings are the
exception: like the agencies, they are stamped with the minute at which their period ends.
"""

from datetime import date, datetime, timedelta, timezone
from typing import Literal

import numpy as np
from numpy.typing import NDArray

HKT = timezone(timedelta(hours=8), "HKT")  # no daylight saving since 1979
HOUR = np.timedelta64(1, "h")
DAY = np.timedelta64(1, "D")
MONTH = np.timedelta64(1, "M")
EARLIEST_DAY = np.datetime64("1983-01-01")  # the year of EPD's first stations


def wall_clock(moment: datetime, unit: Literal["m", "ms"] = "m") -> np.datetime64:
    """The Hong Kong minute, or millisecond, of a moment. One without a zone is Hong Kong time."""
    if moment.tzinfo is not None:
        moment = moment.astimezone(HKT)
    return np.datetime64(moment.replace(tzinfo=None), unit)


def hong_kong_day(moment: datetime) -> date:
    return moment_of(wall_clock(moment)).date()


def moment_of(time: np.datetime64) -> datetime:
    """The zoned `datetime` at which a Hong Kong minute, hour, day or month starts."""
    return time.astype("M8[m]").item().replace(tzinfo=HKT)


def to_utc(times: NDArray[np.datetime64]) -> NDArray[np.datetime64]:
    """Hong Kong times as UTC microseconds, which is how they are published."""
    return (times - 8 * HOUR).astype("M8[us]")


def hour_of(time: np.datetime64) -> np.datetime64:
    return time.astype("M8[h]")


def day_of(time: np.datetime64) -> np.datetime64:
    return time.astype("M8[D]")


def month_of(time: np.datetime64) -> np.datetime64:
    return time.astype("M8[M]")


def hours_between(start: np.datetime64, stop: np.datetime64) -> int:
    return int((hour_of(stop) - hour_of(start)) // HOUR)


def months_spanning(first: np.datetime64, last: np.datetime64) -> list[np.datetime64]:
    """Every month from that of `first` to that of `last`, both included."""
    return list(np.arange(month_of(first), month_of(last) + MONTH))

"""The range of days that `--start` and `--end` ask for, and zones of one offset."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Self, SupportsInt

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.errors import InputError

Day = date | str | np.datetime64 | None


@dataclass(frozen=True)
class DayRange:
    first: date = date.min
    last: date = date.max  # included

    @classmethod
    def of(cls, start: Day, end: Day, zone: tzinfo | None = None) -> Self:
        """A zoned time counts as the day that it starts in `zone`."""
        first, last = _read_day(start, date.min, zone), _read_day(end, date.max, zone)
        if first > last:
            raise InputError(f"The start, {first}, is after the end, {last}. Swap them.")
        return cls(first, last)

    def holds(self, times: NDArray[np.datetime64]) -> NDArray[np.bool_]:
        days = times.astype("M8[D]")
        return (days >= np.datetime64(self.first)) & (days <= np.datetime64(self.last))

    def rows(self, times: NDArray[np.datetime64]) -> slice:
        """Those among rising times. A range that holds none of them is an error."""
        held = np.flatnonzero(self.holds(times))
        if not len(held):
            first, last = times[[0, -1]].astype("M8[D]")
            raise InputError(f"The table runs from {first} to {last}. Ask for days among those.")
        return slice(int(held[0]), int(held[-1]) + 1)


def fixed_zone(seconds_east: SupportsInt) -> timezone:
    return timezone(timedelta(seconds=int(seconds_east)))


def _read_day(given: Day, default: date, zone: tzinfo | None) -> date:
    if given is None:
        return default
    try:
        moment = datetime.fromisoformat(str(given))
    except ValueError:
        raise InputError(f"{given!r} is not a date like 2026-09-17.") from None
    moment = moment.astimezone(zone) if moment.tzinfo and zone else moment
    if moment.time() != time.min:
        raise InputError(f"{given} is a time. Give a whole day, like {moment.date()}.")
    return moment.date()

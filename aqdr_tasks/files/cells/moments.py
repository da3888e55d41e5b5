"""The moment that each row stands for, on a table's `Clock`."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Indices, Mask
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.cells.column import group_rows
from aqdr_tasks.files.cells.labels import read_keys
from aqdr_tasks.files.cells.spellings import read_offset
from aqdr_tasks.files.cells.stamps import DAY, HOUR, Seconds, read_stamps, refuse_time
from aqdr_tasks.files.cells.table import Table, once_per_table
from aqdr_tasks.files.description import Clock, Keys


@dataclass(frozen=True)
class Moments:
    """Each array but `codes` has an entry for each distinct moment."""

    codes: Indices  # per row
    wall: Seconds
    offset: Seconds | None  # east of UTC, where it is known
    follows_clock: bool  # through daylight saving, as steps of a day or of several hours may

    @property
    def instants(self) -> Seconds:
        """On the line along which the steps are even."""
        return self.wall if self.offset is None or self.follows_clock else self.wall - self.offset


@once_per_table
def read_moments(table: Table, clock: Clock, keys: Keys) -> Moments:
    stamps = read_stamps(table, clock.columns.value)
    codes, wall, offset = stamps.codes, stamps.wall, stamps.offset
    step = np.gcd.reduce(wall - wall[0])
    if clock.utc:
        utc = read_stamps(table, clock.utc)
        codes, rows = group_rows(stamps.codes, utc.codes)
        wall = wall[stamps.codes[rows]]
        offset = wall - utc.wall[utc.codes[rows]]
    elif clock.offset_column:
        column = table[clock.offset_column]
        codes, rows = group_rows(stamps.codes, column.codes)
        wall = wall[stamps.codes[rows]]
        offset = np.array([*map(read_offset, column.texts)])[column.codes[rows]]
    elif clock.offset:
        offset = np.full_like(wall, clock.offset.value)
    elif offset is None and clock.zone and stamps.has_clock and step < DAY:
        offset = np.full_like(wall, standard_offset(clock.zone.value, wall[0]))
        if clock.follows_zone:
            # When clocks go back, a series' earlier row for the repeated hour is in summer time.
            rows = np.flatnonzero(localise(wall - clock.lag, clock.zone.value, "NaT").isna()[codes])
            twice = pd.MultiIndex.from_arrays([read_keys(table, keys)[0][rows], wall[codes[rows]]])
            is_rising = wall[codes[0]] <= wall[codes[-1]]
            is_winter = np.zeros(len(codes), np.int8)
            is_winter[rows] = twice.duplicated(keep="first" if is_rising else "last")
            codes, rows = group_rows(codes, is_winter)
            wall = wall[stamps.codes[rows]]
            offset = (
                wall
                - clock.lag
                - localise(wall - clock.lag, clock.zone.value, is_winter[rows] == 0).asi8
            )
    return Moments(codes, wall, offset, bool(step > HOUR))


def localise(wall: Seconds, zone: str, is_summer: Mask | bool | str) -> pd.DatetimeIndex:
    """NaT where the clocks skipped a time."""
    is_summer = np.full(len(wall), is_summer) if isinstance(is_summer, bool) else is_summer
    return pd.DatetimeIndex(wall.astype("M8[s]")).tz_localize(find_zone(zone), is_summer, "NaT")


def standard_offset(zone: str, second: int) -> int:
    """In the year of that second from 1970."""
    year = np.datetime64(int(second), "s").item().year
    seasons = (datetime(year, month, 1, tzinfo=find_zone(zone)).utcoffset() for month in (1, 7))
    return int(min(offset.total_seconds() for offset in seasons if offset is not None))


def find_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"{name!r} is not a time zone. Give one like Europe/London.") from None


def check_span(table: Table, clock: Clock) -> None:
    stamps, years = read_stamps(table, clock.columns.value), size_limits.MAX_SPAN_YEARS
    if stamps.wall.min() > np.datetime64("2200", "s").astype(np.int64):
        cause = "is not of our age. Take 543 from a year of the Buddhist era."
        raise refuse_time(table, clock.columns.value.all, stamps.codes >= 0, cause)
    if np.ptp(stamps.wall) > years * 365.25 * DAY:
        furthest = np.abs(stamps.wall - np.median(stamps.wall)).argmax()
        cause = f"makes the table span over {years} years. Is its year mistyped?"
        raise refuse_time(table, clock.columns.value.all, stamps.codes == furthest, cause)

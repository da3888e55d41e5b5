"""Which columns give a table's times, and the hour of each row."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Indices
from aqdr_tasks.files import headings, size_limits
from aqdr_tasks.files.spellings import read_zone
from aqdr_tasks.files.stamps import (
    SECONDS_PER_DAY,
    Seconds,
    Stamps,
    read_clocks,
    read_stamps,
    split_days,
)
from aqdr_tasks.files.table import Table, first_row

_HOURS_PER_YEAR = 8766
_STRAY_HOURS = 300 * 24  # a lone hour or day this far from all the others has a mistyped year
_CLOCK_ALONE = re.compile(r"\d{1,4}|\d\d?[:.]\d\d?([:.]\d\d)? ?([AP]M)?|\d\d? ?[AP]M", re.I)


@dataclass(frozen=True)
class Times:
    columns: tuple[str, ...]
    hour: Indices  # per row: hours since the earliest
    start: np.datetime64  # the earliest, in seconds on the table's own clock
    offset: np.timedelta64 | None  # of that clock from UTC, where the table says
    spell: Callable[[Indices], dict[str, object]]  # the time cells of rows for more hours

    @property
    def count(self) -> int:
        return int(self.hour.max()) + 1


def read_times(
    table: Table, key: Indices, column: str | None, day_first: bool | None, timezone: str | None
) -> Times:
    """Place each row on an hourly axis. Rows that share a `key` belong to the same series."""
    columns, stamps = _read_columns(table, column, day_first)
    zone = None
    if stamps.offset is None and timezone is not None:
        zone = _find_zone(timezone)
        stamps = replace(stamps, offset=_offsets_in(zone, table, stamps.wall, key))
    elif stamps.offset is None and (named := _zone_in_heading(columns[0])) is not None:
        stamps = replace(stamps, offset=np.full_like(stamps.wall, named))
    offset = np.zeros_like(stamps.wall) if stamps.offset is None else stamps.offset
    instants = stamps.wall - offset
    hour = _count_hours(table, columns, instants)
    earliest = int(instants.argmin())

    def spell(hours: Indices) -> dict[str, object]:
        row_at = np.zeros(hour.max() + 1, np.intp)
        row_at[hour] = np.arange(len(hour))
        listed = np.flatnonzero(np.bincount(hour))
        rows = row_at[listed[np.searchsorted(listed, hours, side="right") - 1]]
        utc = instants[earliest] + 3600 * hours
        if zone is None:
            return stamps.spell(utc + offset[rows], rows)
        local = pd.DatetimeIndex(utc.astype("M8[s]"), tz=UTC).tz_convert(zone)
        return stamps.spell(local.tz_localize(None).asi8, rows)

    start = np.datetime64(int(stamps.wall[earliest]), "s")
    east = None if stamps.offset is None else np.timedelta64(int(offset[earliest]), "s")
    return Times(columns, hour, start, east, spell)


def _read_columns(
    table: Table, column: str | None, day_first: bool | None
) -> tuple[tuple[str, ...], Stamps]:
    clock = table.find(*headings.CLOCK)
    split = [name for name in map(table.find, ("year", "month", "day")) if name]
    column = _find_stamps(table, by_name=True) if column is None else table.require(column)
    if column is None and len(split) == 3:
        columns, stamps = tuple(split), _read_split_days(table, *split)
    elif column := column or _find_stamps(table, by_name=False):
        columns, stamps = (column,), read_stamps(table, column, day_first)
    else:
        raise InputError(
            f"{table.name} has no time column. Name one 'time'. {table.list_columns()}"
        )

    if (stamps.wall % SECONDS_PER_DAY).any():
        return columns, stamps
    if clock is None or clock in columns:
        if not stamps.has_clock or len(np.unique(stamps.wall)) > 2:
            raise InputError(f"{table.name} has dates but no hours. Give hourly values.")
        return columns, stamps
    seconds, spell_clocks = read_clocks(table, clock)

    def spell(wall: Seconds, rows: Indices) -> dict[str, object]:
        midnight, since = split_days(wall, bool((seconds == SECONDS_PER_DAY).any()))
        return stamps.spell(midnight, rows) | {clock: spell_clocks(since)}

    return (*columns, clock), Stamps(stamps.wall + seconds, stamps.offset, spell)


def _find_stamps(table: Table, by_name: bool) -> str | None:
    """The column with dates in it. One called `time` may hold only the time of day."""
    for column in filter(None, map(table.find, headings.STAMP)) if by_name else table.frame:
        cell = str(table.frame[column].iloc[0]).strip()
        if not _CLOCK_ALONE.fullmatch(cell) and (by_name or headings.DATE_LIKE.search(cell)):
            return column
    return None


def _read_split_days(table: Table, *columns: str) -> Stamps:
    parts = [table.distinct(column) for column in columns]
    key = np.zeros(len(table.frame), np.int64)
    for codes, texts in parts:
        key = key * len(texts) + codes
    _, rows, day_codes = np.unique(key, return_index=True, return_inverse=True)
    days = []
    for row in rows:
        cells = [texts[codes[row]] for codes, texts in parts]
        try:
            days.append(date(*(int(cell.removesuffix(".0")) for cell in cells)))
        except (ValueError, OverflowError):
            cause = f"year, month and day {cells} are not a date. Correct it or remove the row."
            raise table.fault(row, cause) from None

    def spell(wall: Seconds, _: Indices) -> dict[str, object]:
        days = pd.DatetimeIndex(wall.astype("M8[s]"))
        widths = [2 if any(text.startswith("0") for text in texts) else 1 for _, texts in parts]
        numbers = zip(columns, (days.year, days.month, days.day), widths, strict=True)
        return {column: part.astype(str).str.zfill(width) for column, part, width in numbers}

    return Stamps(np.array(days, "M8[s]").astype(np.int64)[day_codes], None, spell, has_clock=False)


def _zone_in_heading(column: str) -> int | None:
    match = re.search(r"(UTC|GMT)([+-]\d\d?(:?\d\d)?)?", column, re.IGNORECASE)
    return None if match is None else read_zone(match[0])


def _find_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"{name!r} is not a time zone. Give one like Europe/London.") from None


def _offsets_in(zone: ZoneInfo, table: Table, wall: Seconds, key: Indices) -> Seconds:
    """When clocks go back, a series' earlier row for the repeated hour is in summer time."""
    keep = "first" if wall[0] <= wall[-1] else "last"
    is_summer = ~pd.DataFrame({"key": key, "wall": wall}).duplicated(keep=keep).to_numpy()
    local = pd.DatetimeIndex(wall.astype("M8[s]"))
    zoned = local.tz_localize(zone, ambiguous=is_summer, nonexistent="NaT")
    if zoned.hasnans:
        row = first_row(zoned.isna())
        raise table.fault(row, f"clocks in {zone} skipped {local[row]}. Check the time zone.")
    return wall - zoned.asi8


def _count_hours(table: Table, columns: tuple[str, ...], instants: Seconds) -> Indices:
    def fault(row: int, cause: str) -> InputError:
        time = " ".join(str(table.frame[column].iloc[row]) for column in columns)
        return table.fault(row, f"{time!r} {cause}")

    hour, rest = np.divmod(instants - instants.min(), 3600)
    if rest.any():
        cause = "is not a whole number of hours from the other times. Average the rows by hour."
        raise fault(first_row(rest != np.bincount(rest).argmax()), cause)
    if hour.max() > size_limits.MAX_SPAN_YEARS * _HOURS_PER_YEAR:
        cause = (
            f"makes the table span over {size_limits.MAX_SPAN_YEARS} years. Is its year mistyped?"
        )
        raise fault(int(np.abs(hour - np.median(hour)).argmax()), cause)

    listed = np.flatnonzero(np.bincount(hour))
    steps = np.diff(listed)
    if len(steps) > 2 and steps.max() >= _STRAY_HOURS > np.median(steps):
        strays, rest = sorted(np.split(listed, [steps.argmax() + 1]), key=len)
        if len(strays) == 1 or len(strays) <= min(24, len(rest) / 10):
            cause = f"is {steps.max() // 24} days from the other times. Is its year mistyped?"
            raise fault(first_row(hour == strays[0]), cause)
    return hour

"""Which columns give a table's times, and where each row lies among them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import SECONDS_PER_HOUR, Indices
from aqdr_tasks.files import headings
from aqdr_tasks.files.dates import AmbiguousDatesError
from aqdr_tasks.files.formats.description import Format, find
from aqdr_tasks.files.grid import infer_step, place_on_grid
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.numbers import read_numbers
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

_CLOCK_ALONE = re.compile(r"\d{1,4}|\d\d?[:.]\d\d?([:.]\d\d)? ?([AP]M)?|\d\d? ?[AP]M", re.I)


@dataclass(frozen=True)
class Times:
    columns: tuple[str, ...]
    index: Indices  # per row: steps since the earliest
    start: np.datetime64  # the earliest, in seconds on the table's own clock
    step_seconds: int
    offset: np.timedelta64 | None  # of that clock from UTC, where the table says
    spell: Callable[[Indices], dict[str, object]]  # the time cells of rows for more indices
    are_ends: bool  # of their averaging periods, as far as the table shows

    @property
    def count(self) -> int:
        return int(self.index.max()) + 1


def read_times(table: Table, key: Indices, hints: Hints, known: Format) -> Times:
    """Place each row on a regular grid. Rows that share a `key` belong to the same series."""
    ways = [[find(table, heading) or "" for heading in way] for way in known.times]
    ways = [way for way in ways if all(way) and not hints.time_column]
    found = [
        _on_grid(table, key, hints, *_read_in_usual_order(table, way, hints, known))
        for way in ways or [_find_columns(table, hints.time_column)]
    ]
    agreeing = [one for one in found if np.array_equal(one.index, found[-1].index)]
    return replace(
        agreeing[0],
        columns=tuple(column for one in agreeing for column in one.columns),
        spell=lambda indices: {k: v for one in agreeing for k, v in one.spell(indices).items()},
        are_ends=known.stamps_ends or agreeing[0].are_ends,
    )


def _on_grid(table: Table, key: Indices, hints: Hints, columns: list[str], stamps: Stamps) -> Times:
    def fault(row: int, cause: str) -> InputError:
        time = " ".join(str(table.frame[column].iloc[row]) for column in columns)
        return table.fault(row, f"{time!r} {cause}")

    step = hints.step_seconds or infer_step(stamps.wall, key, fault)
    if step < SECONDS_PER_DAY and not stamps.has_clock:
        if hints.step_seconds:
            raise InputError(f"{table.name} has dates but no hours. Give hourly values.")
        step = SECONDS_PER_DAY
    zone = None
    if stamps.offset is None and hints.timezone is not None and step < SECONDS_PER_DAY:
        zone = _find_zone(hints.timezone)
        stamps = replace(stamps, offset=_offsets_in(zone, table, stamps.wall, key))
    elif stamps.offset is None and (named := _zone_in_heading(columns[0])) is not None:
        stamps = replace(stamps, offset=np.full_like(stamps.wall, named))
    offset = np.zeros_like(stamps.wall) if stamps.offset is None else stamps.offset
    # A step of several hours may follow the clock through daylight saving, as a day's does.
    follows_clock = step > SECONDS_PER_HOUR and not np.ptp(stamps.wall % step)
    instants = stamps.wall if follows_clock else stamps.wall - offset
    if not hints.step_seconds and not follows_clock and np.ptp(offset):
        step = infer_step(instants, key, fault)
    index, origin = place_on_grid(instants, step, fault)
    earliest = int(instants.argmin())

    def spell(indices: Indices) -> dict[str, object]:
        row_at = np.zeros(index.max() + 1, np.intp)
        row_at[index] = np.arange(len(index))
        listed = np.flatnonzero(np.bincount(index))
        rows = row_at[listed[np.searchsorted(listed, indices, side="right") - 1]]
        moments = origin + step * indices
        if zone is None or follows_clock:
            return stamps.spell(moments + (stamps.wall - instants)[rows], rows, follows_clock)
        local = pd.DatetimeIndex(moments.astype("M8[s]"), tz=UTC).tz_convert(zone)
        return stamps.spell(local.tz_localize(None).asi8, rows, False)

    start = np.datetime64(int(origin + (stamps.wall - instants)[earliest]), "s")
    east = None if stamps.offset is None else np.timedelta64(int(offset[earliest]), "s")
    are_ends = stamps.has_hour_24 or headings.plain(columns[0]) == "hourend"
    return Times(tuple(columns), index, start, step, east, spell, are_ends)


def _find_columns(table: Table, column: str | None) -> list[str]:
    """Those of the date, then any of the time of day."""
    split = [name for name in map(table.find, ("year", "month", "day")) if name]
    column = _find_stamps(table, by_name=True) if column is None else table.require(column)
    if column is None and len(split) == 3:
        columns = split
    elif column := column or _find_stamps(table, by_name=False):
        columns = [column]
    else:
        raise InputError(
            f"{table.name} has no time column. Name one 'time', or give --time-column, and "
            f"--station-column and --encoding as needed. {table.list_columns()}"
        )
    clock = table.find(*headings.CLOCK)
    return columns if clock is None or clock in columns else [*columns, clock]


def _read_in_usual_order(
    table: Table, given: list[str], hints: Hints, known: Format
) -> tuple[list[str], Stamps]:
    """A format's own order of day and month settles a doubt, unless a spreadsheet swapped them."""
    try:
        return _read_stamps(table, given, hints.day_first)
    except AmbiguousDatesError:
        if known.day_first is None:
            raise
        usual, other = (
            _read_stamps(table, given, order) for order in (known.day_first, not known.day_first)
        )
        if np.ptp(other[1].wall) < np.ptp(usual[1].wall):
            raise
        return usual


def _read_stamps(
    table: Table, given: list[str], day_first: bool | None
) -> tuple[list[str], Stamps]:
    """With the columns that were used."""
    *columns, last = given
    columns, clock = (columns, last) if len(given) in (2, 4) else (given, None)
    if len(columns) == 3:
        stamps = _read_split_days(table, *columns)
    else:
        stamps = read_stamps(table, columns[0], day_first)
    if clock is None or (stamps.wall % SECONDS_PER_DAY).any():
        return columns, stamps
    seconds, spell_clocks = read_clocks(table, clock)
    minute = table.find("minute") if not (seconds % SECONDS_PER_HOUR).any() else None
    if minute:
        minutes = np.nan_to_num(read_numbers(table, [minute]).values[:, 0])
        seconds = seconds + 60 * minutes.astype(int)
    has_hour_24 = bool((seconds == SECONDS_PER_DAY).any())

    def spell(wall: Seconds, rows: Indices, is_exact: bool) -> dict[str, object]:
        midnight, since = split_days(wall, has_hour_24)
        cells = stamps.spell(midnight, rows, is_exact) | {clock: spell_clocks(since)}
        return cells | ({minute: (since // 60 % 60).astype(str)} if minute else {})

    used = [*columns, *filter(None, [clock, minute])]
    return used, Stamps(stamps.wall + seconds, stamps.offset, spell, has_hour_24=has_hour_24)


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

    def spell(wall: Seconds, *_: object) -> dict[str, object]:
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

"""How a table's clock stands to UTC, and the zone that sets its days."""

import re
from dataclasses import replace

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import bare
from aqdr_tasks.files.cells.moments import localise, standard_offset
from aqdr_tasks.files.cells.spellings import read_offset, read_zone
from aqdr_tasks.files.cells.stamps import (
    HOUR,
    Stamps,
    TimeColumns,
    read_stamps,
)
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import IN_TITLE, Clock, Fact, stated
from aqdr_tasks.files.formats import Format
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import words
from aqdr_tasks.files.infer.periods import is_end

_UTC = re.compile(r"(?<![a-z])(?:UTC|GMT)(?: ?[+-] ?\d\d?(?::?\d\d)?)?(?!offset)", re.IGNORECASE)
_STANDARD_TIME = re.compile(r"\b(LST|MEZ|CET|[AE]*ST)\b(?!.*(MESZ|CEST|DT))|(?i:standard time)")


def with_zone(table: Table, clock: Clock, hints: Hints, known: Format) -> Clock:
    """By the first that says: the times, their heading, another column, the format, the title."""
    main, others = clock.columns.value, clock.others
    own, clock = read_stamps(table, main), replace(clock, zone=_find_zone(table, main, hints))
    if own.offset is not None:
        return clock
    if (offset := offset_in(" ".join(main.all))) is not None:
        return replace(clock, offset=stated(offset, "in the heading"))
    if utc := next((way for way in others if _is_utc_of(table, way, main)), None):
        return replace(clock, utc=utc)
    if name := next((name for name in table.columns if _holds_offsets(table, name)), None):
        return replace(clock, offset_column=name)
    if known.is_utc:
        return replace(clock, offset=stated(0, "by the format"))
    notes = [line for line in table.title.splitlines() if not re.search(r"\d{4}", line)]
    if len(offsets := {*map(offset_in, notes)} - {None}) == 1:
        return replace(clock, offset=stated(offsets.pop() or 0, IN_TITLE))
    if len({offset_in(" ".join(map(" ".join, part.title))) for part in table.parts} - {None}) > 1:
        raise InputError(
            f"{table.name} have titles that give different time zones. Move each to a column "
            "timezone, with cells like UTC+8."
        )
    if not clock.zone or _STANDARD_TIME.search(" ".join([*main.all, *notes])):
        return clock
    return _with_daylight_saving(clock, own, clock.zone.value)


def offset_in(text: str) -> int | None:
    match = _UTC.search(text)
    return None if match is None else read_zone(match[0])


def _find_zone(table: Table, way: TimeColumns, hints: Hints) -> Fact[str] | None:
    if hints.timezone:
        return stated(hints.timezone)
    column = table[way.date[0]]
    if column.is_dated and (zone := getattr(column.cells.dt.tz, "key", None)):
        return stated(zone, "by the column's type")
    for name in (name for name in table.columns if bare(name) in ("timezone", "tz")):
        if len(sample := table[name].sample) == 1 and re.fullmatch(r"\w+/[\w/-]+", sample[0]):
            return stated(sample[0], f"in the column {name}")
    return None


def _holds_offsets(table: Table, name: str) -> bool:
    """Cells like `CEST` or `UTC+2`; or, under a heading that says so, like `2`."""
    is_named = bare(name) in ("utcoffset", "gmtoffset")
    is_spelled = any(re.match("[A-Z]{3}", text) for text in table[name].sample[:1])
    if not (is_named or is_spelled) or words.station_rank(name):
        return False
    return all(read_offset(text) is not None for text in table[name].texts)


def _is_utc_of(table: Table, way: TimeColumns, local: TimeColumns) -> bool:
    ours, theirs = read_stamps(table, local), read_stamps(table, way)
    is_utc = offset_in(" ".join(way.all)) == 0 if theirs.offset is None else not theirs.offset.any()
    if not (is_utc and ours.has_clock and is_end(way) == is_end(local)):
        return False
    offsets = ours.wall[ours.codes] - theirs.wall[theirs.codes]
    return bool((np.abs(offsets) <= 14 * HOUR).all() and not (offsets % (HOUR // 4)).any())


def _with_daylight_saving(clock: Clock, stamps: Stamps, zone: str) -> Clock:
    """A table that has the hour that the clocks skip in spring is in standard time all year.

    Unless it skips and repeats the hour after, as one of hour ends may.
    """
    wall, rows = stamps.wall, np.bincount(stamps.codes)
    local = localise(wall, zone, True)
    if (wall - local.asi8 == standard_offset(zone, wall[0])).all():
        return clock
    skipped = wall[local.isna()]
    if not localise(wall - HOUR, zone, True).hasnans:
        in_autumn = rows[localise(wall - HOUR, zone, "NaT").isna()]
        if len(in_autumn):
            is_late = in_autumn.mean() > 1.5 * np.median(rows)
        else:
            is_late = len(skipped) and wall.max() > skipped.max()
        if is_late:
            return replace(clock, follows_zone=True, lag=HOUR)
    return replace(clock, follows_zone=not len(skipped))

"""The columns that together give a time, read in a given format, and more times spelled alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Indices, Mask
from aqdr_tasks.files.cells import spellings
from aqdr_tasks.files.cells.column import Column, first_row, group_rows
from aqdr_tasks.files.cells.table import Table, once_per_table

Seconds = NDArray[np.int64]
MINUTE, HOUR, DAY = 60, 3600, 86_400
TYPED = "typed"
# Times as counts: the range that each is met in, its seconds, and its count at 1970.
COUNTS = {
    "spreadsheet days": (20_000, 80_000, DAY, 25_569),
    "Unix seconds": (3e8, 1.9e9, 1, 0),  # from 1.9e9 on, ten digits are YYYYMMDDHH
    "Unix milliseconds": (3e11, 1.9e12, 0.001, 0),
}


@dataclass(frozen=True)
class TimeColumns:
    date: tuple[str, ...]  # a stamp or a date; or a year, a month and a day
    clock: tuple[str, ...] = ()  # a time of day; or an hour and a minute
    format: str = ""  # of the day, as for strptime; or `TYPED`, or one of `COUNTS`
    has_midnight_last: bool = False  # whether 00:00 stands for 24:00 of its date

    @property
    def all(self) -> tuple[str, ...]:
        return (*self.date, *self.clock)


@dataclass(frozen=True)
class Stamps:
    """Each array but `codes` has an entry for each distinct stamp."""

    codes: Indices  # per row
    wall: Seconds  # what the clock showed, from 1970
    offset: Seconds | None  # east of UTC, where the cells say
    is_24: Mask  # whether it is written as the end of its day
    has_clock: bool
    # Cells for more wall-clock times, each given with a stamp whose offset it shares, and whether
    # they hold even if the offset has changed since that stamp.
    spell: Callable[[Seconds, Indices, bool], dict[str, Any]]


@once_per_table
def split_stamps(table: Table, date: tuple[str, ...]) -> tuple[Column, dict[str, Column]]:
    """The stamps, and the pieces of each distinct one. All of one shape are cut at once."""
    stamps = table[date[0]]
    if len(date) > 1:
        group, firsts = group_rows(*(table[name].codes for name in date))
        cells = zip(*(table[name].at(firsts) for name in date), strict=True)
        stamps = Column.of(["-".join(parts) for parts in cells], group)
    shapes, order = stamps.shapes, np.argsort(stamps.shapes.codes, kind="stable")
    pieces: dict[str, list[pa.Array]] = {"day": [], "clock": [], "zone": []}
    ends = np.cumsum(np.bincount(shapes.codes))
    for shape, places in zip(shapes.texts, np.split(order, ends[:-1]), strict=True):
        texts, match = stamps.array.take(places), spellings.STAMP.fullmatch(shape)
        spans = (
            _spans(match) if match else {"day": (0, len(shape)), "clock": (0, 0), "zone": (0, 0)}
        )
        for piece, span in spans.items():
            pieces[piece].append(pc.utf8_slice_codeunits(texts, *span))
    places = np.argsort(order)
    return stamps, {k: Column.of(pa.concat_arrays(cut), places) for k, cut in pieces.items()}


@once_per_table
def read_stamps(table: Table, columns: TimeColumns) -> Stamps:
    if columns.has_midnight_last:
        return _with_midnight_last(read_stamps(table, replace(columns, has_midnight_last=False)))
    if columns.clock:
        return _with_clock(table, read_stamps(table, replace(columns, clock=())), columns.clock)
    if columns.format == TYPED:
        return _read_typed(table, columns.date[0])
    if columns.format in COUNTS:
        return _read_counted(table, columns.date[0], *COUNTS[columns.format])
    if "%H" in columns.format or "%I" in columns.format:
        return _read_whole(table, columns.date[0], columns.format)
    return _read_spelled(table, columns)


def refuse_time(table: Table, names: tuple[str, ...], is_bad: Mask, cause: str) -> InputError:
    text = " ".join(table[name].at([row := first_row(is_bad)])[0] for name in names).strip()
    empty = f"{names[0]} is empty. Give the row a time or remove it."
    return table.fault(row, f"{text[:40]!r} in {', '.join(names)} {cause}" if text else empty)


def _spans(match: Any) -> dict[str, tuple[int, int]]:
    start, stop = match.span("early" if match["early"] else "clock")
    clock = start, max(stop, match.end("half"))
    return {"day": match.span("day"), "clock": clock, "zone": match.span("zone")}


def _naive(codes: Indices, wall: Seconds, offset: Seconds | None, spell: Any) -> Stamps:
    return Stamps(codes, wall, offset, np.zeros(len(wall), bool), bool((wall % DAY).any()), spell)


def _read_typed(table: Table, name: str) -> Stamps:
    codes, moments = table[name].codes, pd.DatetimeIndex(table[name].factors[1])
    if moments.hasnans:
        raise refuse_time(table, (name,), moments.isna()[codes], "")

    def seconds(naive: pd.DatetimeIndex) -> Seconds:
        return naive.round("s").as_unit("s").asi8  # a spreadsheet's hour can be a millisecond off

    wall = seconds(moments.tz_localize(None))
    if moments.tz is None:
        return _naive(codes, wall, None, lambda wall, *_: {name: wall.astype("M8[s]")})
    offset = wall - seconds(moments.tz_convert(None))

    def spell(wall: Seconds, like: Indices, is_exact: bool) -> dict[str, Any]:
        if is_exact:
            local = pd.DatetimeIndex(wall.astype("M8[s]"))
            return {name: local.tz_localize(moments.tz, np.ones(len(wall), bool), "shift_forward")}
        utc = pd.DatetimeIndex((wall - offset[like]).astype("M8[s]"), tz=UTC)
        return {name: utc.tz_convert(moments.tz)}

    return _naive(codes, wall, offset, spell)


def _read_counted(
    table: Table, name: str, low: float, high: float, unit: float, origin: int
) -> Stamps:
    texts = pc.replace_substring(table[name].array, ",", ".").to_pandas()
    counts, codes = pd.to_numeric(texts, errors="coerce").to_numpy(float), table[name].codes
    if not (is_near := (counts > low / 2) & (counts < high * 2)).all():
        raise refuse_time(table, (name,), ~is_near[codes], "is not a time like the others.")
    wall = np.round((counts - origin) * unit).astype(np.int64)

    def spell(wall: Seconds, *_: object) -> dict[str, Any]:
        return {name: [f"{count:.15g}" for count in (wall / unit + origin).tolist()]}

    return _naive(codes, wall, None if origin else np.zeros_like(wall), spell)


def _read_whole(table: Table, name: str, form: str) -> Stamps:
    """In a format that a person gave, with its time of day."""
    codes, read = table[name].codes, [spellings.read_moment(t, form) for t in table[name].texts]
    moments: list[datetime] = [moment for moment in read if moment]
    if len(moments) < len(read):
        is_bad = np.array([moment is None for moment in read])[codes]
        raise refuse_time(table, (name,), is_bad, f"is not in the format {form}.")
    wall = np.array([moment.replace(tzinfo=None) for moment in moments], "M8[s]").astype(np.int64)
    offset = np.array([moment.utcoffset() for moment in moments], "m8[s]").astype(np.int64)

    def spell(wall: Seconds, like: Indices, _: bool) -> dict[str, Any]:
        pairs = zip(wall.astype("M8[s]").tolist(), like, strict=True)
        return {name: [new.replace(tzinfo=moments[n].tzinfo).strftime(form) for new, n in pairs]}

    return _naive(codes, wall, offset if "%z" in form else None, spell)


def _read_spelled(table: Table, columns: TimeColumns) -> Stamps:
    stamps, pieces = split_stamps(table, columns.date)

    def read(piece: str, reader: Callable[[str], Any], cause: str) -> list[Any]:
        found = [reader(text) for text in pieces[piece].texts]
        if None in found:
            is_bad = np.array([one is None for one in found])[pieces[piece].codes][stamps.codes]
            raise refuse_time(table, columns.date, is_bad, cause)
        return found

    day, clock, zone = pieces.values()
    cause = f"is not a date like the others, {columns.format}. Correct it or remove the row."
    days = read("day", lambda text: spellings.read_moment(text, columns.format), cause)
    cause = "has an impossible time of day. Correct it."
    seconds = np.array(read("clock", lambda t: spellings.read_clock(t or "0"), cause))[clock.codes]
    wall, offset = np.array(days, "M8[s]").astype(np.int64)[day.codes] + seconds, None
    # In `08:00-09:00`, what looks like an offset moves with the clock, and is the period's end.
    ends = np.array([spellings.read_clock(text[1:]) or 0 for text in zone.texts])[zone.codes]
    if len(zone.texts) > 2 and not np.ptp(((ends - seconds) % DAY)[zone.where(bool)]):
        zone = Column.of([""], np.zeros_like(zone.codes))
    if any(zone.texts):
        cause = "has no time zone, though other rows do. Add it."
        offset = np.array(read("zone", lambda t: spellings.read_zone(t) if t else None, cause))
        offset = offset[zone.codes]

    def spell(wall: Seconds, like: Indices, _: bool) -> dict[str, Any]:
        midnights, since = _split_days(wall, DAY in seconds)
        dates = midnights.astype("M8[s]").astype("M8[D]").tolist()
        days = {one: spellings.spell_day(one, columns.format, day.texts) for one in set(dates)}
        if len(columns.date) > 1:
            cells = zip(*(days[one].split("-") for one in dates), strict=True)
            return dict(zip(columns.date, map(list, cells), strict=True))
        match: Any = spellings.STAMP.fullmatch(max(stamps.sample, key=len))
        if match is None:  # in a format that a person gave
            return {columns.date[0]: [days[one] for one in dates]}
        has_clock = match["clock"] or match["early"]
        clocks = _spell_clocks(since, clock.texts) if has_clock else [""] * len(dates)
        template = _template(match)
        new = zip(dates, clocks, zone.at(like), strict=True)
        texts = [template.format(date=d, day=days[d], clock=c, zone=z) for d, c, z in new]
        return {columns.date[0]: texts}

    return Stamps(stamps.codes, wall, offset, seconds == DAY, any(clock.texts), spell)


def _template(stamp: Any) -> str:
    """A stamp with a field for each of its pieces, for `str.format`."""
    template: str = stamp.string
    for piece, (start, stop) in sorted(_spans(stamp).items(), key=lambda item: -item[1][0]):
        if start >= 0:
            template = f"{template[:start]}{{{piece}}}{template[stop:]}"
    if weekday := (stamp["weekday"] or "").rstrip(", "):
        template = template.replace(weekday, "{date:%A}" if "day" in weekday else "{date:%a}", 1)
    return template


def _with_clock(table: Table, days: Stamps, names: tuple[str, ...]) -> Stamps:
    hours, *minutes = (table[name] for name in names)
    texts = [text.removesuffix(".0") for text in hours.texts]
    if all(text.isdigit() for text in texts) and max(map(int, texts)) >= 100:
        texts = [text.zfill(4 if max(map(len, texts)) < 5 else 6) for text in texts]  # 130 is 01:30
    clocks = [spellings.read_clock(text) for text in texts]
    if None in clocks:
        is_bad = hours.codes == clocks.index(None)
        raise refuse_time(table, names[:1], is_bad, "is not an hour from 0 to 24. Correct it.")
    codes, firsts = group_rows(days.codes, hours.codes, *(column.codes for column in minutes))
    seconds, own_day = np.array(clocks)[hours.codes[firsts]], days.codes[firsts]
    for column in minutes:
        if (is_bad := ~column.matches(r"[0-5]?\d")).any():
            raise refuse_time(table, names[1:], is_bad, "is not a minute. Correct it.")
        seconds += MINUTE * np.array(column.at(firsts), int)

    def spell(wall: Seconds, like: Indices, is_exact: bool) -> dict[str, Any]:
        midnights, since = _split_days(wall, DAY in seconds)
        cells = days.spell(midnights, own_day[like], is_exact)
        cells[names[0]] = _spell_clocks(since, texts)
        return cells | {name: (since // MINUTE % 60).astype(str) for name in names[1:]}

    offset = None if days.offset is None else days.offset[own_day]
    return Stamps(codes, days.wall[own_day] + seconds, offset, seconds == DAY, True, spell)


def _with_midnight_last(stamps: Stamps) -> Stamps:
    def spell(wall: Seconds, like: Indices, is_exact: bool) -> dict[str, Any]:
        return stamps.spell(wall - DAY * (wall % DAY == 0), like, is_exact)

    is_24 = stamps.wall % DAY == 0
    return replace(stamps, wall=stamps.wall + DAY * is_24, is_24=is_24, spell=spell)


def _split_days(wall: Seconds, has_hour_24: bool) -> tuple[Seconds, Seconds]:
    """Each time's midnight, and its seconds since."""
    midnight = (wall - has_hour_24) // DAY * DAY
    return midnight, wall - midnight


def _spell_clocks(seconds: Seconds, examples: list[str]) -> list[str]:
    spelled = {one: spellings.spell_clock(one, examples[:100]) for one in set(seconds.tolist())}
    return [spelled[one] for one in seconds.tolist()]

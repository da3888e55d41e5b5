"""One column of moments, or of times of day: typed, numeric or text."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_datetime64_any_dtype

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Indices
from aqdr_tasks.files.dates import read_days
from aqdr_tasks.files.spellings import STAMP, read_clock, read_zone, spell_clock
from aqdr_tasks.files.table import Table, first_row

Seconds = NDArray[np.int64]
SECONDS_PER_DAY = 86_400
_EXCEL_DAYS_TO_1970 = 25_569
_EXCEL_DAYS = (20_000, 80_000)  # 1954 to 2119
_UNIX_SECONDS = (3e8, 1.9e9)  # 1979 to 2030; from 1.9e9 on, ten digits are read as YYYYMMDDHH


@dataclass(frozen=True)
class Stamps:
    wall: Seconds  # per row: what the clock showed, from 1970
    offset: Seconds | None  # per row: east of UTC, where the table says
    # Cells for more wall-clock times, each given with a row whose offset it shares, and whether
    # they hold even if the offset has changed since that row.
    spell: Callable[[Seconds, Indices, bool], dict[str, object]]
    has_clock: bool = True
    has_hour_24: bool = False


def read_stamps(table: Table, column: str, day_first: bool | None) -> Stamps:
    if is_datetime64_any_dtype(table.frame[column]):
        return _read_typed(table, column)
    codes, texts = table.distinct(column)

    def fault(place: int, cause: str) -> InputError:
        text = texts[place][:40]
        cause = f"{text!r} in {column} {cause}" if text else _no_time(column)
        return table.fault(first_row(codes == place), cause)

    if "" in texts:
        raise fault(texts.index(""), "")
    if texts[0].replace(",", "").replace(".", "").isdigit():
        counts = pd.to_numeric(pd.Series(texts).str.replace(",", "."), errors="coerce")
        if (stamps := _read_counted(column, counts.to_numpy(float), codes, fault)) is not None:
            return stamps
    return _read_spelled(column, texts, codes, day_first, fault)


def read_clocks(table: Table, column: str) -> tuple[Seconds, Callable[[Seconds], list[str]]]:
    """Seconds into the day for each row, and a way to spell more."""
    codes, texts = table.distinct(column)
    clocks = [read_clock(text.removesuffix(".0")) for text in texts]
    if None in clocks:
        place = clocks.index(None)
        cause = f"{texts[place][:40]!r} in {column} is not an hour from 0 to 24. Correct it."
        raise table.fault(first_row(codes == place), cause if texts[place] else _no_time(column))
    return np.array(clocks)[codes], lambda seconds: _spell_clocks(seconds, texts)


def split_days(wall: Seconds, has_hour_24: bool) -> tuple[Seconds, Seconds]:
    """Each time's midnight, and its seconds since."""
    midnight = (wall - has_hour_24) // SECONDS_PER_DAY * SECONDS_PER_DAY
    return midnight, wall - midnight


def _no_time(column: str) -> str:
    return f"{column} is empty. Give the row a time or remove it."


def _spell_clocks(seconds: Seconds, examples: list[str]) -> list[str]:
    spelled = {clock: spell_clock(clock, examples) for clock in set(seconds.tolist())}
    return [spelled[clock] for clock in seconds.tolist()]


def _read_typed(table: Table, column: str) -> Stamps:
    codes, moments = pd.factorize(table.frame[column])
    if (codes < 0).any():
        raise table.fault(first_row(codes < 0), _no_time(column))
    moments = pd.DatetimeIndex(moments)

    def seconds(naive: pd.DatetimeIndex) -> Seconds:
        return naive.round("s").as_unit("s").asi8  # a spreadsheet's hour can be a millisecond off

    wall = seconds(moments.tz_localize(None))[codes]
    if moments.tz is None:
        return Stamps(wall, None, lambda wall, *_: {column: wall.astype("M8[s]")})
    offset = wall - seconds(moments.tz_convert(None))[codes]

    def spell(wall: Seconds, rows: Indices, is_exact: bool) -> dict[str, object]:
        if is_exact:
            local = pd.DatetimeIndex(wall.astype("M8[s]"))
            is_summer = np.ones(len(local), bool)
            return {column: local.tz_localize(moments.tz, is_summer, "shift_forward")}
        utc = pd.DatetimeIndex((wall - offset[rows]).astype("M8[s]"), tz=UTC)
        return {column: utc.tz_convert(moments.tz)}

    return Stamps(wall, offset, spell)


def _read_counted(
    column: str, counts: np.ndarray, codes: Indices, fault: Callable[[int, str], InputError]
) -> Stamps | None:
    """A spreadsheet's serial days, or Unix seconds or milliseconds. None if it is neither."""
    for (low, high), unit, origin in (
        (_EXCEL_DAYS, SECONDS_PER_DAY, _EXCEL_DAYS_TO_1970),
        (_UNIX_SECONDS, 1, 0),
        (np.multiply(_UNIX_SECONDS, 1000), 0.001, 0),
    ):
        if not low <= counts[0] < high:
            continue
        if not (is_near := (counts > low / 2) & (counts < high * 2)).all():
            raise fault(first_row(~is_near), "is not a time like the others. Correct it.")
        wall = (np.round((counts - origin) * unit)).astype(np.int64)[codes]

        def spell(wall: Seconds, *_: object, unit: float = unit, origin: int = origin) -> dict:
            return {column: [f"{count:.15g}" for count in (wall / unit + origin).tolist()]}

        return Stamps(wall, None if origin else np.zeros_like(wall), spell)
    return None


def _read_spelled(
    column: str,
    texts: list[str],
    codes: Indices,
    day_first: bool | None,
    fault: Callable[[int, str], InputError],
) -> Stamps:
    parts = [STAMP.fullmatch(text).groups("") for text in texts]  # type: ignore[union-attr]
    weekdays, days, joints, clocks, zones = zip(*parts, strict=True)
    day_codes, day_texts = pd.factorize(np.array(days, object))
    reading = read_days(
        day_texts.tolist(), day_first, lambda p, cause: fault(first_row(day_codes == p), cause)
    )
    midnights = np.array(reading.days, "M8[s]").astype(np.int64)

    seconds = {clock: read_clock(clock or "0") for clock in dict.fromkeys(clocks)}
    for clock, value in seconds.items():
        if value is None:
            raise fault(clocks.index(clock), "has an impossible time of day. Correct it.")
    wall = midnights[day_codes] + np.array([seconds[clock] for clock in clocks])

    offsets = {zone: read_zone(zone) for zone in dict.fromkeys(zones)}
    if "" in offsets and len(offsets) > 1:
        raise fault(zones.index(""), "has no time zone, though other rows do. Add it.")
    offset = None if "" in offsets else np.array([offsets[zone] for zone in zones])[codes]

    def spell(wall: Seconds, rows: Indices, _: bool) -> dict[str, object]:
        midnight, clock = split_days(wall, SECONDS_PER_DAY in seconds.values())
        dates = midnight.astype("M8[s]").astype("M8[D]").tolist()
        weekday = "%A" if "day" in weekdays[0] else "%a"
        lead = weekday + weekdays[0].lstrip("MTWFSadehinorstuy") if weekdays[0] else ""
        spelled = {day: day.strftime(lead) + reading.spell(day) for day in set(dates)}
        if not (examples := [clock for clock in seconds if clock]):
            return {column: [spelled[day] for day in dates]}
        joint = max(joints)
        pieces = zip(dates, _spell_clocks(clock, examples), codes[rows].tolist(), strict=True)
        return {column: [spelled[day] + joint + clock + zones[p] for day, clock, p in pieces]}

    return Stamps(wall[codes], offset, spell, any(clocks), SECONDS_PER_DAY in seconds.values())

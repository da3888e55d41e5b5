"""The regular grid that a table's times lie on, and each row's place on it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC
from typing import Any

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Indices, Mask, spell_step
from aqdr_tasks.files.cells.column import group_rows
from aqdr_tasks.files.cells.moments import read_moments
from aqdr_tasks.files.cells.stamps import DAY, MINUTE, Seconds, read_stamps, refuse_time
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Description

JITTER = 59  # seconds that a stamp may lie off its step, and never more than half a step
STRAY_DAYS = 300  # a lone day this far from the rest has a mistyped year


@dataclass(frozen=True)
class Times:
    index: Indices  # per row: steps since the earliest
    count: int
    start: np.datetime64  # the earliest, in seconds on the table's own clock
    step_seconds: int
    offset: np.timedelta64 | None  # of that clock from UTC, where it is known
    are_ends: bool  # of their averaging periods
    # The time cells for more indices, each given with a row of its series
    spell: Callable[[Indices, Indices], dict[str, Any]]


def place_times(table: Table, description: Description) -> Times:
    clock, step = description.clock, description.step.value
    moments = read_moments(table, clock, description.keys)
    stamps = read_stamps(table, clock.columns.value)
    if step < DAY and not stamps.has_clock and len(moments.wall) > 1:
        raise InputError(f"{table.name} has dates but no hours. Give hourly values.")
    codes, instants, own = moments.codes, moments.instants, np.arange(len(moments.wall))
    are_ends = np.array([fact.value for fact in description.are_ends])
    if table.part is not None and are_ends.any() != are_ends.all():  # then all become ends
        codes, rows = group_rows(codes, table.part)
        own = moments.codes[rows]
        instants = instants[own] + step * ~are_ends[table.part[rows]]

    def refuse(is_bad: Mask, cause: str) -> InputError:
        return refuse_time(table, clock.columns.value.all, is_bad[codes], cause)

    phase = _find_phase(instants, step)
    index = (instants - phase + step // 2) // step
    if (is_off := np.abs(instants - phase - index * step) > JITTER).any():
        remedy = "Correct it, or give" if is_off.mean() < 0.1 else "So are many others: give"
        cause = f"is off the table's step of {spell_step(step)}. {remedy} --average 1h."
        raise refuse(is_off, cause)
    origin, earliest = int(index.min()) * step + phase, own[index.argmin()]
    index -= index.min()
    _check_strays(index, step, refuse)

    def spell(indices: Indices, like: Indices) -> dict[str, Any]:
        later = origin + step * indices - instants[codes[like]]
        cells: dict[str, Any] = {}
        for way in (clock.columns.value, *clock.others):
            its = read_stamps(table, way)
            wall = its.wall[its.codes[like]] + later
            if way is clock.columns.value and clock.follows_zone and not moments.follows_clock:
                utc = (moments.instants[moments.codes[like]] + later - clock.lag).astype("M8[s]")
                local = pd.DatetimeIndex(utc, tz=UTC).tz_convert(clock.zone and clock.zone.value)
                wall = local.tz_localize(None).asi8 + clock.lag
            cells |= its.spell(wall, its.codes[like], moments.follows_clock)
        return cells

    start = np.datetime64(int(origin + (moments.wall - moments.instants)[earliest]), "s")
    east = None if moments.offset is None else np.timedelta64(int(moments.offset[earliest]), "s")
    # A date with no time of day is the day itself, whichever end of it is meant.
    is_end = bool(are_ends.any()) and stamps.has_clock
    return Times(
        index.astype(np.int32)[codes], int(index.max()) + 1, start, step, east, is_end, spell
    )


def _find_phase(seconds: Seconds, step: int) -> int:
    phases, counts = np.unique(seconds % step, return_counts=True)
    phase = int(phases[counts.argmax()])
    if step > 2 * MINUTE and np.minimum(phases, step - phases).max() <= JITTER:
        return 0
    if counts.max() < len(seconds) / 2:  # the stamps jitter round their circular mean
        turn = np.angle(counts @ np.exp(2j * np.pi * phases / step)) / (2 * np.pi)
        phase = round(float(turn) * step)
    if step > 2 * MINUTE or min(phase % MINUTE, -phase % MINUTE) < 10:
        phase = round(phase / MINUTE) * MINUTE
    return phase


def _check_strays(index: Indices, step: int, refuse: Callable[[Mask, str], InputError]) -> None:
    listed = np.sort(pd.unique(index))
    days = np.diff(listed) * step / DAY
    if len(days) > 2 and days.max() >= STRAY_DAYS > np.median(days):
        strays, rest = sorted(np.split(listed, [days.argmax() + 1]), key=len)
        if len(strays) == 1 or len(strays) <= min(DAY / step, len(rest) / 10):
            cause = f"is {days.max():.0f} days from the other times. Is its year mistyped?"
            raise refuse(index == strays[0], cause)

"""A fill on the clock that statistics need: each time the start of its period, in standard time."""

from dataclasses import replace

import numpy as np

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Indices
from aqdr_tasks.files.apply.times import Times
from aqdr_tasks.files.cells.labels import read_keys
from aqdr_tasks.files.cells.moments import read_moments, standard_offset
from aqdr_tasks.files.cells.stamps import DAY, HOUR, MINUTE, Seconds
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Description


def standard_offsets(table: Table, description: Description) -> Seconds | None:
    """Per key, the seconds that its standard time is east of UTC, if the times are anchored."""
    clock, (key, labels) = description.clock, read_keys(table, description.keys)
    moments = read_moments(table, clock, description.keys)
    if moments.offset is None:
        return None
    if clock.zone or not np.ptp(moments.offset):
        east = (
            standard_offset(clock.zone.value, moments.wall[0]) if clock.zone else moments.offset[0]
        )
        return np.full(len(labels), east)
    lowest = np.full(len(labels), DAY)
    np.minimum.at(lowest, key, moments.offset[moments.codes])
    # Offsets an hour apart that never meet at one instant are one zone's summer and winter.
    never_meet = len(np.unique(moments.wall - moments.offset)) == len(moments.wall)
    is_shared = never_meet and np.ptp(moments.offset) <= HOUR
    return np.full(len(labels), lowest.min()) if is_shared else lowest


def local_starts(times: Times, offsets: Seconds | None) -> Seconds:
    """For each standard offset, the second at which the table's first period starts."""
    step, start = times.step_seconds, np.array([times.start.astype(np.int64)])
    if offsets is not None and times.offset is not None:
        start = start + offsets - times.offset.astype(np.int64)
    if times.are_ends:
        is_just_short = (-start % step <= MINUTE) & (step > MINUTE)  # 00:59 ends an hour too
        start = start + np.where(is_just_short, -start % step, 0) - step
    if step == DAY and (times.are_ends or offsets is not None):
        # A day that starts the evening before is the day that holds most of it.
        return (start + DAY // 2 - 1) // DAY * DAY
    return start


def in_local_time(filled: Filled, starts: Seconds) -> Filled:
    """Series in different zones slide against one another, so that each has its own days."""
    shifts = np.round((starts - starts.min()) / filled.panel.step_seconds).astype(int)
    panel = replace(filled.panel, start=np.datetime64(int(starts.min()), "s"))
    if not shifts.any():
        return replace(filled, panel=panel)
    panel = replace(panel, values=_slide(panel.values, shifts, np.nan))
    return filled.reshaped(panel, lambda cells, blank: _slide(cells, shifts, blank))


def _slide(grid: np.ndarray, shifts: Indices, blank: float) -> np.ndarray:
    moved = np.full((len(grid) + shifts.max(), grid.shape[1]), blank, grid.dtype)
    for shift in np.unique(shifts):
        moved[shift : shift + len(grid), shifts == shift] = grid[:, shifts == shift]
    return moved

"""Finer or irregular readings to a table of their means."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from aqdr_tasks.core.days import fixed_zone
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Floats, Indices, Panel, Series, spell_step
from aqdr_tasks.core.variables import Role
from aqdr_tasks.files.apply.local_days import standard_offsets
from aqdr_tasks.files.apply.panel import describe_variable
from aqdr_tasks.files.apply.readings import read_values
from aqdr_tasks.files.cells.column import Column
from aqdr_tasks.files.cells.labels import read_keys
from aqdr_tasks.files.cells.moments import read_moments
from aqdr_tasks.files.cells.numbers import Numerals
from aqdr_tasks.files.cells.stamps import DAY, MINUTE, TYPED, Seconds, TimeColumns, read_stamps
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Clock, Description, SeriesFacts, ValueColumn, stated
from aqdr_tasks.impute.screening import screen

log = logging.getLogger(__name__)

CAPTURE = 0.75  # of a step, that its readings must cover


def average(table: Table, description: Description) -> tuple[Table, Description]:
    """A row for each key and step that has a reading, at the step's start in standard time."""
    step, columns = description.step.value, description.values.value
    key, offsets = read_keys(table, description.keys)[0], standard_offsets(table, description)
    seconds = _standard_seconds(table, description, offsets)
    order = np.lexsort((seconds, key))
    is_new_key = np.diff(key[order], prepend=-1) != 0
    is_new_row = is_new_key | (np.diff(seconds[order] // step, prepend=0) != 0)
    firsts, target = order[is_new_row], np.empty_like(order)
    target[order] = np.cumsum(is_new_row) - 1

    readings = read_values(table, description)
    is_usable = ~np.isnan(readings.values) & ~readings.is_invalid
    means = np.full((len(columns), len(firsts)), np.nan)
    for of_key in np.split(order, np.flatnonzero(is_new_key)[1:]):
        for index in range(len(columns)):
            facts = description.series[key[of_key[0]] * len(columns) + index]
            if facts and len(rows := of_key[is_usable[of_key, index]]):
                values = readings.values[rows, index]
                places, found = _means(table, facts, values, seconds[rows], target[rows], step)
                means[index, places] = found
    log.info("Averaged %d rows to %d, at %.0f%% capture.", len(order), len(firsts), 100 * CAPTURE)

    times = pd.Series((seconds[firsts] // step * step).astype("M8[s]"))
    if offsets is not None and step < DAY:
        times = times.dt.tz_localize(fixed_zone(offsets[0]))
    sample = table.take(firsts)
    cells = {"time": Column(times)} | {name: sample[name] for name in description.lasting}
    cells |= {one.name: Column(pd.Series(mean)) for one, mean in zip(columns, means, strict=True)}
    return replace(sample, columns=cells), _of_means(description)


def _standard_seconds(table: Table, description: Description, offsets: Seconds | None) -> Seconds:
    """For each row, a second that lies within its period."""
    moments = read_moments(table, description.clock, description.keys)
    seconds = moments.wall[moments.codes]
    if moments.offset is not None and offsets is not None:
        # Days are each station's own. Shorter steps are on one clock for all.
        key = read_keys(table, description.keys)[0] if description.step.value == DAY else 0
        seconds = seconds - moments.offset[moments.codes] + offsets[key]
    if not read_stamps(table, description.clock.columns.value).has_clock:
        return seconds
    are_ends = np.array([fact.value for fact in description.are_ends])
    return seconds - are_ends[0 if table.part is None else table.part]


def _means(
    table: Table, facts: SeriesFacts, values: Floats, seconds: Seconds, target: Indices, step: int
) -> tuple[Indices, Floats]:
    """The rows of one series' means, and those means. Each reading covers its usual interval."""
    intervals = np.diff(seconds)
    covered = int(np.median(intervals[intervals > 0])) if intervals.any() else 0
    if DAY < covered < 28 * DAY:  # a day's sample, every few days
        covered = DAY
    if covered > 1.5 * step:
        raise InputError(
            f"{table.name}: {facts.name} has a reading every {spell_step(covered)}, and so no "
            f"means over {spell_step(step)}. Give a longer --average."
        )
    # Neither a logger's code nor a row that came twice may enter a mean.
    variable = describe_variable(facts, values)
    start, series = np.datetime64(0, "s"), (Series("", ""),)
    alone = Panel.of(start, series, values[:, None], max(covered, MINUTE))
    is_kept = ~np.isnan(screen(replace(alone, variables=(variable,))).measured[:, 0])
    is_kept[1:] &= (intervals > 0) | (np.diff(values) != 0)

    places, bins = np.unique(target[is_kept], return_inverse=True)
    values, counts = values[is_kept], np.bincount(bins)
    if variable.role is Role.DIRECTION:
        east, north = (np.bincount(bins, part(np.radians(values))) for part in (np.sin, np.cos))
        means = np.degrees(np.arctan2(east, north)) % 360
    else:
        means = np.bincount(bins, values) / counts
    return places, np.where(counts * covered >= CAPTURE * step, means.round(10), np.nan)


def _of_means(description: Description) -> Description:
    """The means have typed times and numbers, and no flags."""
    columns = tuple(ValueColumn(one.name, {}, {}, {}, None) for one in description.values.value)
    return replace(
        description,
        clock=Clock(stated(TimeColumns(("time",), format=TYPED)), stated(TYPED)),
        are_ends=(stated(False),) * len(description.are_ends),
        values=description.values.of(columns),
        numerals=description.numerals.of(Numerals(description.numerals.value.decimal)),
        codes=(),
    )

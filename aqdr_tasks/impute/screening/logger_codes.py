"""Logger codes: numbers such as -999 that stand for "no data".

A number is a code if it has the shape of one and stands far from the other readings of its series.
So -99 is data among heat fluxes, and so is 9999 where CO reaches 8,000.
"""

import numpy as np

from aqdr_tasks.core.codes import LEAST_MAGNITUDE, has_code_shape
from aqdr_tasks.core.panel import Floats, Indices, Mask, Panel
from aqdr_tasks.core.runs import before_run
from aqdr_tasks.core.variables import Role
from aqdr_tasks.impute.screening.saturation import APPROACH_RATIO, LONGEST_HOURS

CONTEXT_HOURS = 7 * 24  # on either side of a reading: those that it is compared with
POLLUTANT_HOURS_AHEAD = 3  # a live feed cannot wait for more
LEAST_RECURRENCES = 3
LEAST_DIFFERENT = 10  # other numbers in the series; with fewer, it may be a list of classes
RECURRING_RATIO = 5  # how far above the rest a number must keep recurring, if it has no known shape


def find_codes(panel: Panel, is_impossible: Mask, is_invalid: Mask) -> Mask:
    """The codes of a panel. An impossible or invalid number is one if it has the shape."""
    is_shaped = has_code_shape(panel.values)
    is_code = is_shaped & (is_impossible | is_invalid)
    for column, variable in enumerate(panel.variables):
        rows = np.flatnonzero(is_shaped[:, column] & ~is_code[:, column])
        values, is_pollutant = panel.values[:, column], variable.role is Role.POLLUTANT
        if is_pollutant and not len(rows):
            continue
        is_wild = values > variable.possible[1] if is_pollutant else is_impossible[:, column]
        ordinary = np.where(is_shaped[:, column] | is_invalid[:, column] | is_wild, np.nan, values)
        if is_pollutant:
            is_code[rows, column] = _stands_apart_from_air(panel, values, ordinary, rows)
        else:
            is_code[:, column] |= (is_recurring := _recurring_outlier(ordinary))
            ordinary[is_recurring] = np.nan
            is_code[rows, column] = _stands_apart(panel, values[rows], ordinary, rows)
    return is_code


def _stands_apart(panel: Panel, code: Floats, ordinary: Floats, rows: Indices) -> Mask:
    context = (panel.readings_in(CONTEXT_HOURS),) * 2
    high, low = (sign * _highest_nearby(sign * ordinary, rows, context) for sign in (1, -1))
    is_far = (code < 10 * low) | (low - code > (high - low) / 2)
    return np.isnan(high) | np.where(code > 0, code > 2 * high, (code < 2 * low) & is_far)


def _stands_apart_from_air(panel: Panel, values: Floats, ordinary: Floats, rows: Indices) -> Mask:
    """A pollutant can leap, so 999 is data if the series passes it that week, or climbs to it."""
    code, close = values[rows], panel.readings_in(POLLUTANT_HOURS_AHEAD)
    week = panel.readings_in(CONTEXT_HOURS), close
    high, low = (sign * _highest_nearby(sign * ordinary, rows, week) for sign in (1, -1))
    before = before_run(values, panel.readings_in(LONGEST_HOURS))[rows]
    beside = np.fmax(
        np.where(has_code_shape(before), np.nan, before),
        _highest_nearby(ordinary, rows, (close, close)),
    )
    is_climbed_to = APPROACH_RATIO * beside >= code
    return np.isnan(high) | np.where(code > 0, (code > high) & ~is_climbed_to, code < 3 * low)


def _highest_nearby(values: Floats, rows: np.ndarray, context: tuple[int, int]) -> Floats:
    """Over each row's context; NaN where that is empty."""
    highest, size = np.pad(values, context, constant_values=np.nan), 1
    width = sum(context) + 1
    while 2 * size <= width:  # the maxima of windows that double in size
        highest, size = np.fmax(highest[:-size], highest[size:]), 2 * size
    return np.fmax(highest[rows], highest[rows + width - size])


def _recurring_outlier(values: Floats) -> Mask:
    """A series' lowest or highest number, if it keeps coming back and nothing comes near it."""
    known = values[~np.isnan(values)]
    is_code = np.zeros(len(values), bool)
    if not len(known):
        return is_code
    for extreme in (known.min(), known.max()):
        others, is_it = known[known != extreme], values == extreme
        recurs = (is_it[1:] & ~is_it[:-1]).sum() >= LEAST_RECURRENCES
        if recurs and len(np.unique(others)) >= LEAST_DIFFERENT:
            is_far = abs(extreme) > RECURRING_RATIO * np.abs(others).max()
            is_lone_negative = extreme <= -LEAST_MAGNITUDE and others.min() >= 0
            is_code |= is_it & (is_far or is_lone_negative)
    return is_code

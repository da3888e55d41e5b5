"""Logger codes: numbers such as -999 that stand for "no data".

A number is a code if it has the shape of one and stands far from the other readings of its series.
So -99 is data among heat fluxes, and so is 9999 where CO reaches 8,000.
"""

import numpy as np

from aqdr_tasks.core.codes import LEAST_MAGNITUDE, has_code_shape
from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.core.variables import Role

CONTEXT_HOURS = 7 * 24  # on either side of a reading: those that it is compared with
POLLUTANT_HOURS_AHEAD = 3  # a live feed cannot wait for more
LEAST_RECURRENCES = 3
LEAST_DIFFERENT = 10  # other numbers in the series; with fewer, it may be a list of classes
RECURRING_RATIO = 5  # how far above the rest a number must keep recurring, if it has no known shape


def find_codes(panel: Panel, is_rejected: Mask) -> Mask:
    """The codes of a panel. Cells that are rejected anyway are no context for the others."""
    is_shaped = has_code_shape(panel.values)
    is_code = is_shaped & is_rejected
    for column, variable in enumerate(panel.variables):
        is_suspect = is_shaped[:, column] & ~is_rejected[:, column]
        is_pollutant = variable.role is Role.POLLUTANT
        if is_suspect.any() or not is_pollutant:
            values = panel.values[:, column]
            ordinary = np.where(is_shaped[:, column] | is_rejected[:, column], np.nan, values)
            if not is_pollutant:
                is_code[:, column] |= (is_recurring := _recurring_outlier(ordinary))
                ordinary[is_recurring] = np.nan
            rows = np.flatnonzero(is_suspect)
            ahead = POLLUTANT_HOURS_AHEAD if is_pollutant else CONTEXT_HOURS
            context = panel.readings_in(CONTEXT_HOURS), panel.readings_in(ahead)
            is_code[rows, column] = _stands_apart(values, ordinary, rows, is_pollutant, context)
    return is_code


def _stands_apart(
    values: Floats, ordinary: Floats, rows: np.ndarray, is_pollutant: bool, context: tuple[int, int]
) -> Mask:
    if not len(rows):
        return np.zeros(0, bool)
    high, low = (sign * _highest_nearby(sign * ordinary, rows, context) for sign in (1, -1))
    code = values[rows]
    # A pollutant can leap, so it takes more to call 999 a code there than among temperatures.
    is_above = (code > 0) & (code > (3 if is_pollutant else 2) * high)
    is_far = is_pollutant | (code < 10 * low) | (low - code > (high - low) / 2)
    is_below = (code < 0) & (code < 2 * low) & is_far
    return np.isnan(high) | is_above | is_below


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

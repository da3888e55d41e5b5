"""Checks that compare series within one hour."""

from collections.abc import Callable
from functools import partial

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.core.runs import trailing_sum
from aqdr_tasks.core.variables import Role

NETWORK_MIN_SERIES = 10  # fewer may all be zero, or all repeat, by chance
HABIT_HOURS = 21 * 24
HABIT_READINGS = 72  # fewer show no habit
# A zero, and a repeat, is rare for a series that has it less than once in so many hours.
RARE_ZERO_HOURS, RARE_REPEAT_HOURS = 100, 5
RARE_SHARE = 0.5  # of the series. If it is rare for fewer, they are just clean or coarse
MIXED_POLLUTANTS = 3  # so many never vanish together
PM_TOLERANCE = 0.3  # of PM10's low level, which makes 3 µg/m³
PM_TOLERANCE_SHARE = 0.1  # of PM10, since the two instruments part further in an episode


def find_network_zeros(panel: Panel, reported: Floats) -> Mask:
    """Hours in which every pollutant reading is zero, in a network that seldom reads zero."""
    return _across_network(panel, reported, lambda values: values, RARE_ZERO_HOURS)


def find_frozen_network(panel: Panel, reported: Floats) -> Mask:
    """Hours in which every pollutant reading repeats the last, in a network that seldom does."""
    change = partial(np.diff, axis=0, prepend=np.nan)
    return _across_network(panel, reported, change, RARE_REPEAT_HOURS)


def find_fine_above_coarse(panel: Panel) -> Mask:
    """Both readings of a station whose PM2.5 is clearly above its PM10."""
    is_odd = np.zeros(panel.values.shape, bool)
    for fine, coarse in panel.particle_pairs:
        tolerance = PM_TOLERANCE * panel.variables[coarse].low_level
        limit = panel.values[:, coarse] * (1 + PM_TOLERANCE_SHARE) + tolerance
        is_odd[:, fine] = is_odd[:, coarse] = panel.values[:, fine] > limit
    return is_odd


def _across_network(
    panel: Panel, reported: Floats, measure: Callable[[Floats], Floats], rare_hours: int
) -> Mask:
    """Where a measure is zero everywhere. What is rare is learned from the `reported` numbers."""
    is_pollutant = panel.has_role(Role.POLLUTANT)
    now = measure(panel.values)
    is_known = ~np.isnan(now) & is_pollutant
    is_incident = (is_known.sum(axis=1) >= NETWORK_MIN_SERIES) & ~(is_known & (now != 0)).any(
        axis=1
    )
    if is_incident.any():
        past = np.where(is_pollutant, measure(reported), np.nan)
        is_ordinary = ~np.isnan(past) & (np.abs(past) > 0).any(axis=1, keepdims=True)
        zeros, hours = (
            trailing_sum(one, panel.readings_in(HABIT_HOURS))[is_incident]
            for one in (is_ordinary & (past == 0), is_ordinary)
        )
        reporting = is_known[is_incident]
        is_rare = reporting & (hours >= HABIT_READINGS) & (rare_hours * zeros < hours)
        variables = panel.variable_numbers
        pollutants = (reporting @ (variables[:, None] == np.unique(variables))).sum(axis=1)
        is_incident[is_incident] = (is_rare.sum(axis=1) >= RARE_SHARE * reporting.sum(axis=1)) | (
            pollutants >= MIXED_POLLUTANTS
        )
    return is_known & is_incident[:, None]

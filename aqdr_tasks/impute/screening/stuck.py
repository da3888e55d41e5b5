"""Flatlines: a monitor that repeats one number."""

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.core.runs import carry_forward, run_lengths, run_totals, since_last
from aqdr_tasks.core.variables import Role
from aqdr_tasks.impute.screening.spikes import SPIKE_RATIO

FLICKER = 0.001  # of a pollutant's reading: a stuck instrument's last digit may still change
LEAST_HOURS = 6
PLATEAU_HOURS = 3  # equal readings that suffice after a leap as large as a spike's
BROKEN_HOURS = 12  # equal readings that suffice with gaps among them
REACH_HOURS = 20  # how far a flatline is followed, across gaps too
# CO is often reported in such coarse steps that, up to this many times its low level, it stays
# on one for a day and more.
COARSE_RATIO, COARSE_HOURS = 2, 48
# Other variables need a run that their own share of repeats makes as unlikely as e to this power.
LOG_CHANCE = -14
LEAST_CHANGES = 24  # a series that changes less often than this may well be a constant


def find_flatlines(panel: Panel) -> Mask:
    values = panel.values
    is_pollutant = panel.has_role(Role.POLLUTANT)
    low_level = np.where(is_pollutant, [v.low_level for v in panel.variables], -np.inf)
    lowest, highest = np.reshape([variable.bounds for variable in panel.variables], (-1, 2)).T
    # Calm, dry and saturated hours repeat by nature.
    may_stick = (values > low_level) & (values != 0) & (values != lowest) & (values < highest)

    before = carry_forward(values, panel.readings_in(REACH_HOURS))
    is_same = np.abs(values - before) <= np.abs(values) * (FLICKER * is_pollutant)
    repeats = is_same & may_stick
    unbroken = repeats.copy()
    unbroken[1:] &= ~np.isnan(values[:-1])
    length = since_last(~unbroken) + 1  # of the run so far
    needed = np.array([panel.readings_in(v.flatline_hours) for v in panel.variables], float)
    least = panel.readings_in(LEAST_HOURS)
    needed[~is_pollutant] = _run_needed(values[:, ~is_pollutant], unbroken[:, ~is_pollutant], least)

    is_flat, reach = np.zeros(values.shape, bool), panel.readings_in(REACH_HOURS)
    for column in np.flatnonzero((length >= panel.readings_in(PLATEAU_HOURS)).any(axis=0)):
        variable, own = panel.variables[column], np.s_[:, [column]]
        starts_run = ~np.isnan(values[own]) & ~is_same[own]
        is_proven = length[own] >= needed[column]
        if variable.role is Role.POLLUTANT:
            longest = panel.readings_in(COARSE_HOURS)
            count = run_totals(repeats[own], starts_run, 2 * longest, 0) + 1
            is_proven |= count >= panel.readings_in(BROKEN_HOURS)
            if variable.name == "CO":
                is_proven &= (values[own] > COARSE_RATIO * variable.low_level) | (count >= longest)
            leap = values[own] - SPIKE_RATIO * before[own]
            for margin, hours in ((variable.spike_margin, PLATEAU_HOURS), (0, LEAST_HOURS)):
                later = panel.readings_in(hours) - 1
                is_proven[later:] |= (leap[:-later] > margin) & (length[own][later:] == later + 1)
        if is_proven.any():
            is_flat[own] = run_totals(is_proven, starts_run, reach, reach) > 0
    return is_flat & may_stick


def _run_needed(values: Floats, repeats: Mask, least: int) -> Floats:
    """For each series, from how often it repeats outside its long runs."""
    changes = (np.abs(np.diff(values, axis=0)) > 0).sum(axis=0)
    in_short_runs = (repeats & (run_lengths(repeats) + 1 < least)).sum(axis=0)
    share = (in_short_runs + 1) / (in_short_runs + changes + 2)
    length = np.maximum(LOG_CHANCE / np.log(share), least)
    return np.where(changes >= LEAST_CHANGES, length, np.inf)

"""Flatlines: a monitor that repeats one number for longer than its own habits explain.

A coarse monitor stays on one step for hours, and some report one number for all that is under
their detection limit. So a run is judged by how often its series has repeated, at that very number
and at any.
"""

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.core.runs import carry_forward, run_lengths, run_totals, since_last
from aqdr_tasks.core.variables import Role, Variable
from aqdr_tasks.impute.screening.spikes import SPIKE_RATIO

FLICKER = 0.001  # of a pollutant's reading: a stuck instrument's last digit may still change
LEAST_HOURS = 6
PLATEAU_HOURS = 3  # equal readings that suffice after a leap as large as a spike's
BROKEN_HOURS = 12  # the fewest equal readings that can suffice with gaps among them
REACH_HOURS = 20  # how far a flatline is followed, across gaps too
LOG_CHANCE = -14  # a run must be as unlikely as e to this power
HABIT_HOURS = 14 * 24  # before a run: those that show how often its series repeats
HABIT_PRIOR = 8  # the weight of the series' habit, in readings, beside that of the one number
ALIKE_SHARE = 0.3  # readings that are lower by more than this say nothing of a run's level
LEAP_HOURS = 96  # how long a leap counts against the run that follows it
LONGEST_HOURS = 7 * 24  # no habit explains a longer run, unless it is a low one
RESTING_HOURS = 48  # the fewest at the bottom of the range that can be suspect
LOW_PATIENCE = 2  # low air can be calm for so many times longer than its habit suggests
CO_LOW_RATIO = 3  # to its low level. Many monitors report 0.5 ppm for all that they cannot detect
LEAST_DAYS = 10  # that must each bring one change, to show a series of daily means
LEAST_CHANGES = 24  # a series that changes less often than this may well be a constant


def find_flatlines(panel: Panel) -> tuple[Mask, Mask]:
    """The readings of stuck monitors, and those that rest at the bottom of a pollutant's range.

    The latter may be real: many monitors report zero for all that is under it.
    """
    values, reach = panel.values, panel.readings_in(REACH_HOURS)
    is_pollutant = panel.has_role(Role.POLLUTANT)
    lowest, highest = np.reshape([variable.bounds for variable in panel.variables], (-1, 2)).T
    # Calm, dry and saturated hours repeat by nature.
    may_stick = is_pollutant | ((values != 0) & (values != lowest) & (values != highest))
    change = np.abs(values - carry_forward(values, reach))
    is_same = may_stick & (change <= np.abs(values) * (FLICKER * is_pollutant))
    unbroken = is_same.copy()
    unbroken[1:] &= ~np.isnan(values[:-1])
    length = since_last(~unbroken) + 1  # of the run so far

    found = np.zeros((2, *values.shape), bool)
    for column in np.flatnonzero(is_same.any(axis=0)).tolist():
        own = np.s_[:, column]
        if repeats_daily_means(panel, column):
            proofs = [length[own] >= panel.readings_in(LONGEST_HOURS)]
        elif is_pollutant[column]:
            is_stuck, is_resting = _outlasts_habit(panel, column, is_same[own], length[own])
            proofs = [is_stuck | _follows_a_leap(panel, column, is_same[own]), is_resting]
        else:
            least = panel.readings_in(LEAST_HOURS)
            proofs = [length[own] >= _run_needed(values[own], unbroken[own], least)]
        starts_run = (~np.isnan(values[own]) & ~is_same[own])[:, None]
        for kind, is_proven in enumerate(proofs):
            if is_proven.any():
                found[kind][own] = run_totals(is_proven[:, None], starts_run, reach, reach).T > 0
    is_stuck, is_resting = found & ~np.isnan(values)
    return is_stuck, is_resting


def repeats_daily_means(panel: Panel, column: int) -> bool:
    """Whether a series changes only once a day, as a daily mean does that is given each hour."""
    rows = np.flatnonzero(~np.isnan(panel.values[:, column]))
    changes, day = rows[1:][np.diff(panel.values[rows, column]) != 0], panel.steps_in(24)
    if day < LEAST_HOURS or not LEAST_DAYS <= len(changes) <= 2 * len(rows) / day:
        return False
    return bool(np.bincount(changes % day).max() >= 0.5 * len(changes))  # clocks may change


def _outlasts_habit(panel: Panel, column: int, is_same: Mask, length: np.ndarray) -> Mask:
    """The readings by which a run has gone on for too long: above the bottom, and then at it."""
    variable, rows = panel.variables[column], np.flatnonzero(~np.isnan(panel.values[:, column]))
    values, count = panel.values[rows, column], since_last(~is_same[rows]) + 1
    judged = np.flatnonzero(
        (length[rows] >= panel.readings_in(LEAST_HOURS))
        | (count >= panel.readings_in(BROKEN_HOURS))
    )
    firsts, inverse = np.unique(judged - count[judged] + 1, return_inverse=True)
    starts = np.searchsorted(rows, rows[firsts] - panel.readings_in(HABIT_HOURS))
    is_usual = count <= panel.readings_in(LEAST_HOURS)  # an earlier fault is no habit
    needed, is_bottom = np.empty(len(firsts)), np.empty(len(firsts), bool)
    for run, (first, past) in enumerate(zip(firsts, map(slice, starts, firsts), strict=True)):
        value, earlier = values[first], values[past]
        is_bottom[run] = is_low_for(variable, value) and (value == 0 or not (earlier < value).any())
        needed[run] = _hours_needed(variable, value, earlier, count[past] > 1, is_usual[past])
        if is_bottom[run]:
            has_habit = len(earlier) >= panel.readings_in(RESTING_HOURS)
            needed[run] = max(needed[run], RESTING_HOURS) if has_habit else np.inf

    is_old = rows[judged] - rows[firsts[inverse]] >= panel.readings_in(LONGEST_HOURS)
    is_proven = np.zeros((2, len(is_same)), bool)
    is_proven[(is_bottom[inverse] & ~is_old).astype(int), rows[judged]] = np.where(
        is_old,
        ~is_low_for(variable, values[judged]),
        count[judged] >= needed[inverse] * panel.readings_in(1),
    )
    return is_proven


def _hours_needed(
    variable: Variable, value: float, earlier: Floats, repeats: Mask, is_usual: Mask
) -> float:
    """The length from which a run at this value is unlikely, given the readings before it."""
    is_low = is_low_for(variable, value)
    is_alike = is_usual & (earlier >= value - ALIKE_SHARE * abs(value))
    habit = (np.count_nonzero(repeats & is_alike) + 1) / (np.count_nonzero(is_alike) + 20)
    is_it = (earlier == value) & (is_usual | is_low)
    chance = (np.count_nonzero(repeats & is_it) + HABIT_PRIOR * habit) / (
        np.count_nonzero(is_it) + HABIT_PRIOR
    )
    is_record = len(earlier) and not is_low and value >= earlier[is_usual].max(initial=-np.inf)
    hours = max(LOG_CHANCE / np.log(chance), LEAST_HOURS if is_record else variable.flatline_hours)
    return hours * (LOW_PATIENCE if is_low else 1)


def is_low_for(variable: Variable, values: Floats | float) -> Mask:
    return np.less_equal(
        values, variable.low_level * (CO_LOW_RATIO if variable.name == "CO" else 1)
    )


def _follows_a_leap(panel: Panel, column: int, is_same: Mask) -> Mask:
    """Air that leaps does not then stand still."""
    variable, rows = panel.variables[column], np.flatnonzero(~np.isnan(panel.values[:, column]))
    values, count = panel.values[rows, column], since_last(~is_same[rows]) + 1
    earlier = np.maximum(np.arange(len(rows)) - count, 0)
    is_recent = rows - rows[earlier] <= panel.readings_in(LEAP_HOURS)
    leap = values - SPIKE_RATIO * np.maximum(values[earlier], 0)
    is_proven = np.zeros(len(is_same), bool)
    for margin, hours in ((variable.spike_margin, PLATEAU_HOURS), (0, LEAST_HOURS)):
        is_proven[rows] |= (leap > margin) & (count >= panel.readings_in(hours)) & is_recent
    return is_proven & ~is_low_for(variable, panel.values[:, column])


def _run_needed(values: Floats, repeats: Mask, least: int) -> float:
    """For any other variable, from how often it repeats outside its long runs."""
    changes = (np.abs(np.diff(values)) > 0).sum()
    in_short_runs = (repeats & (run_lengths(repeats) + 1 < least)).sum()
    share = (in_short_runs + 1) / (in_short_runs + changes + 2)
    return max(LOG_CHANCE / np.log(share), least) if changes >= LEAST_CHANGES else np.inf

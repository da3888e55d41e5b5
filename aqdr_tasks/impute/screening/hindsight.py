"""Faults that last for weeks or months, found with the whole record in view.

Screening remembers only weeks, so that an hour's flags can settle. It therefore loses sight of a
monitor that idles for longer, and misses one that died in clean air. Statistics can look further.
These findings raise no flag.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.flags import BROKEN, Flag
from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.core.runs import run_bounds
from aqdr_tasks.core.variables import Role
from aqdr_tasks.impute.screening.stuck import is_low_for

STILL_SHARE = 0.1  # of a series' usual range within a day. A day with less is still
SHORTFALL = 4  # a still day is idle if the other stations imply so many times its mean
IDLE_DAYS = 3  # in a row
STILL_DAYS = 14  # in a row: these are suspect at any level, and with no other station to ask
LIVELY_QUANTILE = 0.9  # of a series' ranges within a day
LEAST_READINGS = 6  # in a day, for its range to tell anything
LEAST_DAYS = 14  # that are not still, to show a series' usual level


def find_long_faults(filled: Filled) -> tuple[Mask, Mask]:
    """The whole runs of stuck and dead monitors, and those of lulls that may be real.

    A run goes on, across gaps too, until a reading leaves the range that the fault has kept to.
    """
    panel = filled.panel
    sound = filled.without(filled.is_flagged(BROKEN)).panel
    day = np.unique(panel.times.astype("M8[D]"), return_inverse=True)[1]
    days = pd.DataFrame(sound.values, copy=False).groupby(day)
    is_known = days.count() >= LEAST_READINGS
    means, ranges = days.mean().where(is_known), (days.max() - days.min()).where(is_known)
    is_idle = (_find_idle_days(panel, means, ranges) | _find_still_weeks(panel, means, ranges))[day]
    is_idle &= ~np.isnan(sound.values)
    seeds = filled.is_flagged(Flag.DEAD | Flag.FLATLINE), filled.is_flagged(Flag.SUSPECT) | is_idle
    found = np.zeros((2, *panel.values.shape), bool)
    for kind, is_seed in enumerate(seeds):
        for column in np.flatnonzero(is_seed.any(axis=0) & panel.has_role(Role.POLLUTANT)):
            rows = np.flatnonzero(~np.isnan(panel.values[:, column]))
            for run in _extend(panel.values[rows, column], is_seed[rows, column]):
                found[kind, rows[run], column] = True
    return found[0], found[1]


def _extend(values: Floats, is_seed: Mask) -> Iterator[slice]:
    for first, stop in run_bounds(is_seed):
        seed = values[first:stop]
        ends = np.r_[-1, np.flatnonzero((values < seed.min()) | (values > seed.max())), len(values)]
        after = np.searchsorted(ends, first)
        yield slice(ends[after - 1] + 1, ends[after])


def _find_idle_days(panel: Panel, means: pd.DataFrame, ranges: pd.DataFrame) -> Mask:
    """Days × series: still days, several in a row, that lie far below the other stations'."""
    is_still = ranges <= STILL_SHARE * ranges.quantile(0.75)
    usual = means.mask(is_still).median().where((means.notna() & ~is_still).sum() >= LEAST_DAYS)
    relative = (means / usual.where(usual > 0)).to_numpy()

    is_idle, variables = np.zeros(means.shape, bool), panel.variable_numbers
    is_pollutant, still = panel.has_role(Role.POLLUTANT), is_still.to_numpy()
    for variable in np.unique(variables[is_pollutant]):
        own = np.flatnonzero(is_pollutant & (variables == variable))
        for column in own[still[:, own].sum(axis=0) >= IDLE_DAYS]:
            known = np.flatnonzero(~np.isnan(relative[:, column]))
            implied = np.full(len(means), np.nan)
            others = relative[np.ix_(still[:, column], own[own != column])]
            implied[still[:, column]] = pd.DataFrame(others).median(axis=1)
            is_short = implied > SHORTFALL * np.maximum(relative[:, column], 0)
            for first, stop in run_bounds(is_short[known]):
                is_idle[known[first:stop], column] = stop - first >= IDLE_DAYS
    return is_idle


def _find_still_weeks(panel: Panel, means: pd.DataFrame, ranges: pd.DataFrame) -> Mask:
    """Days × series: weeks on end in which a series hardly moves, or stays under zero.

    Air does not do that, unless it is clean, or the other stations are as still.
    """
    lively = ranges.quantile(LIVELY_QUANTILE)  # high, since most of a record may be dead
    relative = (ranges / lively.where(lively > 0)).mask(means <= 0, 0).to_numpy()
    usual = means.where(relative > STILL_SHARE).median().to_numpy()
    found, variables = np.zeros(means.shape, bool), panel.variable_numbers
    is_clean = np.array([*map(is_low_for, panel.variables, usual)], bool) | np.isnan(usual)
    is_judged = panel.has_role(Role.POLLUTANT) & ~is_clean
    for column in np.flatnonzero(is_judged & ((relative <= STILL_SHARE).sum(axis=0) >= STILL_DAYS)):
        known = np.flatnonzero(~np.isnan(relative[:, column]))
        own = relative[known, column]
        smooth = pd.Series(own).rolling(7, min_periods=1, center=True).median().to_numpy()
        peers = np.setdiff1d(np.flatnonzero(variables == variables[column]), column)
        others = own[smooth > STILL_SHARE]
        for first, stop in run_bounds(smooth <= STILL_SHARE) if len(others) >= LEAST_DAYS else ():
            theirs = relative[np.ix_(known[first:stop], peers)]
            theirs, stillness = theirs[~np.isnan(theirs)], np.median(own[first:stop])
            is_alone = not len(theirs) or np.median(theirs) > SHORTFALL * stillness
            is_unusual = stillness <= 1.5 * STILL_SHARE * np.median(others)
            if stop - first >= STILL_DAYS and is_alone and is_unusual:
                found[known[first:stop], column] = own[first:stop] <= 2 * STILL_SHARE
    return found

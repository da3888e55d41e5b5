"""90% intervals of an hourly panel's daily means and highest 8-hour means."""

import numpy as np

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.impute.draws import Sampler
from aqdr_tasks.statistics.means import central_interval, highest_8h_means

DRAWS = 200
LEAD_HOURS = 7  # of the day before, in a day's first 8-hour mean


def daily_intervals(
    filled: Filled, means: Floats, highest: Floats, threshold: float
) -> tuple[Floats, Floats]:
    """(lower, upper) × days × series, for each statistic. A day with no estimate has no width.

    Args:
        filled: Hours from a midnight.
        means, highest: The statistics with estimates, days × series. NaN gets no interval.
        threshold: The share of its hours that a mean needs.
    """
    sampler = Sampler(filled)
    drawn, days = sampler.within_series(DRAWS), sampler.rows // 24
    mean_bounds, highest_bounds = np.array([means, means]), np.array([highest, highest])
    if not len(drawn):
        return mean_bounds, highest_bounds

    _, firsts = np.unique(sampler.columns * len(means) + days, return_index=True)
    cells = days[firsts], sampler.columns[firsts]
    hours = np.add.reduceat(~np.isnan(filled.value), np.arange(0, len(filled.value), 24), dtype=int)
    shifts = np.add.reduceat(drawn - sampler.value[:, None], firsts)
    mean_bounds[:, *cells] += central_interval(shifts, axis=1) / hours[cells]

    is_touched: Mask = np.zeros((len(means) + 1, means.shape[1]), bool)
    for lead in (0, LEAD_HOURS):
        is_touched[(sampler.rows + lead) // 24, sampler.columns] = True
    day, column = np.nonzero(is_touched[:-1] & ~np.isnan(highest))
    if len(day):
        # Each such day with its lead, hours × days × draws. Hours outside the panel are NaN.
        rows = 24 * day + np.arange(24 + LEAD_HOURS)[:, None]
        padding = [(LEAD_HOURS, 24), (0, 0)]
        index = np.full(filled.value.shape, -1)
        index[sampler.rows, sampler.columns] = np.arange(len(drawn))
        index = np.pad(index, padding, constant_values=-1)[rows, column]
        known = np.pad(filled.value, padding, constant_values=np.nan)[rows, column]
        windows = np.where(index[..., None] < 0, known[..., None], drawn[index])
        found = highest_8h_means(windows, np.array([LEAD_HOURS]), threshold)[0]
        highest_bounds[:, day, column] = central_interval(found, axis=1)
    return _around(means, mean_bounds), _around(highest, highest_bounds)


def _around(values: Floats, bounds: Floats) -> Floats:
    return np.array([np.minimum(bounds[0], values), np.maximum(bounds[1], values)])

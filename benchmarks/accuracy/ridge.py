"""A plain ridge regression on square roots: the yardstick for long outages.

Each series is regressed on the other stations now, its own variable there an hour either side,
the hour and the weekend. Gaps in the regressors get a straight line, or the variable's mean.
"""

import numpy as np

from aqdr_tasks import solvers
from aqdr_tasks.core.filled import Estimates
from aqdr_tasks.core.panel import Panel
from aqdr_tasks.core.runs import run_lengths
from aqdr_tasks.impute.scaling import centre_and_spread

PENALTY = 300  # the best of 10, 30, 100 and 300 on the tuning years
BRIDGED_HOURS = 6


def estimate(panel: Panel) -> Estimates:
    roots = np.where(panel.is_target, np.sqrt(np.maximum(panel.values, 0)), panel.values)
    centre, spread = centre_and_spread(roots)
    standard = (roots - centre) / spread
    is_gap, variables = np.isnan(standard), panel.variable_numbers
    same = (variables[:, None] == variables).astype(float)
    usual = np.nan_to_num(standard) @ same / np.maximum(~is_gap @ same, 1)
    now = np.where(run_lengths(is_gap) > BRIDGED_HOURS, usual, solvers.linear(standard).estimate)
    hours = panel.times.astype("M8[h]").astype(int)
    calendar = np.c_[np.eye(24)[hours % 24], np.isin(hours // 24 % 7, (2, 3))] * 3

    value = np.full(standard.shape, np.nan)
    for column in np.flatnonzero(panel.is_target & panel.has_data):
        others = panel.station_numbers != panel.station_numbers[column]
        peers = now[:, others & (variables == variables[column])]
        design = np.c_[now[:, others], np.roll(peers, 1, 0), np.roll(peers, -1, 0), calendar]
        known, target = design[~is_gap[:, column]], standard[~is_gap[:, column], column]
        gram = known.T @ known + PENALTY * np.eye(design.shape[1])
        slopes = np.linalg.solve(gram, known.T @ target)
        root = np.maximum(centre[column] + spread[column] * (design @ slopes), 0)
        value[:, column] = root**2 + spread[column] ** 2 * np.var(target - known @ slopes)
    unknown = np.full_like(value, np.nan)
    return Estimates(value, unknown, unknown, np.zeros(value.shape, np.int8), ("ridge",))

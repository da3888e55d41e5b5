"""Dynamic matrix recovery of each week, with one station × variable matrix for each time."""

from dataclasses import replace

import numpy as np

from aqdr_tasks import solvers
from aqdr_tasks.core.panel import Panel
from aqdr_tasks.impute.scaling import centre_and_spread
from aqdr_tasks.impute.weekly import weekly_method

# On the tuning years these did 2% better than its own cross-validation, in a fortieth of the time.
BANDWIDTH_STEPS = 2.0
PENALTY = 0.03


def _complete(week: Panel) -> solvers.Solution:
    targets = week.columns(week.is_target)
    rows, columns = targets.station_numbers, targets.variable_numbers
    centre, _ = centre_and_spread(targets.values)
    matrices = np.full((len(week.values), rows.max() + 1, columns.max() + 1), np.nan)
    matrices[:, rows, columns] = targets.values - centre
    solved = solvers.dynamic(matrices, BANDWIDTH_STEPS, PENALTY)
    filled = np.full_like(week.values, np.nan)
    filled[:, week.is_target] = centre + solved.estimate[:, rows, columns]
    return replace(solved, estimate=filled)


METHOD = weekly_method("dynamic", _complete)

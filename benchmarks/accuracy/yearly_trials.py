"""What the benchmarks of yearly figures share: real years, their true figures, and drawn ones.

A year's truth is known only in the hours that were measured, so draws are taken over those too.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from aqdr_tasks.core.days import DayRange
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Floats, Indices, Panel
from aqdr_tasks.impute.recovery import Options, fill_panel
from aqdr_tasks.impute.screening import screen
from aqdr_tasks.statistics import means
from aqdr_tasks.statistics.figures import Calculator
from aqdr_tasks.statistics.yearly import Summary
from benchmarks.accuracy.common import TUNING
from benchmarks.datasets import year

CAPTURE = 0.75
WELL_MEASURED = 0.85
# Each series' level for a count is its own quantile, so that it has about as many exceedances as
# the EU allows: 18 hours, 35 days, or 25 days of ozone.
COUNTS = {"hours_over": 0.998, "days_over": 0.904, "days_8h_over": 0.932}
REPORTED = (
    *(("hong_kong", 2017), ("beijing", 2016), ("mexico_city", 2019)),
    *(("madrid", 2019), ("london_aurn", 2019), ("british_columbia", 2018)),
)


def whole_years(tuning: bool) -> dict[str, Panel]:
    """The measurements that pass screening."""
    panels = {f"{name} {n}": year(name, n) for name, n in (TUNING if tuning else REPORTED)}
    return {name: replace(one, values=screen(one).trusted) for name, one in panels.items()}


def well_measured(panel: Panel) -> Indices:
    capture = (~np.isnan(panel.values)).mean(axis=0)
    return np.flatnonzero(panel.is_target & (capture >= WELL_MEASURED))


@dataclass(frozen=True)
class YearTrial:
    truth: Panel
    filled: Filled  # of what was shown
    columns: Indices  # the series to score

    @classmethod
    def of(cls, truth: Panel, shown: Floats, columns: Indices) -> "YearTrial":
        filled = fill_panel(replace(truth, values=shown), Options(), estimates_doubtful=True)
        return cls(truth, filled, columns)

    def figures(self) -> tuple[pd.DataFrame, Floats]:
        """A row for each figure that `summary` would give, with its `truth`; and their draws."""
        summary, truth = Summary(self.filled, (), CAPTURE, DayRange()), self.truth
        figures = []
        for mean in (question.figure for question in summary.questions):
            if mean.column in self.columns and summary.has_filled_figure(mean.column, mean.year):
                figures.append(mean)
                figures += [
                    replace(mean, statistic=statistic, level=level)
                    for statistic, level in _levels(truth, mean.column).items()
                ]
        calculator, is_unknown = Calculator(truth, figures), np.isnan(truth.values)
        planes = (one[: len(is_unknown)] for one in summary.planes(0))  # a record may end early
        drawn = [calculator.compute(np.where(is_unknown, np.nan, one)) for one in planes]
        rows = {
            "column": [figure.column for figure in figures],
            "statistic": [figure.statistic for figure in figures],
            "truth": calculator.compute(truth.values),
        }
        return pd.DataFrame(rows), np.array(drawn)


def _levels(panel: Panel, column: int) -> dict[str, float]:
    hourly = panel.values[:, [column]]
    averages = {"hours_over": hourly, "days_over": means.daily_means(panel, hourly, CAPTURE)}
    if panel.variables[column].name == "O3":
        midnights = means.periods(panel.times, "D")[1]
        averages["days_8h_over"] = means.highest_8h_means(hourly, midnights, CAPTURE)
    # A hair above, so that readings which equal the quantile are never over it by rounding.
    return {name: np.nanquantile(one, COUNTS[name]) * (1 + 1e-9) for name, one in averages.items()}

"""Beijing under TSI-Bench's protocol (Du and others, 2024).

All 132 columns are scored, in the training months' standard deviations. The training months are
masked like the test months, and each test day is filled with nothing before or after it. The masks
follow PyGrinder's rules but are our own draws, so the row for a straight line checks the set-up.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from aqdr_tasks import solvers
from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.hongkong.stations import POLLUTANTS
from aqdr_tasks.impute.estimation import estimate, fit
from benchmarks.accuracy.common import SEED, parser, show
from benchmarks.datasets import beijing, period

TRAINING = ("2013-03-01", "2015-07-01")
VALIDATION = ("2015-07-01", "2015-10-01")  # its first three months
TEST = ("2016-05-01", "2017-03-01")
COLUMNS = ("PM2.5", "PM10", "SO2", "NO2", "CO", "O3", "TEMP", "PRES", "DEWP", "RAIN", "WSPM")
# The published MAE of the best model, and of a straight line
PUBLISHED = {
    "point 10%": (0.102, 0.112),
    "point 50%": (0.144, 0.165),
    "subsequence": (0.193, 0.358),
    "block": (0.181, 0.285),
}


def mask(pattern: str, days: int, columns: int, rng: np.random.Generator) -> Mask:
    if pattern.startswith("point"):
        return rng.random((days * 24, columns)) < (0.1 if pattern == "point 10%" else 0.5)
    length, width, share = (
        (18, 1, 2 / 3) if pattern == "subsequence" else (6, 6, 0.0055 * 24 * columns / 36)
    )
    corners = days * (columns - width + 1)
    hidden = np.zeros((days, 24, columns), bool)
    for corner in rng.choice(corners, int(np.ceil(share * corners)), replace=False):
        (day, column), hour = divmod(corner, columns - width + 1), rng.integers(24 - length + 1)
        hidden[day, hour : hour + length, column : column + width] = True
    return hidden.reshape(-1, columns)


def masked(panel: Panel, pattern: str, rng: np.random.Generator) -> Panel:
    hidden = mask(pattern, len(panel.values) // 24, len(panel.series), rng)
    return replace(panel, values=np.where(hidden, np.nan, panel.values))


def in_published_order(panel: Panel) -> Panel:
    """Station by station, which decides what a block of columns covers. All are targets."""
    series = tuple(sorted(panel.series, key=lambda one: (one.station, COLUMNS.index(one.variable))))
    return Panel.of(panel.start, series, panel.values[:, [panel.series.index(s) for s in series]])


def run(training: Panel, test: Panel, pattern: str) -> dict[str, float]:
    rng = np.random.default_rng(SEED)
    model = fit(masked(training, pattern, rng), "auto")
    shown = masked(test, pattern, rng)
    days = [shown.rows(first, first + 24) for first in range(0, len(test.values), 24)]
    auto = np.vstack([estimate(day, "auto", model).value for day in days])
    line = np.vstack([solvers.linear(day.values).estimate for day in days])
    line = np.where(np.isnan(line), np.nanmean(training.values, axis=0), line)
    scored = np.isnan(shown.values) & ~np.isnan(test.values)
    is_pollutant = np.isin([series.variable for series in test.series], POLLUTANTS)
    auto, line = (
        np.abs(found - test.values) / np.nanstd(training.values, axis=0) for found in (auto, line)
    )
    return {
        "share hidden": scored.mean(),
        "linear": line[scored].mean(),
        "linear, published": PUBLISHED[pattern][1],
        "best published": PUBLISHED[pattern][0],
        "auto": auto[scored].mean(),
        "auto, MSE": (auto[scored] ** 2).mean(),
        "auto, pollutants alone": auto[scored & is_pollutant].mean(),
    }


def main() -> None:
    tuning = parser(__doc__).parse_args().tuning
    panel = in_published_order(beijing(rain=True))
    training, test = period(panel, *TRAINING), period(panel, *(VALIDATION if tuning else TEST))
    table = pd.DataFrame({pattern: run(training, test, pattern) for pattern in PUBLISHED})
    show("TSI-Bench, Beijing: MAE in standard deviations", table)


if __name__ == "__main__":
    main()

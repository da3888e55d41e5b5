"""A Hong Kong quarter through the pipeline, from an empty store, with the standard test's gaps.

A day's settled rows depend on nothing later than the next day, and on no run's timing. So one
import gives the rows that hourly runs would have settled on.
"""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.filled import Estimates
from aqdr_tasks.core.panel import Panel
from aqdr_tasks.hongkong.clock import HKT, HOUR
from aqdr_tasks.impute.evaluation import Trial, score
from aqdr_tasks.impute.methods import METHOD_NAMES
from aqdr_tasks.pipeline.ingest.imports import import_files
from aqdr_tasks.pipeline.read import read
from benchmarks.accuracy.common import SEED, parser, show, standard_trial, tidy, verdict
from benchmarks.datasets import hong_kong, period

AGES = {"days 1-7": (0, 7), "days 8-14": (7, 14), "days 15-31": (14, 31), "day 32 on": (31, 99)}
PAPERS = ["linear", "svt", "isvt", "dynamic"]
NOW = datetime(2018, 6, 1, tzinfo=HKT)


def published(panel: Panel, method: str) -> Estimates:
    with TemporaryDirectory() as folder:
        path = Path(folder, "quarter.parquet")
        tidy(replace(panel, start=panel.start + HOUR)).to_parquet(path)  # stamped at the hour's end
        settings = Settings(data_dir=str(Path(folder, "data")), method=method)
        import_files(settings, [path], NOW)
        rows = read(settings.data_dir).query("status == 'imputed' and settled")
    hours = pd.DatetimeIndex(panel.hours.astype("M8[s]")).tz_localize(HKT)
    value, lower, upper = (
        rows.pivot(index="hour_start", columns=["station", "pollutant"], values=name)
        .reindex(index=hours, columns=list(panel.series))
        .to_numpy(float)
        for name in ("value", "lower", "upper")
    )
    return Estimates(value, lower, upper, np.zeros(value.shape, np.int8), (str(method),))


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--quarters", type=int, default=4, help="how many, each from empty")
    arguments = options.parse_args()
    starts = pd.date_range(f"{2017 - arguments.tuning}-01-01", periods=5, freq="QS").strftime("%F")
    tables = []
    for quarter in range(arguments.quarters):
        panel = period(hong_kong(), starts[quarter], starts[quarter + 1])
        trial = standard_trial(panel, SEED + quarter)
        day = np.arange(len(panel.values))[:, None] // 24
        ages = {
            age: trial.wanted & (day >= first) & (day < stop) for age, (first, stop) in AGES.items()
        }
        for method in METHOD_NAMES:
            results = [(Trial.of(panel, ages | trial.hidden), published(trial.shown, method))]
            tables.append(score(panel, results).assign(method=str(method), quarter=starts[quarter]))
    scores = pd.concat(tables).query("variable == 'all'")

    squares = scores.assign(total=scores["cells"] * scores["scaled_rmse"] ** 2)
    sums = squares.groupby(["method", "kind"], sort=False)[["total", "cells"]].sum()
    errors = np.sqrt(sums["total"] / sums["cells"]).unstack(sort=False)[list(AGES)]
    show("RMSE in standard deviations, by the age of the store", errors)
    each = scores.query("kind in @AGES").pivot_table(
        "scaled_rmse", ["quarter", "kind"], "method", sort=False
    )
    ratios = (each["auto"] / each["svt"]).unstack(sort=False)[list(AGES)]
    show("auto's RMSE over SVT's", ratios)
    over_best = (each["auto"] / each[PAPERS].min(axis=1)).unstack(sort=False)[list(AGES)]
    show("auto's RMSE over that of the best of the papers' methods", over_best)
    show("Coverage of the 90% intervals", scores.pivot_table("coverage", "method", "kind"))
    verdict("at most 0.80 of SVT's after the first month", ratios["day 32 on"].max() <= 0.8)
    verdict("at no age worse than the papers' best", over_best.max(axis=None) <= 1)


if __name__ == "__main__":
    main()

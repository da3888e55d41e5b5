"""Other steps than an hour: real daily means, and the cost of a simulated ten-minute year."""

from dataclasses import replace

import numpy as np
import pandas as pd

from aqdr_tasks.impute.estimation import estimate
from aqdr_tasks.impute.evaluation import score
from aqdr_tasks.impute.screening import screen
from benchmarks.accuracy.common import SEED, parser, show, standard_trial
from benchmarks.accuracy.speed import fill
from benchmarks.datasets import averaged, every_ten_minutes, network, period, year
from benchmarks.speed import processes

MASKS = 3


def daily_means(tuning: bool) -> None:
    """Mexico City's first year trained the correction, so it is left out."""
    cities = {
        "Madrid": network("madrid"),
        "Mexico City": period(network("mexico_city"), "2018-01-01", "2020-01-01"),
    }
    if tuning:
        cities = {"Hong Kong": year("hong_kong", 2016), "Istanbul": year("istanbul", 2020)}
    for name, hourly in cities.items():
        panel, tables = averaged(replace(hourly, values=screen(hourly).trusted), 24), []
        for seed in range(SEED, SEED + MASKS):
            trial = standard_trial(panel, seed)
            for method in ("auto", "linear"):
                scores = score(panel, [(trial, estimate(trial.shown, method))])
                tables.append(scores.query("variable == 'all'").assign(method=method))
        scores = pd.concat(tables).pivot_table(
            ["scaled_rmse", "coverage"], "kind", "method", sort=False
        )
        errors = scores["scaled_rmse"]
        ratios = {
            "RMSE over a line's": errors["auto"] / errors["linear"],
            "coverage": scores["coverage", "auto"],
        }
        show(f"{name}, daily means", pd.DataFrame(ratios).T)


def ten_minute_cost() -> None:
    hourly = standard_trial(year("hong_kong", 2017), SEED).shown
    coarse, fine = (
        fill(hourly, "auto", 3),
        fill(every_ten_minutes(hourly, np.random.default_rng(SEED)), "auto", 3),
    )
    processes.show("aqdr fill, an hourly year", coarse)
    processes.show("aqdr fill, the same year every ten minutes", fine, coarse, "the hourly one")


if __name__ == "__main__":
    daily_means(parser(__doc__).parse_args().tuning)
    ten_minute_cost()

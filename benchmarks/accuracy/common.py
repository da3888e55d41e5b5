"""The years that the accuracy benchmarks use, and how they print."""

import argparse

import numpy as np
import pandas as pd

from aqdr_tasks.core.panel import Panel
from aqdr_tasks.impute import masks
from aqdr_tasks.impute.evaluation import Trial
from benchmarks.datasets import beijing, hong_kong, period

SEED = 2027  # never used in tuning


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--tuning", action="store_true", help="use the data that we tune on")
    return options


def years(tuning: bool) -> dict[str, Panel]:
    cities = (("Hong Kong", hong_kong(), 2017 - tuning), ("Beijing", beijing(), 2016 - tuning))
    return {
        f"{city} {year}": period(panel, f"{year}-01-01", f"{year + 1}-01-01")
        for city, panel, year in cities
    }


def standard_trial(panel: Panel, seed: int) -> Trial:
    return Trial.of(panel, masks.standard_gaps(panel, np.random.default_rng(seed)))


def tidy(panel: Panel) -> pd.DataFrame:
    """The measurements as a user's table."""
    times = pd.DatetimeIndex(panel.hours.astype("M8[s]"), name="time")
    series = pd.MultiIndex.from_tuples(panel.series, names=["station", "variable"])
    wide = pd.DataFrame(panel.values, times, series)
    return wide.unstack().dropna().rename("value").reset_index()[["time", *series.names, "value"]]


def show(title: str, table: pd.DataFrame | pd.Series) -> None:
    print(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format)}", flush=True)


def verdict(claim: str, holds: bool) -> None:
    print(f"{'met   ' if holds else 'MISSED'} {claim}", flush=True)

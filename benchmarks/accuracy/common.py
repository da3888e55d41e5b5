"""The years that the accuracy benchmarks use, and how they print."""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

from aqdr_tasks.core.panel import Panel
from aqdr_tasks.impute import masks
from aqdr_tasks.impute.evaluation import Trial
from aqdr_tasks.impute.screening import screen
from benchmarks.datasets import beijing, hong_kong, period, year

SEED = 2027  # never used in tuning


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--tuning", action="store_true", help="use the data that we tune on")
    return options


def years(tuning: bool) -> dict[str, Panel]:
    cities = (("Hong Kong", hong_kong(), 2017 - tuning), ("Beijing", beijing(), 2016 - tuning))
    return {
        f"{city} {number}": period(panel, f"{number}-01-01", f"{number + 1}-01-01")
        for city, panel, number in cities
    }


# Years that neither trained nor tuned anything. No year of the last six trained it.
REPORTED = (
    *(("hong_kong", 2017), ("beijing", 2016), ("mexico_city", 2019)),
    *(("madrid", 2019), ("london_aurn", 2019), ("london_kdd", 2017)),
    *(("barcelona", 2019), ("british_columbia", 2018), ("lima", 2018)),
)
TUNING = (
    ("hong_kong", 2016),
    ("mexico_city", 2018),
    ("istanbul", 2020),
    ("beijing", 2015),
    ("madrid", 2018),
)


def networks(tuning: bool) -> dict[str, Panel]:
    """The measurements that pass screening, so that no method is scored on a broken monitor."""
    panels = {
        f"{name} {number}": year(name, number) for name, number in (TUNING if tuning else REPORTED)
    }
    return {name: replace(one, values=screen(one).trusted) for name, one in panels.items()}


def standard_trial(panel: Panel, seed: int) -> Trial:
    return Trial.of(panel, masks.standard_gaps(panel, np.random.default_rng(seed)))


def tidy(panel: Panel) -> pd.DataFrame:
    """The measurements as a user's table."""
    times = pd.DatetimeIndex(panel.times.astype("M8[s]"), name="time")
    series = pd.MultiIndex.from_tuples(panel.series, names=["station", "variable"])
    wide = pd.DataFrame(panel.values, times, series)
    return wide.unstack().dropna().rename("value").reset_index()[["time", *series.names, "value"]]


def show(title: str, table: pd.DataFrame | pd.Series) -> None:
    print(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format)}", flush=True)

"""The real data sets, as panels. They are read in place, and never redistributed.

The folder is `AQDR_BENCHMARK_DATA`, by default ../shared/data beside the repository.
"""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from aqdr_tasks import solvers
from aqdr_tasks.core.panel import Floats, Panel, Series
from aqdr_tasks.core.variables import Role
from aqdr_tasks.hongkong.clock import hours_between
from aqdr_tasks.hongkong.stations import POLLUTANTS

DEFAULT_FOLDER = Path(__file__).parents[2] / "shared" / "data"


@cache
def hong_kong() -> Panel:
    """2015 to 2017: 48 pollutant and 15 weather series. Hong Kong EPD and Observatory."""
    return _network("hongkong", "hourly_2015_2017.parquet", stamp_lag=pd.Timedelta(hours=1))


@cache
def beijing(*, rain: bool = False) -> Panel:
    """March 2013 to February 2017: 72 pollutant and 48 weather series. Zhang and others (2017).

    Rain, which is zero for weeks on end, makes up the 132 series of the published benchmarks.
    """
    panel = _network("beijing", "hourly_2013_2017.parquet", stamp_lag=pd.Timedelta(0))
    return panel.columns(np.array([rain or variable != "RAIN" for _, variable in panel.series]))


@cache
def network(name: str) -> Panel:
    """One of the other cities, such as `madrid`, in the units that it publishes."""
    return _network("networks", f"{name}.parquet", pd.Timedelta(0), f"{name}_stations.csv")


def year(name: str, number: int) -> Panel:
    """A calendar year of any network, or as much of it as there is."""
    panel = {"hong_kong": hong_kong, "beijing": beijing}.get(name, lambda: network(name))()
    first, stop = (np.datetime64(f"{one}-01-01T00") for one in (number, number + 1))
    return period(panel, str(max(first, panel.start)), str(min(stop, panel.times[-1] + panel.step)))


def aqi36() -> tuple[Panel, Floats]:
    """A year of PM2.5 at 36 stations as its benchmark shows it, and the truth. Yi and others."""
    shown, truth = (
        pd.read_csv(_path("aqi36", name), index_col="datetime", parse_dates=True).asfreq("h")
        for name in ("pm25_missing.txt", "pm25_ground.txt")
    )
    places = pd.read_csv(_path("aqi36", "pm25_latlng.txt"), dtype={"sensor_id": str})
    shown.columns = pd.MultiIndex.from_product([shown.columns, ["PM2.5"]])
    return _panel(shown, places.set_index("sensor_id")), truth.to_numpy(float)


def averaged(panel: Panel, hours: int) -> Panel:
    """Means over so many hours from midnight, where three quarters of them are measured."""
    table = pd.DataFrame(panel.values, pd.DatetimeIndex(panel.times)).resample(f"{hours}h")
    means = table.mean().where(table.count() >= 0.75 * hours)
    start = np.datetime64(means.index[0], "h")
    return replace(panel, start=start, values=means.to_numpy(), step_seconds=3600 * hours)


def every_ten_minutes(hourly: Panel, rng: np.random.Generator) -> Panel:
    """Simulated: real hours joined by lines, with noise of their own."""
    values = np.full((6 * len(hourly.values), len(hourly.series)), np.nan)
    values[::6] = hourly.values
    noise = lfilter(
        [1], [1, -rng.uniform(0, 0.9)], rng.normal(0, rng.uniform(0.01, 0.1), values.shape), axis=0
    )
    values = solvers.linear(values).estimate * np.exp(noise * hourly.is_target)
    values[np.isnan(hourly.values).repeat(6, axis=0)] = np.nan
    return replace(hourly, values=values.round(3), step_seconds=600)


def period(panel: Panel, first_day: str, stop_day: str) -> Panel:
    """From `first_day` up to `stop_day`, without the series that report nothing in that time."""
    first, stop = (hours_between(panel.start, np.datetime64(day)) for day in (first_day, stop_day))
    if not 0 <= first < stop <= len(panel.values):
        raise ValueError(f"the data does not cover {first_day} to {stop_day}")
    part = panel.rows(first, stop)
    return part.columns(~np.isnan(part.values).all(axis=0))


def _path(*parts: str) -> Path:
    path = Path(os.environ.get("AQDR_BENCHMARK_DATA", DEFAULT_FOLDER), *parts)
    if not path.exists():
        raise SystemExit(f"{path} is missing. Set AQDR_BENCHMARK_DATA to the real data's folder.")
    return path


def _network(
    folder: str, file_name: str, stamp_lag: pd.Timedelta, stations: str = "stations.csv"
) -> Panel:
    tidy = pd.read_parquet(_path(folder, file_name))
    tidy["time"] = tidy["time"].dt.tz_localize(None) - stamp_lag
    wide = tidy.pivot(index="time", columns=["station", "variable"], values="value").asfreq("h")
    order = sorted(wide.columns, key=lambda series: (series[1] not in POLLUTANTS, series))
    places = pd.DataFrame(columns=["lat", "lon"])
    if (path := _path(folder) / stations).exists():
        places = pd.read_csv(path, dtype={"station": str}).set_index("station")[["lat", "lon"]]
    return _panel(wide[order], places)


def _panel(wide: pd.DataFrame, places: pd.DataFrame) -> Panel:
    series = tuple(Series(*names) for names in wide.columns)
    values = np.ascontiguousarray(wide.to_numpy(float))
    panel = Panel.of(np.datetime64(wide.index[0], "h"), series, values)
    positions = places.reindex([station for station, _ in series]).to_numpy(float)
    return replace(panel, is_target=~panel.has_role(Role.WEATHER), positions=positions)

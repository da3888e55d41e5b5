"""The real data sets, as panels. They are read in place, and never redistributed.

The folder is `AQDR_BENCHMARK_DATA`, by default ../shared/data beside the repository.
"""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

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


def aqi36() -> tuple[Panel, Floats]:
    """A year of PM2.5 at 36 stations as its benchmark shows it, and the truth. Yi and others."""
    shown, truth = (
        pd.read_csv(_path("aqi36", name), index_col="datetime", parse_dates=True).asfreq("h")
        for name in ("pm25_missing.txt", "pm25_ground.txt")
    )
    places = pd.read_csv(_path("aqi36", "pm25_latlng.txt"), dtype={"sensor_id": str})
    shown.columns = pd.MultiIndex.from_product([shown.columns, ["PM2.5"]])
    return _panel(shown, places.set_index("sensor_id")), truth.to_numpy(float)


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
        places = pd.read_csv(path, index_col="station")[["lat", "lon"]]
    return _panel(wide[order], places)


def _panel(wide: pd.DataFrame, places: pd.DataFrame) -> Panel:
    series = tuple(Series(*names) for names in wide.columns)
    values = np.ascontiguousarray(wide.to_numpy(float))
    panel = Panel.of(np.datetime64(wide.index[0], "h"), series, values)
    positions = places.reindex([station for station, _ in series]).to_numpy(float)
    return replace(panel, is_target=~panel.has_role(Role.WEATHER), positions=positions)

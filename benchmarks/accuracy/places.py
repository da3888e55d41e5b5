"""`exposure` at each station, from the other stations, beside inverse squared distance."""

import logging

import numpy as np
import pandas as pd

from aqdr_tasks.core.days import DayRange
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.geography import distances_km
from aqdr_tasks.core.panel import Panel
from aqdr_tasks.hongkong.stations import EPD_STATIONS
from aqdr_tasks.impute.recovery import Options, fill_panel
from aqdr_tasks.statistics.exposure import Places, Record, daily_exposure
from aqdr_tasks.statistics.means import daily_means, periods
from benchmarks.accuracy.common import parser, show
from benchmarks.datasets import year

CITIES = {"hong_kong": 2017, "madrid": 2019, "mexico_city": 2019}  # tuned on the year before
POLLUTANTS = ("NO2", "O3", "PM2.5", "PM10")
ROADSIDE = [station.name for station in EPD_STATIONS if station.is_roadside]
CAPTURE = 0.75


def leave_out(panel: Panel, station: str) -> pd.DataFrame:
    """The station is taken out before anything is filled."""
    is_own = np.array([series.station == station for series in panel.series])
    own, others = panel.columns(is_own), panel.columns(~is_own)
    filled = fill_panel(others, Options(method="statespace"))
    places = Places([station], own.positions[:1])
    found = daily_exposure(
        Record.of(filled, DayRange(), others.is_target, CAPTURE), places, CAPTURE, 0
    )

    weights = distances_km(places.positions, others.positions)[0] ** -2.0
    daily, rows = daily_means(others, others.values, CAPTURE), []
    for series, truth in zip(own.series, daily_means(own, own.values, CAPTURE).T, strict=True):
        used = weights * [one.variable == series.variable for one in others.series]
        with np.errstate(invalid="ignore"):
            plain = np.nan_to_num(daily) @ used / (~np.isnan(daily) @ used)
        days = periods(own.times, "D")[0].astype(object)
        rows.append(
            pd.DataFrame(
                {"pollutant": series.variable, "date": days, "truth": truth, "plain": plain}
            )
        )
    return found.merge(pd.concat(rows)).dropna()


def main() -> None:
    logging.disable()
    tuning, tables = parser(__doc__).parse_args().tuning, []
    for city, number in CITIES.items():
        panel = year(city, number - tuning)
        is_used = [s.variable in POLLUTANTS and s.station not in ROADSIDE for s in panel.series]
        panel = panel.columns(is_used & panel.has_data & ~np.isnan(panel.positions[:, 0]))
        for station in dict.fromkeys(series.station for series in panel.series):
            try:
                tables.append(leave_out(panel, station).assign(city=city))
            except InputError as error:
                print(f"Refused: {error}")
    rows = pd.concat(tables)
    scores = pd.DataFrame(
        {
            "aqdr": (rows["value"] - rows["truth"]) ** 2,
            "plain": (rows["plain"] - rows["truth"]) ** 2,
            "coverage": rows["truth"].between(rows["lower"], rows["upper"]),
        }
    )
    scores = scores.groupby([rows["city"], rows["pollutant"]]).mean()
    scores["RMSE over plain"] = np.sqrt(scores.pop("aqdr") / scores.pop("plain"))
    show("Daily means at a station that was left out", scores)
    show("Over the pollutants", scores.groupby("city").mean())


if __name__ == "__main__":
    main()

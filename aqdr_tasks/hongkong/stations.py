"""The EPD and HKO stations, and the series that they can report.

Positions are WGS84, from EPD's monitoring-network dataset and HKO's station list.
"""

import csv
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from importlib.resources import files

from aqdr_tasks.core.names import plain
from aqdr_tasks.core.panel import Series
from aqdr_tasks.core.variables import VARIABLES, find_variable

POLLUTANTS = ("PM2.5", "PM10", "NO2", "O3", "SO2", "CO")  # µg/m³
# °C; hPa at sea level; percent; m/s towards east; m/s towards north; m/s
WEATHER_VARIABLES = ("temperature", "pressure", "humidity", "wind_u", "wind_v", "wind_speed")
HKO_FEEDS = ("temperature", "pressure", "humidity", "wind")
HILLTOP_M = 300  # parts the four sites at 406 m and above from the rest, at 142 m and below

# Hong Kong's air allows tighter limits than the world's. Each is far beyond any local episode.
_POSSIBLE = {
    "PM2.5": (-15, 2_000),
    "PM10": (-15, 5_000),
    "SO2": (-10, 5_000),
    "CO": (-250, 60_000),
    "temperature": (-20, 50),
    "pressure": (850, 1085),
    "humidity": (0, 100),
}
LOCAL_VARIABLES = {
    variable.name: replace(
        variable,
        possible=_POSSIBLE.get(variable.name, variable.possible),
        units=variable.units[:1],
        unit=variable.units[0].name,
    )
    for variable in VARIABLES
    if variable.name in POLLUTANTS + WEATHER_VARIABLES
}


@dataclass(frozen=True)
class EpdStation:
    name: str
    is_roadside: bool
    lat: float
    lon: float
    pollutants: tuple[str, ...]
    opened: date | None  # where EPD announced it
    aliases: tuple[str, ...]


@dataclass(frozen=True)
class HkoStation:
    code: str
    name: str  # as in the feeds, where two sites can share one
    lat: float
    lon: float
    is_hilltop: bool
    feeds: tuple[str, ...]
    aliases: tuple[str, ...]


def _rows(file_name: str) -> list[dict[str, str]]:
    text = files("aqdr_tasks.hongkong").joinpath(file_name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


EPD_STATIONS = tuple(
    EpdStation(
        name=row["name"],
        is_roadside=row["type"] == "roadside",
        lat=float(row["lat"]),
        lon=float(row["lon"]),
        pollutants=tuple(p for p in POLLUTANTS if p != "CO" or row["measures_co"] == "true"),
        opened=date.fromisoformat(row["opened"]) if row["opened"] else None,
        aliases=tuple(row["aliases"].split("|")),
    )
    for row in _rows("epd_stations.csv")
)
HKO_STATIONS = tuple(
    HkoStation(
        code=row["code"],
        name=row["name"],
        lat=float(row["lat"]),
        lon=float(row["lon"]),
        is_hilltop=float(row["elevation_m"]) > HILLTOP_M,
        feeds=tuple(row["feeds"].split("|")),
        aliases=tuple(row["aliases"].split("|")),
    )
    for row in _rows("hko_stations.csv")
)

POLLUTANT_SERIES = tuple(Series(s.name, p) for s in EPD_STATIONS for p in POLLUTANTS)
WEATHER_SERIES = tuple(Series(s.code, v) for s in HKO_STATIONS for v in WEATHER_VARIABLES)
# A reading names its series by its place here. Stored files hold the names, never the place.
SERIES = POLLUTANT_SERIES + WEATHER_SERIES
SERIES_INDEX = {series: index for index, series in enumerate(SERIES)}


_EPD_BY_NAME = {plain(name): s for s in EPD_STATIONS for name in (s.name, *s.aliases)}


def find_epd_station(name: str) -> EpdStation | None:
    """Match a name in any case, spacing or script: `SHATIN` and `沙田` are both Sha Tin."""
    return _EPD_BY_NAME.get(plain(name))


def find_pollutant(name: str) -> str | None:
    """Match `pm25`, `PM2_5`, EPD's `FSP` and the like."""
    found = find_variable(name)[0].name
    return found if found in POLLUTANTS else None


@lru_cache(maxsize=1024)
def find_hko_station(name: str, variable: str) -> HkoStation | None:
    """Match a name or a code (`KP`, `HKO KP`).

    The variable decides between namesakes: wind at `Tsing Yi` is measured 2.4 km from its
    temperature.
    """
    wanted = plain(name)
    feed = "wind" if variable.startswith("wind") else variable
    matches = [
        station
        for station in HKO_STATIONS
        if wanted
        in map(plain, (station.code, f"HKO {station.code}", station.name, *station.aliases))
    ]
    return max(matches, key=lambda station: feed in station.feeds, default=None)

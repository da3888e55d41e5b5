"""HKO's ten-minute weather to hourly means, and those to EPD's stations."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.geography import distances_km
from aqdr_tasks.core.panel import Floats
from aqdr_tasks.hongkong.observed import ObservedMonth
from aqdr_tasks.hongkong.stations import EPD_STATIONS, HKO_STATIONS, LOCAL_VARIABLES, WEATHER_SERIES

EPD_POSITIONS = np.array([(station.lat, station.lon) for station in EPD_STATIONS])
HKO_POSITIONS = np.array([(station.lat, station.lon) for station in HKO_STATIONS])
_LOWEST, _HIGHEST = np.array([LOCAL_VARIABLES[s.variable].possible for s in WEATHER_SERIES]).T


def hourly_means(sheet: ObservedMonth) -> Floats:
    """The month's hours × `WEATHER_SERIES`: means of the possible readings from H−50 to H."""
    readings = sheet.values
    is_possible = (readings >= _LOWEST[sheet.rows, None]) & (readings <= _HIGHEST[sheet.rows, None])
    is_possible &= ~sheet.is_invalid
    slots = range(sheet.kind.slots_per_hour)
    # Six strided additions are several times quicker than a sum along a short axis.
    usable = np.where(is_possible, readings, 0)
    total = sum(usable[:, slot :: len(slots)] for slot in slots)
    count = sum(is_possible[:, slot :: len(slots)] for slot in slots)
    means = np.full((readings.shape[1] // len(slots), len(WEATHER_SERIES)), np.nan)
    with np.errstate(invalid="ignore"):  # 0/0 where nothing was read
        means[:, sheet.rows] = np.divide(total, count).T
    return means


@dataclass(frozen=True)
class StationWeather:
    """Arrays of hours × EPD stations × weather variables."""

    values: Floats
    sites: NDArray[np.intp]  # how many HKO stations each value is from
    nearest_km: Floats


def weather_at_epd_stations(weather: Floats) -> StationWeather:
    """From hours × `WEATHER_SERIES`.

    Each value is the 1/d² mean over the sites below the hilltops that reported in that hour.
    """
    is_low = np.array([not station.is_hilltop for station in HKO_STATIONS])
    distances = distances_km(EPD_POSITIONS, HKO_POSITIONS[is_low])
    by_site = weather.reshape(len(weather), len(HKO_STATIONS), -1)[:, is_low]
    has_reported, weights = ~np.isnan(by_site), distances**-2.0
    with np.errstate(invalid="ignore"):  # 0/0 where no site reported
        values = (weights @ np.where(has_reported, by_site, 0)) / (weights @ has_reported)
    # The sites' ranks by distance are bits, so the highest bit of their sum is the nearest site.
    order = np.argsort(-distances, axis=1)
    farthest_first = np.take_along_axis(distances, order, axis=1)
    highest_bit = np.frexp(2.0 ** np.argsort(order, axis=1) @ has_reported)[1] - 1
    nearest = farthest_first[np.arange(len(distances))[:, None], highest_bit]
    sites = np.broadcast_to(has_reported.sum(axis=1, keepdims=True), values.shape)
    return StationWeather(values, sites, np.where(sites > 0, nearest, np.nan))

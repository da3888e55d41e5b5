"""Bring weather sites and pollutant stations together, by inverse squared distance."""

import numpy as np

from aqdr_tasks.model.panel import Floats
from aqdr_tasks.model.stations import EPD_STATIONS, HKO_STATIONS

EARTH_RADIUS_KM = 6371.0088  # the mean radius
NEAREST_KM = 0.01  # closer sites count as this far apart, so that 1/d² stays finite

EPD_POSITIONS = np.array([(station.lat, station.lon) for station in EPD_STATIONS])
HKO_POSITIONS = np.array([(station.lat, station.lon) for station in HKO_STATIONS])


def distances_km(origins: Floats, destinations: Floats) -> Floats:
    """Great-circle distances, origins × destinations, between (latitude, longitude) rows."""
    lat, lon = np.radians(origins).T[:, :, None]
    to_lat, to_lon = np.radians(destinations).T[:, None, :]
    haversine = (
        np.sin((to_lat - lat) / 2) ** 2
        + np.cos(lat) * np.cos(to_lat) * np.sin((to_lon - lon) / 2) ** 2
    )
    return np.maximum(2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(haversine)), NEAREST_KM)


def cp_weights(weather_positions: Floats, pollutant_positions: Floats) -> Floats:
    """Cp = 1 / Σ_q d_pq² for each weather site p (Yu et al. 2020, equation 5 and Algorithm 1).

    Scaled so that the largest is 1, which makes the unit of distance drop out.
    """
    cp = 1 / (distances_km(weather_positions, pollutant_positions) ** 2).sum(axis=1)
    return cp / cp.max()


def weather_at_epd_stations(weather: Floats) -> Floats:
    """From hours × `WEATHER_SERIES` to hours × EPD stations × weather variables.

    Each value is the 1/d² mean over the sites below the hilltops that reported in that hour.
    """
    weights = distances_km(EPD_POSITIONS, HKO_POSITIONS) ** -2.0
    weights[:, [station.is_hilltop for station in HKO_STATIONS]] = 0
    by_site = weather.reshape(len(weather), len(HKO_STATIONS), -1)
    has_reported = ~np.isnan(by_site)
    with np.errstate(invalid="ignore"):  # 0/0 where no site reported
        return (weights @ np.where(has_reported, by_site, 0)) / (weights @ has_reported)

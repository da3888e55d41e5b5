"""Distances between stations, and the weights that follow from them."""

import numpy as np

from aqdr_tasks.core.panel import Floats

EARTH_RADIUS_KM = 6371.0088  # the mean radius
NEAREST_KM = 0.01  # closer sites count as this far apart, so that 1/d² stays finite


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

"""The `weather` table."""

import numpy as np
import pyarrow as pa

from aqdr_tasks.hongkong.alignment import StationWeather
from aqdr_tasks.hongkong.clock import hour_of
from aqdr_tasks.hongkong.operation import is_open
from aqdr_tasks.products.columns import BY_STATION, by_hour, tabulate
from aqdr_tasks.products.schemas import WEATHER, WEATHER_SUPPORT

CALM_MS = 0.01  # a mean vector shorter than this is rounding, and points nowhere


def weather_table(start: np.datetime64, weather: StationWeather) -> pa.Table:
    """A station has rows from the day on which it opened."""
    values = weather.values
    temperature, pressure, humidity, east, north, speed = np.moveaxis(values, 2, 0)
    blows_towards = np.degrees(np.arctan2(east, north))
    length = np.hypot(east, north)
    grids = {
        **BY_STATION,
        **by_hour(hour_of(start) + np.arange(len(values)).astype("m8[h]")),
        "temperature_c": temperature,
        "pressure_hpa": pressure,
        "humidity_pct": humidity,
        "wind_u_ms": east,
        "wind_v_ms": north,
        "wind_speed_ms": np.where(np.isnan(speed), length, speed),
        "wind_direction_deg": np.where(length < CALM_MS, np.nan, (blows_towards + 180) % 360),
    }
    for suffix, grid in (("stations", weather.sites), ("nearest_km", weather.nearest_km)):
        *others, wind, _, own_speed = np.moveaxis(grid, 2, 0)
        support = [*others, wind, np.where(np.isnan(speed), wind, own_speed)]
        grids |= {
            f"{name}_{suffix}": one for name, one in zip(WEATHER_SUPPORT, support, strict=True)
        }
    has_any = ~np.isnan(values).all(axis=2)
    return tabulate(WEATHER, has_any & is_open(hour_of(start), len(values)), grids)

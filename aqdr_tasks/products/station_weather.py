"""The `weather` table."""

import numpy as np
import pyarrow as pa

from aqdr_tasks.core.panel import Floats
from aqdr_tasks.hongkong.clock import hour_of
from aqdr_tasks.products.columns import BY_STATION, by_hour, tabulate
from aqdr_tasks.products.schemas import WEATHER

CALM_MS = 0.01  # a mean vector shorter than this is rounding, and points nowhere


def weather_table(start: np.datetime64, values: Floats) -> pa.Table:
    """`values` is hours × `EPD_STATIONS` × `WEATHER_VARIABLES`."""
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
    return tabulate(WEATHER, np.asarray(~np.isnan(values).all(axis=2)), grids)

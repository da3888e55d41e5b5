"""Hong Kong's series as panels that have no rows yet."""

from dataclasses import replace

import numpy as np

from aqdr_tasks.core.geography import cp_weights
from aqdr_tasks.core.panel import Floats, Panel
from aqdr_tasks.hongkong.alignment import EPD_POSITIONS, HKO_POSITIONS
from aqdr_tasks.hongkong.clock import hour_of
from aqdr_tasks.hongkong.stations import (
    EPD_STATIONS,
    LOCAL_VARIABLES,
    POLLUTANT_SERIES,
    POLLUTANTS,
    SERIES,
    WEATHER_VARIABLES,
)

NETWORK = Panel(
    start=np.datetime64(0, "h"),
    series=SERIES,
    values=np.empty((0, len(SERIES))),
    variables=tuple(LOCAL_VARIABLES[series.variable] for series in SERIES),
    is_target=np.arange(len(SERIES)) < len(POLLUTANT_SERIES),
    weights=np.r_[
        np.ones(len(POLLUTANT_SERIES)),
        cp_weights(HKO_POSITIONS, EPD_POSITIONS).repeat(len(WEATHER_VARIABLES)),
    ],
    positions=np.r_[
        EPD_POSITIONS.repeat(len(POLLUTANTS), axis=0),
        HKO_POSITIONS.repeat(len(WEATHER_VARIABLES), axis=0),
    ],
)
POLLUTANT_NETWORK = NETWORK.columns(NETWORK.is_target)
IS_ROADSIDE = np.repeat([station.is_roadside for station in EPD_STATIONS], len(POLLUTANTS))


def with_values(network: Panel, start: np.datetime64, values: Floats) -> Panel:
    return replace(network, start=hour_of(start), values=values)

"""Readings that cannot be real.

A pollutant's floor and ceiling hold for a reading that stands alone. A sensor whose zero has
drifted goes on past the floor, and a storm past the ceiling, so the readings around it have a say.
"""

import numpy as np
import pandas as pd

from aqdr_tasks.core.codes import has_code_shape
from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.core.variables import Role

HOURS_BACK = 3 * 24
HOURS_AHEAD = 3  # a live feed cannot wait for more
LOW_QUANTILE = 0.1  # of the nearby readings. If it is negative, the zero has drifted
OFFSET_MARGIN = 3  # times that drift
NOISE_MARGIN = 6  # times the median step between readings
DEEPEST = 15  # times the floor; no drift explains a lower reading
STORM_HOURS = 24
STORM_RATIO = 4  # a storm that comes within this factor of the ceiling may pass it by as much


def find_impossible(panel: Panel) -> Mask:
    values = panel.values
    floors, ceilings = np.reshape([variable.possible for variable in panel.variables], (-1, 2)).T
    is_low, is_high = values < floors, values > ceilings
    is_pollutant, ahead = panel.has_role(Role.POLLUTANT), panel.readings_in(HOURS_AHEAD)
    for column in np.flatnonzero(is_pollutant & is_low.any(axis=0)):
        context = panel.readings_in(HOURS_BACK), ahead
        is_low[:, column] = values[:, column] < _own_floor(
            values[:, column], floors[column], context
        )
    for column in np.flatnonzero(is_pollutant & is_high.any(axis=0)):
        own, ceiling = values[:, column], ceilings[column]
        ordinary = np.where(is_high[:, column] | has_code_shape(own), np.nan, own)
        highest = _nearby(ordinary, 1, (panel.readings_in(STORM_HOURS), ahead))
        is_storm = (highest > ceiling / STORM_RATIO) & (own < ceiling * STORM_RATIO)
        is_high[:, column] &= ~is_storm
    return is_low | is_high


def _own_floor(values: Floats, floor: float, context: tuple[int, int]) -> Floats:
    """The floor at each reading, lowered by the series' drift and noise."""
    ordinary = np.where(has_code_shape(values) | (values < DEEPEST * floor), np.nan, values)
    # One number that keeps coming back is a code of the logger's own, and no sign of drift.
    low = pd.Series(np.where(ordinary < floor, ordinary, np.nan))
    ordinary[low == low.ffill(limit=context[0]).shift()] = np.nan
    drift = np.fmin(_nearby(ordinary, LOW_QUANTILE, context), 0)
    noise = np.nan_to_num(_nearby(np.abs(np.diff(ordinary, prepend=np.nan)), 0.5, context))
    return np.maximum(floor + OFFSET_MARGIN * drift - NOISE_MARGIN * noise, DEEPEST * floor)


def _nearby(values: Floats, quantile: float, context: tuple[int, int]) -> Floats:
    """A quantile of so many steps back and ahead. It is never the lone lowest of them."""
    back, ahead = context
    padded = pd.Series(np.pad(values, (0, ahead), constant_values=np.nan))
    windows = padded.rolling(back + ahead + 1, min_periods=2 if quantile < 1 else 1)
    return windows.quantile(quantile, "higher").to_numpy()[ahead:]

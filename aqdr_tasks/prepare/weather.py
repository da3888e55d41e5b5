"""Ten-minute weather to hourly means."""

import numpy as np

from aqdr_tasks.model.panel import Floats
from aqdr_tasks.model.sheet import Sheet
from aqdr_tasks.model.stations import LOCAL_VARIABLES, WEATHER_SERIES

_LOWEST, _HIGHEST = np.array([LOCAL_VARIABLES[s.variable].possible for s in WEATHER_SERIES]).T


def hourly_means(sheet: Sheet) -> Floats:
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

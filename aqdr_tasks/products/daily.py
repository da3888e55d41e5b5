"""The `daily` table: each statistic twice, from measurements alone and with estimates."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.hongkong.stations import POLLUTANT_SERIES
from aqdr_tasks.products.cells import Cells
from aqdr_tasks.products.columns import BY_SERIES, Grid, tabulate
from aqdr_tasks.products.means import is_enough, running_mean
from aqdr_tasks.products.schemas import DAILY

_IS_OZONE = np.array([series.variable == "O3" for series in POLLUTANT_SERIES])


def daily_table(cells: Cells, keep: Mask, threshold: float) -> pa.Table:
    """`cells` must start at midnight."""
    measured = np.where(cells.in_operation, cells.measured, np.nan)
    filled = np.where(cells.in_operation, cells.value, np.nan)
    hours_measured = _hours_known(measured)
    hours_validated = _hours_known(np.where(cells.validated, measured, np.nan))
    grids: dict[str, Grid] = {
        **BY_SERIES,
        "date": cells.hours[::24, None].astype("M8[D]"),
        "mean_measured": _mean(measured, threshold),
        "mean_filled": _mean(filled, threshold),
        "max_8h_measured": _highest_8h_ozone(measured, threshold),
        "max_8h_filled": _highest_8h_ozone(filled, threshold),
        "hours_measured": hours_measured,
        "hours_imputed": _hours_known(filled) - hours_measured,
        "capture": hours_measured / 24,
        "validated": (hours_measured > 0) & (hours_validated == hours_measured),
        "settled": np.all(_by_day(cells.settled[:, None], False), axis=1),
    }
    return tabulate(DAILY, np.any(_by_day(keep, False), axis=1), grids)


def _by_day(hourly: NDArray[Any], to_come: float) -> NDArray[Any]:
    """Days × 24 × series, with `to_come` in the hours that the last day has yet to reach."""
    padded = np.pad(hourly, [(0, -len(hourly) % 24), (0, 0)], constant_values=to_come)
    return padded.reshape(-1, 24, hourly.shape[1])


def _hours_known(values: Floats) -> NDArray[np.intp]:
    return _by_day(~np.isnan(values), False).sum(axis=1)


def _mean(values: Floats, threshold: float) -> Floats:
    count = _hours_known(values)
    mean = np.nansum(_by_day(values, np.nan), axis=1) / np.maximum(count, 1)
    return np.where(is_enough(count, 24, threshold), mean, np.nan)


def _highest_8h_ozone(values: Floats, threshold: float) -> Floats:
    """An 8-hour mean belongs to the day of its last hour, as in EU Directive 2008/50/EC."""
    ozone = values[:, _IS_OZONE]
    means = running_mean(ozone, 8, threshold)
    is_captured = is_enough(np.minimum(_hours_known(ozone), _hours_known(means)), 24, threshold)
    highest = np.full((len(is_captured), len(_IS_OZONE)), np.nan)
    highest[:, _IS_OZONE] = np.where(is_captured, np.fmax.reduce(_by_day(means, np.nan), 1), np.nan)
    return highest

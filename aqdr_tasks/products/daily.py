"""The `daily` table: each statistic twice, from measurements alone and with estimates."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aqdr_tasks.core.flags import BROKEN, UNSURE
from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.hongkong.stations import POLLUTANT_SERIES
from aqdr_tasks.products.cells import Cells
from aqdr_tasks.products.columns import BY_SERIES, Grid, tabulate
from aqdr_tasks.products.schemas import DAILY
from aqdr_tasks.statistics.daily_intervals import daily_intervals
from aqdr_tasks.statistics.means import highest_8h_means, period_means, running_sum

_IS_OZONE = np.array([series.variable == "O3" for series in POLLUTANT_SERIES])


def daily_table(cells: Cells, keep: Mask, threshold: float) -> pa.Table:
    """`cells` must start at midnight."""
    midnights = np.arange(0, len(keep), 24)

    def hours_of(holds: Mask) -> NDArray[np.intp]:
        return np.add.reduceat(holds, midnights, dtype=np.intp)

    mean_measured, highest_measured = daily_statistics(cells.measured, threshold)
    mean, highest = daily_statistics(cells.value, threshold)
    mean_bounds, highest_bounds = _intervals(cells, mean, highest, threshold)
    hours_measured = hours_of(~np.isnan(cells.measured))
    is_settled = cells.is_settled_despite(BROKEN | UNSURE)
    is_settled &= ~(_IS_OZONE & (running_sum(~is_settled, 8) > 0))
    grids: dict[str, Grid] = {
        **BY_SERIES,
        "date": cells.hours[::24, None].astype("M8[D]"),
        "mean_measured": mean_measured,
        "mean_filled": mean,
        "max_8h_measured": highest_measured,
        "max_8h_filled": highest,
        "hours_measured": hours_measured,
        "hours_imputed": hours_of(~np.isnan(cells.value) & np.isnan(cells.measured)),
        "capture": hours_measured / 24,
        "validated": (hours_measured > 0)
        & (hours_of(cells.validated & ~np.isnan(cells.measured)) == hours_measured),
        "settled": hours_of(is_settled) == 24,
        "mean_lower": mean_bounds[0],
        "mean_upper": mean_bounds[1],
        "max_8h_lower": highest_bounds[0],
        "max_8h_upper": highest_bounds[1],
        "hours_doubtful": hours_of(cells.filled.is_flagged(BROKEN | UNSURE)),
    }
    return tabulate(DAILY, hours_of(keep) > 0, grids)


def _intervals(cells: Cells, mean: Floats, highest: Floats, threshold: float) -> list[Floats]:
    """Where a reading may be real or a fault, the interval spans those of both cases."""
    bounds = list(daily_intervals(cells.sound, mean, highest, threshold))
    if (is_unsure := cells.filled.is_flagged(UNSURE)).any():
        without = cells.sound.without(is_unsure)
        figures = daily_statistics(without.value, threshold)
        others = daily_intervals(without, *figures, threshold)
        for own, other, figure, otherwise in zip(
            bounds, others, (mean, highest), figures, strict=True
        ):
            spanned = np.array([np.minimum(own[0], other[0]), np.maximum(own[1], other[1])])
            np.copyto(own, spanned, where=figure != otherwise)
    return bounds


def daily_statistics(hourly: Floats, threshold: float) -> tuple[Floats, Floats]:
    """Days × `POLLUTANT_SERIES`, from hours that start at midnight: means, and ozone's 8 hours."""
    midnights = np.arange(0, len(hourly), 24)
    means = period_means(hourly, midnights, 24, threshold)
    highest = np.full_like(means, np.nan)
    highest[:, _IS_OZONE] = highest_8h_means(hourly[:, _IS_OZONE], midnights, threshold)
    return means, highest

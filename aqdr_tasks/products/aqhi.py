"""The `aqhi` table: Hong Kong's Air Quality Health Index, recomputed by EPD's method."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aqdr_tasks.core.flags import BROKEN
from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.hongkong.stations import EPD_STATIONS, POLLUTANTS
from aqdr_tasks.products.cells import Cells
from aqdr_tasks.products.columns import BY_STATION, Labels, by_hour, name_subsets, tabulate
from aqdr_tasks.products.schemas import AQHI
from aqdr_tasks.statistics.means import running_mean, running_sum


@dataclass(frozen=True)
class Formula:
    since: np.datetime64  # a Hong Kong day
    betas: dict[str, float]  # added risk per µg/m³ of the 3-hour mean
    limits: tuple[float, ...]  # the highest summed risk, in percent, of indices 1 to 10


_BETAS = {
    "PM2.5": 0.0002180567,
    "PM10": 0.0002821751,
    "NO2": 0.0004462559,
    "O3": 0.0005116328,
    "SO2": 0.0001393235,
}
FORMULAS = (
    # These reproduce EPD's published index.
    Formula(
        np.datetime64("2013-12-30"),
        _BETAS,
        (1.88, 3.76, 5.64, 7.52, 9.41, 11.29, 12.91, 15.07, 17.22, 19.37),
    ),
    # From third-party implementations, and unconfirmed: see docs/data.md.
    Formula(
        np.datetime64("2025-03-22"),
        _BETAS | {"O3": 0.0004888034},
        (1.87, 3.73, 5.60, 7.46, 9.33, 11.20, 12.81, 14.94, 17.08, 19.21),
    ),
)
CATEGORIES = ("Low",) * 3 + ("Moderate",) * 3 + ("High",) + ("Very High",) * 3 + ("Serious",)
# Only the larger of the two particulate risks counts. PM2.5 is part of PM10 and has the smaller
# coefficient, so PM10 alone settles the index, and PM2.5 alone does not.
NEEDED = ("PM10", "NO2", "O3", "SO2")
WINDOW_HOURS = 3
LEAST_SHARE = 2 / 3  # of those hours. EPD states no rule, but its published index follows this one

_REASONS = name_subsets(NEEDED, "lacks ")


def aqhi_table(cells: Cells, keep: Mask) -> pa.Table:
    """There are no rows before the index came into use."""
    hours = cells.hours
    shape = (len(hours), len(EPD_STATIONS), len(POLLUTANTS))
    measured, filled = cells.sound.measured.reshape(shape), cells.value.reshape(shape)
    means = running_mean(measured, WINDOW_HOURS, LEAST_SHARE)
    # An estimate of PM2.5 is never above PM10, so it could not change the index.
    is_estimated = np.isnan(means) & np.isin(POLLUTANTS, NEEDED)
    means[is_estimated] = running_mean(filled, WINDOW_HOURS, LEAST_SHARE)[is_estimated]
    mean_of = dict(zip(POLLUTANTS, np.moveaxis(means, 2, 0), strict=True))

    risk, index = np.full(shape[:2], np.nan), np.full(shape[:2], -1)
    for formula in FORMULAS:
        rows = hours >= formula.since
        risk[rows] = _added_risk({name: mean_of[name][rows] for name in formula.betas}, formula)
        index[rows] = np.searchsorted(formula.limits, risk[rows]) + 1
    has_index = ~np.isnan(risk)

    is_unsettled = ~cells.is_settled_despite(BROKEN).reshape(shape)
    is_unsettled = is_unsettled[..., np.isin(POLLUTANTS, list(_BETAS))]
    grids = {
        **BY_STATION,
        **by_hour(hours),
        "aqhi": np.where(has_index, index, -1),
        "category": Labels(np.where(has_index, index - 1, -1), CATEGORIES),
        "uses_estimates": has_index & is_estimated.any(axis=2),
        "added_risk_pct": risk,
        "reason": Labels(np.where(has_index, -1, _lacking(mean_of)), _REASONS),
        "settled": running_sum(is_unsettled.sum(axis=2), WINDOW_HOURS) == 0,
    }
    in_use = hours[:, None] >= FORMULAS[0].since
    return tabulate(AQHI, keep.reshape(shape).any(axis=2) & in_use, grids)


def _added_risk(mean_of: dict[str, Floats], formula: Formula) -> Floats:
    risk = {name: 100 * np.expm1(beta * mean_of[name]) for name, beta in formula.betas.items()}
    particulates = np.where(risk["PM2.5"] > risk["PM10"], risk["PM2.5"], risk["PM10"])
    return risk["NO2"] + risk["SO2"] + risk["O3"] + particulates


def _lacking(mean_of: dict[str, Floats]) -> NDArray[np.intp]:
    return np.sum([np.isnan(mean_of[name]) << bit for bit, name in enumerate(NEEDED)], axis=0)

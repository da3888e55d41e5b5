"""A week of real data as the ISVT paper prepares it: erased, normalised and weighted."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from aqdr_tasks.core.geography import cp_weights
from aqdr_tasks.core.panel import Floats, Mask, Panel
from benchmarks.datasets import beijing, hong_kong, period

NETWORKS = {"Hong Kong": hong_kong, "Beijing": beijing}
# The paper's week and one from each other season. The solvers were tuned on earlier years.
REPORTED_WEEKS = ("2016-01-04", "2016-04-04", "2016-07-01", "2016-10-03")

Scaling = Callable[[Floats], tuple[Floats, Floats]]


def standardised(values: Floats) -> tuple[Floats, Floats]:
    return np.nanmean(values, axis=0), np.nanstd(values, axis=0)


def zero_to_one(values: Floats) -> tuple[Floats, Floats]:
    least = np.nanmin(values, axis=0)
    return least, np.nanmax(values, axis=0) - least


# The paper does not say how it normalises, and its τ and its speed both depend on that.
SCALINGS = (zero_to_one, standardised)


def load_week(city: str, first_day: str, variables: set[str] | None = None) -> Panel:
    """Seven days of all the city's variables, or of some, with Cp on the weather."""
    week = period(NETWORKS[city](), first_day, str(np.datetime64(first_day) + 7))
    if variables:
        week = week.columns(np.array([series.variable in variables for series in week.series]))
    monitors = np.unique(week.positions[week.is_target], axis=0)
    weights = week.weights.copy()
    weights[~week.is_target] = cp_weights(week.positions[~week.is_target], monitors)
    return replace(week, weights=weights)


def erase(week: Panel, rate: float, seed: int, hours: int = 1, series: int = 1) -> Mask:
    """Measured pollutant cells to hide, in blocks of `hours` × `series` neighbouring columns.

    As in the paper, `rate` is a share of all cells, weather included. A station's series are
    neighbours. The record's own gaps come on top.
    """
    rng = np.random.default_rng(seed)
    erasable = ~np.isnan(week.values) & week.is_target
    wanted = round(rate * erasable.size)
    if wanted >= erasable.sum():
        raise ValueError(f"the week has too few pollutant cells to erase {rate:.0%} of all")
    # Blocks lie on a grid, shifted for each group of columns, so that they never overlap.
    blocks = [
        np.s_[max(row, 0) : row + hours, column : column + series]
        for column in range(0, week.is_target.sum(), series)
        for row in range(-rng.integers(hours), len(erasable), hours)
    ]
    hidden = np.zeros_like(erasable)
    for index in rng.permutation(len(blocks)):
        if wanted <= 0:
            break
        hidden[blocks[index]] = erasable[blocks[index]]
        wanted -= erasable[blocks[index]].sum()
    return hidden


def normalise(
    week: Panel, hidden: Mask, scaling: Scaling = standardised
) -> tuple[Floats, Callable[[Floats], Floats]]:
    """The paper's matrix from the visible cells alone, and the way back to the series' units.

    Cp comes second, since normalising would cancel it.
    """
    visible = np.where(hidden, np.nan, week.values)
    shown = ~np.isnan(visible).all(axis=0)
    shift, scale = scaling(visible[:, shown])
    scale = np.where(scale > 0, scale, 1) / week.weights[shown]

    def restore(estimate: Floats) -> Floats:
        restored = np.full_like(visible, np.nan)
        restored[:, shown] = shift + scale * estimate
        return restored

    return (visible[:, shown] - shift) / scale, restore


def relative_error(week: Panel, hidden: Mask, fill: Callable[[Floats], Floats]) -> float:
    """Equation 16, in µg/m³. A series that was hidden whole is scored for no method."""
    matrix, restore = normalise(week, hidden)
    scored = hidden & (~np.isnan(week.values) & ~hidden).any(axis=0)
    truth = week.values[scored]
    return float(np.linalg.norm(restore(fill(matrix))[scored] - truth) / np.linalg.norm(truth))

"""Means over hours, which count capture against the calendar and not against the rows at hand."""

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.panel import Floats, Indices, Mask, Panel


def is_enough(count: NDArray[np.integer], of: int, threshold: float) -> Mask:
    return count / of >= threshold


def running_sum(values: NDArray[np.number] | Mask, hours: int) -> Floats:
    """At each hour, the sum over it and the `hours - 1` before it. NaN spreads."""
    # Shifted additions, as a cumulative sum's rounding would depend on where the span starts.
    total = values.astype(float)
    for lag in range(1, hours):
        total[lag:] += values[:-lag]
    return total


def running_mean(values: Floats, hours: int, threshold: float) -> Floats:
    """At each hour, the mean over it and those before, where enough of them have a value."""
    is_known = ~np.isnan(values)
    count = running_sum(is_known, hours).astype(int)
    mean = running_sum(np.where(is_known, values, 0), hours) / np.maximum(count, 1)
    return np.where(is_enough(count, hours, threshold), mean, np.nan)


def period_means(values: Floats, starts: Indices, size: int, threshold: float) -> Floats:
    """Means over the runs of rows that begin at `starts`, each of which should hold `size`."""
    is_known = ~np.isnan(values)
    count = np.add.reduceat(is_known, starts, dtype=np.int32)
    total = np.add.reduceat(np.where(is_known, values, 0), starts)
    return np.where(is_enough(count, size, threshold), total / np.maximum(count, 1), np.nan)


def highest_8h_means(
    hourly: Floats, starts: Indices, threshold: float, needs_hours: bool = True
) -> Floats:
    """Of each day. A mean belongs to the day of its last hour, as in EU Directive 2008/50/EC.

    A day needs enough such means and, with `needs_hours`, enough hours of its own.
    """
    means = running_mean(hourly, 8, threshold)
    count = np.add.reduceat(~np.isnan(means), starts, dtype=np.int32)
    if needs_hours:
        count = np.minimum(count, np.add.reduceat(~np.isnan(hourly), starts, dtype=np.int32))
    return np.where(is_enough(count, 24, threshold), np.fmax.reduceat(means, starts), np.nan)


def periods(times: NDArray[np.datetime64], unit: str) -> tuple[NDArray[np.datetime64], Indices]:
    """The hours ("h"), days ("D") or the like among rising times, and the first row of each."""
    return np.unique(times.astype(f"M8[{unit}]"), return_index=True)


def daily_means(panel: Panel, values: Floats, threshold: float) -> Floats:
    """Of values that are shaped like the panel's."""
    return period_means(values, periods(panel.times, "D")[1], panel.steps_in(24), threshold)


def central_interval(draws: Floats, axis: int = 0) -> Floats:
    """The 5% and 95% quantiles, placed so that one more draw falls between them 9 times in 10."""
    ordered = np.sort(draws, axis=axis)
    positions = (np.array([0.05, 0.95]) * (ordered.shape[axis] + 1) - 1).clip(
        0, ordered.shape[axis] - 1
    )
    ends = [
        (ordered.take(int(p), axis), ordered.take(int(np.ceil(p)), axis), p % 1) for p in positions
    ]
    return np.array([low + share * (high - low) for low, high, share in ends])

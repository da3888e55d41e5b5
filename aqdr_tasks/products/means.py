"""Means over hours, which count capture against the calendar and not against the rows at hand."""

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.panel import Floats, Mask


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

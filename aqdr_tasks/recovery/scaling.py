"""Series in their own units to standard ones, and back."""

import numpy as np

from aqdr_tasks.model.panel import Floats


def centre_and_spread(values: Floats) -> tuple[Floats, Floats]:
    """Each column's mean (NaN if it is empty) and standard deviation (1 if it has none)."""
    seen = ~np.isnan(values)
    count = np.maximum(seen.sum(axis=0), 1)
    known = np.where(seen, values, 0)
    size = np.abs(known).max(axis=0, initial=0)  # squares of huge or tiny numbers would not fit
    size[size == 0] = 1
    known /= size
    centre = known.sum(axis=0) / count
    spread = np.sqrt((np.where(seen, known - centre, 0) ** 2).sum(axis=0) / count)
    return np.where(seen.any(axis=0), centre * size, np.nan), np.where(spread > 0, spread, 1) * size

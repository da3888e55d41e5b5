"""Distances and run lengths along the first axis of a mask."""

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.model.panel import Mask

NEVER = 2**29  # a distance beyond any record, which can still be added to another


def since_last(mask: Mask) -> NDArray[np.int32]:
    """Steps back to the last True: 0 at a True, and at least `NEVER` before the first."""
    steps = np.arange(len(mask), dtype=np.int32).reshape(-1, *[1] * (mask.ndim - 1))
    return steps - np.maximum.accumulate(np.where(mask, steps, -NEVER), axis=0)


def run_lengths(mask: Mask) -> NDArray[np.int32]:
    """At each True, the length of the run of Trues that it lies in; 0 elsewhere."""
    edges = np.pad(~mask, [(1, 1)] + [(0, 0)] * (mask.ndim - 1), constant_values=True)
    lengths = since_last(edges) + since_last(edges[::-1])[::-1] - 1
    return np.maximum(lengths[1:-1], 0)

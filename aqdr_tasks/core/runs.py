"""Distances and run lengths along the first axis of a mask."""

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.panel import Floats, Indices, Mask

NEVER = 2**29  # a distance beyond any record, which can still be added to another


def since_last(mask: Mask) -> NDArray[np.int32]:
    """Steps back to the last True: 0 at a True, and at least `NEVER` before the first."""
    steps = np.arange(len(mask), dtype=np.int32).reshape(-1, *[1] * (mask.ndim - 1))
    return steps - np.maximum.accumulate(np.where(mask, steps, -NEVER), axis=0)


def distance_to_nearest(mask: Mask) -> NDArray[np.int32]:
    """Steps to the nearest True, before or after."""
    return np.minimum(since_last(mask), since_last(mask[::-1])[::-1])


def from_first_to_last(mask: Mask) -> Mask:
    """True from the first True to the last."""
    return np.maximum.accumulate(mask) & np.maximum.accumulate(mask[::-1])[::-1]


def run_bounds(mask: Mask) -> Indices:
    """A row of first and stop for each run of Trues, in a mask of one dimension."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def run_lengths(mask: Mask) -> NDArray[np.int32]:
    """At each True, the length of the run of Trues that it lies in; 0 elsewhere."""
    edges = np.pad(~mask, [(1, 1)] + [(0, 0)] * (mask.ndim - 1), constant_values=True)
    lengths = since_last(edges) + since_last(edges[::-1])[::-1] - 1
    return np.maximum(lengths[1:-1], 0)


def carry_forward(values: Floats, limit: int) -> Floats:
    """At each number, the last one before it, if that is at most `limit` steps back."""
    before = np.full_like(values, np.nan)
    before[1:] = values[:-1]
    rows, columns = np.nonzero(np.isnan(before[1:]) & ~np.isnan(values[1:]))
    for back in range(1, limit):
        found = np.where(rows >= back, values[np.maximum(rows - back, 0), columns], np.nan)
        before[rows + 1, columns] = found
        rows, columns = rows[np.isnan(found)], columns[np.isnan(found)]
    return before


def run_totals(terms: np.ndarray, starts_run: Mask, back: int, ahead: int) -> Floats:
    """At each cell, the sum of `terms` over its run, up to so many steps `back` and `ahead`."""
    rows = np.arange(len(terms))[:, None]
    ends_run = np.roll(starts_run, -1, axis=0)
    ends_run[-1:] = True
    first = np.maximum(rows - np.minimum(since_last(starts_run), back), 0)
    last = rows + np.minimum(since_last(ends_run[::-1])[::-1], ahead)
    totals = np.cumsum(np.pad(terms, [(1, 0), (0, 0)]), axis=0, dtype=float)
    return np.take_along_axis(totals, last + 1, 0) - np.take_along_axis(totals, first, 0)


def trailing_sum(terms: np.ndarray, length: int, lag: int = 1) -> Floats:
    """At each cell, the sum of `length` terms that end `lag` steps before it."""
    totals = np.cumsum(np.pad(terms, [(length + lag, 0), (0, 0)]), axis=0, dtype=float)
    return totals[length:-lag] - totals[: len(terms)]


def before_run(values: Floats, limit: int) -> Floats:
    """At each of a series' numbers, the last different one, if it is at most `limit` steps back."""
    rows, before = np.flatnonzero(~np.isnan(values)), np.full(len(values), np.nan)
    last = np.arange(len(rows)) - since_last(np.diff(values[rows], prepend=np.nan) != 0) - 1
    is_near = (last >= 0) & (rows - rows[last] <= limit)
    before[rows[is_near]] = values[rows[last[is_near]]]
    return before

"""What every solver takes and gives."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Solution:
    estimate: Floats  # shaped like the input; NaN where nothing supports an estimate
    iterations: int
    converged: bool


def checked(values: ArrayLike, name: str, axes: tuple[str, ...]) -> Floats:
    """`values` as floats, masked cells as NaN. May share the caller's memory: never write to it."""
    array = np.ma.asarray(values, dtype=np.float64).filled(np.nan)
    if array.ndim != len(axes):
        raise ValueError(f"{name} must be {' × '.join(axes)}, but its shape is {array.shape}")
    if np.isinf(array).any():
        place = np.argwhere(np.isinf(array))[0].tolist()
        raise ValueError(f"{name}{place} is infinite; use NaN for a missing value")
    return np.asarray(array)


def require_positive(**parameters: float | None) -> None:
    for name, value in parameters.items():
        if value is not None and not 0 < value < np.inf:
            raise ValueError(f"{name} must be a positive number, not {value}")


def linked_cells(observed: Mask) -> Mask:
    """The cells whose row and column are joined by a chain of observed cells.

    Elsewhere, as in an empty column, a nuclear norm is least at zero whatever the truth is.
    Takes one matrix or a stack of them.
    """
    rows = observed.shape[-2]
    row_group = np.arange(rows, dtype=np.int32)[:, None]
    while True:
        column_group = np.where(observed, row_group, rows).min(-2, keepdims=True, initial=rows)
        reached = np.where(observed, column_group, row_group).min(-1, keepdims=True, initial=rows)
        if (reached == row_group).all() or not observed.size:
            return reached == column_group
        row_group = reached

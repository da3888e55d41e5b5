"""What a gap-filling method must provide."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from aqdr_tasks.core.panel import Floats, Indices, Mask, Panel

if TYPE_CHECKING:
    from aqdr_tasks.impute.autoregression.model import Model


class Batch(NamedTuple):
    """Estimates of some cells."""

    method: str  # the one that made them
    rows: Indices
    columns: Indices
    band: Floats  # (lower, value, upper) × cells


@dataclass(frozen=True)
class Method:
    """Attributes:

    estimate: Given a panel, the cells that are wanted, and a model from `fit` or None, yields
        estimates of those that it can fill.
    fit: Learns from a history what `estimate` needs for later panels, if the method can.
    is_weekly: Whether it is a paper's method, which the pipeline runs on a rolling week.
    """

    estimate: Callable[[Panel, Mask, "Model | None"], Iterator[Batch]]
    fit: Callable[[Panel], "Model | None"] | None = None
    is_weekly: bool = False

"""The panel that recovery takes, and the estimates that it gives."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.model.stations import Series

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Panel:
    """Series side by side on an unbroken run of hours. NaN means missing, and zero is data."""

    start: np.datetime64  # the first hour
    series: tuple[Series, ...]
    values: Floats  # hours × series
    is_target: Mask  # per series; the others, such as weather, only inform the estimates
    weights: Floats  # per series, in the ISVT paper's matrix: Cp for weather, otherwise 1
    positions: Floats  # series × (latitude, longitude); NaN where unknown

    @classmethod
    def of(cls, start: np.datetime64, series: tuple[Series, ...], values: Floats) -> Self:
        """A panel of equally weighted targets at unknown places."""
        count = len(series)
        nowhere = np.full((count, 2), np.nan)
        return cls(start, series, values, np.ones(count, bool), np.ones(count), nowhere)

    @property
    def hours(self) -> NDArray[np.datetime64]:
        return self.start + np.arange(len(self.values)).astype("m8[h]")

    def rows(self, first: int, stop: int) -> Self:
        start = self.start + np.timedelta64(first, "h")
        return replace(self, start=start, values=self.values[first:stop])

    def columns(self, keep: Mask) -> Self:
        return replace(
            self,
            series=tuple(series for series, kept in zip(self.series, keep, strict=True) if kept),
            values=self.values[:, keep],
            is_target=self.is_target[keep],
            weights=self.weights[keep],
            positions=self.positions[keep],
        )


@dataclass(frozen=True)
class Estimates:
    """Arrays shaped like a panel's values, set only at the gaps that were filled."""

    value: Floats
    lower: Floats  # with `upper`, the 90% interval
    upper: Floats
    method: NDArray[np.int8]  # a place in `method_names`; -1 where there is no estimate
    method_names: tuple[str, ...]
    notes: tuple[str, ...] = ()  # solver trouble, and the method that stood in

"""What is known of each monitor-hour: the input of every published table."""

from dataclasses import dataclass, fields
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Floats, Mask


class Cause(IntEnum):
    """Why an hour has no measurement. Published in lower case."""

    NOT_REPORTED = 0
    VALIDATED_BLANK = 1
    REJECTED = 2
    WITHDRAWN = 3
    NOT_FETCHED = 4


@dataclass(frozen=True)
class Cells:
    """Arrays of hours × `stations.POLLUTANT_SERIES`: 18 stations, each with its 6 pollutants."""

    filled: Filled
    in_operation: Mask  # only these cells are published
    validated: Mask  # only a measurement can be
    causes: NDArray[np.int8]  # of `Cause`, where there is no measurement
    settled: Mask

    def part(self, rows: slice) -> "Cells":
        masks = (getattr(self, field.name)[rows] for field in fields(self)[1:])
        return Cells(self.filled.part(rows, len(self.filled.panel.series)), *masks)

    @property
    def hours(self) -> NDArray[np.datetime64]:
        return self.filled.panel.times.astype("M8[h]")

    @property
    def measured(self) -> Floats:
        return self.filled.measured

    @property
    def value(self) -> Floats:
        """The measurement, else the estimate."""
        return np.where(self.in_operation, self.filled.value, np.nan)

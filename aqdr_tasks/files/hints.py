"""What a table may not say for itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aqdr_tasks.core.errors import InputError


@dataclass(frozen=True)
class Hints:
    """Each is an option of `aqdr fill`, and docs/fill.md describes it."""

    time_column: str | None = None
    station_column: Sequence[str] = ()  # several name a station together
    variable_column: str | None = None
    value_column: str | None = None  # of a tidy table
    columns: Sequence[str] = ()  # of values
    day_first: bool | None = None
    timezone: str | None = None
    decimal: str | None = None
    missing: Sequence[str] = ()
    flag_column: str | None = None
    valid: Sequence[str] = ()  # the flags of valid readings
    encoding: str | None = None
    step_seconds: int | None = None  # for callers that need one step; it is otherwise inferred

    def __post_init__(self) -> None:
        for name in ("station_column", "columns", "missing", "valid"):  # each may be one item
            given = np.atleast_1d(np.array(getattr(self, name), object))
            object.__setattr__(self, name, tuple(str(one) for one in given if one is not None))
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark is '.' or ',', not {self.decimal!r}.")

"""The columns that tell an estimate from a measurement, in tables that come back to us."""

import numpy as np

from aqdr_tasks.model.panel import Mask
from aqdr_tasks.tables.table import Table

STATUSES = ("measured", "imputed", "missing")
TIDY_MARKS = ("status", "lower", "upper", "method", "gap_hours", "reason")
WIDE_MARKS = ("status", "lower", "upper", "reason")  # each after its column's name and "_"
_ESTIMATED = frozenset({"imputed", "estimated", "estimate", "filled", "interpolated"})


def find_marks(table: Table) -> list[str]:
    """The columns that `fill` or an export added. A person's own `status` is not one."""
    marks = []
    for prefix in ("", *(f"{column}_" for column in table.frame)):
        status = table.find(f"{prefix}status")
        if status and {*map(str.casefold, table.distinct(status)[1])} - {""} <= {*STATUSES}:
            marks += [table.find(prefix + mark) for mark in TIDY_MARKS]
    return list(dict.fromkeys(filter(None, marks)))


def find_estimates(table: Table, column: str) -> Mask:
    """The rows in which `column` is marked as an estimate."""
    status = table.find(f"{column}_status", "status")
    if status is None:
        return np.zeros(len(table.frame), bool)
    codes, texts = table.distinct(status)
    return np.array([text.casefold() in _ESTIMATED for text in texts])[codes]

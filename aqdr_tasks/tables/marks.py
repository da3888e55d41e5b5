"""The columns that tell an estimate from a measurement, in tables that come back to us."""

import numpy as np

from aqdr_tasks.model.errors import InputError
from aqdr_tasks.model.panel import Mask
from aqdr_tasks.tables.headings import plain
from aqdr_tasks.tables.table import Table

STATUSES = ("measured", "imputed", "missing")
TIDY_MARKS = ("status", "lower", "upper", "method", "gap_hours", "reason")
WIDE_MARKS = ("status", "lower", "upper", "reason")  # each after its column's name and "_"
_ESTIMATED = ("imputed", "estimated", "estimate", "filled", "interpolated")
_YES = ("true", "yes", "y", "1")


def find_marks(table: Table) -> list[str]:
    """The columns that `fill` or an export added. A person's own `status` or `method` is not."""
    marks = []
    for status in (column for column in table.frame if plain(column).endswith("status")):
        words = {text.casefold() for text in table.distinct(status)[1] if text}
        if not words or not words <= {*STATUSES}:
            continue
        prefix = status[: status.casefold().rfind("status")]
        if plain(prefix) and table.find(prefix[:-1], prefix) is None and "imputed" in words:
            raise InputError(
                f"{table.name} marks estimates in {status}, but has no column of that name "
                "without '_status'. Rename it to match its values, or remove it."
            )
        marks.append(status)
        if table.find(f"{prefix}lower") and table.find(f"{prefix}upper"):
            marks += filter(None, (table.find(prefix + mark) for mark in TIDY_MARKS[1:]))
    return marks


def find_estimates(table: Table, column: str) -> Mask:
    """The rows in which a status or a yes-or-no column marks `column` as an estimate."""
    is_estimate = np.zeros(len(table.frame), bool)
    for mark, words in (
        (table.find(f"{column}_status", "status"), _ESTIMATED),
        (table.find(f"{column}_imputed", "imputed", "is_imputed", "uses_estimates"), _YES),
    ):
        if mark is not None:
            codes, texts = table.distinct(mark)
            is_estimate |= np.array([text.casefold() in words for text in texts])[codes]
    return is_estimate

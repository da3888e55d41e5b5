"""The columns that tell an estimate from a measurement, in tables that come back to us."""

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import STATUSES
from aqdr_tasks.core.flags import FLAG_NAMES
from aqdr_tasks.core.panel import Mask
from aqdr_tasks.files.headings import plain
from aqdr_tasks.files.table import Table

TIDY_COLUMNS = ("status", "lower", "upper", "method", "gap_hours", "reason", "reported", "flags")
# Each after its column's name and "_"
WIDE_SUFFIXES = ("status", "lower", "upper", "reason", "reported", "flags")
ESTIMATED = ("imputed", "estimated", "estimate", "filled", "interpolated")
_YES = ("true", "yes", "y", "1")


def find_status_columns(table: Table) -> dict[str, dict[str, str]]:
    """The columns that `fill` or an export added. A person's own `status` or `method` is not.

    Returns, for each column of values ("" for a whole row), the column that holds each mark.
    """
    marks = {}
    for status in (column for column in table.frame if plain(column).endswith("status")):
        words = _words(table, status)
        if not words or not words <= {*STATUSES}:
            continue
        prefix = status[: status.casefold().rfind("status")]
        owner = table.find(prefix[:-1], prefix) if plain(prefix) else ""
        if owner is None and "imputed" in words:
            raise InputError(
                f"{table.name} marks estimates in {status}, but has no column of that name "
                "without '_status'. Rename it to match its values, or remove it."
            )
        found = {"status": status}
        if table.find(f"{prefix}lower") and table.find(f"{prefix}upper"):
            found |= {
                mark: name for mark in TIDY_COLUMNS[1:] if (name := table.find(prefix + mark))
            }
            if "flags" not in found or not _words(table, found["flags"]) <= {*FLAG_NAMES}:
                found = {mark: found[mark] for mark in found.keys() - {"reported", "flags"}}
        marks[prefix if owner is None else owner] = found
    return marks


def find_estimates(table: Table, column: str) -> Mask:
    """The rows in which a status or a yes-or-no column marks `column` as an estimate."""
    is_estimate = np.zeros(len(table.frame), bool)
    for mark, words in (
        (table.find(f"{column}_status", "status"), ESTIMATED),
        (table.find(f"{column}_flag", "flag"), ESTIMATED),
        (table.find(f"{column}_imputed", "imputed", "is_imputed", "uses_estimates"), _YES),
    ):
        if mark is not None:
            is_estimate |= says(table, mark, words)
    return is_estimate


def says(table: Table, column: str, words: tuple[str, ...]) -> Mask:
    codes, texts = table.distinct(column)
    return np.array([text.casefold() in words for text in texts])[codes]


def _words(table: Table, column: str) -> set[str]:
    return {word for text in table.distinct(column)[1] for word in text.casefold().split(",")} - {
        ""
    }

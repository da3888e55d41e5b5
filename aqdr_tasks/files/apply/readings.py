"""The numbers in a table's columns of values, and which are estimates or invalid."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.files.cells.numbers import read_numbers
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Description


@dataclass(frozen=True)
class Readings:
    """Each is rows × columns."""

    values: Floats  # NaN where blank or marked as an estimate
    is_estimate: Mask
    is_invalid: Mask  # numbers that their owner, or an earlier fill, set aside


def read_values(table: Table, description: Description) -> Readings:
    columns, numerals = description.values.value, description.numerals.value
    is_estimate, is_invalid = np.zeros((2, len(columns), len(table.lines)), bool)

    def says(texts: Mapping[str, frozenset[str]]) -> list[Mask]:
        return [table[name].where(said.__contains__) for name, said in texts.items() if said]

    found = []
    for index, column in enumerate(columns):
        values, flagged = read_numbers(table, column.name, numerals), says(column.invalid)
        if estimated := says(column.estimated):
            is_estimate[index] = np.any(estimated, axis=0)
            values = np.where(is_estimate[index], np.nan, values)
        if numerals.invalid_mark:
            flagged.append(table[column.name].matches(f".*{numerals.invalid_mark}"))
        if description.codes:
            flagged.append(np.isin(values, description.codes))
        if flagged:
            is_invalid[index] = np.any(flagged, axis=0) & ~np.isnan(values)
        if "reported" in column.marks:  # what was set aside stays so, and is not lost
            reported = read_numbers(table, column.marks["reported"], numerals)
            is_aside = ~np.isnan(reported) & ~table[column.marks["status"]].matches("measured")
            values = np.where(is_aside, reported, values)
            is_invalid[index] |= is_aside
        found.append(values)
    values = np.array(found).T if found[1:] else found[0][:, None]
    return Readings(values, is_estimate.T, is_invalid.T)

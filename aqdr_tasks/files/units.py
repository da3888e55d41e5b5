"""The unit of each of a table's series, where a column states it."""

import numpy as np

from aqdr_tasks.core.names import plain
from aqdr_tasks.core.variables import VARIABLES
from aqdr_tasks.files import headings
from aqdr_tasks.files.records import Records
from aqdr_tasks.files.table import first_row


def read_units(records: Records) -> list[str]:
    """Per series, as the table spells it, or "". A unit that changes is an error."""
    table, width = records.table, len(records.columns)
    units = [""] * len(records.series)
    for index, column in enumerate(records.columns):
        own = [f"{column}_{name}" for name in headings.UNIT]
        unit_column = table.find(*own, *(headings.UNIT if width == 1 else ()))
        if unit_column is None:
            continue
        codes, texts = table.distinct(unit_column)
        kinds = np.unique([_standard_name(text) for text in texts], return_inverse=True)[1][codes]
        is_stated = np.array([bool(text) for text in texts])[codes]
        rows = np.flatnonzero(is_stated & ~np.isnan(records.values[:, index]))
        first = np.full(len(records.keys), -1)
        first[records.key[rows[::-1]]] = rows[::-1]
        differs = is_stated & (kinds != kinds[first[records.key]])
        if differs[rows].any():
            key = records.key[rows[first_row(differs[rows])]]
            row = first_row(differs & (records.key == key))
            earlier = first[key]
            series = " ".join(filter(None, records.series[key * width + index]))
            raise table.fault(
                row,
                f"{series or column} is in {texts[codes[row]]!r}, but in {texts[codes[earlier]]!r} "
                f"on {table.place(earlier)}. Convert the series to one unit.",
            )
        for key in np.flatnonzero(first >= 0):
            units[key * width + index] = texts[codes[first[key]]]
    return units


def _standard_name(text: str) -> str:
    """One name for `µg/m³` and `ug.m-3`."""
    found = (variable.find_unit(text) for variable in VARIABLES)
    return next((unit.name for unit in found if unit), plain(text))

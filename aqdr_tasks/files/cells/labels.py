"""The series that each row belongs to, by a table's `Keys`."""

from collections import Counter
from typing import Any
from unicodedata import normalize

import numpy as np

from aqdr_tasks.core.names import fold_label
from aqdr_tasks.core.panel import Indices
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.cells.column import first_row, group_rows
from aqdr_tasks.files.cells.table import Table, once_per_table
from aqdr_tasks.files.description import Keys


@once_per_table
def read_keys(table: Table, keys: Keys) -> tuple[Indices, list[tuple[str, str, str]]]:
    """Each row's key, and each key's station, variable and instrument."""
    groups = [keys.station.value, keys.variable.value, keys.instrument]
    for name in keys.columns:
        _check_labels(table, name)
    codes = [table[name].codes for name in keys.columns]
    if table.part is not None and (keys.part_stations or keys.part_variables):
        codes.append(table.part)
    group, rows = group_rows(*codes or [np.zeros(len(table.lines), np.int32)])
    size_limits.check_size(table.name, len(rows), size_limits.MAX_KEYS, "series")
    labels = [
        ["-".join(cells) for cells in zip(*(table[n].at(rows) for n in names), strict=True)]
        or [""] * len(rows)
        for names in groups
    ]
    for index, by_part in enumerate((keys.part_stations, keys.part_variables)):
        if by_part:
            parts = np.zeros_like(rows) if table.part is None else table.part[rows]
            labels[index] = [
                own or by_part.value[n] for own, n in zip(labels[index], parts, strict=True)
            ]
    if keys.name:
        labels[0] = _latest_names(labels[0], table[keys.name].at(rows))
    for texts in labels:  # each takes the first of its spellings
        spellings: dict[str, str] = {}
        texts[:] = [spellings.setdefault(fold_label(t), normalize("NFC", t)) for t in texts]
    found: dict[Any, int] = {}
    places = [found.setdefault(key, len(found)) for key in zip(*labels, strict=True)]
    return group if len(found) == len(rows) else np.array(places, np.int32)[group], list(found)


def _check_labels(table: Table, name: str) -> None:
    column = table[name]
    size_limits.check_size(table.name, len(column.array), size_limits.MAX_KEYS, f"kinds of {name}")
    if "" in column.texts and any(column.texts):
        is_empty = ~column.where(bool)
        if table.part is not None:
            is_empty &= np.array([name in part.columns for part in table.parts])[table.part]
        if is_empty.any():
            cause = f"{name} is empty. Fill it in or remove the row."
            raise table.fault(first_row(is_empty), cause)


def _latest_names(ids: list[str], names: list[str]) -> list[str]:
    """A station that was renamed has its last name. Two with one name keep their ids too."""
    latest = dict(zip(ids, names, strict=True))
    counts = Counter(map(fold_label, latest.values()))
    return [
        f"{latest[one]} ({one})" if counts[fold_label(latest[one])] > 1 else latest[one]
        for one in ids
    ]

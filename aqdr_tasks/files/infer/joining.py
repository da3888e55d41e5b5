"""The tables of several files, sheets or blocks as one."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import plain
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.cells.column import Column
from aqdr_tasks.files.cells.sources import Sheets
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.infer.layout import find_tables
from aqdr_tasks.files.infer.reshaping import reshape


def join_files(files: Iterable[Sheets]) -> Table:
    """One after another. Columns match in any case and order."""
    tables: list[Table] = []
    names: dict[str, str] = {}  # by `plain` name, as the first table to have it spells it
    rows = 0
    for table in (table for sheets in files for table in _tables_of(sheets)):
        (part,) = table.parts
        ours = {n: n if n in names.values() else names.get(plain(n), n) for n in table.columns}
        names = {plain(name): name for name in ours.values()} | names
        labels = {ours[n]: label for n, label in part.labels.items() if n in ours}
        units = {ours[n]: unit for n, unit in part.units.items() if n in ours}
        part = replace(part, labels=labels, units=units, columns=tuple(ours.values()))
        tables.append(Table({ours[n]: c for n, c in table.columns.items()}, table.lines, (part,)))
        rows += len(table.lines)
        size_limits.check_size("The network", len(tables), size_limits.MAX_FILES, "tables")
        size_limits.check_shape(f"{tables[0].name}, with any other files,", rows, len(names))
    if not tables:
        raise InputError("No table was given.")
    if len(tables) == 1:
        return tables[0]
    headings = dict.fromkeys(name for table in tables for name in table.columns)
    return Table(
        {name: Column.join(t.columns.get(name) or _blank(t) for t in tables) for name in headings},
        np.concatenate([table.lines for table in tables]),
        tuple(table.parts[0] for table in tables),
        np.repeat(np.arange(len(tables), dtype=np.int32), [len(table.lines) for table in tables]),
    )


def _tables_of(sheets: Sheets) -> list[Table]:
    """A sheet of notes is passed over. The sheets of data must have the same columns."""
    found, faults = [], []
    for sheet in sheets:
        try:
            found.append([sheet] if isinstance(sheet, Table) else find_tables(sheet))
        except InputError as error:
            faults.append(error)
    if not found:
        raise faults[0]
    largest = max(found, key=lambda tables: len(tables[0].lines))[0]
    found = [tables for tables in found if len(tables[0].lines) > min(len(largest.lines) - 1, 2)]
    for first, *_ in found:
        if not {*map(plain, first.columns)} & {*map(plain, largest.columns)}:
            raise InputError(
                f"{first.name} and {largest.name} are sheets with different columns. "
                "Save the one that you want as a file of its own."
            )
    return [reshape(table) for tables in found for table in tables]


def _blank(table: Table) -> Column:
    if table.separator:
        return Column.of([""], np.zeros(len(table.lines), np.int32))
    return Column(pd.Series(np.full(len(table.lines), np.nan)))

"""The estimates that a table already holds, from an earlier fill."""

from dataclasses import replace

import numpy as np

from aqdr_tasks.core.filled import Estimates, Filled, Unfilled
from aqdr_tasks.core.panel import Floats
from aqdr_tasks.files.apply.records import Records
from aqdr_tasks.files.cells.numbers import read_numbers


def has_earlier_fill(records: Records) -> bool:
    return all({"lower", "upper"} <= column.marks.keys() for column in records.columns)


def with_earlier_fill(records: Records, filled: Filled) -> Filled:
    """`filled`, with the table's own estimates and reasons for its own."""
    table, marks = records.table, [column.marks for column in records.columns]

    def grid(values: Floats, where: np.ndarray) -> Floats:
        laid_out = records.lay_out(np.where(where, values, np.nan))
        return np.where(np.isnan(filled.measured), laid_out, np.nan)

    def numbers(columns: list[str]) -> Floats:
        found = [read_numbers(table, name, records.description.numerals.value) for name in columns]
        return grid(np.column_stack(found), records.is_estimate)

    def words(mark: str, names: list[str]) -> Floats:
        """Each cell's index in `names`, or NaN."""
        indices = np.full(records.values.shape, np.nan)
        for index, own in enumerate(marks):
            if mark in own:
                column = table[own[mark]]
                said = (text.rpartition("; ")[2] for text in column.texts)
                found = [names.index(name) if name in names else np.nan for name in said]
                indices[:, index] = np.array(found)[column.codes]
        return grid(indices, np.isnan(records.values) | records.is_invalid)

    value = numbers([column.name for column in records.columns])
    lower, upper = (numbers([own[end] for own in marks]) for end in ("lower", "upper"))
    named = table[marks[0]["method"]].texts if "method" in marks[0] else []
    methods = ["", *filter(None, named)][:100]
    method = np.where(np.isnan(value), -1, np.nan_to_num(words("method", methods))).astype(np.int8)
    reasons = words("reason", ["", *(reason.name.lower() for reason in Unfilled)])
    return replace(
        filled,
        estimates=Estimates(value, lower, upper, method, tuple(methods)),
        unfilled=np.where(np.isnan(value), np.nan_to_num(reasons), 0).astype(np.int8),
    )

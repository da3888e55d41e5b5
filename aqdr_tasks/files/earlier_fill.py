"""The estimates that a table already holds, from an earlier fill."""

from dataclasses import replace

import numpy as np

from aqdr_tasks.core.filled import Estimates, Filled, Unfilled
from aqdr_tasks.core.panel import Floats
from aqdr_tasks.files.numbers import read_numbers
from aqdr_tasks.files.records import Records


def has_earlier_fill(records: Records) -> bool:
    return all({"lower", "upper"} <= marks.keys() for marks in records.marks)


def with_earlier_fill(records: Records, filled: Filled) -> Filled:
    """`filled`, with the table's own estimates and reasons for its own."""
    table, marks = records.table, records.marks

    def grid(values: Floats, where: np.ndarray) -> Floats:
        laid_out = records.lay_out(np.where(where, values, np.nan), np.arange(len(records.series)))
        return np.where(np.isnan(filled.measured), laid_out, np.nan)

    def numbers(columns: list[str]) -> Floats:
        return grid(
            read_numbers(table, columns, decimal=records.decimal).values, records.is_estimate
        )

    def words(mark: str, names: list[str]) -> Floats:
        """Each cell's index in `names`, or NaN."""
        indices = np.full(records.values.shape, np.nan)
        for index, own in enumerate(marks):
            if mark in own:
                codes, texts = table.distinct(own[mark])
                found = [
                    names.index(t) if t in names else np.nan
                    for t in (text.rpartition("; ")[2] for text in texts)
                ]
                indices[:, index] = np.array(found)[codes]
        return grid(indices, np.isnan(records.values) | records.is_invalid)

    value = numbers(list(records.columns))
    lower, upper = (numbers([own[end] for own in marks]) for end in ("lower", "upper"))
    methods = [
        "",
        *filter(None, table.distinct(marks[0]["method"])[1] if "method" in marks[0] else ()),
    ][:100]
    method = np.where(np.isnan(value), -1, np.nan_to_num(words("method", methods))).astype(np.int8)
    reasons = words("reason", ["", *(reason.name.lower() for reason in Unfilled)])
    return replace(
        filled,
        estimates=Estimates(value, lower, upper, method, tuple(methods)),
        unfilled=np.where(np.isnan(value), np.nan_to_num(reasons), 0).astype(np.int8),
    )

"""A caller's DataFrame as a `Table`, and the result with the caller's index and labels again."""

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype

from aqdr_tasks.model.errors import InputError
from aqdr_tasks.tables.table import Table


def from_frame(name: str, frame: pd.DataFrame) -> Table:
    """An index of times or stations becomes columns. Rows are numbered as by `iloc`."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{name} must be a pandas DataFrame, not {type(frame).__name__}.")
    flat = frame.set_axis([_flatten(label) for label in frame.columns], axis="columns")
    if levels := _index_columns(frame):
        flat = flat.rename_axis(levels).reset_index(allow_duplicates=True)
    return Table(name, flat.reset_index(drop=True), np.arange(len(flat)))


def restore_labels(result: pd.DataFrame, original: pd.DataFrame) -> pd.DataFrame:
    if levels := _index_columns(original):
        result = result.set_index(levels).rename_axis(original.index.names)
    if len(result) == len(original):
        result = result.set_axis(original.index)

    labels = {_flatten(label): label for label in original.columns}
    if original.columns.nlevels == 1:
        columns = pd.Index([labels.get(name, name) for name in result], name=original.columns.name)
    else:
        for name in result.columns.difference(list(labels)):
            column, _, mark = name.rpartition("_")
            *upper, last = labels.get(column, ("",) * original.columns.nlevels)
            labels[name] = (*upper, f"{last}_{mark}" if column in labels else name)
        columns = pd.MultiIndex.from_tuples(map(labels.get, result), names=original.columns.names)
    return result.set_axis(columns, axis="columns")


def _flatten(label: object) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def _index_columns(frame: pd.DataFrame) -> list[str]:
    """Names for the index's levels, unless it only numbers the rows or repeats columns."""
    index = frame.index
    if (index.name is None and is_integer_dtype(index)) or {*index.names} <= {*frame.columns}:
        return []
    return [f"level_{place}" if n is None else str(n) for place, n in enumerate(index.names)]

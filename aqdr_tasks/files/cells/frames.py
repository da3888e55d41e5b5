"""A caller's DataFrame as a `Table`, and the result with the caller's index and labels again."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files.cells.column import Column
from aqdr_tasks.files.cells.table import Part, Table, name_columns


def from_frame(name: str, frame: Any, first_row: int = 0) -> Table:
    """An index of times or stations becomes columns."""
    frame = frame.to_pandas() if _is_polars(frame) else frame
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"{name} must be a pandas or Polars DataFrame, not {type(frame).__name__}."
        )
    flat = frame.set_axis([_flatten(label) for label in frame.columns], axis="columns")
    if levels := _index_columns(frame):
        flat = flat.rename_axis(levels).reset_index(allow_duplicates=True)
    columns = [Column(cells) for _, cells in flat.reset_index(drop=True).items()]
    rows = np.arange(len(flat), dtype=np.int32) + first_row
    return Table(name_columns(name, list(flat.columns), columns), rows, (Part(name),))


def like_frame(result: pd.DataFrame, original: Any, keeps_rows: bool = True) -> Any:
    """`result` as the kind of frame that `original` is, with its index and labels."""
    if not keeps_rows:
        return to_kind_of(result, original)
    if isinstance(original, pd.DataFrame):
        return _restore_labels(result, original)
    return to_kind_of(result, original, getattr(original, "columns", ()))


def to_kind_of(result: pd.DataFrame, original: Any, shared: Iterable[str] = ()) -> Any:
    """A Polars frame if `original` is one. `shared` times and labels keep their types."""
    if not _is_polars(original):
        return result
    import polars as pl

    kinds = {name: kind for name in shared if not (kind := original.schema[name]).is_numeric()}
    frame = pl.from_pandas(result)
    return frame.cast(
        {n: kinds[n] for n in kinds if n in frame and not frame[n].dtype.is_numeric()}
    )


def _is_polars(frame: object) -> bool:
    return type(frame).__module__.startswith("polars.dataframe")


def _restore_labels(result: pd.DataFrame, original: pd.DataFrame) -> pd.DataFrame:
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

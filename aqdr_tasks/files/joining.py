"""Several files as one table."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import plain
from aqdr_tasks.core.variables import UNKNOWN, find_variable
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.formats.catalogue import find_format
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.keys import find_key_columns
from aqdr_tasks.files.reshaping import reshape
from aqdr_tasks.files.table import Table
from aqdr_tasks.files.times import read_times

log = logging.getLogger(__name__)

_SUFFIXES = re.compile(r"(\.(csv|tsv|txt|xlsx?|parquet|gz|bz2|zst))+$", re.IGNORECASE)
_PERIOD = re.compile(r"[_ -]+(19|20)\d\d([_-]?\d\d){0,2}(?!\d)")


def join_tables(tables: Iterable[Table]) -> Table:
    """One after another. Columns match in any case and order."""
    parts: list[Table] = []
    names: dict[str, str] = {}
    for table in tables:
        frame = table.frame
        others = frame.columns.difference(list(names.values()))
        frame = frame.rename(columns={c: names.get(plain(c), c) for c in others})
        names = {plain(column): column for column in frame} | names
        parts.append(replace(table, frame=frame))
        size_limits.check_size("The network", len(parts), size_limits.MAX_FILES, "files")
        rows = sum(len(part.frame) for part in parts)
        size_limits.check_shape(f"{parts[0].name}, with the other files,", rows, len(names))
    if not parts:
        raise InputError("No table was given.")
    if len(parts) == 1:
        return parts[0]
    return Table(
        f"{parts[0].name} and {len(parts) - 1} more",
        pd.concat([part.frame for part in parts], ignore_index=True),
        np.concatenate([part.lines for part in parts]),
        parts[0].separator if all(part.separator for part in parts) else None,
        "\n".join(part.title for part in parts),
        tuple(part.name for part in parts),
        np.repeat(np.arange(len(parts)), [len(part.frame) for part in parts]),
    )


def label_by_file(table: Table, hints: Hints) -> Table:
    """Files that cover the same times and have no stations are told apart by their names."""
    if table.file is None:
        return table
    known = find_format(table)
    columns = find_key_columns(table, hints, known)
    if columns.station:
        return table
    table = reshape(table, known)
    assert table.file is not None
    steps = pd.Series(read_times(table, table.file, hints, known).index)
    own_steps = steps.groupby(table.file).nunique()
    names = [_PERIOD.sub("", _SUFFIXES.sub("", PurePath(name).name)) for name in table.files]
    if own_steps.sum() - steps.nunique() <= own_steps.min() / 2:
        return table
    if len(set(names)) == 1:  # a folder for each, or numbers that looked like years
        names = [_SUFFIXES.sub("", name) for name in table.files]
    are_variables = all(find_variable(name)[0] is not UNKNOWN for name in names)
    heading = "variable" if are_variables and not columns.variable else "station"
    log.info("Took each file's name for its %s.", heading)
    labels = pd.Series(names, dtype="str", name=heading).take(table.file).reset_index(drop=True)
    return replace(table, frame=pd.concat([labels, table.frame], axis="columns"))

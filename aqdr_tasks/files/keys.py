"""Which series each row of a table belongs to."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aqdr_tasks.core.names import fold_label
from aqdr_tasks.core.panel import Indices, Series
from aqdr_tasks.core.variables import UNKNOWN, find_variable
from aqdr_tasks.files import headings, size_limits
from aqdr_tasks.files.formats.description import Format, find
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.table import Table, first_row

Labels = tuple[Indices, list[str]]  # each row's index among the texts, and the texts


@dataclass(frozen=True)
class KeyColumns:
    station: tuple[str, ...]
    variable: tuple[str, ...]
    instrument: tuple[str, ...]

    @property
    def all(self) -> tuple[str, ...]:
        return (*self.station, *self.variable, *self.instrument)


def find_key_columns(table: Table, hints: Hints, known: Format) -> KeyColumns:
    def choose(
        given: tuple[str, ...], ours: tuple[str, ...], usual: tuple[str, ...]
    ) -> tuple[str, ...]:
        found = [*map(table.require, given)] or [*filter(None, (find(table, one) for one in ours))]
        return tuple(found or filter(None, [table.find(*usual)]))

    variable = tuple(filter(None, [hints.variable_column]))
    return KeyColumns(
        choose(tuple(hints.station_column), known.station, headings.STATION),
        choose(variable, (known.variable,), headings.VARIABLE),
        choose((), (known.instrument,), ()),
    )


def read_keys(table: Table, columns: KeyColumns) -> tuple[Indices, tuple[Series, ...]]:
    """Each row's index among the keys, and the keys. Only twin instruments are named."""
    parts = [_read_labels(table, one) for one in vars(columns).values()]
    key, firsts = _combine(table, parts)
    labels = [[texts[codes[row]] for codes, texts in parts] for row in firsts]
    pairs = pd.Series([(station, variable) for station, variable, _ in labels])
    return key, tuple(
        Series(f"{station} #{instrument}" if has_twin else station, variable)
        for (station, variable, instrument), has_twin in zip(
            labels, pairs.duplicated(False), strict=True
        )
    )


def is_constant(table: Table, column: str, key: Indices) -> bool:
    """Whether a column holds the same in all the rows of each series."""
    codes, _ = pd.factorize(table.frame[column])
    last = np.zeros(key.max() + 1, codes.dtype)
    last[key] = codes
    return bool((last[key] == codes).all())


def advise_on_collision(
    table: Table, columns: KeyColumns, others: list[str], key: Indices, step: Indices
) -> str:
    """The option that would tell apart rows with one key and one time, or ""."""
    cells = step * (key.max() + 1) + key
    for column in others:
        codes, texts = table.distinct(column)
        is_label = len(texts) <= max(len(codes) / 3, 2) and "" not in texts
        if not is_label or pd.Index(cells * len(texts) + codes).has_duplicates:
            continue
        if not columns.variable and any(find_variable(text)[0] is not UNKNOWN for text in texts):
            options = [("variable", column)]
        else:
            options = [("station", one) for one in (*columns.station, column)]
        spelled = " ".join(f"--{kind}-column {_quoted(name)}" for kind, name in options)
        return f"{column} tells them apart: give {spelled}."
    return ""


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"\w+", name) else repr(name)


def _combine(table: Table, parts: list[Labels]) -> tuple[Indices, Indices]:
    """Number the combinations as they appear, and give the first row of each."""
    key = np.zeros(len(table.frame), np.intp)
    for codes, texts in parts:
        if len(texts) > 1:
            key, _ = pd.factorize(key * len(texts) + codes)
            size_limits.check_size(table.name, key.max() + 1, size_limits.MAX_SERIES, "series")
    return key, np.searchsorted(np.maximum.accumulate(key), np.arange(key.max() + 1))


def _read_labels(table: Table, columns: tuple[str, ...]) -> Labels:
    parts = [_read_column(table, column) for column in columns]
    if not parts:
        return np.zeros(len(table.frame), np.intp), [""]
    if len(parts) == 1:
        return parts[0]
    key, firsts = _combine(table, parts)
    return key, ["-".join(texts[codes[row]] for codes, texts in parts) for row in firsts]


def _read_column(table: Table, column: str) -> Labels:
    codes, texts = table.distinct(column)
    size_limits.check_size(
        table.name, len(texts), size_limits.MAX_SERIES, f"different values of {column}"
    )
    if "" in texts and any(texts):
        row = first_row(codes == texts.index(""))
        raise table.fault(row, f"{column} is empty. Fill it in or remove the row.")
    folded, _ = pd.factorize(np.array([fold_label(text) for text in texts], object))
    firsts = np.unique(folded, return_index=True)[1]
    return folded[codes], [unicodedata.normalize("NFC", texts[first]) for first in firsts]

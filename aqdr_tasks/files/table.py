"""A person's table: its cells as they were saved, and where each row came from."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Indices, Mask
from aqdr_tasks.files.headings import plain


@dataclass(frozen=True)
class Table:
    name: str
    frame: pd.DataFrame  # columns named by distinct strings, rows numbered from 0
    lines: Indices  # per row: its line in a text file, or else its row number
    separator: str | None = None  # set for a text file
    title: str = ""  # whatever stood above the header
    files: tuple[str, ...] = ()  # if it was joined from several
    file: Indices | None = None  # per row, an index in them

    def __post_init__(self) -> None:
        names = self.frame.columns
        if names.has_duplicates:
            twice = names[names.duplicated()][0]
            raise InputError(f"{self.name} has two columns named {twice!r}. Rename one.")
        if self.frame.empty:
            raise InputError(f"{self.name} has no rows of data.")

    @cached_property
    def _by_plain_name(self) -> dict[str, str]:
        return {plain(column): column for column in reversed(self.frame.columns)}

    def find(self, *names: str) -> str | None:
        """The column with the first of these names, however it is spelled."""
        found = (n if n in self.frame else self._by_plain_name.get(plain(n)) for n in names)
        return next(filter(None, found), None)

    def require(self, name: str) -> str:
        column = self.find(name)
        if column is None:
            raise InputError(f"{self.name} has no column {name!r}. {self.list_columns()}")
        return column

    def list_columns(self) -> str:
        names = [name[:30] for name in self.frame.columns]
        return f"Its columns are {', '.join(names[:10])}{', ...' if len(names) > 10 else '.'}"

    def distinct(self, column: str) -> tuple[Indices, list[str]]:
        """A column's distinct texts in order of appearance, and each row's place among them."""
        cells = self.frame[column]
        if cells.dtype == object:
            cells = cells.astype("str")
        codes, values = pd.factorize(cells, use_na_sentinel=False)
        return codes, [_text(value) for value in values.tolist()]

    def matches(self, column: str, pattern: str) -> Mask:
        codes, texts = self.distinct(column)
        return np.array([bool(re.fullmatch(pattern, text, re.IGNORECASE)) for text in texts])[codes]

    def take(self, rows: Indices) -> Self:
        frame, file = self.frame.take(rows), None if self.file is None else self.file[rows]
        return replace(self, frame=frame.reset_index(drop=True), lines=self.lines[rows], file=file)

    def place(self, row: int) -> str:
        file = "" if self.file is None else f"{self.files[self.file[row]]}, "
        return f"{file}{'line' if self.separator else 'row'} {self.lines[row]}"

    def fault(self, row: int, cause: str) -> InputError:
        name = "" if self.files else f"{self.name}, "
        return InputError(f"{name}{self.place(row)}: {cause}")


def first_row(is_wanted: ArrayLike) -> int:
    return int(np.argmax(is_wanted))


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if pd.isna(value) else str(value)

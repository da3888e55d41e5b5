"""A person's table: its cells as they were saved, and where each row came from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Indices
from aqdr_tasks.files.headings import plain


@dataclass(frozen=True)
class Table:
    name: str
    frame: pd.DataFrame  # columns named by distinct strings, rows numbered from 0
    lines: Indices  # per row: its line in a text file, or else its row number
    separator: str | None = None  # set for a text file
    title: str = ""  # whatever stood above the header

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

    def place(self, row: int) -> str:
        return f"{'line' if self.separator else 'row'} {self.lines[row]}"

    def fault(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.place(row)}: {cause}")


def first_row(is_wanted: ArrayLike) -> int:
    return int(np.argmax(is_wanted))


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if pd.isna(value) else str(value)

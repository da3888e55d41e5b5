"""A person's table: its cells as they were saved, and where each row came from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Self, TypeVar, cast

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import bare
from aqdr_tasks.core.panel import Indices
from aqdr_tasks.files.cells.column import Column

Rows = list[list[str]]
Reader = TypeVar("Reader", bound=Callable[..., Any])


@dataclass(frozen=True)
class Part:
    """A file, or one of the tables in it, with what stood above its rows."""

    name: str
    separator: str | None = None  # set for a text file
    encoding: str | None = None
    title: Rows = field(default_factory=list)
    # By column, from the rows beside the header: its station and its variable, and its unit.
    labels: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    skipped: tuple[int, ...] = ()  # the lines of notes and totals among and below the rows
    columns: tuple[str, ...] = ()  # those that it has, once it is joined to others


@dataclass(frozen=True)
class Grid:
    """Every row of a file or a sheet, before any is known to be a header."""

    part: Part
    columns: list[Column]
    lines: Indices
    widths: Indices | None = None  # the cells in each row, unless all have as many


@dataclass(frozen=True)
class Table:
    columns: dict[str, Column]
    lines: Indices  # per row: its line in a text file, or else its row number
    parts: tuple[Part, ...]
    part: Indices | None = None  # per row, an index in `parts`, if there are several

    def __post_init__(self) -> None:
        if not (len(self.lines) and self.columns):
            raise InputError(f"{self.name} has no rows of data.")

    def __getitem__(self, column: str) -> Column:
        return self.columns[column]

    @cached_property
    def name(self) -> str:
        others = len({part.name for part in self.parts}) - 1
        return self.parts[0].name + f" and {others} more" * bool(others)

    @property
    def separator(self) -> str | None:
        return self.parts[0].separator if all(part.separator for part in self.parts) else None

    @cached_property
    def title(self) -> str:
        return "\n".join(dict.fromkeys(" ".join(row) for p in self.parts for row in p.title))

    @cached_property
    def _by_bare_name(self) -> dict[str, str]:
        return {bare(column): column for column in reversed(self.columns)}

    def find(self, *names: str) -> str | None:
        """The column with the first of these names, however it is spelled."""
        found = (n if n in self.columns else self._by_bare_name.get(bare(n)) for n in names)
        return next(filter(None, found), None)

    def require(self, name: str) -> str:
        column = self.find(name)
        if column is None:
            raise InputError(f"{self.name} has no column {name!r}. {self.list_columns()}")
        return column

    def list_columns(self) -> str:
        names = [name[:30] for name in self.columns]
        return f"Its columns are {', '.join(names[:10])}{', ...' if len(names) > 10 else '.'}"

    def take(self, rows: Indices) -> Self:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        part = None if self.part is None else self.part[rows]
        return replace(self, columns=columns, lines=self.lines[rows], part=part)

    def by_part(self, codes: Indices) -> list[Indices]:
        """The distinct codes in the rows of each part."""
        if self.part is None:
            return [np.arange(codes.max() + 1)]
        return [*map(np.unique, np.split(codes, np.flatnonzero(np.diff(self.part)) + 1))]

    def place(self, row: int) -> str:
        part = self.parts[0 if self.part is None else self.part[row]]
        file = "" if self.name == part.name else f"{part.name}, "
        return f"{file}{'line' if part.separator else 'row'} {self.lines[row]}"

    def fault(self, row: int, cause: str) -> InputError:
        name = f"{self.name}, " if self.name == self.parts[0].name else ""
        return InputError(f"{name}{self.place(row)}: {cause}")


def name_columns(name: str, headings: list[str], columns: list[Column]) -> dict[str, Column]:
    if len(named := dict(zip(headings, columns, strict=True))) < len(headings):
        twice = next(one for one in headings if headings.count(one) > 1)
        raise InputError(f"{name} has two columns named {twice!r}. Rename one.")
    return named


def once_per_table(read: Reader) -> Reader:
    """What was read to describe a table is not read again to apply the description."""

    @wraps(read)
    def remembered(table: Table, *arguments: Any) -> Any:
        known = vars(table).setdefault(read.__name__, {})
        if arguments not in known:
            known[arguments] = read(table, *arguments)
        return known[arguments]

    return cast(Reader, remembered)

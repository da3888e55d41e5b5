"""What a publisher's files do not say for themselves. Whatever is left out here is inferred."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from aqdr_tasks.core.names import bare, plain
from aqdr_tasks.files.cells.table import Table


@dataclass(frozen=True)
class Format:
    """Columns are given as regular expressions for their `plain` headings."""

    name: str = ""
    has: tuple[str, ...] = ()  # the columns that it is known by
    has_cell: str = ""  # and a text in one of them

    station: tuple[str, ...] = ()  # together, they name a station
    variable: str = ""
    series: str = ""  # its columns of values
    meanings: Mapping[str, str] = field(default_factory=dict)  # our names for its own, or codes
    units: Mapping[str, str] = field(default_factory=dict)  # by variable; "" for other pollutants

    day_first: bool | None = None
    is_utc: bool = False
    stamps_ends: bool = False  # a time is the end of its averaging period

    invalid_flag: str = ""  # the flags that set a reading aside; all others are then valid
    invalid_mark: str = ""  # the same, written after the number in its own cell
    words: tuple[tuple[str, str], ...] = ()  # that stand for numbers

    def describes(self, table: Table) -> bool:
        found = [find_all(table, heading) for heading in self.has]
        cells = (text for names in found for name in names for text in table[name].sample)
        return all(found) and (not self.has_cell or any(re.match(self.has_cell, c) for c in cells))

    def meaning(self, label: str) -> str:
        found = (v for k, v in self.meanings.items() if re.fullmatch(k, label, re.IGNORECASE))
        return next(found, label)


def find_all(table: Table, pattern: str) -> list[str]:
    """A heading matches with what it has in brackets, or without."""
    match = re.compile(pattern).fullmatch
    return [name for name in table.columns if pattern and (match(bare(name)) or match(plain(name)))]

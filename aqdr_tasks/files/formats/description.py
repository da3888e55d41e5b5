"""What there is to know about a format. Whatever it leaves out, the general reader infers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from aqdr_tasks.core import names
from aqdr_tasks.files.headings import plain
from aqdr_tasks.files.table import Table

SAMPLE_ROWS = 500


@dataclass(frozen=True)
class Format:
    """Columns are given as regular expressions for their `plain` headings."""

    name: str = ""
    has: tuple[str, ...] = ()  # the columns that it is known by
    has_cell: str = ""  # and a text in its first rows

    station: tuple[str, ...] = ()  # together, they name a station
    instrument: str = ""  # tells apart two series of one variable at one station
    variable: str = ""
    value: str = ""  # a tidy table's column of values
    series: str = ""  # or a wide table's columns of them
    # For a variable's name or code, our name for it, with any unit. A group in the expression
    # captures the name of a channel.
    meanings: Mapping[str, str] = field(default_factory=dict)

    # The columns of each way in which it gives the time: a stamp, or a date and a time of day, or
    # a year, a month, a day and an hour. The first is used, unless its stations' zones differ.
    times: tuple[tuple[str, ...], ...] = ()
    day_first: bool | None = None
    stamps_ends: bool = False  # a time is the end of its averaging period
    duration: str = ""  # states the averaging period, which must be the same throughout

    invalid_flag: str = ""  # the flags that set a reading aside; all others are then valid
    invalid_mark: str = ""  # the same, written after the number in its own cell
    words: Mapping[str, str] = field(default_factory=dict)  # that stand for numbers
    summary_hour: str = ""  # the "hour" of rows that sum up a day

    def describes(self, table: Table) -> bool:
        if not all(find(table, heading) for heading in self.has):
            return False
        sample = table.frame.head(SAMPLE_ROWS).to_numpy().flat if self.has_cell else ()
        return not self.has_cell or any(re.fullmatch(self.has_cell, str(c).strip()) for c in sample)

    def meaning(self, label: str) -> tuple[str, str]:
        """A variable's label in our words, and its channel or ""."""
        for pattern, name in self.meanings.items():
            if match := re.fullmatch(pattern, label.strip().removesuffix(".0"), re.IGNORECASE):
                return name, "".join(match.groups(""))
        return label, ""


def find_all(table: Table, pattern: str) -> list[str]:
    """A heading matches with what it has in brackets, or without."""
    return [
        column
        for column in table.frame
        if pattern and any(re.fullmatch(pattern, n) for n in (plain(column), names.plain(column)))
    ]


def find(table: Table, pattern: str) -> str | None:
    return next(iter(find_all(table, pattern)), None)

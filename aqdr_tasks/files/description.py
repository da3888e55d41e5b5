"""What a table is. Each fact is decided once, and keeps its source."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Generic, TypeVar

from aqdr_tasks.files.cells.numbers import Numerals
from aqdr_tasks.files.cells.stamps import TimeColumns

Value = TypeVar("Value")
Other = TypeVar("Other")

# The columns that a fill adds to a tidy table, and to a wide one after each series' name and "_".
TIDY_MARKS = ("status", "lower", "upper", "method", "gap_hours", "reason", "reported", "flags")
WIDE_MARKS = ("status", "lower", "upper", "reason", "reported", "flags")
PERIODS = ("start", "end")  # by whether a time ends its period
BY_YOU, IN_TITLE, IN_UNITS_ROW = "by you", "in the title", "in the row of units"


class Source(StrEnum):
    STATED = auto()  # by a person, by the table, or by its publisher's format
    INFERRED = auto()  # from what the table holds
    ASSUMED = auto()  # for want of any evidence


@dataclass(frozen=True)
class Fact(Generic[Value]):
    value: Value
    source: Source
    evidence: str = ""  # completes "stated ...", as in "in the title"

    def of(self, value: Other) -> "Fact[Other]":
        """Another value, from the same source."""
        return Fact(value, self.source, self.evidence)

    def overruled(self, value: Value) -> "Fact[Value]":
        """By a person. Where they agree with the table, its evidence is kept too."""
        is_confirmed = value == self.value and self.evidence
        return stated(value, f"{BY_YOU}, and {self.evidence}" if is_confirmed else BY_YOU)

    @property
    def is_outside_the_rows(self) -> bool:
        """Then a result does not keep it, unless a column is added for it."""
        return self.evidence.endswith((BY_YOU, IN_TITLE, IN_UNITS_ROW))


def stated(value: Value, evidence: str = BY_YOU) -> Fact[Value]:
    return Fact(value, Source.STATED, evidence)


def inferred(value: Value, evidence: str) -> Fact[Value]:
    return Fact(value, Source.INFERRED, evidence)


def assumed(value: Value) -> Fact[Value]:
    return Fact(value, Source.ASSUMED)


@dataclass(frozen=True)
class Keys:
    """What tells a table's rows for one time apart."""

    station: Fact[tuple[str, ...]]  # columns
    variable: Fact[tuple[str, ...]]
    instrument: tuple[str, ...] = ()  # parts two series of one variable at one station
    name: str = ""  # the column that names the station, where another identifies it
    # For each part of the table, where no column says
    part_stations: Fact[tuple[str, ...]] | None = None
    part_variables: Fact[tuple[str, ...]] | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        named = (*self.station.value, *self.variable.value, *self.instrument, self.name)
        return tuple(filter(None, named))


@dataclass(frozen=True)
class Clock:
    columns: Fact[TimeColumns]
    date_format: Fact[str]
    others: tuple[TimeColumns, ...] = ()  # more ways in which each row gives its time
    utc: TimeColumns | None = None  # one of those, which gives the offset of a local time
    offset: Fact[int] | None = None  # of times that carry none, in seconds east of UTC
    offset_column: str | None = None  # or the column that gives each row's
    zone: Fact[str] | None = None  # sets the day
    follows_zone: bool | None = None  # whether times with no offset follow its daylight saving
    lag: int = 0  # seconds by which they are late to change, as the ends of hours can be


@dataclass(frozen=True)
class ValueColumn:
    name: str
    invalid: Mapping[str, frozenset[str]]  # by column of flags, those that set a reading aside
    estimated: Mapping[str, frozenset[str]]  # and those that mark an estimate
    marks: Mapping[str, str]  # the column in which an earlier fill left each of its marks
    unit_column: str | None


@dataclass(frozen=True)
class SeriesFacts:
    station: str
    site: str  # the station, unless it is one of several instruments
    label: str  # of its variable
    variable: Fact[str]  # the usual name, or "" for one that aqdr does not know
    unit: Fact[str] | None

    @property
    def name(self) -> str:
        return f"{self.station} {self.label}".strip() or "the series"


@dataclass(frozen=True)
class Description:
    format: str
    clock: Clock
    step: Fact[int]  # in seconds
    is_averaged: bool  # whether the readings are to be averaged to that step
    are_ends: tuple[Fact[bool], ...]  # per part: whether a time is the end of its period
    keys: Keys
    values: Fact[tuple[ValueColumn, ...]]
    is_tidy: bool
    numerals: Fact[Numerals]
    codes: tuple[float, ...]  # that the title says mean no data
    series: tuple[SeriesFacts | None, ...]  # each key's columns in turn; None if it is derived
    derived: tuple[str, ...]  # the variables of rows that are indices or running means
    unused: tuple[str, ...]  # the columns that play no part
    lasting: tuple[str, ...]  # those that hold for a series at any time

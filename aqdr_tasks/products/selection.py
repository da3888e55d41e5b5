"""Which published rows someone asked for, with each name and date checked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from aqdr_tasks.core.days import Day, DayRange
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.hongkong.clock import HKT
from aqdr_tasks.hongkong.stations import EPD_STATIONS, POLLUTANTS, find_epd_station, find_pollutant
from aqdr_tasks.products.schemas import SCHEMAS

Names = str | Iterable[str] | None


@dataclass(frozen=True)
class Selection:
    table: str
    first_day: date = date.min
    last_day: date = date.max  # included
    stations: tuple[str, ...] | None = None  # None is all of them
    pollutants: tuple[str, ...] | None = None

    def touches(self, month: np.datetime64) -> bool:
        return bool(
            np.datetime64(self.first_day, "M") <= month <= np.datetime64(self.last_day, "M")
        )

    @property
    def filters(self) -> list[tuple[str, str, Any]]:
        """As `pyarrow.parquet.read_table` takes them."""
        names = {"station": self.stations, "pollutant": self.pollutants}
        return [
            ("date", ">=", self.first_day),
            ("date", "<=", self.last_day),
            *((column, "in", wanted) for column, wanted in names.items() if wanted),
        ]

    def __str__(self) -> str:
        parts = {
            f"{self.table} rows": True,
            f"of {', '.join(self.pollutants or ())}": self.pollutants,
            f"at {', '.join(self.stations or ())}": self.stations,
            f"from {self.first_day}": self.first_day > date.min,
            f"up to {self.last_day}": self.last_day < date.max,
        }
        return " ".join(part for part, applies in parts.items() if applies)


def select(
    table: str, start: Day = None, end: Day = None, stations: Names = None, pollutants: Names = None
) -> Selection:
    table = str(table).lower()
    if table not in SCHEMAS:
        raise InputError(f"There is no table {table!r}. Choose from {', '.join(SCHEMAS)}.")
    if pollutants is not None and "pollutant" not in SCHEMAS[table].names:
        raise InputError(f"The {table} table has no pollutants to choose from. Leave them out.")
    days = DayRange.of(start, end, HKT)
    return Selection(
        table,
        days.first,
        days.last,
        _names(stations, "station", _station_name, [station.name for station in EPD_STATIONS]),
        _names(pollutants, "pollutant", find_pollutant, POLLUTANTS),
    )


def _station_name(name: str) -> str | None:
    station = find_epd_station(name)
    return station.name if station else None


def _names(
    given: Names, noun: str, find: Callable[[str], str | None], known: Sequence[str]
) -> tuple[str, ...] | None:
    if given is None:
        return None
    texts = [given] if isinstance(given, str) else given
    names = [name.strip() for text in texts for name in str(text).split(",") if name.strip()]
    found = {name: find(name) for name in names}
    unknown = [name for name, match in found.items() if match is None]
    if unknown or not names:
        cause = f"There is no {noun} {unknown[0]!r}" if unknown else f"No {noun} is named"
        raise InputError(f"{cause}. Choose from {', '.join(known)}.")
    return tuple(name for name in known if name in found.values())

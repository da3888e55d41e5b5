"""HKO's four regional CSV files: temperature, pressure, humidity and wind."""

import codecs
import csv
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from operator import itemgetter

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import plain
from aqdr_tasks.core.numerals import read_number
from aqdr_tasks.core.panel import Series
from aqdr_tasks.hongkong.readings import Origin, Parsed, make_readings
from aqdr_tasks.hongkong.stations import LOCAL_VARIABLES, SERIES_INDEX, find_hko_station

KMH_PER_MS = 3.6
_HEADER_SEARCH_ROWS = 20
_MOST_BAD_ROWS = 1000
_EPOCH = datetime.fromisoformat("1970-01-01")
# The feed uses eight points; the sixteen-point names cost nothing to accept.
_POINTS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_BEARINGS = {point: place * math.tau / 16 for place, point in enumerate(_POINTS.split())}
_NO_DIRECTION = {"", "na", "variable", "calm"}
_WHOLE_VALUE = {
    "temperature": r".*[.,]\d+",
    "pressure": r".*[.,]\d+",
    "humidity": r"100|(?!10)\d\d",
}
_CELL = np.dtype([("series", "i2"), ("value", "f8")])


@dataclass(frozen=True, eq=False)
class _Layout:
    width: int
    time: int
    pick: Callable[[list[str]], tuple[str, ...]]  # the station's field, then the values'
    variables: tuple[str, ...]
    read: Callable[..., tuple[float, ...]]

    def is_whole(self, last_field: str) -> bool:
        whole = _WHOLE_VALUE.get(
            self.variables[0], ".*"
        )  # wind ends with the gust, which is unused
        return re.fullmatch(f"{whole}|N/A|", last_field.strip()) is not None


def split_feed(name: str, body: bytes) -> list[list[str]]:
    """The rows of a file as HKO serves it."""
    try:
        return list(csv.reader(body.removeprefix(codecs.BOM_UTF8).decode().splitlines()))
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{name} is not a UTF-8 CSV file: {error}.") from None


def is_ended(body: bytes) -> bool:
    return body.endswith((b"\n", b"\r", b"\n\0"))


def parse_hko(name: str, rows: list[list[str]], is_ended: bool) -> Parsed:
    """The readings of one snapshot or of many. A row that cannot be read costs only itself."""
    header_line, layout = _find_header(name, rows)
    unknown, problems = set(), []
    # A file with no final line end may have been cut inside a number: 26.6 must not become 2.
    if not is_ended and len(rows) > header_line and not layout.is_whole("".join(rows[-1][-1:])):
        problems.append(f"{name}, line {len(rows)}: it seems to be cut short.")
        rows = rows[:-1]

    cells: list[bytes] = []
    ends: list[int] = []
    for line, row in enumerate(rows[header_line:], header_line + 1):
        try:
            # A calm row has a sixth, empty field.
            if len(row) != layout.width and (len(row) < layout.width or any(row[layout.width :])):
                raise ValueError(f"it has {len(row)} fields, not {layout.width}")
            end, packed = _end_minute(row[layout.time]), _read_fields(layout, layout.pick(row))
        except ValueError as error:
            if row != rows[header_line - 1] and "".join(row).strip():
                problems.append(f"{name}, line {line}: {error}.")
            if len(problems) > _MOST_BAD_ROWS:
                raise InputError(
                    f"{problems[0]} Over {_MOST_BAD_ROWS} more rows are bad."
                ) from None
            continue
        if packed:
            cells.append(packed)
            ends.append(end)
        else:
            unknown.add(layout.pick(row)[0].strip())

    found = np.frombuffer(b"".join(cells), _CELL)
    end_times = np.array(ends, "i8").repeat(len(layout.variables)).view("M8[m]")
    readings = make_readings(found["series"], end_times, found["value"], Origin.FEED)
    return Parsed(readings, frozenset(unknown), tuple(problems))


def _find_header(name: str, rows: list[list[str]]) -> tuple[int, _Layout]:
    for line, row in enumerate(rows[:_HEADER_SEARCH_ROWS], 1):
        if layout := _layout(tuple(row)):
            return line, layout
    raise InputError(
        f"{name} lacks the header of HKO's temperature, pressure, humidity or wind file."
    )


@lru_cache(maxsize=64)
def _layout(header: tuple[str, ...]) -> _Layout | None:
    names = list(map(plain, header))

    def column(word: str) -> int | None:
        return next((place for place, cell in enumerate(names) if word in cell), None)

    time, station = column("datetime"), column("automaticweatherstation")
    if time is None or station is None:
        return None
    width = max(place for place, cell in enumerate(names) if cell) + 1
    direction, speed = column("winddirection"), column("meanspeed")
    if direction is not None and speed is not None:
        wind = ("wind_u", "wind_v", "wind_speed")
        return _Layout(width, time, itemgetter(station, direction, speed), wind, _read_wind)
    for variable, word in (
        ("temperature", "airtemperature"),
        ("pressure", "sealevelpressure"),
        ("humidity", "relativehumidity"),
    ):
        if (value := column(word)) is not None:
            return _Layout(width, time, itemgetter(station, value), (variable,), _read_scalar)
    return None


@lru_cache(maxsize=1 << 15)  # a month of snapshots has few distinct rows, the time aside
def _read_fields(layout: _Layout, fields: tuple[str, ...]) -> bytes:
    """A station's name and values as `_CELL`s; none for an unknown station."""
    name, *texts = fields
    if not name.strip():
        raise ValueError("it names no station")
    if (station := find_hko_station(name, layout.variables[0])) is None:
        return b""
    series = [SERIES_INDEX[Series(station.code, variable)] for variable in layout.variables]
    return np.array(list(zip(series, layout.read(*texts), strict=True)), _CELL).tobytes()


@lru_cache(maxsize=1024)
def _end_minute(stamp: str) -> int:
    # A spreadsheet takes the stamp for a number, which is harmless while all 12 digits are there.
    digits = re.sub(r"\.0+$|E\+11$|[.,\s]", "", stamp.strip())
    parts = re.fullmatch(r"(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)", digits)
    try:
        moment = datetime.fromisoformat("{}-{}-{} {}:{}".format(*parts.groups()) if parts else "")
    except ValueError:
        raise ValueError(f"{stamp[:40]!r} is not a time like 202610050800") from None
    return (moment - _EPOCH) // timedelta(minutes=1)


def _read_scalar(text: str) -> tuple[float]:
    return (read_number(text.strip().removesuffix("*")),)  # HKO's mark for an incomplete period


def _read_wind(direction: str, speed: str) -> tuple[float, float, float]:
    """Towards east, towards north, and speed, in m/s. HKO names where the wind comes from."""
    metres_per_second = (
        0.0 if speed.strip().lower() == "calm" else _read_scalar(speed)[0] / KMH_PER_MS
    )
    if not 0 <= metres_per_second <= LOCAL_VARIABLES["wind_speed"].possible[1]:
        return math.nan, math.nan, math.nan  # a logger code would give possible components
    if metres_per_second == 0:
        return 0.0, 0.0, 0.0
    point = re.sub(r"[\W_]|(?<=n)orth|(?<=s)outh|(?<=e)ast|(?<=w)est", "", direction.lower())
    if point in _NO_DIRECTION:
        return math.nan, math.nan, metres_per_second
    if point not in _BEARINGS:
        raise ValueError(f"{direction[:40]!r} is not a wind direction")
    east, north = math.sin(_BEARINGS[point]), math.cos(_BEARINGS[point])
    return (
        round(-metres_per_second * east, 9),
        round(-metres_per_second * north, 9),
        metres_per_second,
    )

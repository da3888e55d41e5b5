"""A person's own table of Hong Kong readings: tidy, or with one column for each variable."""

import logging
import re

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.model.errors import InputError
from aqdr_tasks.model.hours import EARLIEST_DAY, HOUR
from aqdr_tasks.model.panel import Floats, Mask
from aqdr_tasks.model.readings import SENTINELS, Origin, Parsed, make_readings
from aqdr_tasks.model.stations import (
    POLLUTANT_SERIES,
    POLLUTANTS,
    SERIES_INDEX,
    WEATHER_VARIABLES,
    Series,
    find_epd_station,
    find_hko_station,
    find_pollutant,
)
from aqdr_tasks.tables import headings
from aqdr_tasks.tables.records import Hints, Records, read_records
from aqdr_tasks.tables.table import Places, Table, first_row

log = logging.getLogger(__name__)

_WEATHER_BY_NAME = {headings.plain(variable): variable for variable in WEATHER_VARIABLES}
_BRACKETED = re.compile(r"[(\[](.*?)[)\]]")
_UNITS = {  # how each is printed, and its other spellings in plain form
    **dict.fromkeys(POLLUTANTS, ("µg/m³", "ugm3|μgm3|microgram.*")),
    "temperature": ("°C", "c|degc|.*celsius"),
    "pressure": ("hPa", "hpa|mb|mbar"),
    "humidity": ("%", "percent|rh"),
    **dict.fromkeys(("wind_u", "wind_v", "wind_speed"), ("m/s", "ms|ms1|mps")),
}


def parse_tidy(table: Table, *, validated: bool, issued: np.datetime64, hour_start: bool) -> Parsed:
    if table.find(*headings.STATION) is None:
        raise InputError(
            f"{table.name} is neither an EPIC export nor a table of time, station, variable and "
            f"value. {table.list_columns()}"
        )
    # In openair's layout, which `aqdr export` also writes, `date` is the start of the hour, and
    # the weather is not a measurement of HKO's.
    is_openair = bool(table.find("date") and table.find("site"))
    is_wanted = find_pollutant if is_openair else _find_variable
    columns = [column for column in table.frame if is_wanted(headings.plain(column))]
    if table.find(*headings.VARIABLE):
        columns = []
    elif not columns:
        raise _no_variable(table, table.list_columns())
    records = read_records(table, Hints(columns=columns))
    _check_units(records)
    time = headings.plain(records.times.columns[0])
    hour_start = time != "hourend" and (
        hour_start or time == "hourstart" or (is_openair and time == "date")
    )
    return to_readings(records, validated=validated, issued=issued, hour_start=hour_start)


def to_readings(
    records: Records,
    *,
    validated: bool,
    issued: np.datetime64,
    hour_start: bool,
    units: NDArray[np.int64] | int = 1,
) -> Parsed:
    """Readings of the known series. `units` is what one of each column is worth in ours.

    Hours that are absent between a pollutant's first and last rows, or marked as estimates, become
    table blanks: they are gaps, but withdraw nothing.
    """
    known, unknown_stations = _match_series(records)
    series = np.unique(known[known >= 0])
    if not len(series):
        return Parsed(make_readings([], [], [], Origin.TABLE), unknown_stations)
    places = np.where(known >= 0, np.searchsorted(series, known), -1)
    is_sentinel = np.isin(records.values, list(SENTINELS))
    values = records.lay_out(np.where(is_sentinel, np.nan, records.values * units), places)

    def rows_where(is_counted: Mask) -> Mask:
        return records.lay_out(np.where(is_counted, 1.0, np.nan), places) == 1

    is_listed = rows_where(np.ones_like(is_sentinel))
    is_stated = rows_where(~records.is_estimate)
    in_span = np.maximum.accumulate(is_listed) & np.maximum.accumulate(is_listed[::-1])[::-1]
    is_pollutant = series < len(POLLUTANT_SERIES)
    is_validated = is_stated & is_pollutant & validated
    is_provisional = np.where(is_pollutant, in_span, ~np.isnan(values)) & ~is_validated
    ends = _first_end(records, hour_start) + np.arange(len(values)) * HOUR
    readings = [
        _pack(series, ends, values, is_validated, Origin.VALIDATED, issued),
        _pack(series, ends, values, is_provisional, Origin.TABLE, issued),
    ]
    return Parsed(np.concatenate(readings), unknown_stations)


def _pack(
    series: Places,
    ends: NDArray[np.datetime64],
    values: Floats,
    is_taken: Mask,
    origin: Origin,
    issued: np.datetime64,
) -> NDArray[np.void]:
    hour, place = np.nonzero(is_taken)
    return make_readings(series[place], ends[hour], values[is_taken], origin, issued)


def _first_end(records: Records, hour_start: bool) -> np.datetime64:
    times = records.times
    first = times.start if times.offset is None else times.start - times.offset + 8 * HOUR
    row = int(times.hour.argmin())
    if first != first.astype("M8[h]"):
        raise records.table.fault(row, f"{first} is not on the hour in Hong Kong. Correct it.")
    if first < EARLIEST_DAY:
        raise records.table.fault(row, f"{first} is before EPD's first station opened. Correct it.")
    return (first + hour_start * HOUR).astype("M8[m]")


def _find_variable(name: str) -> str | None:
    name = headings.plain(name)
    return find_pollutant(name) or _WEATHER_BY_NAME.get(name)


def _match_series(records: Records) -> tuple[Places, frozenset[str]]:
    """For each of the table's series its place in `SERIES`, or -1; and the unknown stations."""
    places, unknown_stations, unknown_variables = [], set(), set()
    measured = set(np.flatnonzero(np.bincount(records.cell_series[~np.isnan(records.values)])))
    for place, (name, label) in enumerate(records.series):
        if not name:
            raise records.table.fault(0, "the station is empty. Fill it in.")
        variable, station = _find_variable(label), None
        if variable is None:
            unknown_variables.add(label)
        elif variable in POLLUTANTS and (epd := find_epd_station(name)):
            station = epd.name
        elif variable in WEATHER_VARIABLES and (hko := find_hko_station(name, variable)):
            station = hko.code
        elif place in measured:  # a wide table has empty weather at EPD's stations
            unknown_stations.add(name)
        places.append(SERIES_INDEX[Series(station, variable)] if station and variable else -1)

    ignored = ", ".join(map(repr, sorted(unknown_variables)[:10]))
    if ignored and max(places) < 0 and not unknown_stations:
        raise _no_variable(records.table, f"It has {ignored}.")
    if ignored:
        log.warning("%s: left out the variables %s.", records.table.name, ignored)
    return np.array(places), frozenset(unknown_stations)


def _no_variable(table: Table, found: str) -> InputError:
    known = ", ".join(POLLUTANTS + WEATHER_VARIABLES)
    return InputError(f"{table.name} has none of the variables {known}. {found}")


def _check_units(records: Records) -> None:
    """Refuse a unit other than ours, whether in a column of units or in brackets after a name."""
    table, labels = records.table, [label for _, label in records.series]
    stated = [(place, unit) for place, x in enumerate(labels) for unit in _BRACKETED.findall(x)]
    if records.is_tidy and (column := table.find(*headings.UNIT)):
        codes, texts = table.distinct(column)
        pairs = np.unique(records.key * len(texts) + codes)
        stated += [
            (key, texts[code]) for key, code in zip(*np.divmod(pairs, len(texts)), strict=True)
        ]
    for place, unit in stated:
        variable = _find_variable(labels[place])
        if variable and not re.fullmatch(f"|{_UNITS[variable][1]}", headings.plain(unit)):
            row = first_row((records.cell_series == place).any(axis=1))
            cause = f"{variable} is in {unit!r}. Convert it to {_UNITS[variable][0]}."
            raise table.fault(row, cause)

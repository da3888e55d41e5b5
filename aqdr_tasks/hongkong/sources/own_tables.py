"""A person's own table of Hong Kong readings: tidy, or with one column for each variable."""

import logging
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.codes import has_code_shape
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import plain
from aqdr_tasks.core.panel import SECONDS_PER_HOUR, Indices, Series
from aqdr_tasks.core.runs import from_first_to_last
from aqdr_tasks.core.variables import find_variable
from aqdr_tasks.files.apply.records import Records, read_records
from aqdr_tasks.files.cells.column import first_row
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Source
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import describe, words
from aqdr_tasks.files.infer.roles import may_be_series
from aqdr_tasks.hongkong.clock import EARLIEST_DAY, HOUR
from aqdr_tasks.hongkong.documents import Document
from aqdr_tasks.hongkong.readings import Origin, Parsed, make_readings
from aqdr_tasks.hongkong.stations import (
    LOCAL_VARIABLES,
    POLLUTANT_SERIES,
    POLLUTANTS,
    SERIES_INDEX,
    WEATHER_VARIABLES,
    find_epd_station,
    find_hko_station,
    find_pollutant,
)

log = logging.getLogger(__name__)


def parse_tidy(table: Table, document: Document) -> Parsed:
    if not any(map(words.station_rank, table.columns)):
        raise InputError(
            f"{table.name} is neither an EPIC export nor a table of time, station, variable and "
            f"value. {table.list_columns()}"
        )
    # In openair's layout, which `aqdr export` also writes, `date` is the start of the hour, and
    # the weather is not a measurement of HKO's.
    is_openair = bool(table.find("date") and table.find("site"))
    is_wanted = find_pollutant if is_openair else _find_variable
    columns = [column for column in table.columns if is_wanted(column)]
    if table.find(*words.VARIABLE):
        columns = []
    elif not columns:
        raise _no_variable(table, table.list_columns())
    hints = Hints(
        columns=columns,
        flag_column=document.flag_column,
        valid=document.valid,
        step_seconds=SECONDS_PER_HOUR,
    )
    records = read_records(table, describe(table, hints))
    _check_units(records)
    is_end, time = records.description.are_ends[0], records.description.clock.columns.value.date[0]
    hour_start = document.hour_start or (is_openair and plain(time) == "date")
    if is_end.source is Source.STATED:
        hour_start = not is_end.value
    return to_readings(records, replace(document, hour_start=hour_start))


def to_readings(records: Records, document: Document, units: NDArray[np.int64] | int = 1) -> Parsed:
    """Readings of the known series. `units` is what one of each column is worth in ours.

    A blank cell withdraws an earlier table's number. Hours that are absent between a pollutant's
    first and last rows, or marked as estimates, are gaps but withdraw nothing; nor does a series
    of provisional data that is blank throughout.
    """
    known, unknown_stations = _match_series(records)
    series = np.unique(known[known >= 0])
    if not len(series):
        return Parsed(make_readings([], [], [], Origin.TABLE), unknown_stations)
    places = np.where(known >= 0, np.searchsorted(series, known), -1)
    # A logger code keeps its shape, so that screening knows it for what it is.
    is_code = has_code_shape(records.values) & (np.asarray(units) != 1)
    values = records.lay_out(np.where(is_code, records.values, records.values * units), places)
    is_invalid = records.lay_out_mask(records.is_invalid | is_code, places)

    is_listed = records.lay_out_mask(np.ones_like(is_code), places)
    in_span = from_first_to_last(is_listed)
    is_pollutant = series < len(POLLUTANT_SERIES)
    is_validated = is_pollutant & document.validated
    is_stated = records.lay_out_mask(~records.is_estimate | records.is_invalid, places)
    is_stated &= is_validated | ~np.isnan(values).all(axis=0)
    ends = _first_end(records, document.hour_start) + np.arange(len(values)) * HOUR
    readings = []
    for origin, is_taken in (
        (Origin.VALIDATED, is_stated & is_validated),
        (Origin.TABLE, is_stated & ~is_validated),
        (Origin.TABLE_BLANK, in_span & is_pollutant & ~is_stated),
    ):
        hour, place = np.nonzero(is_taken)
        cells = series[place], ends[hour], values[is_taken]
        readings.append(make_readings(*cells, origin, document.issued, is_invalid[is_taken]))
    return Parsed(np.concatenate(readings), unknown_stations)


def _first_end(records: Records, hour_start: bool) -> np.datetime64:
    times = records.times
    first = times.start if times.offset is None else times.start - times.offset + 8 * HOUR
    row = int(times.index.argmin())
    if first != first.astype("M8[h]"):
        raise records.table.fault(row, f"{first} is not on the hour in Hong Kong. Correct it.")
    if first < EARLIEST_DAY:
        raise records.table.fault(row, f"{first} is before EPD's first station opened. Correct it.")
    return (first + hour_start * HOUR).astype("M8[m]")


def _find_variable(label: str) -> str | None:
    name = find_variable(label)[0].name
    return name if name in LOCAL_VARIABLES else None


def _match_series(records: Records) -> tuple[Indices, frozenset[str]]:
    """For each of the table's series its place in `SERIES`, or -1; and the unknown stations."""
    places, unknown_stations, unknown_variables = [], set(), set()
    cells = records.places[records.key][~np.isnan(records.values)]
    measured = set(np.flatnonzero(np.bincount(cells[cells >= 0])))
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

    if not records.description.is_tidy:  # the columns of numbers that were not read, such as NOX
        table, others = records.table, records.description.unused
        unknown_variables |= {
            name for name in others if may_be_series(table, name) and table[name].sample
        }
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
    """Refuse a unit other than ours, whether it is stated or only shows in the numbers."""
    ordinary = np.where(has_code_shape(records.values) | records.is_invalid, np.nan, records.values)
    by_series = records.lay_out(ordinary).T
    for index, facts in enumerate(records.facts):
        if (name := _find_variable(facts.label)) is None:
            continue
        variable = find_variable(name)[0]
        ours, stated = variable.units[0], facts.unit.value if facts.unit else ""
        likely = variable.likely_units(by_series[index])
        if plain(stated) and variable.find_unit(stated) != ours:
            cause = f"{name} is in {stated!r}"
        elif likely and ours not in likely:
            median = np.nanmedian(by_series[index])
            cause = f"{name} is about {median:g}, and so seems to be in {likely[0].name}"
        else:
            continue
        row = first_row((records.places[records.key] == index).any(axis=1))
        raise records.table.fault(row, f"{cause}. Convert it to {ours.name}.")

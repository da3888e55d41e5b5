"""Tables of positions: of a network's stations, or of places."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import fold_label
from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.apply.records import Records
from aqdr_tasks.files.cells.column import first_row
from aqdr_tasks.files.cells.numbers import read_numbers
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.formats import Format
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import words
from aqdr_tasks.files.infer.roles import infer_numerals

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Locations:
    """Each has an entry for each series."""

    positions: Floats  # latitude and longitude, or NaN
    is_roadside: Mask
    zones: list[str]  # "" where the table of stations gives none


def read_places(table: Table) -> tuple[list[str], Floats]:
    """Their names, and their latitudes and longitudes."""
    size_limits.check_size(table.name, len(table.lines), size_limits.MAX_PLACES, "places")
    degrees, others = _read_degrees(table, "place")
    column = table.find("place", "name") or next(filter(words.station_rank, others), others[0])
    names = table[column].at(np.arange(len(degrees)))
    if (is_bad := np.isnan(degrees).any(axis=1) | (np.array(names) == "")).any():
        raise table.fault(first_row(is_bad), "a place needs a name, a lat and a lon.")
    if (is_twice := pd.Index(names).duplicated()).any():
        row = first_row(is_twice)
        raise table.fault(row, f"{names[row]!r} is there twice. Keep one.")
    return names, degrees


def locate_stations(records: Records, stations: Table | None) -> Locations:
    """By a table of stations, or else by the `lat` and `lon` of the readings themselves."""
    if stations is None:
        count = len(records.series)
        return Locations(_own_positions(records), np.zeros(count, bool), [""] * count)
    kind, zone = stations.find("type", "station_type", "site_type"), stations.find("timezone")
    degrees, others = _read_degrees(stations, "station", is_optional=bool(kind or zone))
    wanted, everywhere = [_station_id(one.site) for one in records.facts], np.arange(len(degrees))
    ids = ([*map(_station_id, stations[name].at(everywhere))] for name in others)
    rows: dict[str, int] = {}
    for row, name in enumerate(max(ids, key=lambda names: len(set(names) & set(wanted)))):
        if not np.array_equal(degrees[rows.setdefault(name, row)], degrees[row], equal_nan=True):
            raise stations.fault(row, "this station already has another position. Keep one.")

    found = [
        rows.get(_station_id(one.station), rows.get(name, -1))
        for one, name in zip(records.facts, wanted, strict=True)
    ]
    absent = sorted({one.site for one, row in zip(records.facts, found, strict=True) if row < 0})
    if max(found) < 0:
        raise InputError(
            f"{stations.name} has none of the table's stations, such as {absent[0]!r}."
        )
    if absent:
        log.warning("%s has no position for %s.", stations.name, ", ".join(absent[:10]))
    is_roadside = np.zeros(len(degrees), bool)
    if kind:
        is_roadside = stations[kind].matches("roadside|kerbside|(urban )?traffic")
    zones = [*stations[zone].at(everywhere), ""] if zone else [""] * (len(degrees) + 1)
    positions = np.vstack([degrees, [np.nan, np.nan]])[found]
    return Locations(positions, np.append(is_roadside, False)[found], [zones[row] for row in found])


def _own_positions(records: Records) -> Floats:
    table, (keys, _) = records.table, np.nonzero(records.places >= 0)
    degrees, columns = np.full((len(keys), 2), np.nan), _degree_columns(table)
    if all(columns) and records.description.keys.station.value:
        row = np.zeros(len(records.places), np.intp)
        row[records.key] = np.arange(len(records.key))
        for index, name in enumerate(filter(None, columns)):
            texts = pd.Series(table[name].at(row[keys])).str.replace(",", ".")
            degrees[:, index] = pd.to_numeric(texts, errors="coerce")
    return np.where((np.abs(degrees) <= (90, 360)).all(axis=1, keepdims=True), degrees, np.nan)


def _degree_columns(table: Table) -> list[str | None]:
    return [table.find(*words.LATITUDE), table.find(*words.LONGITUDE)]


def _read_degrees(table: Table, noun: str, is_optional: bool = False) -> tuple[Floats, list[str]]:
    """Rows × (latitude, longitude), and the other columns."""
    columns = [*filter(None, _degree_columns(table))]
    others = [name for name in table.columns if name not in columns]
    if is_optional and not columns:
        return np.full((len(table.lines), 2), np.nan), others
    if len(columns) < 2 or not others:
        raise InputError(
            f"{table.name} needs the columns {noun}, lat and lon. {table.list_columns()}"
        )
    numerals = infer_numerals(table, columns, Hints(), Format()).value
    degrees = np.column_stack([read_numbers(table, name, numerals) for name in columns])
    if (is_off_earth := (np.abs(degrees) > (90, 360)).any(axis=1)).any():
        cause = "latitude and longitude must be in degrees. Are they swapped?"
        raise table.fault(first_row(is_off_earth), cause)
    return degrees, others


def _station_id(name: str) -> str:
    """A spreadsheet turns 001001 into 1001."""
    return fold_label(name).lstrip("0")

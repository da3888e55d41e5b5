"""Tables of positions: of a network's stations, or of places."""

import logging

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import fold_label
from aqdr_tasks.core.panel import Floats, Indices, Mask, Series
from aqdr_tasks.files import headings, size_limits
from aqdr_tasks.files.numbers import read_numbers
from aqdr_tasks.files.status_columns import says
from aqdr_tasks.files.table import Table, first_row

log = logging.getLogger(__name__)

_ROADSIDE = ("roadside", "kerbside", "traffic", "urban traffic")


def read_places(table: Table) -> tuple[list[str], Floats]:
    """Their names, and their latitudes and longitudes."""
    size_limits.check_size(table.name, len(table.frame), size_limits.MAX_PLACES, "places")
    degrees, others = _read_degrees(table, "place")
    codes, names = table.distinct(table.find("place", "name", *headings.STATION) or others[0])
    if (is_bad := np.isnan(degrees).any(axis=1) | (np.array(names)[codes] == "")).any():
        raise table.fault(first_row(is_bad), "a place needs a name, a lat and a lon.")
    if len(names) < len(codes):
        row = first_row(codes != np.arange(len(codes)))
        raise table.fault(row, f"{names[codes[row]]!r} is there twice. Keep one.")
    return names, degrees


def locate_stations(series: tuple[Series, ...], stations: Table) -> tuple[Floats, Mask]:
    """Each series' position or NaN, and whether a column `type` puts it by a road."""
    degrees, others = _read_degrees(stations, "station")
    wanted = [_station_id(one.station) for one in series]
    ids = {}
    for column in others:
        codes, texts = stations.distinct(column)
        ids[column] = [_station_id(texts[code]) for code in codes]
    listed = max(ids.values(), key=lambda names: len(set(names) & set(wanted)))
    rows: dict[str, int] = {}
    for row, name in enumerate(listed):
        if not np.array_equal(degrees[rows.setdefault(name, row)], degrees[row], equal_nan=True):
            raise stations.fault(row, "this station already has another position. Keep one.")

    absent = sorted({s.station for s, name in zip(series, wanted, strict=True) if name not in rows})
    if not rows.keys() & set(wanted):
        raise InputError(
            f"{stations.name} has none of the table's stations, such as {absent[0]!r}."
        )
    if absent:
        log.warning("%s has no position for %s.", stations.name, ", ".join(absent[:10]))
    kind = stations.find("type", "station_type", "site_type")
    is_roadside = says(stations, kind, _ROADSIDE) if kind else np.zeros(len(degrees), bool)
    found = [rows.get(name, -1) for name in wanted]
    return np.vstack([degrees, [np.nan, np.nan]])[found], np.append(is_roadside, False)[found]


def own_positions(table: Table, key: Indices) -> Floats:
    """Each key's position or NaN, from a table of readings that has `lat` and `lon` itself."""
    row = np.zeros(key.max() + 1, np.intp)
    row[key] = np.arange(len(key))
    columns = [table.find(*names) for names in (headings.LATITUDE, headings.LONGITUDE)]
    degrees = np.full((len(row), 2), np.nan)
    for index, column in enumerate(columns if all(columns) else ()):
        texts = table.frame[column].iloc[row].astype("str").str.replace(",", ".")
        degrees[:, index] = pd.to_numeric(texts, errors="coerce")
    return np.where((np.abs(degrees) <= (90, 360)).all(axis=1, keepdims=True), degrees, np.nan)


def _read_degrees(table: Table, noun: str) -> tuple[Floats, list[str]]:
    """Rows × (latitude, longitude), and the other columns."""
    latitude, longitude = table.find(*headings.LATITUDE), table.find(*headings.LONGITUDE)
    others = [column for column in table.frame if column not in (latitude, longitude)]
    if latitude is None or longitude is None or not others:
        raise InputError(
            f"{table.name} needs the columns {noun}, lat and lon. {table.list_columns()}"
        )
    degrees = read_numbers(table, [latitude, longitude]).values
    if (is_off_earth := (np.abs(degrees) > (90, 360)).any(axis=1)).any():
        cause = "latitude and longitude must be in degrees. Are they swapped?"
        raise table.fault(first_row(is_off_earth), cause)
    return degrees, others


def _station_id(name: str) -> str:
    """A spreadsheet turns 001001 into 1001."""
    return fold_label(name).lstrip("0")

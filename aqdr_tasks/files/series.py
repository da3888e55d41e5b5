"""What a table's series are: their variables, their stations, and where those stand."""

import logging
import re

import numpy as np

from aqdr_tasks.core.codes import has_code_shape
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.geography import cp_weights
from aqdr_tasks.core.names import fold_label
from aqdr_tasks.core.panel import Floats, Mask, Panel, Series
from aqdr_tasks.core.variables import UNKNOWN, Role, describe_series, find_variable
from aqdr_tasks.files import headings
from aqdr_tasks.files.numbers import read_numbers
from aqdr_tasks.files.records import Records
from aqdr_tasks.files.table import Table, first_row
from aqdr_tasks.files.units import read_units

log = logging.getLogger(__name__)


def build_panel(records: Records, stations: Table | None) -> tuple[Panel, Mask]:
    """Every series of a table, and the cells marked as invalid. Weather is no target."""
    everywhere = np.arange(len(records.series))
    values = records.lay_out(records.values, everywhere)
    is_invalid = records.lay_out_mask(records.is_invalid, everywhere)
    series = _name_series(records)
    ordinary = np.where(is_invalid | has_code_shape(values), np.nan, values)
    variables = tuple(
        describe_series(one.variable, column, unit or find_variable(given.variable)[1])
        for one, given, column, unit in zip(
            series, records.series, ordinary.T, read_units(records), strict=True
        )
    )
    is_target = np.array([v.role not in (Role.WEATHER, Role.DIRECTION) for v in variables])
    positions = np.full((len(series), 2), np.nan) if stations is None else _locate(series, stations)
    start, weights = records.times.start.astype("M8[h]"), _weights(positions, is_target)
    return Panel(start, series, values, variables, is_target, weights, positions), is_invalid


def _weights(positions: Floats, is_target: Mask) -> Floats:
    """Cp for the weather sites whose positions are known, and otherwise 1."""
    is_placed = ~np.isnan(positions).any(axis=1)
    is_site, monitors = is_placed & ~is_target, np.unique(positions[is_placed & is_target], axis=0)
    weights = np.ones(len(positions))
    if is_site.any() and len(monitors) > 1:  # Cp is infinite at the only monitor's own site
        weights[is_site] = cp_weights(positions[is_site], monitors)
    return weights


def _name_series(records: Records) -> tuple[Series, ...]:
    """Where no column gives stations, a heading may: `001001`, `Dongsi PM2.5` or `NO2_Dongsi`."""
    named = tuple(
        Series(station, _known_variable(label) or label) if station else _split_heading(label)
        for station, label in records.series
    )
    return named if len(set(named)) == len(named) else records.series


def _known_variable(label: str) -> str | None:
    """A pollutant's usual name. Weather keeps its label."""
    variable, _ = find_variable(label)
    if variable.role is Role.POLLUTANT:
        return variable.name
    return None if variable is UNKNOWN else label


def _split_heading(heading: str) -> Series:
    if variable := _known_variable(heading):
        return Series("", variable)
    for gap in re.finditer(r"[\s_/|:.-]+", heading):
        left, right = heading[: gap.start()], heading[gap.end() :]
        for station, label in ((left, right), (right, left)):
            if len(label) > 1 and (variable := _known_variable(label)):
                return Series(station, variable)
    return Series(heading, "")


def _locate(series: tuple[Series, ...], stations: Table) -> Floats:
    latitude, longitude = stations.find(*headings.LATITUDE), stations.find(*headings.LONGITUDE)
    others = [column for column in stations.frame if column not in (latitude, longitude)]
    if latitude is None or longitude is None or not others:
        raise InputError(
            f"{stations.name} needs the columns station, lat and lon. {stations.list_columns()}"
        )
    degrees = read_numbers(stations, [latitude, longitude]).values
    if (is_off_earth := (np.abs(degrees) > (90, 360)).any(axis=1)).any():
        cause = "latitude and longitude must be in degrees. Are they swapped?"
        raise stations.fault(first_row(is_off_earth), cause)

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
    return np.array([degrees[rows[name]] if name in rows else (np.nan, np.nan) for name in wanted])


def _station_id(name: str) -> str:
    """A spreadsheet turns 001001 into 1001."""
    return fold_label(name).lstrip("0")

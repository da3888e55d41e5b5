"""What a table's series are: their variables, their stations, and where those stand."""

import logging
import re

import numpy as np

from aqdr_tasks.core.codes import has_code_shape
from aqdr_tasks.core.geography import cp_weights
from aqdr_tasks.core.panel import Floats, Mask, Panel, Series
from aqdr_tasks.core.variables import UNKNOWN, Role, describe_series, find_variable
from aqdr_tasks.files.positions import locate_stations, own_positions
from aqdr_tasks.files.records import Records
from aqdr_tasks.files.table import Table
from aqdr_tasks.files.units import read_units

log = logging.getLogger(__name__)


def build_panel(records: Records, stations: Table | None) -> tuple[Panel, Mask, Mask]:
    """Every series of a table, the cells marked as invalid, and the roadside series."""
    everywhere = np.arange(len(records.series))
    values = records.lay_out(records.values, everywhere)
    is_invalid = records.lay_out_mask(records.is_invalid, everywhere)
    meant = [_in_our_words(records, one) for one in records.series]
    named = tuple(
        Series(station, _known_variable(label) or label) if station else _split_heading(label)
        for station, label in meant
    )
    series = named if len(set(named)) == len(named) else records.series
    ordinary = np.where(is_invalid | has_code_shape(values), np.nan, values)
    variables = tuple(
        describe_series(one.variable, column, unit or find_variable(given.variable)[1])
        for one, given, column, unit in zip(
            named, meant, ordinary.T, read_units(records), strict=True
        )
    )
    is_target = np.array([v.role not in (Role.WEATHER, Role.DIRECTION) for v in variables])
    positions, is_roadside = np.full((len(series), 2), np.nan), np.zeros(len(series), bool)
    if stations is not None:
        positions, is_roadside = locate_stations(series, stations)
    elif records.key_columns.station:
        positions = np.repeat(own_positions(records.table, records.key), len(records.columns), 0)
    start, weights = records.times.start, _weights(positions, is_target)
    return (
        Panel(
            start,
            series,
            values,
            variables,
            is_target,
            weights,
            positions,
            records.times.step_seconds,
            {name: name.rpartition(" #")[0] for name, _ in series if " #" in name},
        ),
        is_invalid,
        is_roadside,
    )


def _weights(positions: Floats, is_target: Mask) -> Floats:
    """Cp for the weather sites whose positions are known, and otherwise 1."""
    is_placed = ~np.isnan(positions).any(axis=1)
    is_site, monitors = is_placed & ~is_target, np.unique(positions[is_placed & is_target], axis=0)
    weights = np.ones(len(positions))
    if is_site.any() and len(monitors) > 1:  # Cp is infinite at the only monitor's own site
        weights[is_site] = cp_weights(positions[is_site], monitors)
    return weights


def _in_our_words(records: Records, series: Series) -> Series:
    label, channel = records.format.meaning(series.variable)
    return Series(f"{series.station} {channel}".strip(), label)


def _known_variable(label: str) -> str | None:
    """A pollutant's usual name. Weather keeps its label."""
    variable, _ = find_variable(label)
    if variable.role is Role.POLLUTANT:
        return variable.name
    return None if variable is UNKNOWN else label


def _split_heading(heading: str) -> Series:
    """Where no column gives stations, a heading may: `001001`, `Dongsi PM2.5` or `NO2_Dongsi`."""
    if variable := _known_variable(heading):
        return Series("", variable)
    for gap in re.finditer(r"[\s_/|:.-]+", heading):
        left, right = heading[: gap.start()], heading[gap.end() :]
        for station, label in ((left, right), (right, left)):
            if len(label) > 1 and (variable := _known_variable(label)):
                return Series(station, variable)
    return Series(heading, "")

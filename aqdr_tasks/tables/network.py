"""What a table's series are: their variables, their stations, and where those stand."""

import logging
import re

import numpy as np

from aqdr_tasks.model.errors import InputError
from aqdr_tasks.model.panel import Floats, Mask, Panel
from aqdr_tasks.model.readings import SENTINELS
from aqdr_tasks.model.stations import Series, find_pollutant
from aqdr_tasks.tables import headings
from aqdr_tasks.tables.numbers import read_numbers
from aqdr_tasks.tables.records import Records, fold_label
from aqdr_tasks.tables.table import Table, first_row

log = logging.getLogger(__name__)

_DIRECTION = re.compile(r"wd|wdir|winddir.*")
_WEATHER = re.compile(
    r"(air|ambient)?temp(erature)?[cfk]?|t|ta|t2m|pres|(air|barometric)?pressure|m?slp|bp"
    r"|(rel(ative)?)?hum(id(ity)?)?|rh|dewp(oint)?|rain(fall)?|precip(itation)?|prcp"
    r"|wind.*|ws|wspm|wspd|wd|wdir|[uv](10)?|gust|solar.*|.*radiation|cloud.*|visibility"
)
_LOGGER_CODES = SENTINELS | {-99.0, -99.9, -999.9, -99999.0, 99999.0}


def build_panel(records: Records, stations: Table | None) -> Panel:
    """Every series of a table. Those that are not weather are the targets."""
    count = len(records.series)
    values = records.lay_out(_without_codes(records), np.arange(count))
    series = _name_series(records)
    is_target = ~_match_variables(series, _WEATHER)
    positions = np.full((count, 2), np.nan) if stations is None else _locate(series, stations)
    start = records.times.start.astype("M8[h]")
    return Panel(start, series, values, is_target, np.ones(count), positions)


def find_directions(panel: Panel) -> Mask:
    """The wind directions, which no method can fill: between 350° and 10° lies 0°, not 180°."""
    return _match_variables(panel.series, _DIRECTION)


def _match_variables(series: tuple[Series, ...], pattern: re.Pattern[str]) -> Mask:
    return np.array([bool(pattern.fullmatch(headings.plain(one.variable))) for one in series])


def _without_codes(records: Records) -> Floats:
    """Blank a logger's codes, except in a series whose other values come halfway to them."""
    is_code = np.isin(records.values, list(_LOGGER_CODES))
    if not is_code.any():
        return records.values
    series, others = records.cell_series, np.where(is_code, 0, records.values)
    low, high = np.zeros((2, len(records.series)))
    np.fmin.at(low, series.ravel(), others.ravel())
    np.fmax.at(high, series.ravel(), others.ravel())
    half, of_code = records.values[is_code] / 2, series[is_code]
    is_code[is_code.copy()] = (half < low[of_code]) | (half > high[of_code])
    if is_code.any():
        codes = ", ".join(f"{code:g}" for code in np.unique(records.values[is_code]))
        log.info("Took %s for no data, in %d cells.", codes, is_code.sum())
    return np.where(is_code, np.nan, records.values)


def _name_series(records: Records) -> tuple[Series, ...]:
    """Where no column gives stations, a heading may: `001001`, `Dongsi PM2.5` or `NO2_Dongsi`."""
    named = tuple(
        Series(station, _known_variable(label) or label) if station else _split_heading(label)
        for station, label in records.series
    )
    return named if len(set(named)) == len(named) else records.series


def _known_variable(label: str) -> str | None:
    name = headings.plain(label)
    return find_pollutant(name) or (label if _WEATHER.fullmatch(name) else None)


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

"""EPD's past-24-hours XML."""

import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import lru_cache

import numpy as np
from lxml import etree

from aqdr_tasks.model.errors import InputError
from aqdr_tasks.model.hours import DAY, hour_of, wall_clock
from aqdr_tasks.model.readings import UNDATED, Origin, Parsed, make_readings
from aqdr_tasks.model.stations import (
    POLLUTANTS,
    SERIES_INDEX,
    Series,
    find_epd_station,
    find_pollutant,
)
from aqdr_tasks.sources.numbers import read_number

_HTML = re.compile(rb"<(!doctype\s+)?html", re.IGNORECASE)


def parse_epd(name: str, body: bytes, horizon: np.datetime64) -> Parsed:
    """Every hour of a document. A record or cell that cannot be read costs only itself.

    A stamp past `horizon` cannot be true, and so plays no part in dating the document.
    """
    root = _read_xml(name, body)
    series: list[int] = []
    ends: list[int] = []
    values: list[float] = []
    unknown, problems = set(), []
    records = list(root.iter("{*}PollutantConcentration"))
    if not records:
        raise InputError(f"{name} is XML, but holds no PollutantConcentration record.")

    for number, record in enumerate(records, 1):
        fields = {child.tag: child.text for child in record}
        station_tag, time_tag, pollutant_tags = _layout(tuple(fields))
        station, stamp = fields.get(station_tag), fields.get(time_tag)
        try:
            first_series, end = _first_series(station), _end_minute(stamp)
        except ValueError as error:
            problems.append(f"{name}, line {record.sourceline}, record {number}: {error}.")
            continue
        if first_series is None:
            unknown.add(str(station).strip())
            continue
        for tag, place in pollutant_tags:
            try:
                values.append(read_number(fields[tag]))
            except ValueError as error:
                where = f"line {record.sourceline}, record {number} ({station}, {stamp}, {tag})"
                problems.append(f"{name}, {where}: {error}.")
                continue
            series.append(first_series + place)
            ends.append(end)

    end_times = np.array(ends, "i8").view("M8[m]")
    issued = _issued(root.findtext("{*}lastBuildDate"), end_times[end_times <= horizon])
    readings = make_readings(series, end_times, values, Origin.FEED, issued)
    return Parsed(readings, frozenset(unknown), tuple(problems))


def _read_xml(name: str, body: bytes) -> etree._Element:
    if not body.strip():
        raise InputError(f"{name} is empty.")
    if _HTML.search(body[:1000]):
        raise InputError(f"{name} is an HTML page, not EPD's XML.")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(body.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is cut short or is not XML: {error.msg}.") from None
    if root.getroottree().docinfo.internalDTD is not None:
        raise InputError(f"{name} has a DOCTYPE, which can declare entities. EPD's XML has none.")
    return root


@lru_cache(maxsize=64)
def _layout(tags: tuple[str, ...]) -> tuple[str, str, list[tuple[str, int]]]:
    """Among a record's tags: the station's, the time's, and each pollutant's with its place."""
    named = {tag.rpartition("}")[2].lower(): tag for tag in tags}
    pollutants = [
        (tag, POLLUTANTS.index(pollutant))
        for plain, tag in named.items()
        if (pollutant := find_pollutant(plain))
    ]
    return named.get("stationname", ""), named.get("datetime", ""), pollutants


@lru_cache(maxsize=256)
def _first_series(name: str | None) -> int | None:
    if not name or name.isspace():
        raise ValueError("it has no StationName")
    station = find_epd_station(name)
    return SERIES_INDEX[Series(station.name, POLLUTANTS[0])] if station else None


@lru_cache(maxsize=256)
def _end_minute(stamp: str | None) -> int:
    end = _read_time(stamp)
    if end != hour_of(end):
        raise ValueError(f"{stamp!r} is not on the hour")
    return int(end.astype(int))


def _read_time(stamp: str | None) -> np.datetime64:
    try:
        return wall_clock(parsedate_to_datetime((stamp or "").strip()))
    except (ValueError, OverflowError):
        example = "Thu, 17 Sep 2026 12:00:00 +0800"
        raise ValueError(f"{(stamp or '')[:40]!r} is not a time like {example!r}") from None


def _issued(last_build: str | None, ends: np.ndarray) -> np.datetime64:
    """The newest hour dates a document; its build date tells apart two of the same hour."""
    newest = ends.max() if len(ends) else UNDATED
    with suppress(ValueError):
        if newest < (built := _read_time(last_build)) <= newest + DAY:
            return built
    return newest

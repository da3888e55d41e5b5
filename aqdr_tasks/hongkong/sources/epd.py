"""EPD's past-24-hours XML."""

import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from lxml import etree

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.numerals import read_number
from aqdr_tasks.core.panel import Series
from aqdr_tasks.hongkong.clock import HOUR, wall_clock
from aqdr_tasks.hongkong.readings import UNDATED, Origin, Parsed, make_readings
from aqdr_tasks.hongkong.stations import SERIES_INDEX, find_epd_station, find_pollutant

_HTML = re.compile(rb"<(!doctype\s+)?html", re.IGNORECASE)
_RECORD_START, _RECORD_END = b"<PollutantConcentration", b"</PollutantConcentration>"
_FRAGMENT_PARSER = etree.XMLParser(recover=True)  # a record lacks the root's namespaces
_CELL = np.dtype([("series", "i2"), ("end", "M8[m]"), ("value", "f8")])


class _Record(NamedTuple):
    cells: bytes = b""  # of `_CELL`
    unknown_station: str = ""
    faults: tuple[str, ...] = ()


def parse_epd(name: str, body: bytes, horizon: np.datetime64) -> Parsed:
    """Every hour of a document. A record or cell that cannot be read costs only itself.

    A stamp past `horizon` cannot be true, and so plays no part in dating the document.
    """
    root = _read_xml(name, body)
    # A record recurs in 24 successive documents. Once lxml has checked a document and written it
    # out plainly, its records can be cut apart as bytes, and each distinct one read just once.
    *texts, _ = etree.tostring(root, encoding="utf-8").split(_RECORD_END)
    if not texts:
        raise InputError(f"{name} is XML, but holds no PollutantConcentration record.")
    cells, stations, faults = zip(*map(_read_record, texts), strict=True)

    found = np.frombuffer(b"".join(cells), _CELL)
    issued = _issued(root.findtext("{*}lastBuildDate"), found["end"], horizon)
    readings = make_readings(found["series"], found["end"], found["value"], Origin.FEED, issued)
    # A monitor that is blank throughout may only have dropped out of the feed.
    is_blank = np.isnan(found["value"])
    has_numbers = np.bincount(found["series"][~is_blank], minlength=len(SERIES_INDEX)) > 0
    readings["withdraws"] = is_blank & has_numbers[found["series"]]
    elements = root.iter("{*}PollutantConcentration") if any(faults) else ()
    problems = (
        f"{name}, line {element.sourceline}, record {number}{fault}."
        for number, (element, its_faults) in enumerate(zip(elements, faults, strict=False), 1)
        for fault in its_faults
    )
    return Parsed(readings, frozenset(stations) - {""}, tuple(problems))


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


@lru_cache(maxsize=1024)
def _read_record(text: bytes) -> _Record:
    xml = _RECORD_START + text.rpartition(_RECORD_START)[2] + _RECORD_END
    element = etree.fromstring(xml, _FRAGMENT_PARSER)
    fields = {str(child.tag).lower(): child.text for child in element}
    name, stamp = (fields.get("stationname") or "").strip(), fields.get("datetime")
    try:
        end = _read_minute(stamp)
    except ValueError as error:
        return _Record(faults=(f": {error}",))
    if end % 60:
        return _Record(faults=(f": {stamp!r} is not on the hour",))
    if not name:
        return _Record(faults=(": it has no StationName",))
    if (station := find_epd_station(name)) is None:
        return _Record(unknown_station=name)

    cells, faults = [], []
    for tag, cell in fields.items():
        if pollutant := find_pollutant(tag):
            try:
                cells.append(
                    (SERIES_INDEX[Series(station.name, pollutant)], end, read_number(cell))
                )
            except ValueError as error:
                faults.append(f" ({station.name}, {stamp}, {pollutant}): {error}")
    return _Record(np.array(cells, _CELL).tobytes(), faults=tuple(faults))


@lru_cache(maxsize=64)
def _read_minute(stamp: str | None) -> int:
    try:
        return int(wall_clock(parsedate_to_datetime((stamp or "").strip())).astype(int))
    except (ValueError, OverflowError):
        example = "Thu, 17 Sep 2026 12:00:00 +0800"
        raise ValueError(f"{(stamp or '')[:40]!r} is not a time like {example!r}") from None


def _issued(last_build: str | None, ends: np.ndarray, horizon: np.datetime64) -> np.datetime64:
    """The newest hour dates a document; its build date tells apart two of the same hour.

    A build date never reaches the next hour, so one from a fast clock cannot outrank what follows.
    """
    newest = np.append(ends[ends <= horizon], UNDATED).max()
    with suppress(ValueError):
        if newest < (built := np.datetime64(_read_minute(last_build), "m")) <= horizon:
            return min(built, newest + HOUR - np.timedelta64(1, "m"))
    return newest

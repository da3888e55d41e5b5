"""Any document to its readings: choose the parser, and drop readings at impossible times."""

import re
from dataclasses import replace
from datetime import date
from functools import lru_cache

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.hongkong.clock import DAY, EARLIEST_DAY
from aqdr_tasks.hongkong.documents import Document, Source
from aqdr_tasks.hongkong.feeds import EPD, FEEDS
from aqdr_tasks.hongkong.readings import Parsed, join_readings
from aqdr_tasks.hongkong.sources.bundles import Bundle, is_bundle
from aqdr_tasks.hongkong.sources.epd import parse_epd
from aqdr_tasks.hongkong.sources.hko import is_ended, parse_hko, split_feed

MAX_FEED_BYTES = 5_000_000  # EPD's document is about 100 kB, and HKO's about 1 kB
MAX_HKO_LINES = 3_000_000  # a year of temperature snapshots is about 2 million
CLOCK_SKEW = np.timedelta64(5, "m")
# A capture this long after its newest reading may be from a clock that jumped, and wins no tie.
CLOCK_JUMP = np.timedelta64(12, "h")
STALE_AFTER = 3 * DAY  # the archive has filed snapshots ten months old under new times
MISTYPED_YEAR = 300 * DAY  # before most of a live document's other readings

_FEED_FILES = tuple(feed.file_name for feed in FEEDS)
_TABLES = (".csv", ".tsv", ".xls", ".xlsx", ".parquet")
_CAPTURE_STAMP = re.compile(r"/(\d{8})-([01]\d|2[0-3])([0-5]\d)-[^/]*$")
_HKO_HEADING = re.compile(rb"automatic\W*weather\W*station\W*[,;\t|]|[,;\t|]\W*automatic\W*weather")
_XML_START = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff\0)?\s*<")


def parse_document(document: Document) -> Parsed:
    """Raises `InputError` if the document as a whole cannot be read."""
    name, body = document.name, document.body
    horizon = document.received + CLOCK_SKEW
    earliest = EARLIEST_DAY
    if document.source is Source.LIVE:
        parsed = _parse_feed(name, body, horizon, captured=0)
        if len(ends := np.sort(parsed.readings["end"])):
            if document.received <= ends[-1] + CLOCK_JUMP:
                parsed = _captured_at(_minute(document.received), parsed)
            earliest = max(earliest, min(ends[(len(ends) - 1) // 2], horizon) - MISTYPED_YEAR)
    elif document.source is Source.ARCHIVE or is_bundle(body):
        parsed = _parse_bundle(document, horizon)
    else:
        parsed = _parse_file(document, horizon)
    return _within(parsed, name, earliest, horizon)


def _parse_feed(name: str, body: bytes, horizon: np.datetime64, captured: int) -> Parsed:
    if len(body) > MAX_FEED_BYTES:
        raise InputError(f"{name} passes the limit of {MAX_FEED_BYTES // 10**6} MB for a feed.")
    if name.endswith(EPD.file_name) or _XML_START.match(body):
        return _captured_at(captured, parse_epd(name, body, horizon))
    return _captured_at(captured, parse_hko(name, split_feed(name, body), is_ended(body)))


def _parse_file(document: Document, horizon: np.datetime64) -> Parsed:
    """A file that a person chose, which may have any name and may have been saved again."""
    from aqdr_tasks.files.cells.delimited import read_rows
    from aqdr_tasks.hongkong.sources.uploads import parse_table

    name, body, saved = document.name, document.body, _minute(document.issued)
    if _XML_START.match(body):
        return _parse_feed(name, body, horizon, saved)
    opening = body[:4000].replace(b"\0", b"").lower()  # UTF-16 pads ASCII with zeros
    if _HKO_HEADING.search(opening):
        if max(body.count(b"\n"), body.count(b"\r")) > MAX_HKO_LINES:
            raise InputError(f"{name} has more than {MAX_HKO_LINES:,} lines. Split it.")
        return _captured_at(saved, parse_hko(name, read_rows(name, body), is_ended(body)))
    return parse_table(document)


def _parse_bundle(document: Document, horizon: np.datetime64) -> Parsed:
    """A member that cannot be read costs only itself, unless it is a table that can be mended."""
    bundle = Bundle(document.name, document.body)
    readings, problems = [], []
    unknown: set[str] = set()
    for member in bundle.members:
        name = bundle.label(member)
        stamp = _CAPTURE_STAMP.search(name) if name.endswith(_FEED_FILES) else None
        try:
            body = bundle.read(member)
            if stamp:
                parsed = _parse_snapshot(name, body, horizon, *stamp.groups())
            else:
                parsed = _parse_file(replace(document, name=name, body=body), horizon)
        except InputError as error:
            if document.source is Source.IMPORT and not stamp and name.lower().endswith(_TABLES):
                raise
            problems.append(str(error))
            continue
        readings.append(parsed.readings)
        unknown |= parsed.unknown_stations
        problems += parsed.problems[:1]
    return Parsed(join_readings(readings), frozenset(unknown), tuple(problems))


def _parse_snapshot(
    name: str, body: bytes, horizon: np.datetime64, day: str, hour: str, minute: str
) -> Parsed:
    """A feed's document, held to the time at which its name says that the archive captured it."""
    try:
        midnight, earliest, latest = _capture_day(day, horizon)
    except ValueError:
        raise InputError(f"{name} is named for a day that does not exist.") from None
    parsed = _parse_feed(name, body, latest, midnight + 60 * int(hour) + int(minute))
    return _within(parsed, name, earliest, latest)


@lru_cache(maxsize=64)
def _capture_day(day: str, horizon: np.datetime64) -> tuple[int, np.datetime64, np.datetime64]:
    """Its first minute, and the earliest and latest readings that it can have seen."""
    midnight = np.datetime64(date.fromisoformat(day), "m")
    return _minute(midnight), midnight - STALE_AFTER, min(horizon, midnight + 2 * DAY)


def _captured_at(minute: int, parsed: Parsed) -> Parsed:
    """Complete the ranks: of two documents that date themselves alike, the later capture wins."""
    parsed.readings["rank"] += minute
    return parsed


def _minute(time: np.datetime64) -> int:
    return int(time.astype("M8[m]").astype(int))


def _within(parsed: Parsed, name: str, earliest: np.datetime64, latest: np.datetime64) -> Parsed:
    ends = parsed.readings["end"]
    is_possible = (ends > earliest) & (ends <= latest)
    if np.count_nonzero(is_possible) == len(ends):
        return parsed
    odd = ends[~is_possible]
    when = "in the future" if odd[0] > latest else "too long ago to belong there"
    problem = f"{name}: left out {len(odd):,} readings stamped {when}, such as {odd[0]}."
    return replace(
        parsed, readings=parsed.readings[is_possible], problems=(*parsed.problems, problem)
    )

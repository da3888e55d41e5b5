"""Any document to its readings: choose the parser, and drop readings at impossible times."""

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np

from aqdr_tasks.model.documents import Document, Source
from aqdr_tasks.model.errors import InputError
from aqdr_tasks.model.feeds import EPD, FEEDS
from aqdr_tasks.model.hours import DAY, EARLIEST_DAY
from aqdr_tasks.model.readings import Parsed, join_readings
from aqdr_tasks.sources.bundles import Bundle, is_bundle
from aqdr_tasks.sources.epd import parse_epd
from aqdr_tasks.sources.hko import parse_hko, split_feed

MAX_FEED_BYTES = 5_000_000  # EPD's document is about 100 kB, and HKO's about 1 kB
MAX_HKO_LINES = 3_000_000  # a year of temperature snapshots is about 2 million
CLOCK_SKEW = np.timedelta64(5, "m")
STALE_AFTER = 3 * DAY  # the archive has filed snapshots ten months old under new times

_FEED_FILES = tuple(feed.file_name for feed in FEEDS)
_CAPTURE_DAY = re.compile(r"/(\d{4})(\d\d)(\d\d)-\d{4}-[^/]*$")
_HKO_HEADING = re.compile(rb"automatic\W*weather\W*station\W*[,;\t|]|[,;\t|]\W*automatic\W*weather")
_XML_START = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff\0)?\s*<")


def parse_document(document: Document) -> Parsed:
    """Raises `InputError` if the document as a whole cannot be read."""
    name, body = document.name, document.body
    horizon = document.received + CLOCK_SKEW
    if document.source is Source.LIVE:
        parsed = _parse_feed(name, body, horizon)
    elif document.source is Source.ARCHIVE or is_bundle(body):
        parsed = _parse_bundle(document, horizon)
    else:
        parsed = _parse_file(document, horizon)

    return _within(parsed, name, EARLIEST_DAY, horizon)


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


def _parse_feed(name: str, body: bytes, horizon: np.datetime64) -> Parsed:
    if len(body) > MAX_FEED_BYTES:
        raise InputError(f"{name} passes the limit of {MAX_FEED_BYTES // 10**6} MB for a feed.")
    if name.endswith(EPD.file_name) or _XML_START.match(body):
        return parse_epd(name, body, horizon)
    return parse_hko(name, split_feed(name, body))


def _parse_file(document: Document, horizon: np.datetime64) -> Parsed:
    """A file that a person chose, which may have any name and may have been saved again."""
    from aqdr_tasks.sources.uploads import parse_table
    from aqdr_tasks.tables.delimited import read_rows

    name, body = document.name, document.body
    if _XML_START.match(body):
        return _parse_feed(name, body, horizon)
    opening = body[:4000].replace(b"\0", b"").lower()  # UTF-16 pads ASCII with zeros
    if _HKO_HEADING.search(opening):
        if max(body.count(b"\n"), body.count(b"\r")) > MAX_HKO_LINES:
            raise InputError(f"{name} has more than {MAX_HKO_LINES:,} lines. Split it.")
        return parse_hko(name, read_rows(name, body))
    return parse_table(
        name,
        body,
        validated=document.validated,
        issued=document.issued,
        hour_start=document.hour_start,
    )


def _parse_bundle(document: Document, horizon: np.datetime64) -> Parsed:
    """A member that cannot be read is a problem, and costs only itself."""
    bundle = Bundle(document.name, document.body)
    readings, problems = [], []
    unknown: set[str] = set()
    for member in bundle.members:
        name = bundle.label(member)
        try:
            body = bundle.read(member)
            if name.endswith(_FEED_FILES):
                parsed = _parse_snapshot(name, body, horizon)
            else:
                parsed = _parse_file(replace(document, name=name, body=body), horizon)
        except InputError as error:
            problems.append(str(error))
            continue
        readings.append(parsed.readings)
        unknown |= parsed.unknown_stations
        problems += parsed.problems[:1]
    return Parsed(join_readings(readings), frozenset(unknown), tuple(problems))


def _parse_snapshot(name: str, body: bytes, horizon: np.datetime64) -> Parsed:
    """A feed's document, held to the day on which its name says that the archive captured it."""
    stamp = _CAPTURE_DAY.search(name)
    if stamp is None:
        return _parse_feed(name, body, horizon)
    try:
        earliest, latest = _plausible_times(stamp.groups(), horizon)
    except ValueError:
        raise InputError(f"{name} is named for a day that does not exist.") from None
    return _within(_parse_feed(name, body, latest), name, earliest, latest)


@lru_cache(maxsize=64)
def _plausible_times(
    day: tuple[str, ...], horizon: np.datetime64
) -> tuple[np.datetime64, np.datetime64]:
    captured = np.datetime64("-".join(day), "m")
    return captured - STALE_AFTER, min(horizon, captured + 2 * DAY)

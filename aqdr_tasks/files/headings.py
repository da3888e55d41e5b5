"""What people call their columns, and which of a file's first rows is the header."""

import re
from collections.abc import Sequence

from aqdr_tasks.core.names import split_unit

# Names are in the form that `plain` gives, the likeliest first.
STAMP = (
    *("time", "datetime", "timestamp", "hourend", "hourstart", "datetimeutc", "timeutc", "utc"),
    *("datetimelocal", "localtime", "date", "datelocal", "時間", "时间", "日期"),
)
CLOCK = ("hour", "time", "hr", "timelocal", "小時", "小时", "時間", "时间")
STATION = (
    *("station", "stationname", "stationid", "stationcode", "site", "sitename", "siteid"),
    *("sitecode", "location", "locationname", "locationid", "sensor", "sensorid"),
    *("監測站", "监测站", "站点"),
)
VARIABLE = ("variable", "pollutant", "parameter", "param", "species")
VALUE = ("value", "concentration", "measurement", "reading")
UNIT = ("unit", "units", "unitsofmeasure")
LATITUDE = ("lat", "latitude")
LONGITUDE = ("lon", "longitude", "lng", "long")

HEAD_ROWS = 200  # a header is looked for this far down
DATE_LIKE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d|\d[-/.]\d\d?[-/.]\d\d|\d:\d\d|\d[- ][A-Za-z]{3}[- ]\d\d"
)
_NUMBER_LIKE = re.compile(r"\s*[-+]?[\d.,]+\s*|.*\d{4}.*")
_TIME_NAMES = frozenset((*STAMP, *CLOCK, "year"))


def plain(name: str) -> str:
    """A heading without its case, spacing, punctuation or bracketed unit."""
    return split_unit(name)[0]


def header_score(row: Sequence[str]) -> tuple[bool, int]:
    """A header names the time, and has more cells than a title."""
    filled = [cell for cell in row if cell.strip()]
    return any(plain(cell) in _TIME_NAMES for cell in filled), len(filled)


def find_header(rows: Sequence[Sequence[str]]) -> int | None:
    """The place of the header among a file's first rows."""
    dated = [any(map(DATE_LIKE.search, row)) for row in rows]
    last_dated = max((place for place, is_dated in enumerate(dated) if is_dated), default=0)
    scores = {
        place: header_score(row)
        for place, row in enumerate(rows)
        if len(row) > 1 and not dated[place] and any(row)
    }
    # Below the dated rows come totals and footnotes, unless the only date was in a title.
    above = [place for place, score in scores.items() if place < last_dated or score[0]]
    return max(above or scores, key=scores.__getitem__, default=None)


def is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?[\d.,]*", cell.strip()) is not None


def is_units_row(row: Sequence[str]) -> bool:
    """Whether the row under the header holds neither a time nor a number."""
    return not any(DATE_LIKE.search(cell) or _NUMBER_LIKE.fullmatch(cell) for cell in row)

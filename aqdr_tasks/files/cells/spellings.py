"""How people spell a day and a time of day: read a spelling, and write more in the same one."""

import re
from collections.abc import Sequence
from datetime import date, datetime

from aqdr_tasks.core.names import plain

_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "HKT": 8}
_ZONES |= {"JST": 9, "KST": 9, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_MONTHS = {
    "Jan": "jan ene gen",
    "Feb": "feb fev",
    "Mar": "mar mrz",
    "Apr": "apr avr abr",
    "May": "may mai mag mei maj",
    "Jun": "jun juin giu",
    "Jul": "jul juil lug",
    "Aug": "aug aou ago",
    "Sep": "sep set",
    "Oct": "oct okt ott out",
    "Nov": "nov",
    "Dec": "dec dez dic",
}
_MONTH = r"[^\W\d_年月日년월일]{3,10}\.?"
_TIME = r"\d\d?[:.]\d\d(?:[:.]\d\d)?"
_HALF = r" ?[AP]\.? ?M\.?"
DAY = (
    rf"\d{{8}}|\d{{6}}|\d\d?{_MONTH}\d{{4}}"  # 20240131, 240131, 31Jan2024
    rf"|(?:(?:\d{{1,4}}|{_MONTH})[-/. ,年月년월] ?){{2}}\d{{1,4}}[日일]?"
)
YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
STAMP = re.compile(
    rf"['\"]?(?P<weekday>(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?:(?P<early>{_TIME}) )?"
    rf"(?P<day>{DAY})(?:(?:,? +(?:- )?|[T_:-]|(?<=^\d{{8}}))"
    rf"(?P<clock>{_TIME}|(?:\d\d){{1,3}}|\d)(?:[.,]\d+)?(?P<half>{_HALF})?[h時时시]?"
    rf"(?: - (?:(?:{DAY}) )?{_TIME})?"  # the end of the period
    rf" ?(?P<zone>(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|{'|'.join(_ZONES)})?(?: UTC)?)?['\"]?",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    rf"'?(\d\d?)(?:[:.h]?(\d\d)(?:[:.]?(\d\d)(?:\.\d+)?)?)?({_HALF})?[h時时시]?"
    rf"( ?- ?{_TIME})?(?: ?(?:UTC|GMT|Z))?'?",
    re.IGNORECASE,
)


def in_english(day: str) -> str:
    """With its month's name, if it has one, as three English letters."""

    def translated(match: re.Match[str]) -> str:
        name = plain(match[0])
        return next((k for k, v in _MONTHS.items() if name.startswith(tuple(v.split()))), name)

    return re.sub(_MONTH, translated, day)


def is_month(word: str) -> bool:
    """Whether it is the English name of one, in full or in short."""
    return bool(read_moment(word, "%B")) or word.title() in (*_MONTHS, "Sept")


def day_formats(text: str) -> dict[str, str]:
    """The formats that a day may be in, by their order: `ymd`, `dmy` or `mdy`."""
    if text.isdigit():
        year = {6: "%y", 8: "%Y"}.get(len(text), "%%")
        return {"ymd": f"{year}%m%d", "dmy": f"%d%m{year}", "mdy": f"%m%d{year}"}
    pieces, formats = re.split(r"(\d+|[A-Za-z]+)", in_english(text)), {}
    for order in ("ymd", "dmy", "mdy") if len(pieces) == 7 else ():
        fields = dict(zip(order, pieces[1::2], strict=True))
        if fields["d"].isdigit() and len(fields["d"]) < 3 and len(fields["y"]) in (2, 4):
            year = "%y" if len(fields["y"]) == 2 else "%Y"
            month = "%m" if fields["m"].isdigit() else "%b"
            codes = [{"y": year, "m": month, "d": "%d"}[letter] for letter in order] + [""]
            formats[order] = "".join(map("".join, zip(pieces[::2], codes, strict=True)))
    return formats


def read_moment(text: str, form: str) -> datetime | None:
    try:
        return datetime.strptime(in_english(text) if "%b" in form else text, form)  # noqa: DTZ007
    except (ValueError, re.error):
        return None


def is_stamp(text: str) -> bool:
    """Whether a cell is a date of our age, perhaps with a time."""
    day = match["day"] if (match := STAMP.fullmatch(text)) else ""
    forms = [f for order, f in day_formats(day).items() if order == "ymd" or not day.isdigit()]
    moments = filter(None, (read_moment(day, form) for form in forms))
    return len(text) > len("240131") and any(1900 <= moment.year < 2100 for moment in moments)


def spell_day(day: date, form: str, examples: Sequence[str]) -> str:
    text = day.strftime(form)
    is_padded = not any(re.search(r"(?<!\d)\d(?!\d)", example) for example in examples)
    return text if is_padded else re.sub(r"(?<!\d)0(?=\d(?!\d))", "", text)


def read_clock(text: str) -> int | None:
    """Seconds into the day, from `7`, `0700`, `7:00:00`, `7 PM`, `24:00` or `07:00 - 08:00`."""
    match = _CLOCK.fullmatch(text)
    if match is None:
        return None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if match[4]:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + 12 * ("p" in match[4].lower())
    seconds = hour * 3600 + minute * 60 + second
    return seconds if minute < 60 and second < 60 and seconds <= 24 * 3600 else None


def spell_clock(seconds: int, examples: Sequence[str]) -> str:
    """Another time of day, in the manner of the table's own."""
    hour = seconds // 3600
    matches = [match for match in map(_CLOCK.fullmatch, examples) if match]
    width = min(len(match[1]) for match in matches)
    example = max(matches, key=lambda match: match.lastindex or 0)
    rest = example[0]
    for group, number in ((2, seconds // 60 % 60), (3, seconds % 60)):
        if example[group]:
            rest = f"{rest[: example.start(group)]}{number:02}{rest[example.end(group) :]}"
    rest = rest[example.end(1) :].removesuffix(example[5] or "")
    if example[4]:
        hour, rest = hour % 12 or 12, re.sub("[APap]", "A" if hour < 12 else "P", rest)
    return f"{example[0][: example.start(1)]}{hour:0{width}}{rest}"


def read_offset(text: str) -> int | None:
    """Seconds east of UTC, from a zone or a number of hours. None for any other text."""
    if re.fullmatch(r"[+-]?1?\d(\.\d+)?", text):
        return round(3600 * float(text))
    is_zone = text in _ZONES or re.fullmatch(r"(UTC|GMT)? ?[+-] ?\d\d?(:?\d\d)?", text)
    return read_zone(text) if is_zone else None


def read_zone(text: str) -> int:
    """Seconds east of UTC, from `Z`, `HKT`, `+0800` or `UTC+8`."""
    match = re.search(r"([+-]) ?(\d\d?):?(\d\d)?$", text)
    if match is None:
        return 3600 * _ZONES[text.upper()]
    return int(f"{match[1]}1") * (int(match[2]) * 3600 + int(match[3] or 0) * 60)

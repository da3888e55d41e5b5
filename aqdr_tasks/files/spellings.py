"""How people spell a day and a time of day: read a spelling, and write more in the same one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Self

# Weekday, day, time of day and zone. Whatever matches no part is left in the day, to be refused.
STAMP = re.compile(
    r"(?P<weekday>(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?P<day>.*?)"
    r"(?:(?P<joint>,? +|T|_|(?<=^\d{8}))"
    r"(?P<clock>\d\d?[:.]\d\d(?:[:.]\d\d(?:\.\d+)?)?(?: ?[AP]M)?|\d\d? ?[AP]M"
    r"|(?<=^\d{8})(?:\d\d){1,3}|(?<=\dT)(?:\d\d){1,3}|(?<=\d )\d\d)"
    r"(?P<zone> ?(?:Z|HKT|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|UTC|GMT))?)?",
    re.IGNORECASE | re.DOTALL,
)
_CLOCK = re.compile(r"(\d\d?)(?:[:.]?(\d\d)(?:[:.]?(\d\d)(?:\.\d+)?)?)?( ?[AP]M)?", re.IGNORECASE)
_LEADING_ZERO = re.compile(r"(?<!\d)0(?=\d(?!\d))")


def _formats(*orders: str) -> tuple[str, ...]:
    return tuple(mark.join(f"%{part}" for part in order) for order in orders for mark in "-/. ")


UNAMBIGUOUS = (
    *_formats("Ymd", "dbY", "dBY", "dby", "Ybd", "bdY", "BdY"),
    *("%b %d, %Y", "%B %d, %Y", "%Y%m%d", "%d%b%Y", "%Y年%m月%d日"),
)
DAY_FIRST = _formats("dmY", "dmy")
MONTH_FIRST = _formats("mdY", "mdy")


@dataclass(frozen=True)
class DayReading:
    """Texts read in one format, with None for those that it does not fit."""

    days: list[date | None]
    format: str
    is_padded: bool

    @classmethod
    def best(cls, texts: Sequence[str], formats: Sequence[str]) -> Self:
        """Read in whichever format fits the most of a sample."""
        sample = texts[:: len(texts) // 8 + 1]
        format = max(formats, key=lambda f: sum(_read_day(text, f) is not None for text in sample))
        is_padded = not any(re.search(r"(?<!\d)\d(?!\d)", text) for text in texts)
        return cls([_read_day(text, format) for text in texts], format, is_padded)

    @property
    def misfits(self) -> int:
        return self.days.count(None)

    def spell(self, day: date) -> str:
        text = day.strftime(self.format)
        return text if self.is_padded else _LEADING_ZERO.sub("", text)


def _read_day(text: str, format: str) -> date | None:
    if format == "%Y%m%d" and len(text) != len("20240131"):
        return None
    try:
        return datetime.strptime(re.sub(r"Sept\b", "Sep", text), format).date()  # noqa: DTZ007
    except ValueError:
        return None


def read_clock(text: str) -> int | None:
    """Seconds into the day, from `7`, `0700`, `7:00:00`, `7 PM` or `24:00`."""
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
    rest = rest[example.end(1) :]
    if example[4]:
        hour, rest = hour % 12 or 12, rest[:-2] + ("AM" if hour < 12 else "PM")
    return f"{hour:0{width}}{rest}"


def read_zone(text: str) -> int:
    """Seconds east of UTC, from `Z`, `HKT`, `+0800` or `UTC+8`."""
    if "HKT" in text.upper():
        return 8 * 3600
    match = re.search(r"([+-])(\d\d?):?(\d\d)?$", text)
    if match is None:
        return 0
    return int(f"{match[1]}1") * (int(match[2]) * 3600 + int(match[3] or 0) * 60)

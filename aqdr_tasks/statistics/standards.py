"""Limits on concentrations: WHO's guidelines, and a person's own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.variables import Role, find_variable

# How each statistic is named in `--limit`, by the period that it averages over
STATISTICS = {
    "year": "annual_mean",
    "1h": "hours_over",
    "24h": "days_over",
    "8h": "days_8h_over",
    "peak": "peak_season",
}
COUNTS = ("hours_over", "days_over", "days_8h_over")
_WORDS = {
    "annual_mean": "annual mean",
    "hours_over": "hours over",
    "days_over": "days with a mean over",
    "days_8h_over": "days with an 8-hour mean over",
    "peak_season": "peak-season mean of the daily highest 8 hours",
}


@dataclass(frozen=True)
class Limit:
    pollutant: str
    statistic: str  # a value of `STATISTICS`
    level: float  # a concentration exceeds it by being higher
    allowed: int | None  # exceedances in a calendar year; None for a mean
    standard: str
    unit: str = "µg/m³"  # "" for the series' own
    years: range = range(10_000)  # those in which it holds


def parse_limit(
    text: str, standard: str = "own", unit: str = "", years: range = Limit.years
) -> Limit:
    """From `NO2:1h:200`, or with the exceedances allowed, `NO2:1h:200:18`."""
    parts = re.fullmatch(r"(.+?):(\w+):(\d+\.?\d*|\.\d+)(?::(\d+))?", text.strip())
    period = parts and {"1d": "24h", "day": "24h", "1y": "year", "annual": "year"}.get(
        parts[2].lower(), parts[2].lower()
    )
    if not parts or period not in STATISTICS or (parts[4] and STATISTICS[period] not in COUNTS):
        raise InputError(
            f"{text!r} is not a limit like NO2:1h:200, or NO2:1h:200:18 with 18 exceedances "
            f"allowed. The periods are {', '.join(STATISTICS)}."
        )
    variable, statistic = find_variable(parts[1])[0], STATISTICS[period]
    name = variable.name if variable.role is Role.POLLUTANT else parts[1]
    allowed = int(parts[4] or 0) if statistic in COUNTS else None
    return Limit(name, statistic, float(parts[3]), allowed, standard, unit, years)


def parse_limits(standard: str, texts: str, years: range = Limit.years) -> tuple[Limit, ...]:
    """A standard's limits, in µg/m³."""
    return tuple(parse_limit(text, standard, Limit.unit, years) for text in texts.split())


def describe_statistic(row: Mapping[str, Any]) -> str:
    """A row of the summary in words, such as "hours over 200 µg/m³ (hk allows 18)"."""
    statistic, limit, unit = (
        row["statistic"],
        row["limit"],
        f" {row['unit']}" if row["unit"] else "",
    )
    words = _WORDS[statistic]
    standard = {"hk": "Hong Kong's objective", "who": "WHO's guideline"}.get(
        row["standard"], "your limit"
    )
    if statistic not in COUNTS:
        return f"{words}{f',{unit}' if unit else ''}" + (
            "" if limit is None else f" ({standard}: {limit:g})"
        )
    level = "the limit" if limit is None else f"{limit:,g}{unit}"
    return f"{words} {level} ({standard} allows {row['allowed']})"


# WHO's global air quality guidelines of 2021. A daily level is a 99th percentile, so three days of
# a year may exceed it. The last three are kept from earlier editions.
WHO = parse_limits(
    "who",
    """
    PM2.5:year:5 PM2.5:24h:15:3 PM10:year:15 PM10:24h:45:3 O3:peak:60 O3:8h:100:3
    NO2:year:10 NO2:24h:25:3 SO2:24h:40:3 CO:24h:4000:3
    NO2:1h:200 CO:8h:10000 CO:1h:35000
    """,
)

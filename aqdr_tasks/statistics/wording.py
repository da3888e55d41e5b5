"""The summary's rows in words, for the terminal and the report."""

from collections.abc import Mapping
from typing import Any

from aqdr_tasks.statistics.standards import COUNTS, OWN, RANK

NOTE_SEPARATOR = "; "
_STATISTICS = {
    "annual_mean": "annual mean",
    "hours_over": "hours over",
    "days_over": "days with a mean over",
    "days_8h_over": "days with an 8-hour mean over",
    "peak_season": "peak-season mean of the daily highest 8 hours",
}
_RANKED = {"hours_over": "hour", "days_over": "daily mean", "days_8h_over": "day's 8-hour mean"}
_STANDARDS = {
    "hk": "Hong Kong's objective",
    "who": "WHO's guideline",
    "eu": "the EU's limit",
    "eu2030": "the EU's limit for 2030",
    "uk": "the UK's limit",
    OWN: "your limit",
}


def name_rank(count: str, allowed: int) -> str:
    """Such as "19th highest hour". It is the first note of a rank's row."""
    place = allowed + 1
    ending = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10)
    return f"{place}{ending or 'th'} highest {_RANKED[count]}"


def describe_statistic(row: Mapping[str, Any]) -> str:
    """Such as "hours over 200 µg/m³ (the EU's limit allows 18)". What a row lacks is None."""
    statistic, limit, unit = row["statistic"], row["limit"], row["unit"]
    standard = _STANDARDS.get(row["standard"], row["standard"])
    level = None if limit is None else f"{float(f'{limit:.5g}'):,.10g}"
    if statistic in COUNTS:
        times = " × " if unit and unit[0].isdigit() else " "  # as in tens of µg/m³
        over = times.join(filter(None, [level, unit])) if level else "the limit"
        return f"{_STATISTICS[statistic]} {over} ({standard} allows {row['allowed']})"
    words = row["note"].split(NOTE_SEPARATOR)[0] if statistic == RANK else _STATISTICS[statistic]
    return ", ".join(filter(None, [words, unit])) + (f" ({standard}: {level})" if level else "")

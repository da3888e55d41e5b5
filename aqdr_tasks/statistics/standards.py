"""A limit on a concentration, and the rules of the standard that it belongs to."""

import re
from dataclasses import dataclass

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.variables import Role, find_variable
from aqdr_tasks.statistics.conversion import ROOM_KELVIN

# How each statistic is named in a limit, by the period that it averages over
STATISTICS = {
    "year": "annual_mean",
    "1h": "hours_over",
    "24h": "days_over",
    "8h": "days_8h_over",
    "peak": "peak_season",
}
COUNTS = ("hours_over", "days_over", "days_8h_over")
RANK = "rank"  # the highest value beyond those that a count allows
OWN = "own"  # the standard of a limit that was given by itself
_OTHER_PERIODS = {"1d": "24h", "day": "24h", "1y": "year", "annual": "year"}
_NOISE = 1e-12  # relative: a mean that equals a limit may differ from it by this much


@dataclass(frozen=True)
class Rules:
    """A share that is None is left to the setting for capture."""

    kelvin: float = ROOM_KELVIN  # for converting between ppb and mass
    is_rounded: bool = False  # before the test: to the limit's decimals, with halves up
    mean_share: float | None = None  # of its steps, that a mean needs
    year_share: float | None = None  # under this, a year's capture is called low
    maximum_needs_hours: bool = True  # a day's highest 8-hour mean, besides enough such means


@dataclass(frozen=True)
class Limit:
    pollutant: str
    statistic: str  # a value of `STATISTICS`
    level: float
    allowed: int | None  # exceedances in a calendar year; None for a mean
    standard: str = OWN
    unit: str = ""  # "" for the series' own
    years: range = range(10_000)  # those in which it holds
    rules: Rules = Rules()
    note: str = ""
    decimals: int = 0  # as the level is written: 0.070 has three

    @property
    def highest_passing(self) -> float:
        """A concentration exceeds the limit by being higher than this."""
        if not self.rules.is_rounded:
            return self.level * (1 + _NOISE)
        return (self.level + 0.5 / 10**self.decimals) * (1 - _NOISE)


def make_limit(pollutant: str, period: str, level: float, allowed: int | None) -> Limit | None:
    """None if there is no such period, or if it is a mean's and yet allows exceedances."""
    statistic = STATISTICS.get(_OTHER_PERIODS.get(period.lower(), period.lower()))
    if statistic is None or (allowed is not None and statistic not in COUNTS):
        return None
    variable = find_variable(pollutant)[0]
    name = variable.name if variable.role is Role.POLLUTANT else pollutant
    return Limit(name, statistic, level, (allowed or 0) if statistic in COUNTS else None)


def parse_limit(text: str) -> Limit:
    """From `NO2:1h:200`, or with the exceedances allowed, `NO2:1h:200:18`."""
    if parts := re.fullmatch(r"(.+?):(\w+):(\d+\.?\d*|\.\d+)(?::(\d+))?", text.strip()):
        allowed = int(parts[4]) if parts[4] else None
        if limit := make_limit(parts[1], parts[2], float(parts[3]), allowed):
            return limit
    raise InputError(
        f"{text!r} is not a limit like NO2:1h:200, or NO2:1h:200:18 with 18 exceedances "
        f"allowed. The periods are {', '.join(STATISTICS)}."
    )

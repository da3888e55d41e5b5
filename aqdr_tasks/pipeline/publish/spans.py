"""Which days inform a day's estimates.

A plan follows from the calendar and from which days hold data, never from when a run happened. So
a backfill gives the rows that the hourly runs settled on, and one cached model serves many days.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.hongkong.clock import DAY, day_of, month_of
from aqdr_tasks.impute.methods import find_method

Days = tuple[np.datetime64, np.datetime64]  # the first day, and the day after the last

PAPER_WINDOW_DAYS = 7  # the ISVT paper's week
WINDOW_DAYS = 21
HISTORY_DAYS = 180
REVISION_DAYS = 2  # the feed revises its last 24 hours; a history that ends earlier is not refitted
# The days of data that a history needs for a monthly anchor, and for a weekly one.
MONTHLY_FROM_DAYS = 56
WEEKLY_FROM_DAYS = 10
REACH_DAYS = 30 + REVISION_DAYS + HISTORY_DAYS  # no plan looks further back


@dataclass(frozen=True)
class Plan:
    history: Days | None  # what to `fit` a model on, if anything
    window: Days  # what to `recover`


def plan_day(day: np.datetime64, days_with_data: NDArray[np.datetime64], method: str) -> Plan:
    """The plan for one day. `days_with_data` is sorted."""
    day = day_of(day)
    stop = day + 2 * DAY
    length = WINDOW_DAYS if find_method(method).fit else PAPER_WINDOW_DAYS
    recent = _days_before(stop, length, days_with_data)
    window = (min(recent[0], day) if len(recent) else day, stop)
    if find_method(method).fit:
        month = day_of(month_of(day))
        weeks_in = min(int((day - month) // (7 * DAY)), 3)
        week = month + weeks_in * 7 * DAY  # the 1st, 8th, 15th or 22nd
        for anchor, needed in ((month, MONTHLY_FROM_DAYS), (week, WEEKLY_FROM_DAYS)):
            history = _days_before(anchor - REVISION_DAYS * DAY, HISTORY_DAYS, days_with_data)
            if len(history) >= needed:
                return Plan((history[0], history[-1] + DAY), window)
    return Plan(None, window)


def _days_before(
    stop: np.datetime64, count: int, days: NDArray[np.datetime64]
) -> NDArray[np.datetime64]:
    return days[np.searchsorted(days, stop - count * DAY) : np.searchsorted(days, stop)]

"""Which observations inform a month's estimates.

A span follows from the calendar and from the newest hour, never from when a run happened. So a
backfill gives the rows that hourly runs settle on, and one model a month serves every run.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from aqdr_tasks.hongkong.clock import DAY, MONTH, day_of, hour_of, month_of
from aqdr_tasks.hongkong.operation import FEED_MEMORY_DAYS

REPAIR_DAYS = 30  # an older hole takes `aqdr backfill`
MODEL_MONTHS = 9  # the history of a model
# A span ends on the 3rd of a month, which is at least 30 days after the month before last.
ANCHOR_DAYS = 2 * DAY
# The feed revises its last 24 hours, and the archive gives a day's last weather two days on.
REVISION_DAYS = 2 * DAY
# From a day's start: screening looks into the next day, which the feed revises for one more.
MEASUREMENTS_SETTLE_AFTER = 3 * DAY


@dataclass(frozen=True)
class Span:
    """Each `stop` is the first hour or day after."""

    first: np.datetime64  # of the hours that the month is filled from
    stop: np.datetime64
    model_first: np.datetime64  # of the days that its model is fitted on
    model_stop: np.datetime64
    is_final: bool  # routine runs will not move it or revise what is in it

    def heard_until(self, known_until: np.datetime64, holes: np.ndarray) -> np.datetime64:
        """The first hour that nobody fetched and a routine run may still repair, or the newest.

        Its repair would also bring the revisions of the hours around it.
        """
        pending = holes[holes >= day_of(self.stop) - (REPAIR_DAYS + 1) * DAY]
        return known_until if self.is_final or not len(pending) else pending[0]


def month_span(month: np.datetime64, known_until: np.datetime64, max_days_unmeasured: int) -> Span:
    """A month is filled with as much hindsight as there is, up to the month after it.

    Until then it takes the newest model. It follows each new hour until its measurements have
    settled, and from then on each new day.
    """
    reach = max(max_days_unmeasured, FEED_MEMORY_DAYS)
    last_anchor = month + (1 + ceil(reach / 30)) * MONTH
    newest_anchor = month_of(known_until - REVISION_DAYS - ANCHOR_DAYS)
    anchor = min(last_anchor, newest_anchor)
    is_live = known_until <= day_of(month + MONTH) - DAY + MEASUREMENTS_SETTLE_AFTER
    stop = known_until if is_live else hour_of(day_of(known_until) - DAY)
    return Span(
        first=day_of(month) - (reach + 1) * DAY,
        stop=min(stop, hour_of(_anchor_day(last_anchor))),
        model_first=day_of(anchor - MODEL_MONTHS * MONTH),
        model_stop=_anchor_day(anchor),
        is_final=bool(newest_anchor >= last_anchor),
    )


def _anchor_day(month: np.datetime64) -> np.datetime64:
    return day_of(month) + ANCHOR_DAYS

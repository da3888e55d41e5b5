"""Which hour a run stands for, and whether the live feeds can still serve it."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from airflow.sdk import CronDataIntervalTimetable, get_current_context
from airflow.sdk.exceptions import AirflowSkipException

from aqdr_wiring import steps

HONG_KONG = ZoneInfo("Asia/Hong_Kong")
_HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class Window:
    hour_start: datetime  # of the last whole hour before the run's interval ends
    is_live: bool  # the interval ended less than an hour ago

    @property
    def day(self) -> date:
        return self.hour_start.date()


def every(cron: str) -> CronDataIntervalTimetable:
    """A bare cron string would give each run an interval of zero length."""
    return CronDataIntervalTimetable(cron, timezone=HONG_KONG.key)


def current_window() -> Window:
    context = get_current_context()
    # A run triggered without a logical date has no interval.
    end = context.get("data_interval_end") or context["dag_run"].run_after
    hour_end = datetime.fromtimestamp(end.timestamp() // 3600 * 3600, HONG_KONG)
    return Window(hour_end - _HOUR, is_live=steps.clock() - _HOUR < end)


def skip_unless_live() -> None:
    if not current_window().is_live:
        raise AirflowSkipException("This run is for a past hour, and this step is about now.")

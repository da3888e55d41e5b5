"""Gather what the report shows. Its slow parts are remembered, for Airflow's repeated views."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from datetime import date, datetime, timedelta
from pathlib import Path
from threading import Condition
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from cachetools import LRUCache, cached

from aqdr_tasks.config.settings import Settings, load_settings
from aqdr_tasks.core.days import DayRange
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.hongkong.clock import DAY, moment_of, months_spanning
from aqdr_tasks.hongkong.objectives import OBJECTIVES
from aqdr_tasks.pipeline.publish.history import stored_panel
from aqdr_tasks.pipeline.read import matching_rows, published_days, read_rows
from aqdr_tasks.pipeline.statistics import stored_summary
from aqdr_tasks.pipeline.status import check_status
from aqdr_tasks.products.cells import Cause
from aqdr_tasks.products.selection import Selection, select
from aqdr_tasks.report.accuracy import Accuracy, measure_accuracy, tested_days
from aqdr_tasks.report.page import Overview, Page, check_page_path, overview_of, write_page
from aqdr_tasks.report.plots import Shown
from aqdr_tasks.statistics.standards import Limit
from aqdr_tasks.statistics.years import whole_years, with_context
from aqdr_tasks.store import Store, open_store
from aqdr_tasks.store.cache import fingerprint

Part = TypeVar("Part")

DEFAULT_DAYS = 365
MOST_DAYS = 1827  # five years
_MONTHS_IN_REACH = 14  # older ones cannot hold a day of the newest year, and stay unread


def store_page(
    settings: Settings,
    now: datetime,
    first_day: date | None = None,
    last_day: date | None = None,
    limits: Sequence[Limit] = OBJECTIVES,
) -> Page:
    """The page for these Hong Kong days; by default, the newest year. Writes nothing."""
    store = open_store(settings)
    first, last = _period(store, select("hourly", first_day, last_day))
    versions = store.published.versions()

    def remembered(
        make: Callable[..., Part], first: date, last: date, *more: Any
    ) -> Callable[[], Part]:
        months = months_spanning(np.datetime64(first) - 31 * DAY, np.datetime64(last) + 31 * DAY)
        relevant = [item for item in versions.items() if any(str(m) in item[0] for m in months)]
        return lambda: _remembered(fingerprint(relevant), make, settings, first, last, *more)

    around = with_context(years := whole_years(DayRange(first, last)))
    tested = tested_days(np.datetime64(first), np.datetime64(last))
    return Page(
        "Hong Kong’s air, hour by hour",
        first,
        last,
        "Hong Kong time (UTC+8)",
        store.is_simulated,
        remembered(_overview, first, last),
        remembered(_yearly, around.first, around.last, years, *limits),
        remembered(_accuracy, *tested),
        asdict(check_status(settings, now)),
    )


def write_report(
    settings: Settings,
    now: datetime,
    path: Path,
    first_day: date | None = None,
    last_day: date | None = None,
) -> None:
    check_page_path(path)
    write_page(store_page(settings, now, first_day, last_day), path)


# A second viewer waits for the first's work, and then shares it.
@cached(LRUCache(6), condition=Condition())
def _remembered(_versions: str, make: Callable[..., Any], *arguments: Any) -> Any:
    return make(*arguments)


def _overview(settings: Settings, first: date, last: date) -> Overview:
    store = open_store(settings)
    cells = published_days(store, Selection("hourly", first, last))
    names = (*(cause.name.lower() for cause in Cause), "provisional", "validated")
    sources = np.where(np.isnan(cells.measured), cells.causes, len(Cause) + cells.validated)
    newest = moment_of(cells.hours[cells.in_operation.any(axis=1)][-1])
    aqhi = matching_rows(store, Selection("aqhi", last, last))
    aqhi = aqhi.filter((pc.field("hour_start") == newest) & pc.field("aqhi").is_valid())
    rows = [
        row | {"hour_end": newest + timedelta(hours=1)}
        for row in aqhi.sort_by("station").to_pylist()
    ]
    shown = Shown(cells.filled, cells.in_operation, True, sources, names)
    return overview_of(shown, rows, int(cells.validated.sum()))


def _yearly(
    settings: Settings, _first: date, _last: date, years: DayRange, *limits: Limit
) -> pd.DataFrame:
    return stored_summary(open_store(settings), years, limits, settings.capture_threshold)


def _accuracy(settings: Settings, first: date, last: date) -> Accuracy | None:
    """With the settings that made the rows, which need not be today's."""
    recipe = open_store(settings).published.settings_of(np.datetime64(last, "M"))
    settings = load_settings(**settings.model_dump() | recipe)
    try:
        panel = stored_panel(settings, first, last)
    except InputError:  # nothing was measured on those days
        return None
    return measure_accuracy(panel, settings.method)


def _period(store: Store, asked: Selection) -> tuple[date, date]:
    """The first and last days to show, within those that have rows."""
    months = list(filter(asked.touches, store.published.months("hourly")))
    is_open_ended = asked.first_day == date.min
    if is_open_ended and len(months) > _MONTHS_IN_REACH:
        asked = replace(asked, first_day=moment_of(months[-_MONTHS_IN_REACH]).date())
    days = pc.min_max(read_rows(store, asked, ["date"])["date"]).as_py()
    first, last = days["min"], days["max"]
    if is_open_ended:
        first = max(first, last - timedelta(DEFAULT_DAYS - 1))
    if (last - first).days >= MOST_DAYS:
        raise InputError(f"{first} to {last} is more than five years. Make several reports.")
    return first, last

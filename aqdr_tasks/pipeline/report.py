"""Gather what the report shows. Its slow parts are remembered, for Airflow's repeated views."""

import json
import logging
from dataclasses import asdict, dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from aqdr_tasks.config.settings import Settings, load_settings
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Panel
from aqdr_tasks.hongkong.clock import moment_of
from aqdr_tasks.impute.evaluation import evaluate
from aqdr_tasks.pipeline.publish.history import stored_panel
from aqdr_tasks.pipeline.read import matching_rows, read_rows
from aqdr_tasks.pipeline.status import check_status
from aqdr_tasks.products.selection import Selection, select
from aqdr_tasks.report.grid import COLUMNS
from aqdr_tasks.report.page import Accuracy, Overview, render, summarise
from aqdr_tasks.store import Store, open_store
from aqdr_tasks.store.cache import fingerprint

log = logging.getLogger(__name__)

DEFAULT_DAYS = 365
MOST_DAYS = 1827  # five years
TESTED_DAYS = 28
_MONTHS_IN_REACH = 14  # older ones cannot hold a day of the newest year, and stay unread


def render_report(
    settings: Settings, now: datetime, first_day: date | None = None, last_day: date | None = None
) -> str:
    """The page for these Hong Kong days; by default, the newest year. Writes nothing."""
    store = open_store(settings)
    versions = json.dumps(store.published.versions())
    overview, accuracy = _contents(settings, select("hourly", first_day, last_day), versions)
    return render(overview, accuracy, asdict(check_status(settings, now)))


def write_report(
    settings: Settings,
    now: datetime,
    path: Path,
    first_day: date | None = None,
    last_day: date | None = None,
) -> None:
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError(f"{path} cannot hold the report. Name a file that ends in .html.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it first.")
    path.write_text(render_report(settings, now, first_day, last_day), encoding="utf-8")


@lru_cache(maxsize=2)
def _contents(
    settings: Settings, asked: Selection, _versions: str
) -> tuple[Overview, Accuracy | None]:
    store = open_store(settings)
    first, last = _period(store, asked)
    hourly = read_rows(store, Selection("hourly", first, last), COLUMNS)
    overview = summarise(hourly, matching_rows(store, Selection("aqhi", last, last)))

    # The test uses the settings that made the rows, which need not be today's.
    recipe = store.published.read("hourly", np.datetime64(last, "M"), []).schema.metadata
    settings = load_settings(**settings.model_dump() | json.loads(recipe[b"aqdr.settings"]))
    # Whole days only, so that a new hour does not call for a new test.
    last = max((overview.last - timedelta(hours=23)).date(), first)
    first = max(last - timedelta(TESTED_DAYS - 1), first)
    try:
        panel = stored_panel(settings, first, last)
    except InputError:  # nothing was measured on those days
        return overview, None
    content = fingerprint(panel.start, panel.series, panel.values.tobytes())
    return overview, _test_estimates(_Stretch(content, panel), settings.method)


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


@dataclass(frozen=True)
class _Stretch:
    """A panel that can be a cache's key."""

    content: str
    panel: Panel = field(compare=False)


@lru_cache(maxsize=2)
def _test_estimates(stretch: _Stretch, method: str) -> Accuracy:
    days = stretch.panel.times.astype("M8[D]").tolist()
    log.info("Testing the estimates on %s to %s", days[0], days[-1])
    scores = evaluate(stretch.panel, dict.fromkeys([method, "linear"]))
    return Accuracy(days[0], days[-1], str(method), scores)

"""Fetch from the archive what missed polls lost."""

import logging
from datetime import date, datetime

import numpy as np

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import UnreachableError
from aqdr_tasks.hongkong.clock import DAY, HOUR, day_of, months_spanning, wall_clock
from aqdr_tasks.hongkong.feeds import EPD, FEEDS, Feed
from aqdr_tasks.hongkong.observed import POLLUTANT, WEATHER
from aqdr_tasks.hongkong.readings import RANKS_PER_ISSUE, RANKS_PER_ORIGIN, Origin
from aqdr_tasks.hongkong.sources.archive import Archive
from aqdr_tasks.hongkong.sources.http import Client
from aqdr_tasks.pipeline.ingest.fetcher import Fetcher
from aqdr_tasks.pipeline.publish.spans import REPAIR_DAYS
from aqdr_tasks.store import Store, open_store

log = logging.getLogger(__name__)

CAPTURE_DELAY = np.timedelta64(30, "m")  # a day's last readings land in the next day's bundle


def repair_holes(settings: Settings, now: datetime) -> None:
    """Fetch the bundles of past days on which a feed has a hole. A failure waits for next time."""
    store = open_store(settings)
    today = day_of(wall_clock(now))
    polls = store.feed_ledger.read()
    with Client(settings) as client:
        fetcher = Fetcher(store, Archive(client, settings), now)
        for feed in (feed for feed in FEEDS if feed.name in polls):
            since = max(np.datetime64(polls[feed.name]["first_polled"]), today - REPAIR_DAYS * DAY)
            days = fetcher.days_lacking(feed, _days_with_holes(store, feed, since, today))
            try:
                if days and fetcher.fetch(feed, days, is_repair=True):
                    log.info("Repaired missed polls of %s from the archive.", feed.name)
            except UnreachableError as error:
                log.warning("Missed polls are not repaired yet. %s", error)
                return


def _days_with_holes(
    store: Store, feed: Feed, since: np.datetime64, today: np.datetime64
) -> set[date]:
    """The days before today on which the archive will have captured a slot that we lack."""
    kind = POLLUTANT if feed is EPD else WEATHER
    days: set[date] = set()
    for month in months_spanning(since, today - DAY):
        sheet, _ = store.observations.read(kind, month)
        variables = np.array([kind.series[row].variable for row in sheet.rows], str)
        ranks = (
            sheet.ranks if feed is EPD else sheet.ranks[np.char.startswith(variables, feed.name)]
        )
        is_lacking = ~ranks.any(axis=0)
        if feed is EPD:  # its next document revises an hour, so hearing of it once is not enough
            origin, rest = np.divmod(ranks.max(axis=0, initial=0), RANKS_PER_ORIGIN)
            issued = (rest // RANKS_PER_ISSUE).astype("M8[m]")
            is_lacking |= (origin == Origin.FEED) & (issued < sheet.slot_ends + HOUR)
        holes = sheet.slot_ends[is_lacking]
        holes = holes[holes >= since]
        captured = np.unique(np.r_[holes, holes + CAPTURE_DELAY].astype("M8[D]"))
        days.update(captured[captured < today].tolist())
    return days

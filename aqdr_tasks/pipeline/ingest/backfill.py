"""Fill a range of days from the historical archive."""

import logging
from datetime import date, datetime, timedelta

import numpy as np

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import AqdrError, InputError, UnreachableError
from aqdr_tasks.hongkong.clock import MONTH, hong_kong_day, moment_of, months_spanning
from aqdr_tasks.hongkong.feeds import EPD, FEEDS
from aqdr_tasks.hongkong.sources.archive import Archive
from aqdr_tasks.hongkong.sources.http import Client
from aqdr_tasks.pipeline.ingest import intake
from aqdr_tasks.pipeline.ingest.fetcher import Fetcher
from aqdr_tasks.pipeline.publish.publisher import Published, publish
from aqdr_tasks.store import open_store

log = logging.getLogger(__name__)

ARCHIVE_BEGINS = date(2005, 3, 1)  # it refuses earlier dates
_ONE_DAY = timedelta(1)


def backfill(
    settings: Settings, first_day: date, last_day: date, now: datetime, offline: bool = False
) -> Published:
    """Fetch the days, unless `offline`, and publish them with the current settings."""
    spans = [] if offline else monthly_spans(first_day, last_day, now)
    _check_order(first_day, last_day)
    intake.finish_intake(settings)
    faults = []
    try:
        for done, (first, last) in enumerate(spans):
            log.info("Fetching %s to %s (%d of %d)", first, last, done + 1, len(spans))
            faults += fetch_archive(settings, first, last, now, is_asked=first <= last_day)
    except UnreachableError as error:
        publish(settings)
        raise UnreachableError(
            f"{error}\nWhat had arrived is published. Run the same command to carry on."
        ) from None
    published = publish(settings, redo=(first_day, last_day))

    if faults:
        more = f" There are {len(faults) - 1} more such faults above." if faults[1:] else ""
        raise AqdrError(f"{faults[0]}{more}\nEverything else is published.")
    store = open_store(settings)
    if not any(first_day <= day <= last_day for day in store.catalog().days_with_data.tolist()):
        raise AqdrError(f"{store.location} holds no measurement from {first_day} to {last_day}.")
    return published


def monthly_spans(first_day: date, last_day: date, now: datetime) -> list[tuple[date, date]]:
    """The capture days to fetch, by month.

    They run one day past the end, on which the last hour was published, but stop at yesterday.
    """
    _check_order(first_day, last_day)
    yesterday = hong_kong_day(now) - _ONE_DAY
    if not ARCHIVE_BEGINS <= first_day <= yesterday:
        raise InputError(
            f"The archive runs from {ARCHIVE_BEGINS} to yesterday, {yesterday}, "
            f"so a backfill cannot start on {first_day}."
        )
    if last_day >= yesterday:
        log.info("The archive ends with %s. `aqdr run` brings the hours after that.", yesterday)
    stop = min(last_day, yesterday - _ONE_DAY) + _ONE_DAY
    return [
        (
            max(first_day, moment_of(month).date()),
            min(stop, moment_of(month + MONTH).date() - _ONE_DAY),
        )
        for month in months_spanning(np.datetime64(first_day), np.datetime64(stop))
    ]


def fetch_archive(
    settings: Settings, first_day: date, last_day: date, now: datetime, is_asked: bool = True
) -> list[AqdrError]:
    """Take in what the archive captured on these days and the store does not have yet.

    Returns the faults that should fail a backfill. Only an `UnreachableError` is worth another try.
    Having no EPD document is one only if the days were asked for, and not just past the end.
    """
    store = open_store(settings)
    days = {first_day + n * _ONE_DAY for n in range((last_day - first_day).days + 1)}
    with Client(settings) as client:
        fetcher = Fetcher(store, Archive(client, settings), now)
        for feed in FEEDS:
            fetcher.fetch(feed, days)
            if absent := sorted(fetcher.days_lacking(feed, days)):
                span = f"{len(absent)} of the days from {absent[0]} to {absent[-1]}"
                log.warning("The archive has no %s data for %s.", feed.name, span)
    faults: list[AqdrError] = [
        UnreachableError(f"The archive did not deliver {name}. Try again later.")
        for name in fetcher.undelivered
    ]
    if is_asked and not faults and fetcher.days_lacking(EPD, days) == days:
        faults.append(
            InputError(
                f"The archive lists no EPD document for {first_day:%Y-%m}. "
                "Download it from EPD's EPIC site, and use `aqdr import`."
            )
        )
    return faults


def raise_faults(faults: list[AqdrError]) -> None:
    """As one error, of the first's kind."""
    if faults:
        raise type(faults[0])("\n".join(map(str, faults)))


def _check_order(first_day: date, last_day: date) -> None:
    if last_day < first_day:
        raise InputError(f"The end, {last_day}, is before the start, {first_day}.")

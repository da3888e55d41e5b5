"""Move bundles from the historical archive to the store, each of them once."""

import logging
from datetime import date, datetime
from functools import cache

import numpy as np

from aqdr_tasks.core.errors import InputError, NotFoundError
from aqdr_tasks.hongkong.clock import month_of, wall_clock
from aqdr_tasks.hongkong.documents import Document, Source
from aqdr_tasks.hongkong.feeds import Feed
from aqdr_tasks.hongkong.sources.archive import Archive, Holding, days_among, split_by_day
from aqdr_tasks.pipeline.ingest import intake
from aqdr_tasks.store import Store

log = logging.getLogger(__name__)


class Fetcher:
    """The raw store is its only memory, so it carries on from wherever any run stopped."""

    def __init__(self, store: Store, archive: Archive, now: datetime) -> None:
        self._store = store
        self._archive = archive
        self._now = wall_clock(now)
        self._held = cache(store.raw.bundle_names)
        self.undelivered: list[str] = []  # listed, but gone or broken; tried again next time

    def days_lacking(self, feed: Feed, days: set[date]) -> set[date]:
        return days.intersection(*(self._lacking(feed, url, days) for url in feed.catalogued))

    def fetch(self, feed: Feed, days: set[date], *, is_repair: bool = False) -> int:
        """Take in each holding that adds one of these days, and count them.

        A repair waits for the archive's bundles. It takes no other day from a month's, since that
        would revise settled rows.
        """
        count = 0
        for address in feed.catalogued:
            if not (wanted := self._lacking(feed, address, days)):
                continue
            for holding in self._archive.holdings(feed, address, min(wanted), max(wanted)):
                is_useful = holding.days & wanted and not (is_repair and holding.snapshots)
                if is_useful and self._take_in(holding, wanted if is_repair else holding.days):
                    wanted -= holding.days
                    count += 1
        return count

    def _lacking(self, feed: Feed, address: str, days: set[date]) -> set[date]:
        months = {np.datetime64(day, "M") for day in days}
        return days - days_among(set().union(*map(self._held, months)), feed, address, days)

    def _take_in(self, holding: Holding, days: set[date]) -> bool:
        """False if the archive does not deliver it, which must not bar the way to later months."""
        try:
            reply = self._archive.download(holding)
            parts = list(split_by_day(holding, reply.body, days))
        except (NotFoundError, InputError) as error:
            log.warning("The archive lists %s. %s", holding.name, error)
            self.undelivered.append(holding.name)
            return False
        for part, body in parts:
            document = Document(Source.ARCHIVE, part.name, body, self._now, reply.is_simulated)
            intake.receive(self._store, document)
            parsed = intake.parse_leniently(document)
            for remark in intake.remarks(document.name, parsed):
                log.warning("%s", remark)
            intake.absorb(self._store, [(document, parsed)])
            self._held(month_of(part.period)).add(part.name)
        return True

"""Move bundles from the historical archive to the store, each of them once."""

import io
import logging
from datetime import date, datetime
from zipfile import is_zipfile

from aqdr_tasks.model.documents import Document, Source
from aqdr_tasks.model.errors import NotFoundError, UnreachableError
from aqdr_tasks.model.feeds import Feed
from aqdr_tasks.model.hours import wall_clock
from aqdr_tasks.pipeline import intake
from aqdr_tasks.sources.archive import Archive, Holding, days_held
from aqdr_tasks.store import Store

log = logging.getLogger(__name__)


class Fetcher:
    """The raw store is its only memory, so it carries on from wherever any run stopped."""

    def __init__(self, store: Store, archive: Archive, now: datetime) -> None:
        self._store = store
        self._archive = archive
        self._now = wall_clock(now)
        self._held = store.raw.bundle_names()

    def days_held(self, feed: Feed) -> set[date]:
        return {day for address in feed.catalogued for day in days_held(self._held, feed, address)}

    def fetch(self, feed: Feed, days: set[date], *, bundled_only: bool = False) -> int:
        """Take in each holding that adds one of these days, and count them."""
        count = 0
        for address in feed.catalogued:
            wanted = days - days_held(self._held, feed, address)
            if not wanted:
                continue
            for holding in self._archive.holdings(feed, address, min(wanted), max(wanted)):
                if holding.days & wanted and not (bundled_only and holding.snapshots):
                    try:
                        self._take_in(holding)
                    except NotFoundError:  # it must not bar the way to later months
                        log.warning("The archive lists %s but does not have it.", holding.name)
                        continue
                    wanted -= holding.days
                    count += 1
        return count

    def _take_in(self, holding: Holding) -> None:
        reply = self._archive.download(holding)
        document = Document(Source.ARCHIVE, holding.name, reply.body, self._now, reply.is_simulated)
        if not is_zipfile(io.BytesIO(reply.body)):  # not kept, so the next try downloads it again
            raise UnreachableError(f"The archive's {holding.name} is cut short or is no zip file.")
        intake.receive(self._store, document)
        parsed = intake.parse_leniently(document)
        for remark in intake.remarks(document.name, parsed):
            log.warning("%s", remark)
        intake.absorb(self._store, [(document, parsed)])
        self._held.add(holding.name)

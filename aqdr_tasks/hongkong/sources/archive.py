"""The DATA.GOV.HK historical archive: what it holds of a feed, and fetching it."""

import io
import json
import re
import time
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from aqdr_tasks.config.addresses import below, redact
from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import InputError, NotFoundError, UnreachableError
from aqdr_tasks.hongkong.clock import MONTH, day_of, month_of
from aqdr_tasks.hongkong.feeds import Feed
from aqdr_tasks.hongkong.sources.bundles import Bundle
from aqdr_tasks.hongkong.sources.http import Client, Reply
from aqdr_tasks.hongkong.sources.parsing import MAX_FEED_BYTES

MAX_LISTING_BYTES = 10_000_000
MAX_BUNDLE_BYTES = 200_000_000  # a month of EPD documents zips to about 7 MB


@dataclass(frozen=True)
class Holding:
    """A month or a day of one feed, under one of its catalogued addresses."""

    feed: Feed
    address: str
    period: np.datetime64
    snapshots: tuple[str, ...] = ()  # set for a day that the archive has not bundled

    @property
    def name(self) -> str:
        scheme = self.address.partition(":")[0]
        return f"{month_of(self.period)}/{self.feed.name}-{self.period}-{scheme}.zip"

    @property
    def days(self) -> set[date]:
        stop = self.period + (MONTH if self.period.dtype == "M8[M]" else np.timedelta64(1, "D"))
        return set(np.arange(day_of(self.period), day_of(stop)).tolist())


def days_among(names: set[str], feed: Feed, address: str, days: set[date]) -> set[date]:
    """Those of the days that a holding of one of these names covers."""
    return {
        day
        for day in days
        for unit in ("M", "D")
        if Holding(feed, address, np.datetime64(day, unit)).name in names
    }


def split_by_day(holding: Holding, body: bytes, days: set[date]) -> Iterator[tuple[Holding, bytes]]:
    """A bundle whole if all its days are wanted, and otherwise one for each day that is."""
    if holding.days <= days:
        yield holding, body
        return
    bundle = Bundle(holding.name, body)
    for day in sorted(holding.days & days):
        members = {}
        for member in bundle.members:
            if (name := member.filename.rpartition("/")[2]).startswith(f"{day:%Y%m%d}"):
                with suppress(InputError):  # a damaged member costs only itself
                    members[name] = bundle.read(member)
        yield replace(holding, period=np.datetime64(day)), _zip(members)


def _zip(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, body in members.items():
            bundle.writestr(name, body)
    return buffer.getvalue()


class Archive:
    """One call at a time, with a pause between calls."""

    def __init__(self, client: Client, settings: Settings) -> None:
        self._client = client
        self._settings = settings
        self._next_call = 0.0

    def holdings(self, feed: Feed, address: str, first: date, last: date) -> list[Holding]:
        """Bundles that touch these days, months first, then the days that have none."""
        periods, snapshots = self._list(address, first, last)
        bundles = [Holding(feed, address, period) for period in periods]
        bundles.sort(key=lambda bundle: (-len(bundle.days), bundle.name))
        bundled = {day for bundle in bundles for day in bundle.days}
        loose = defaultdict(list)
        for stamp in sorted(snapshots):
            if (day := date.fromisoformat(stamp[:8])) not in bundled:
                loose[day].append(stamp)
        return bundles + [
            Holding(feed, address, np.datetime64(day), tuple(stamps))
            for day, stamps in loose.items()
        ]

    def download(self, holding: Holding) -> Reply:
        """The holding as a zip file. Raises `NotFoundError` if the archive has none to give."""
        if holding.snapshots:
            return self._bundle_snapshots(holding)
        stamp = f"{min(holding.days):%Y%m%d}"
        reply = self._call("get-file", MAX_BUNDLE_BYTES, url=holding.address, time=stamp)
        if not zipfile.is_zipfile(io.BytesIO(reply.body)):
            raise NotFoundError("What it sent is cut short or is no zip file.")
        return reply

    def _bundle_snapshots(self, holding: Holding) -> Reply:
        replies = {}
        for stamp in holding.snapshots:
            with suppress(NotFoundError):
                replies[stamp] = self._call(
                    "get-file", MAX_FEED_BYTES, url=holding.address, time=stamp
                )
        if not replies:
            raise NotFoundError("It has none of the snapshots that it lists.")
        members = {f"{stamp}-{holding.feed.file_name}": one.body for stamp, one in replies.items()}
        return Reply(_zip(members), any(reply.is_simulated for reply in replies.values()))

    def _list(self, address: str, first: date, last: date) -> tuple[list[np.datetime64], set[str]]:
        span = {"start": f"{first:%Y%m%d}", "end": f"{last:%Y%m%d}"}
        reply = self._call("list-file-versions", MAX_LISTING_BYTES, url=address, **span)
        try:
            listing = json.loads(reply.body)
            snapshots = listing["timestamps"] or []
            is_cut = len(snapshots) < int(listing.get("version-count", 0))
            periods = [
                np.datetime64(date.fromisoformat(item["timestamp"][:8])).astype(
                    {"M": "M8[M]", "D": "M8[D]"}[item["period"]]
                )
                for item in listing.get("data-files") or []
            ]
            for stamp in snapshots:
                date.fromisoformat(re.sub(r"-\d{4}$", "", stamp))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise UnreachableError(
                f"{redact(self._settings.archive_url)} gave a listing that is not the archive's "
                "JSON. Check AQDR_ARCHIVE_URL."
            ) from None
        if not is_cut or first == last:
            return periods, set(snapshots)
        # The archive stops at 10,000 stamps without saying so.
        middle = first + (last - first) // 2
        early = self._list(address, first, middle)
        late = self._list(address, middle + timedelta(1), last)
        return early[0] + late[0], early[1] | late[1]

    def _call(self, verb: str, max_bytes: int, **query: str) -> Reply:
        time.sleep(max(0, self._next_call - time.monotonic()))
        self._next_call = time.monotonic() + self._settings.archive_pause_seconds
        return self._client.get(below(self._settings.archive_url, verb), max_bytes, query)

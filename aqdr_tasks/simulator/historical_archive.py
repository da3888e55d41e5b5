"""DATA.GOV.HK's historical archive of the simulated feeds, with the quirks its users report.

Every quirk adds a member and none replaces one, so the archive holds exactly what was live.
"""

import io
import zipfile
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import quote

import numpy as np

from aqdr_tasks.core.version import SIMULATED_MARK
from aqdr_tasks.hongkong.clock import DAY, MONTH, day_of, month_of
from aqdr_tasks.hongkong.feeds import EPD, FEEDS, Feed
from aqdr_tasks.simulator.monitoring import Network, Times

LISTING_LIMIT = 10_000
CAPTURE_DELAY = np.timedelta64(11, "m")  # which puts the 23:50 reading into the next day's bundle
HTTPS_SINCE = np.datetime64("2022-06-15")  # invented: EPD's address changed between 2019 and 2025
_ALWAYS, _NEVER = np.datetime64("1970-01-01"), np.datetime64("2200-01-01")
_HKO_SINCE = {
    "temperature": np.datetime64("2020-06-30"),
    "humidity": np.datetime64("2020-06-30"),
    "pressure": np.datetime64("2021-06-01"),
    "wind": np.datetime64("2021-06-01"),
}
_MINUTE = np.timedelta64(1, "m")


@dataclass(frozen=True)
class Resource:
    """The feed behind a catalogued address, and the days on which the archive captured it."""

    feed: Feed
    since: np.datetime64
    until: np.datetime64 = _NEVER


def _catalogue() -> dict[str, Resource]:
    current, older = EPD.catalogued
    return {
        older: Resource(EPD, _ALWAYS, HTTPS_SINCE),
        current: Resource(EPD, HTTPS_SINCE),
        **{f.catalogued[0]: Resource(f, _HKO_SINCE[f.name]) for f in FEEDS if f is not EPD},
    }


CATALOGUE = _catalogue()


def captures(network: Network, address: str, start: np.datetime64, stop: np.datetime64) -> Times:
    """The minutes at which the archive captured an address. An unknown one has none."""
    if (resource := CATALOGUE.get(address)) is None:
        return np.array([], "M8[m]")
    times = network.stamps(resource.feed.name) + CAPTURE_DELAY
    return times[(times >= max(start, resource.since)) & (times < min(stop, resource.until))]


def period_of(day: np.datetime64, today: np.datetime64) -> np.datetime64:
    """The bundle that holds a day: its month once that has ended, until then the day itself."""
    return month_of(day) if month_of(day) < month_of(today) else day


def listing(
    network: Network, address: str, first: np.datetime64, last: np.datetime64, today: np.datetime64
) -> dict[str, Any]:
    """The reply to `list-file-versions`. Sizes are nominal, so that no bundle has to be built."""
    times = captures(network, address, first, last + DAY)
    member_bytes = 98_000 if address.endswith(".xml") else 1_200
    bundles = []
    for period in dict.fromkeys(period_of(day, today) for day in np.unique(times.astype("M8[D]"))):
        count = len(captures(network, address, period, period + 1))
        bundles.append(
            {
                "timestamp": f"{day_of(period).item():%Y%m%d}",
                "period": np.datetime_data(period.dtype)[0],
                "size": count * member_bytes // 10,
                "resource_file_count": count,
            }
        )
    return {
        "version-count": len(times),
        "total-size": len(times) * member_bytes,
        "timestamps": [_minute_label(time) for time in times[:LISTING_LIMIT]],
        "data-files": bundles,
        "data-dictionary-dates": [],
        "schema-dates": [],
    }


def snapshot(network: Network, address: str, captured: np.datetime64) -> bytes:
    feed = CATALOGUE[address].feed
    return next(network.documents(feed.name, np.array([captured - CAPTURE_DELAY])))


@lru_cache(maxsize=16)
def bundle(network: Network, address: str, start: np.datetime64, stop: np.datetime64) -> bytes:
    """The zip of what was captured in a day or a month."""
    feed = CATALOGUE[address].feed
    times = captures(network, address, start, stop)
    members = list(zip(times, network.documents(feed.name, times - CAPTURE_DELAY), strict=True))
    time, body = members[len(members) // 2]
    members += [(time, body), (time + _MINUTE, body)]  # the same name twice; the same bytes twice
    if feed is EPD:
        members.append((time + 2 * _MINUTE, body[: len(body) // 2]))
    if feed.name == "pressure":
        stale = max(time - 304 * DAY, network.stamps(feed.name)[0] + CAPTURE_DELAY)
        members.append((time + 2 * _MINUTE, snapshot(network, address, stale)))

    folder = quote(address, safe="")
    files = [(f"{_minute_label(time)}-{feed.file_name}", body) for time, body in members]
    files += [(f"{_minute_label(start)}-data-dictionary.pdf", b"%PDF-1.4\n%%EOF\n"), ("", b"")]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = SIMULATED_MARK
        for name, body in sorted(files, key=lambda file: file[0]):
            # A ZipInfo of its own keeps the clock out of the bytes.
            archive.writestr(zipfile.ZipInfo(f"{folder}/{name}"), body, zipfile.ZIP_DEFLATED, 1)
            archive.NameToInfo.clear()  # or zipfile warns of the name that repeats
    return buffer.getvalue()


def month_bundles(network: Network, month: np.datetime64) -> dict[str, bytes]:
    """Every monthly bundle that the archive has for a month, by catalogued address."""
    return {
        address: bundle(network, address, month, month + MONTH)
        for address in CATALOGUE
        if len(captures(network, address, month, month + MONTH))
    }


def _minute_label(time: np.datetime64) -> str:
    return f"{time.astype('M8[m]').item():%Y%m%d-%H%M}"

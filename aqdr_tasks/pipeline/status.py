"""Is the data fresh and complete, and should someone look?"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import DamagedError
from aqdr_tasks.hongkong.clock import DAY, HKT, HOUR, moment_of, wall_clock
from aqdr_tasks.hongkong.feeds import EPD, FEEDS, Feed
from aqdr_tasks.hongkong.observed import KINDS
from aqdr_tasks.store import Store, open_store
from aqdr_tasks.store.state import is_from_other_version

HKO_GRACE = np.timedelta64(30, "m")  # a poll or two lost is routine, and repaired later
EMPTY_DAYS = 7
SOLVER_ALERT_DAYS = 3  # older trouble stays on record in runs/, but wakes nobody


class AlertKind(StrEnum):
    UNREACHABLE = "unreachable"
    STALE = "stale"
    MALFORMED = "malformed"
    UNKNOWN_STATION = "unknown_station"
    SOLVER = "solver"
    UNPUBLISHED = "unpublished"
    DAMAGED = "damaged"
    NOT_FETCHED = "not_fetched"


@dataclass(frozen=True)
class Alert:
    kind: AlertKind
    subject: str  # a feed's name, or "store"
    message: str


@dataclass(frozen=True)
class FeedStatus:
    feed: str
    state: str  # ok, unreachable, malformed or stale
    polled: datetime
    newest: datetime | None


@dataclass(frozen=True)
class Status:
    data_dir: str
    is_simulated: bool
    checked_at: datetime
    newest_hour: datetime | None  # the start of the newest published hour
    feeds: list[FeedStatus]
    last_day: dict[str, int]  # rows by status, over the newest 24 published hours
    empty_hours: int  # of the newest week, with no value at any station
    stations_down: list[str]  # with no measurement in the newest hour; routine
    outdated_months: list[str]  # made by another version of aqdr; `aqdr rebuild` redoes them
    alerts: list[Alert]

    @property
    def needs_attention(self) -> bool:
        return bool(self.alerts)


def check_status(settings: Settings, now: datetime) -> Status:
    """Judge by the newest reading, since a frozen feed still answers. Writes nothing."""
    store = open_store(settings)
    catalog = store.catalog()
    polls, months = store.feed_ledger.read(), store.month_ledger.read()
    alerts = [Alert(AlertKind.DAMAGED, "store", str(error)) for error in catalog.damaged.values()]
    alerts += [
        Alert(AlertKind.DAMAGED, "store", f"{place} could not be read, and was set aside.")
        for place in store.raw.damaged()
    ]
    rows = None
    try:
        rows = _newest_week(store)
        for kind, month in product(KINDS, catalog.months[-2:]):  # damage may leave no other trace
            if (kind, month) not in catalog.damaged:
                store.observations.read(kind, month)
    except DamagedError as error:
        alerts.append(Alert(AlertKind.DAMAGED, "store", str(error)))

    observed = None if catalog.newest_hour is None else catalog.newest_hour + HOUR
    published = None if rows is None else pc.max(rows["hour_start"]).as_py().astimezone(HKT)
    feeds = []
    for feed in FEEDS:
        poll = polls.get(feed.name)
        newest = (poll and poll["newest"]) or (observed if feed is EPD else None)
        found = list(_feed_alerts(feed, poll or {}, now))
        if (poll or feed is EPD) and (newest is None or is_stale(newest, now, settings)):
            found.append(Alert(AlertKind.STALE, feed.name, _describe_age(newest, now)))
        alerts += found
        if poll:
            is_frozen = poll["state"] == "ok" and any(a.kind is AlertKind.STALE for a in found)
            state = AlertKind.STALE.value if is_frozen else poll["state"]
            newest_moment = None if newest is None else moment_of(np.datetime64(newest))
            polled = moment_of(np.datetime64(poll["polled"]))
            feeds.append(FeedStatus(feed.name, state, polled, newest_moment))

    if observed is not None:
        alerts += _publishing_alerts(months, observed, published, settings)
    empty, unfetched = _empty_hours(rows)
    if len(unfetched) and feeds:
        first, last = unfetched[[0, -1]].astype("M8[D]")
        message = (
            f"{len(unfetched)} hours from {moment_of(unfetched[0]):%Y-%m-%d %H:%M} HKT were never "
            f"fetched, and are empty at every station. Run `aqdr backfill --start {first} --end "
            f"{last}`; the archive has a day on the next."
        )
        alerts.append(Alert(AlertKind.NOT_FETCHED, EPD.name, message))
    return Status(
        data_dir=store.location,
        is_simulated=store.is_simulated,
        checked_at=moment_of(wall_clock(now)),
        newest_hour=published,
        feeds=feeds,
        last_day=_count_statuses(rows),
        empty_hours=len(empty),
        stations_down=_stations_down(rows),
        outdated_months=[m for m, entry in months.items() if is_from_other_version(entry)],
        alerts=alerts,
    )


def is_stale(newest: str | np.datetime64, now: datetime, settings: Settings) -> bool:
    return bool((wall_clock(now) - np.datetime64(newest)) / HOUR > settings.stale_after_hours)


def _describe_age(newest: str | np.datetime64 | None, now: datetime) -> str:
    if newest is None:
        return "No reading has been stored yet."
    time = np.datetime64(newest)
    hours = (wall_clock(now) - time) / HOUR
    return f"The newest reading is {hours:,.1f} hours old ({moment_of(time):%Y-%m-%d %H:%M} HKT)."


def _feed_alerts(feed: Feed, poll: dict[str, Any], now: datetime) -> Iterator[Alert]:
    is_recent = poll.get("newest") and wall_clock(now) - np.datetime64(poll["newest"]) <= HKO_GRACE
    is_blip = feed is not EPD and is_recent and poll["state"] != "ok"
    if poll.get("detail") and not is_blip:
        kind = AlertKind.UNREACHABLE if poll["state"] == "unreachable" else AlertKind.MALFORMED
        yield Alert(kind, feed.name, poll["detail"])
    for station in poll.get("unknown_stations", []):
        message = f"{station!r} is not a known station. It is kept in the raw store only."
        yield Alert(AlertKind.UNKNOWN_STATION, feed.name, message)


def _publishing_alerts(
    months: dict[str, Any], observed: np.datetime64, published: datetime | None, settings: Settings
) -> Iterator[Alert]:
    if published is None or is_stale(wall_clock(published) + HOUR, moment_of(observed), settings):
        message = f"Readings up to {moment_of(observed):%Y-%m-%d %H:%M} HKT are not published yet."
        yield Alert(AlertKind.UNPUBLISHED, "store", message)
    since = str((observed - SOLVER_ALERT_DAYS * DAY).astype("M8[D]"))
    for entry in months.values():
        for note in entry.get("notes", []):
            if note >= since:  # a note starts with its day
                yield Alert(AlertKind.SOLVER, "store", note)


def _newest_week(store: Store) -> pa.Table | None:
    columns = ["station", "hour_start", "status", "reason"]
    months = store.published.months("hourly")[-2:]
    parts = [store.published.read("hourly", month, columns) for month in months]
    if not sum(part.num_rows for part in parts):
        return None
    rows = pa.concat_tables(parts)
    starts = rows["hour_start"].to_numpy()
    return rows.filter(starts > starts.max() - EMPTY_DAYS * DAY)


def _empty_hours(rows: pa.Table | None) -> tuple[np.ndarray, np.ndarray]:
    """The Hong Kong hours with no value anywhere, and those of them that were never fetched."""

    def hours_where(condition: pc.Expression) -> np.ndarray:
        starts = [] if rows is None else rows.filter(condition)["hour_start"].to_numpy() + 8 * HOUR
        return np.unique(np.array(starts, "M8[h]"))

    is_missing = pc.field("status") == "missing"
    empty = np.setdiff1d(hours_where(is_missing), hours_where(~is_missing))
    return empty, np.intersect1d(
        empty, hours_where(pc.starts_with(pc.field("reason"), "not_fetched"))
    )


def _count_statuses(rows: pa.Table | None) -> dict[str, int]:
    statuses = []
    if rows is not None:
        starts = rows["hour_start"].to_numpy()
        statuses = rows["status"].filter(starts > starts.max() - DAY).to_pylist()
    return {status: statuses.count(status) for status in ("measured", "imputed", "missing")}


def _stations_down(rows: pa.Table | None) -> list[str]:
    if rows is None:
        return []
    newest = rows.filter(pc.equal(rows["hour_start"], pc.max(rows["hour_start"]))).to_pylist()
    measuring = {row["station"] for row in newest if row["status"] == "measured"}
    return sorted({row["station"] for row in newest} - measuring)

"""Bring the published tables up to date with the observations, in the manner of `make`."""

import logging
from dataclasses import dataclass, field
from datetime import date
from functools import cache, partial

import numpy as np

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import DamagedError
from aqdr_tasks.core.version import CODE_VERSION
from aqdr_tasks.hongkong.clock import MONTH, day_of, month_of, months_spanning
from aqdr_tasks.pipeline.publish.history import History
from aqdr_tasks.pipeline.publish.months import MonthBuilder
from aqdr_tasks.pipeline.publish.spans import MEASUREMENTS_SETTLE_AFTER
from aqdr_tasks.products.station_list import stations_table
from aqdr_tasks.store import Store, open_store
from aqdr_tasks.store.blobs import ConflictError, retry_on_conflict
from aqdr_tasks.store.catalog import Catalog
from aqdr_tasks.store.published import partition
from aqdr_tasks.store.state import is_from_other_version

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Published:
    partitions: list[str] = field(default_factory=list)  # those that changed
    notes: list[str] = field(default_factory=list)  # solver trouble


def publish(
    settings: Settings, redo: tuple[date, date] | None = None, only: bool = False
) -> Published:
    """Publish each month whose observations or files have changed, and the months of `redo`.

    A month keeps the settings that it was published with, unless it is in `redo` or its own
    observations have changed. With `only`, no other month is touched. Safe to repeat, to kill and
    to race.
    """
    store = open_store(settings)
    publisher = _Publisher(store, settings)
    asked = months_spanning(*map(np.datetime64, redo)) if redo else []
    due = [
        month
        for month in publisher.months()
        if month in asked or (not only and publisher.is_out_of_date(month))
    ]
    damage = None
    for done, month in enumerate(reversed(due)):  # the newest hours matter most
        if len(due) > 2:
            log.info("Publishing %s (%d of %d)", month, done + 1, len(due))
        try:
            publisher.publish_month(month, is_asked=month in asked)
        except DamagedError as error:
            damage = error
    if due:
        store.published.write_stations(stations_table())
    if damage:
        raise damage
    return Published(sorted(publisher.changed), publisher.notes)


class _Publisher:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._history = History(store, save_catalog=True)
        self._builder = cache(partial(MonthBuilder, self._history, store.cache))
        self._ledger = store.month_ledger.read()
        self._files = store.published.versions()
        self.changed: set[str] = set()
        self.notes: list[str] = []

    def months(self) -> list[np.datetime64]:
        published = {np.datetime64(month) for month in self._files}
        return sorted(published | _months_with_rows(self._history.catalog))

    def is_out_of_date(self, month: np.datetime64) -> bool:
        entry = self._ledger.get(str(month), {})
        if entry.get("files") != self._files.get(str(month), {}):
            return True
        try:
            if is_from_other_version(entry) and not self._has_unsettled_rows(month):
                return entry.get("own") != self._own_digest(month)  # else it waits for a rebuild
            return entry.get("made_from") != self._made_from(month)
        except DamagedError:
            return True

    @retry_on_conflict
    def publish_month(self, month: np.datetime64, is_asked: bool) -> None:
        # The files' versions are noted before the observations are read. Whoever published in
        # between then makes our write fail, so older rows cannot replace newer ones.
        before = self._store.published.versions_of(month)
        self._history.refresh()
        made_from, own = self._made_from(month), self._own_digest(month)
        has_news = self._ledger.get(str(month), {}).get("own", own) != own
        settings = self._settings if is_asked or has_news else self._published_settings(month)
        built = self._builder(settings).build(month)
        about = {"settings": settings.row_settings, "simulated": self._store.is_simulated}

        files = {}
        for table, rows in built.tables.items():
            expected = before.get(table)
            if version := self._store.published.write(table, month, rows, about, expected):
                files[table] = version
            if version != expected:
                self.changed.add(partition(table, month))

        self._history.refresh()
        if self._made_from(month) != made_from:
            raise ConflictError(f"The month {month}")
        entry = {"made_from": made_from, "own": own, "files": files, "notes": built.notes}
        entry["code_version"] = CODE_VERSION
        self._store.month_ledger.revise(lambda _: {str(month): entry})
        for note in built.notes:
            log.warning("%s", note)
        self.notes += built.notes

    def _has_unsettled_rows(self, month: np.datetime64) -> bool:
        newest = self._history.catalog.newest_hour
        return newest is not None and bool(month >= month_of(newest - MEASUREMENTS_SETTLE_AFTER))

    def _made_from(self, month: np.datetime64) -> str:
        return self._builder(self._settings).made_from(month)

    def _own_digest(self, month: np.datetime64) -> str:
        return self._history.catalog.digest(day_of(month), day_of(month + MONTH))

    def _published_settings(self, month: np.datetime64) -> Settings:
        return Settings.model_validate(
            dict(self._settings) | self._store.published.settings_of(month)
        )


def _months_with_rows(catalog: Catalog) -> set[np.datetime64]:
    """Months with observations, and the two after each, which an outage's rows can reach."""
    months = set(catalog.months)
    if catalog.newest_hour is not None:
        following = {month + ahead * MONTH for month in months for ahead in (1, 2)}
        months |= {month for month in following if month < month_of(catalog.newest_hour)}
    return months

"""The catalog: a digest of each day's observations.

Whatever is derived from observations is keyed by these digests, so a run can tell what is out of
date without reading years of data, and without trusting any earlier run to have finished.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.errors import DamagedError
from aqdr_tasks.hongkong.clock import DAY, HOUR, hour_of, months_spanning
from aqdr_tasks.hongkong.observed import KINDS, POLLUTANT, Kind, ObservedMonth
from aqdr_tasks.hongkong.readings import Origin
from aqdr_tasks.store.blobs import ConflictError
from aqdr_tasks.store.cache import Cache, fingerprint
from aqdr_tasks.store.observations import MonthKey, Observations


class Entry(TypedDict):
    version: str
    digests: list[str]  # per day; empty for a day with no readings
    has_numbers: list[bool]  # per day
    newest: str | None  # the end of the last slot with a number or a validated blank


@dataclass(frozen=True)
class Catalog:
    """The observations as they stood at one moment."""

    _observations: Observations
    _entries: dict[MonthKey, Entry]
    damaged: dict[MonthKey, DamagedError]

    @cached_property
    def months(self) -> list[np.datetime64]:
        return sorted({month for _, month in [*self._entries, *self.damaged]})

    @cached_property
    def newest_hour(self) -> np.datetime64 | None:
        """The newest hour that the network has reported."""
        ends = [entry["newest"] for entry in self._pollutants.values() if entry["newest"]]
        return hour_of(np.datetime64(max(ends))) - HOUR if ends else None

    @cached_property
    def days_with_data(self) -> NDArray[np.datetime64]:
        days = [
            month + np.flatnonzero(entry["has_numbers"]) * DAY
            for month, entry in self._pollutants.items()
        ]
        return np.concatenate([np.empty(0, "M8[D]"), *days])

    def digest(self, first_day: np.datetime64, stop_day: np.datetime64) -> str:
        """Stands for every observation from `first_day` up to `stop_day`."""
        for month in months_spanning(first_day, stop_day - DAY) if self.damaged else ():
            for kind in KINDS:
                if (kind, month) in self.damaged:
                    raise self.damaged[kind, month]
        days = range(int(first_day.astype(int)), int(stop_day.astype(int)))
        return fingerprint(first_day, ",".join([self._day_digests.get(day, "") for day in days]))

    def version(self, kind: Kind, month: np.datetime64) -> str | None:
        return entry["version"] if (entry := self._entries.get((kind, month))) else None

    def sheet(self, kind: Kind, month: np.datetime64) -> ObservedMonth:
        """The sheet that was catalogued. Raises `ConflictError` if it has changed since."""
        sheet, version = self._observations.read(kind, month)
        if version != self.version(kind, month):
            raise ConflictError(f"The sheet of {kind.name} for {month}")
        return sheet

    @cached_property
    def _pollutants(self) -> dict[np.datetime64, Entry]:
        return {month: entry for (kind, month), entry in self._entries.items() if kind is POLLUTANT}

    @cached_property
    def _day_digests(self) -> dict[int, str]:
        digests: dict[int, str] = {}
        for (_, month), entry in self._entries.items():
            for day, digest in enumerate(entry["digests"], int(month.astype("M8[D]").astype(int))):
                digests[day] = digests.get(day, "") + digest
        return digests


def take_catalog(observations: Observations, cache: Cache, *, save: bool) -> Catalog:
    """List the sheets, and read only those that have changed since they were last catalogued."""
    known: dict[str, Entry] = cache.get_json("catalog") or {}
    entries, damaged = {}, {}
    for (kind, month), version in observations.versions().items():
        entry = known.get(f"{kind.name}/{month}")
        try:
            if entry is None or entry["version"] != version:
                entry = _describe(*observations.read(kind, month))
            entries[kind, month] = entry
        except DamagedError as error:
            damaged[kind, month] = error
    current = {f"{kind.name}/{month}": entry for (kind, month), entry in entries.items()}
    if save and current != known:
        cache.put_json("catalog", current)
    return Catalog(observations, entries, damaged)


def _describe(sheet: ObservedMonth, version: str | None) -> Entry:
    names = np.array([" ".join(sheet.kind.series[row]) for row in sheet.rows], "S40")
    slots_per_day = 24 * sheet.kind.slots_per_hour
    digests, has_numbers = [], []
    states = sheet.origins + np.int8(len(Origin)) * (sheet.is_withdrawn | sheet.is_invalid)
    for first in range(0, sheet.values.shape[1], slots_per_day):
        day = slice(first, first + slots_per_day)
        is_listed = sheet.origins[:, day].any(axis=1)
        values, origins = sheet.values[is_listed, day], states[is_listed, day]
        content = names[is_listed].tobytes() + values.tobytes() + origins.tobytes()
        digests.append(hashlib.sha256(content).hexdigest()[:12] if content else "")
        has_numbers.append(not np.isnan(values).all())
    is_reported = ~np.isnan(sheet.values) | (sheet.origins == Origin.VALIDATED)
    reported = sheet.slot_ends[is_reported.any(axis=0)]
    newest = str(reported[-1]) if len(reported) else None
    return Entry(version=version or "", digests=digests, has_numbers=has_numbers, newest=newest)

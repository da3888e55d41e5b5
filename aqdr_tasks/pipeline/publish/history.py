"""Stored observations, laid out hour by hour."""

from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.hongkong.alignment import hourly_means
from aqdr_tasks.hongkong.clock import DAY, HOUR, day_of, hour_of, hours_between, months_spanning
from aqdr_tasks.hongkong.observed import POLLUTANT, WEATHER
from aqdr_tasks.hongkong.panels import NETWORK, with_values
from aqdr_tasks.hongkong.stations import (
    POLLUTANT_SERIES,
)
from aqdr_tasks.impute.screening import screen
from aqdr_tasks.store import Store, open_store
from aqdr_tasks.store.blobs import retry_on_conflict
from aqdr_tasks.store.catalog import Catalog

_REMEMBERED_MONTHS = 16  # more than one model's history


@dataclass(frozen=True)
class Observed:
    panel: Panel  # all of `POLLUTANT_SERIES` as reported, then the weather series that have data
    is_invalid: Mask  # shaped like the panel
    origins: NDArray[np.int8]  # hours × `POLLUTANT_SERIES`
    is_withdrawn: Mask


class History:
    """Any span of the stored observations, as of the last `refresh`."""

    def __init__(self, store: Store, *, save_catalog: bool = False) -> None:
        self._store = store
        self._save_catalog = save_catalog
        # The version is part of each key, so a sheet that has changed is read again.
        self._pollutant_month = lru_cache(_REMEMBERED_MONTHS)(self._read_pollutants)
        self._weather_month = lru_cache(_REMEMBERED_MONTHS)(self._read_weather)
        self.refresh()

    def refresh(self) -> None:
        self.catalog: Catalog = self._store.catalog(save=self._save_catalog)

    def read(self, first: np.datetime64, stop: np.datetime64, use_weather: bool) -> Observed:
        months, rows = _cover(first, stop)
        parts = [self._pollutant_month(m, self.catalog.version(POLLUTANT, m)) for m in months]
        reported, origins, is_withdrawn, is_invalid = (
            np.concatenate(arrays)[rows] for arrays in zip(*parts, strict=True)
        )
        weather = self.weather(first, stop)
        has_data = ~np.isnan(weather).all(axis=0) & use_weather
        values = np.hstack([reported, weather[:, has_data]])
        shown = NETWORK.columns(np.r_[np.ones(len(POLLUTANT_SERIES), bool), has_data])
        is_invalid = np.pad(is_invalid, [(0, 0), (0, has_data.sum())])
        return Observed(with_values(shown, first, values), is_invalid, origins, is_withdrawn)

    def weather(self, first: np.datetime64, stop: np.datetime64) -> Floats:
        """Hours × `WEATHER_SERIES`."""
        months, rows = _cover(first, stop)
        parts = [self._weather_month(m, self.catalog.version(WEATHER, m)) for m in months]
        return np.concatenate(parts)[rows]

    def _read_pollutants(
        self, month: np.datetime64, _version: str | None
    ) -> tuple[np.ndarray, ...]:
        sheet = self.catalog.sheet(POLLUTANT, month).on_rows(np.arange(len(POLLUTANT_SERIES)))
        reported = np.where(sheet.is_withdrawn, np.nan, sheet.values)
        return reported.T, sheet.origins.T, sheet.is_withdrawn.T, sheet.is_invalid.T

    def _read_weather(self, month: np.datetime64, _version: str | None) -> Floats:
        return hourly_means(self.catalog.sheet(WEATHER, month))


@retry_on_conflict
def stored_panel(
    settings: Settings, first_day: date | None = None, last_day: date | None = None
) -> Panel:
    """The trusted measurements and the weather of these days; by default, the newest year."""
    store = open_store(settings)
    history = History(store)
    newest = history.catalog.newest_hour
    if newest is None:
        raise InputError(
            f"{store.location} holds no measurements. Run `aqdr run` or `aqdr import`."
        )
    stop = min(newest + HOUR, np.datetime64(last_day or date.max) + DAY)
    first = np.datetime64(first_day) if first_day else day_of(stop - HOUR) - 364 * DAY
    days = history.catalog.days_with_data
    days = days[(days >= first) & (days < stop)]
    if not len(days):
        raise InputError(f"{store.location} holds no measurements on those days.")
    observed = history.read(days[0], min(stop, days[-1] + DAY), settings.use_weather)
    panel = replace(observed.panel, values=screen(observed.panel, observed.is_invalid).trusted)
    return panel.columns(panel.has_data)


def _cover(first: np.datetime64, stop: np.datetime64) -> tuple[list[np.datetime64], slice]:
    """The months that a span touches, and its rows once they are laid end to end."""
    months = months_spanning(first, hour_of(stop) - HOUR)
    return months, slice(hours_between(months[0], first), hours_between(months[0], stop))

"""Stored observations, checked and laid out hour by hour."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.model.cells import Flag
from aqdr_tasks.model.errors import InputError
from aqdr_tasks.model.hours import DAY, HOUR, day_of, hour_of, hours_between, months_spanning
from aqdr_tasks.model.panel import Floats, Mask, Panel
from aqdr_tasks.model.readings import Origin
from aqdr_tasks.model.settings import Settings
from aqdr_tasks.model.sheet import POLLUTANT, WEATHER
from aqdr_tasks.model.stations import POLLUTANT_SERIES, POLLUTANTS, SERIES, WEATHER_VARIABLES
from aqdr_tasks.prepare.align import EPD_POSITIONS, HKO_POSITIONS, cp_weights
from aqdr_tasks.prepare.checks import check
from aqdr_tasks.prepare.weather import hourly_means
from aqdr_tasks.store import Store, open_store
from aqdr_tasks.store.blobs import retry_on_conflict
from aqdr_tasks.store.catalog import Catalog

_REMEMBERED_MONTHS = 16  # more than one model's history

_IS_POLLUTANT = np.arange(len(SERIES)) < len(POLLUTANT_SERIES)
_WEIGHTS = np.r_[
    np.ones(len(POLLUTANT_SERIES)),
    cp_weights(HKO_POSITIONS, EPD_POSITIONS).repeat(len(WEATHER_VARIABLES)),
]
_POSITIONS = np.r_[
    EPD_POSITIONS.repeat(len(POLLUTANTS), axis=0),
    HKO_POSITIONS.repeat(len(WEATHER_VARIABLES), axis=0),
]


@dataclass(frozen=True)
class Checked:
    """Hours × `POLLUTANT_SERIES`."""

    start: np.datetime64
    reported: Floats
    origins: NDArray[np.int8]
    measured: Floats
    flags: NDArray[np.uint8]

    def between(self, first: np.datetime64, stop: np.datetime64) -> "Checked":
        rows = slice(hours_between(self.start, first), hours_between(self.start, stop))
        return Checked(
            hour_of(first),
            self.reported[rows],
            self.origins[rows],
            self.measured[rows],
            self.flags[rows],
        )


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

    def pollutants(self, first: np.datetime64, stop: np.datetime64) -> Checked:
        months, rows = _cover(first, stop)
        parts = [self._pollutant_month(m, self.catalog.version(POLLUTANT, m)) for m in months]
        reported, origins = (np.concatenate(arrays)[rows] for arrays in zip(*parts, strict=True))
        measured, flags = check(reported, origins == Origin.VALIDATED)
        return Checked(hour_of(first), reported, origins, measured, flags)

    def weather(self, first: np.datetime64, stop: np.datetime64) -> Floats:
        """Hours × `WEATHER_SERIES`."""
        months, rows = _cover(first, stop)
        parts = [self._weather_month(m, self.catalog.version(WEATHER, m)) for m in months]
        return np.concatenate(parts)[rows]

    def panel(
        self, start: np.datetime64, measured: Floats, use_weather: bool, wanted: Sequence[int] = ()
    ) -> tuple[Panel, Mask]:
        """The recovery matrix, and which of `SERIES` it holds: those with data, or `wanted`."""
        values = np.full((len(measured), len(SERIES)), np.nan)
        values[:, _IS_POLLUTANT] = measured
        if use_weather:
            values[:, ~_IS_POLLUTANT] = self.weather(start, start + len(measured) * HOUR)
        keep = ~np.isnan(values).all(axis=0)
        keep[list(wanted)] = True
        panel = Panel(hour_of(start), SERIES, values, _IS_POLLUTANT, _WEIGHTS, _POSITIONS)
        return panel.columns(keep), keep

    def training_panel(self, first: np.datetime64, stop: np.datetime64, use_weather: bool) -> Panel:
        """A panel without the hours in which the whole feed was frozen, or before any data."""
        checked = self.pollutants(first, stop)
        is_frozen = (checked.flags & Flag.NETWORK_FROZEN.value).astype(bool)
        measured = np.where(is_frozen, np.nan, checked.measured)
        begins = int((~np.isnan(measured)).any(axis=1).argmax())
        return self.panel(checked.start + begins * HOUR, measured[begins:], use_weather)[0]

    def _read_pollutants(
        self, month: np.datetime64, _version: str | None
    ) -> tuple[Floats, NDArray[np.int8]]:
        sheet = self.catalog.sheet(POLLUTANT, month)
        reported = np.full((sheet.values.shape[1], len(POLLUTANT_SERIES)), np.nan)
        origins = np.zeros(reported.shape, np.int8)
        reported[:, sheet.rows], origins[:, sheet.rows] = sheet.values.T, sheet.origins.T
        return reported, origins

    def _read_weather(self, month: np.datetime64, _version: str | None) -> Floats:
        return hourly_means(self.catalog.sheet(WEATHER, month))


@retry_on_conflict
def stored_panel(
    settings: Settings, first_day: date | None = None, last_day: date | None = None
) -> Panel:
    """The accepted measurements and the weather of these days; by default, the newest year."""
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
    return history.training_panel(days[0], min(stop, days[-1] + DAY), settings.use_weather)


def _cover(first: np.datetime64, stop: np.datetime64) -> tuple[list[np.datetime64], slice]:
    """The months that a span touches, and its rows once they are laid end to end."""
    months = months_spanning(first, hour_of(stop) - HOUR)
    return months, slice(hours_between(months[0], first), hours_between(months[0], stop))

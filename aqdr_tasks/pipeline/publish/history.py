"""Stored observations, checked and laid out hour by hour."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.geography import cp_weights
from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.hongkong.alignment import EPD_POSITIONS, HKO_POSITIONS, hourly_means
from aqdr_tasks.hongkong.clock import DAY, HOUR, day_of, hour_of, hours_between, months_spanning
from aqdr_tasks.hongkong.observed import POLLUTANT, WEATHER
from aqdr_tasks.hongkong.readings import Origin
from aqdr_tasks.hongkong.stations import (
    LOCAL_VARIABLES,
    POLLUTANT_SERIES,
    POLLUTANTS,
    SERIES,
    WEATHER_VARIABLES,
)
from aqdr_tasks.impute.screening import LOOK_BACK_HOURS, screen
from aqdr_tasks.products.cells import Cause
from aqdr_tasks.store import Store, open_store
from aqdr_tasks.store.blobs import retry_on_conflict
from aqdr_tasks.store.catalog import Catalog

_REMEMBERED_MONTHS = 16  # more than one model's history

_IS_POLLUTANT = np.arange(len(SERIES)) < len(POLLUTANT_SERIES)
_VARIABLES = tuple(LOCAL_VARIABLES[series.variable] for series in SERIES)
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
    causes: NDArray[np.int8]  # of `Cause`, where there is no measurement
    measured: Floats
    trusted: Floats  # the measurements that may inform an estimate
    flags: NDArray[np.uint16]

    def between(self, first: np.datetime64, stop: np.datetime64) -> "Checked":
        rows = slice(hours_between(self.start, first), hours_between(self.start, stop))
        grids = (getattr(self, field.name)[rows] for field in fields(self)[1:])
        return Checked(hour_of(first), *grids)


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
        """Screened with the hours before `first`, but with none from `stop` on."""
        start = hour_of(first) - LOOK_BACK_HOURS * HOUR
        months, rows = _cover(start, stop)
        parts = [self._pollutant_month(m, self.catalog.version(POLLUTANT, m)) for m in months]
        reported, origins, is_withdrawn, is_invalid = (
            np.concatenate(arrays)[rows] for arrays in zip(*parts, strict=True)
        )
        monitors = _panel(start, np.empty((0, len(SERIES)))).columns(_IS_POLLUTANT)
        screened = screen(replace(monitors, values=reported), is_invalid)
        is_polled = np.isin(origins, (Origin.FEED, Origin.FEED_BLANK)).any(axis=1, keepdims=True)
        conditions = {
            Cause.REJECTED: ~np.isnan(reported),
            Cause.WITHDRAWN: is_withdrawn,
            Cause.VALIDATED_BLANK: origins == Origin.VALIDATED,
            Cause.NOT_FETCHED: (origins == Origin.NOTHING) & ~is_polled,
        }
        causes = np.select(list(conditions.values()), list(conditions), Cause.NOT_REPORTED)
        grids = causes.astype(np.int8), screened.measured, screened.trusted, screened.flags
        return Checked(start, reported, origins, *grids).between(first, stop)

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
        return _panel(start, values).columns(keep), keep

    def training_panel(self, first: np.datetime64, stop: np.datetime64, use_weather: bool) -> Panel:
        """A panel of the trusted measurements, from the first of them on."""
        checked = self.pollutants(first, stop)
        measured = checked.trusted
        begins = int((~np.isnan(measured)).any(axis=1).argmax())
        return self.panel(checked.start + begins * HOUR, measured[begins:], use_weather)[0]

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


def _panel(start: np.datetime64, values: Floats) -> Panel:
    return Panel(hour_of(start), SERIES, values, _VARIABLES, _IS_POLLUTANT, _WEIGHTS, _POSITIONS)


def _cover(first: np.datetime64, stop: np.datetime64) -> tuple[list[np.datetime64], slice]:
    """The months that a span touches, and its rows once they are laid end to end."""
    months = months_spanning(first, hour_of(stop) - HOUR)
    return months, slice(hours_between(months[0], first), hours_between(months[0], stop))

"""One month's tables, from the observations and its estimates."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.hongkong.alignment import weather_at_epd_stations
from aqdr_tasks.hongkong.clock import MONTH, day_of, hour_of
from aqdr_tasks.pipeline.publish.estimates import MonthFiller
from aqdr_tasks.pipeline.publish.history import History
from aqdr_tasks.products.monthly import pollutant_tables
from aqdr_tasks.products.station_weather import weather_table
from aqdr_tasks.store.cache import Cache, fingerprint


@dataclass(frozen=True)
class MonthTables:
    tables: dict[str, pa.Table]
    notes: list[str]  # solver trouble; each starts with the last day that it bears on


class MonthBuilder:
    def __init__(self, history: History, cache: Cache, settings: Settings) -> None:
        self._history = history
        self._settings = settings
        self._filler = MonthFiller(history, cache, settings)

    def made_from(self, month: np.datetime64) -> str:
        """Stands for every observation that bears on the month's tables."""
        own = self._history.catalog.digest(day_of(month), day_of(month + MONTH))
        return fingerprint(own, *map(self._filler.made_from, (month - MONTH, month)))

    def build(self, month: np.datetime64) -> MonthTables:
        cells = self._filler.cells(month)
        weather = weather_at_epd_stations(self._history.weather(month, month + MONTH))
        tables = pollutant_tables(cells, month, self._settings.capture_threshold)
        tables["weather"] = weather_table(hour_of(month), weather)
        last_day = day_of(cells.hours[-1])
        return MonthTables(tables, [f"{last_day}: {note}" for note in cells.filled.estimates.notes])

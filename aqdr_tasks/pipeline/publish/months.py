"""One month's tables, from the observations and its recovered days."""

import io
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.filled import Estimates
from aqdr_tasks.hongkong.alignment import weather_at_epd_stations
from aqdr_tasks.hongkong.clock import DAY, HOUR, MONTH, day_of, hour_of
from aqdr_tasks.hongkong.operation import is_open
from aqdr_tasks.hongkong.readings import Origin
from aqdr_tasks.pipeline.publish.days import GAP, LOOK_AHEAD, RecoveredDay, Recoverer, reach
from aqdr_tasks.pipeline.publish.history import Checked, History
from aqdr_tasks.products.cells import Cells
from aqdr_tasks.products.monthly import pollutant_tables
from aqdr_tasks.products.station_weather import weather_table
from aqdr_tasks.store.cache import Cache, fingerprint

# A day looks at the next one, whose last hour the feed can revise for 24 hours more.
SETTLES_AFTER = LOOK_AHEAD + DAY


@dataclass(frozen=True)
class MonthTables:
    tables: dict[str, pa.Table]
    notes: list[str]


class MonthBuilder:
    def __init__(self, history: History, cache: Cache, settings: Settings) -> None:
        self._history = history
        self._cache = cache
        self._settings = settings
        self._recoverer = Recoverer(history, cache, settings)

    def made_from(self, month: np.datetime64) -> str:
        """Stands for every observation that bears on the month's tables."""
        first, last = day_of(month) - DAY, day_of(month + MONTH) - DAY
        known_until = np.clip(self._known_until, hour_of(month), hour_of(last + SETTLES_AFTER))
        digest = self._history.catalog.digest(first - reach(self._settings), last + LOOK_AHEAD)
        return fingerprint(known_until, digest)

    def build(self, month: np.datetime64) -> MonthTables:
        # The day before comes too: 3-hour and 8-hour means reach into it.
        first, end = day_of(month) - DAY, day_of(month + MONTH)
        stop = np.clip(self._known_until, hour_of(month), hour_of(end))
        checked = self._history.pollutants(first, end + DAY)
        days = np.arange(first, day_of(stop - HOUR) + DAY) if stop > month else np.empty(0, "M8[D]")
        recovered = self._recover_days(month, days)
        gaps = np.concatenate([np.empty(0, GAP), *(day.gaps for day in recovered)])
        cells = _cells(checked.between(first, stop), gaps, self._known_until)

        weather = weather_at_epd_stations(self._history.weather(month, end))
        weather[~is_open(hour_of(month), len(weather))] = np.nan
        tables = pollutant_tables(cells, month, self._settings.capture_threshold)
        tables["weather"] = weather_table(hour_of(month), weather)
        return MonthTables(tables, [note for day in recovered[1:] for note in day.notes])

    @property
    def _known_until(self) -> np.datetime64:
        newest = self._history.catalog.newest_hour
        return np.datetime64(0, "h") if newest is None else newest + HOUR

    def _recover_days(
        self, month: np.datetime64, days: NDArray[np.datetime64]
    ) -> list[RecoveredDay]:
        """Each day, from the cache if nothing that it depends on has changed."""
        cached = _unpack(self._cache.get(f"days/{month}"))
        recovered = {}
        for day in days:
            key = self._recoverer.made_from(day, self._known_until)
            recovered[key] = cached.get(key) or self._recoverer.recover(day, self._known_until)
        # A day on which a solver had trouble is tried afresh next time.
        keep = {key: day for key, day in recovered.items() if not day.notes}
        if keep.keys() != cached.keys():
            self._cache.put(f"days/{month}", _pack(keep))
        return list(recovered.values())


def _cells(checked: Checked, gaps: NDArray[np.void], known_until: np.datetime64) -> Cells:
    places = (gaps["hour"] - checked.start) // HOUR, gaps["series"]

    def spread(values: np.ndarray, elsewhere: float) -> np.ndarray:
        array = np.full(checked.measured.shape, elsewhere, values.dtype)
        array[places] = values
        return array

    names, codes = np.unique(np.r_[[b""], gaps["method"]], return_inverse=True)
    gap_hours = spread(gaps["gap_hours"], 0)
    hours = checked.start + np.arange(len(checked.measured)) * HOUR
    return Cells(
        start=checked.start,
        in_operation=~np.isnan(checked.measured) | (gap_hours > 0),
        reported=checked.reported,
        measured=checked.measured,
        validated=(checked.origins == Origin.VALIDATED) & ~np.isnan(checked.measured),
        causes=checked.causes,
        flags=checked.flags,
        gap_hours=gap_hours,
        unfilled=spread(gaps["unfilled"], 0),
        estimates=Estimates(
            value=spread(gaps["value"], np.nan),
            lower=spread(gaps["lower"], np.nan),
            upper=spread(gaps["upper"], np.nan),
            method=spread((codes[1:] - 1).astype(np.int8), -1),
            method_names=tuple(name.decode() for name in names[1:]),
        ),
        settled=hours.astype("M8[D]") + SETTLES_AFTER <= known_until,
    )


def _pack(days: dict[str, RecoveredDay]) -> bytes:
    buffer = io.BytesIO()
    gaps = [day.gaps for day in days.values()]
    np.savez(
        buffer,
        keys=np.array(list(days), str),
        ends=np.cumsum([len(part) for part in gaps], dtype=int),
        gaps=np.concatenate([np.empty(0, GAP), *gaps]),
    )
    return buffer.getvalue()


def _unpack(body: bytes | None) -> dict[str, RecoveredDay]:
    if body is None:
        return {}
    with np.load(io.BytesIO(body)) as arrays:
        parts = np.split(arrays["gaps"], arrays["ends"])[:-1]
        return dict(zip(arrays["keys"].tolist(), map(RecoveredDay, parts), strict=True))

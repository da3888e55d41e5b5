"""The simulated network over a span of days: its true readings, and the documents it issues."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.panel import Floats
from aqdr_tasks.hongkong.clock import DAY, HOUR, months_spanning
from aqdr_tasks.hongkong.stations import HKO_STATIONS, WEATHER_VARIABLES
from aqdr_tasks.simulator import formats
from aqdr_tasks.simulator.air import STEPS_PER_HOUR, Air, air_of

Times = NDArray[np.datetime64]

STEP = np.timedelta64(60 // STEPS_PER_HOUR, "m")
EPD_DELAY = np.timedelta64(10, "m")  # from a document's newest stamp until it is on line
HKO_DELAY = np.timedelta64(8, "m")


@dataclass(frozen=True)
class Network:
    """Readings exist from the start of `first_day` to the end of `last_day`, in Hong Kong.

    A feed is "epd" or one of `HKO_FEEDS`. A document goes by its stamp: the minute at which its
    newest reading ends. Months are made when asked for, so a long span costs nothing.
    """

    first_day: date
    last_day: date
    seed: int = 0

    @property
    def start(self) -> np.datetime64:
        return np.datetime64(self.first_day, "m")

    @property
    def stop(self) -> np.datetime64:
        return np.datetime64(self.last_day, "m") + DAY

    @property
    def hours(self) -> Times:
        return np.arange(self.start, self.stop, dtype="M8[h]")

    def pollutants(self) -> Floats:
        """`hours` × POLLUTANT_SERIES, as finally revised. NaN where nothing is reported."""
        values = self._between(self.start, self.stop, HOUR, lambda air: air.pollutants)
        return values.reshape(len(values), -1)

    def weather(self) -> Floats:
        """`stamps("wind")` × WEATHER_SERIES, in the pipeline's units. A year takes 130 MB."""
        values = self._between(self.start, self.stop, STEP, _weather_series)
        return values.reshape(len(values), -1)

    def stamps(self, feed: str) -> Times:
        """The stamp of every document that the feed issues."""
        period = HOUR if feed == "epd" else STEP
        return np.arange(self.start, self.stop, period) + period

    def document(self, feed: str, now: np.datetime64) -> bytes | None:
        """What the live feed holds at a Hong Kong minute; None before its first document."""
        stamps = self.stamps(feed)
        issued = stamps[stamps <= now - (EPD_DELAY if feed == "epd" else HKO_DELAY)]
        return next(self.documents(feed, issued[-1:]), None)

    def documents(self, feed: str, stamps: Times) -> Iterator[bytes]:
        """The documents with these stamps, which should lie close together."""
        if not len(stamps):
            return iter(())
        return self._epd_documents(stamps) if feed == "epd" else self._hko_documents(feed, stamps)

    def _epd_documents(self, stamps: Times) -> Iterator[bytes]:
        start, stop = max(self.start, stamps.min() - DAY), stamps.max()
        hours = np.arange(start, stop, dtype="M8[h]")
        revised, fresh = (
            formats.epd_records(hours, self._between(start, stop, HOUR, part))
            for part in (lambda air: air.pollutants, lambda air: air.first_reports)
        )
        for stamp in stamps:
            count = (stamp - start) // HOUR
            records = revised[max(count - 24, 0) : count].copy()
            if stamp < self.stop:  # no document follows the last one to put it right
                records[-1] = fresh[count - 1]
            yield formats.epd_document(stamp, records)

    def _hko_documents(self, feed: str, stamps: Times) -> Iterator[bytes]:
        start, stop = stamps.min() - STEP, stamps.max()
        weather = {
            name: self._between(start, stop, STEP, lambda air: air.weather[name])  # noqa: B023
            for name in (("speed", "gust", "point") if feed == "wind" else (feed,))
        }
        rows = formats.hko_rows(feed, weather)
        for stamp, row in zip(stamps, (stamps - start) // STEP - 1, strict=True):
            yield formats.hko_document(feed, stamp, rows[row])

    def _between(
        self,
        start: np.datetime64,
        stop: np.datetime64,
        period: np.timedelta64,
        part: Callable[[Air], Floats],
    ) -> Floats:
        months = months_spanning(start, stop - period)
        values = np.concatenate([part(air_of(self.seed, month)) for month in months])
        return values[(start - months[0]) // period : (stop - months[0]) // period]


def _weather_series(air: Air) -> Floats:
    speed = air.weather["speed"] / 3.6
    # At 1 km/h the feed gives the direction as "Variable".
    bearing = np.where(air.weather["speed"] == 1, np.nan, np.radians(45 * air.weather["point"]))
    values = air.weather | {
        "wind_u": -speed * np.sin(bearing),
        "wind_v": -speed * np.cos(bearing),
        "wind_speed": speed,
    }
    measures = [[v.split("_")[0] in s.feeds for v in WEATHER_VARIABLES] for s in HKO_STATIONS]
    return np.where(measures, np.stack([values[v] for v in WEATHER_VARIABLES], axis=-1), np.nan)

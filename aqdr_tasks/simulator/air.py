"""A month of invented weather and pollution.

A month depends on the seed and the calendar alone, so two simulations agree where they overlap.
Constants are chosen by eye to resemble Hong Kong.
"""

from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.hongkong.clock import MONTH, hours_between
from aqdr_tasks.hongkong.stations import EPD_STATIONS, HKO_STATIONS, POLLUTANTS

STEPS_PER_HOUR = 6  # HKO reports every ten minutes
_GASES = np.isin(POLLUTANTS, ("NO2", "O3", "SO2", "CO"))


@dataclass(frozen=True)
class Air:
    """What the instruments report, rounded as the feeds round it. NaN is a gap."""

    pollutants: Floats  # hours × EPD stations × POLLUTANTS, in µg/m³
    first_reports: Floats  # the same, before the next hour's document revises a few
    weather: dict[str, Floats]  # each steps × HKO stations; the first step ends at 00:10


@lru_cache(maxsize=6)
def air_of(seed: int, month: np.datetime64) -> Air:
    dice = _Dice(seed, month)
    region = _region(dice)
    pollutants = np.where(_pollutant_gaps(dice), np.nan, _pollutants(dice, region))
    luck = dice.generator("revisions").random(pollutants.shape)
    first_reports = np.select([luck < 0.01, luck < 0.03], [np.nan, pollutants * 1.06], pollutants)
    return Air(pollutants.round(1), first_reports.round(1), _weather(dice, region))


@dataclass(frozen=True)
class _Dice:
    """Named streams of random numbers that run on from one month into the next."""

    seed: int
    month: np.datetime64

    @property
    def hours(self) -> np.ndarray:
        return np.arange(self.month, self.month + MONTH, dtype="M8[h]")

    def generator(self, name: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, crc32(f"{name} {self.month}".encode())])

    def traits(self, name: str, *shape: int) -> Floats:
        """Standard normal numbers that are the same in every month."""
        return np.random.default_rng([self.seed, crc32(name.encode())]).standard_normal(shape)

    def drift(self, name: str, memory_hours: float, *shape: int) -> Floats:
        """Hourly AR(1) noise of unit variance, warmed up on the month before."""
        noise = np.concatenate(
            [
                dice.generator(name).standard_normal((len(dice.hours), *shape))
                for dice in (_Dice(self.seed, self.month - MONTH), self)
            ]
        )
        kept = np.exp(-1 / memory_hours)
        noise *= np.sqrt(1 - kept**2)
        for hour in range(1, len(noise)):
            noise[hour] += kept * noise[hour - 1]
        return noise[-hours_between(self.month, self.month + MONTH) :]

    def outages(self, name: str, per_month: float, typical_hours: float, *shape: int) -> Mask:
        """Runs of hours, mostly short and now and then several times the typical length."""
        random = self.generator(name)
        down = np.zeros((len(self.hours), np.prod(shape)), bool)
        for _ in range(random.poisson(per_month * down.shape[1])):
            first, column = random.integers(down.shape)
            down[first : first + 1 + int(typical_hours * random.lognormal()), column] = True
        return down.reshape(-1, *shape)


@dataclass(frozen=True)
class _Region:
    """What every station shares. Each is hours × 1."""

    clock: Floats  # hour of the day
    winter: Floats  # 1 in mid-January, -1 in mid-July
    sun: Floats  # 0 at night, about 1 on a clear afternoon
    damp: Floats  # cloud and rain, in standard deviations
    wind: Floats  # km/h
    bearing: Floats  # degrees from which the wind blows


def _region(dice: _Dice) -> _Region:
    hours = dice.hours.astype(float)[:, None] + 0.5
    clock = hours % 24
    winter = np.cos(2 * np.pi * (hours / 24 - 15) / 365.25)
    damp, gale, veer = dice.drift("synoptic", 40, 3, 1).swapaxes(0, 1)
    sun = _peak(clock, 14.5, 3.2) / (1 + 0.4 * np.exp(damp))
    wind = 12 * np.exp(0.35 * gale + 0.25 * sun)
    return _Region(clock, winter, sun, damp, wind, bearing=115 - 70 * winter + 45 * veer)


def _peak(clock: Floats, at: float, width_hours: float) -> Floats:
    return np.exp(-0.5 * (((clock - at + 12) % 24 - 12) / width_hours) ** 2)


def _pollutants(dice: _Dice, region: _Region) -> Floats:
    roadside = np.array([station.is_roadside for station in EPD_STATIONS])
    workday = np.is_busday(dice.hours.astype("M8[D]"))[:, None]
    traffic = (_peak(region.clock, 8.5, 1.8) + _peak(region.clock, 18.5, 2.8)) * (1 + workday) / 2
    stagnant = -np.log(region.wind / 12)
    surge, oxidants = dice.drift("episodes", 45, 2, 1).swapaxes(0, 1)
    northerly = np.cos(np.radians(region.bearing))
    haze = 0.3 * surge + 0.4 * np.maximum(surge - 1.2, 0) + 0.2 * northerly - 0.15 * region.damp
    exhaust = 0.6 * traffic + 0.45 * stagnant + 0.16 * _neighbourly(dice, "exhaust")
    fine = haze + 0.2 * region.winter + 0.25 * exhaust + 0.1 * _neighbourly(dice, "dust")
    logs = {
        "PM2.5": np.log(14 + 4 * roadside) + fine,
        "PM10": np.log(25 + 6 * roadside) + 0.9 * fine + 0.1 * region.sun,
        "NO2": np.log(26 + 32 * roadside) + exhaust + 0.35 * haze + 0.15 * region.winter,
        "O3": np.log(48 - 24 * roadside) + region.sun - 0.6 * exhaust + 0.4 * haze + 0.2 * oxidants,
        "SO2": np.log(2.6) + 0.7 * haze + 0.6 * _neighbourly(dice, "shipping"),
        "CO": np.log(520 + 220 * roadside) + 0.45 * haze + 0.3 * exhaust + 0.15 * region.winter,
    }
    shape = len(EPD_STATIONS), len(POLLUTANTS)
    own = 0.08 * dice.traits("sites", *shape) + 0.06 * dice.drift("instruments", 2, *shape)
    return np.exp(np.stack([logs[pollutant] for pollutant in POLLUTANTS], axis=-1) + own)


def _neighbourly(dice: _Dice, name: str) -> Floats:
    """Drift at each EPD station, alike at stations within about ten kilometres."""
    places = np.array([(station.lat, station.lon) for station in EPD_STATIONS])
    likeness = np.exp(-np.linalg.norm(places[:, None] - places, axis=-1) / 0.1)
    return dice.drift(name, 6, len(places)) @ np.linalg.cholesky(likeness).T


def _pollutant_gaps(dice: _Dice) -> Mask:
    stations = np.arange(len(EPD_STATIONS))
    day, clock = np.divmod(dice.hours.astype(int)[:, None], 24)
    calibrating = (clock == 1 + stations % 4) & ((day + stations) % 3 == 0)
    opened = np.array([station.opened or "NaT" for station in EPD_STATIONS], "M8[h]")
    installed = np.array(
        [[p in station.pollutants for p in POLLUTANTS] for station in EPD_STATIONS]
    )
    return (
        (calibrating[..., None] & _GASES)
        | dice.outages("monitor down", 1.0, 5, len(stations), len(POLLUTANTS))
        | dice.outages("station down", 0.5, 8, len(stations), 1)
        | (dice.hours[:, None] < opened)[..., None]
        | ~installed
    )


def _weather(dice: _Dice, region: _Region) -> dict[str, Floats]:
    count = len(HKO_STATIONS)
    random = dice.generator("gusts")
    hilltop = np.array([station.is_hilltop for station in HKO_STATIONS])
    down = dice.outages("weather station down", 1.0, 4, count)

    def at_stations(name: str, hourly: Floats, spread: float) -> Floats:
        local = hourly + spread * (dice.traits(name, count) + dice.drift(name, 5, count))
        steps = np.where(down, np.nan, local).repeat(STEPS_PER_HOUR, axis=0)
        return steps + 0.3 * spread * random.standard_normal(steps.shape)

    warmth = 23 - 6 * region.winter + 4.5 * region.sun - 0.8 * region.damp - 4 * hilltop
    tide = np.cos(2 * np.pi * (region.clock - 10) / 12)
    pressure = 1013 + 7 * region.winter - 2.5 * region.damp + tide
    humidity = 81 - 5 * region.winter + 7 * region.damp - 16 * region.sun
    exposure = np.log(region.wind + 5) + 0.5 * hilltop
    speed = np.maximum(np.exp(at_stations("speed", exposure, 0.27)) - 5, 0)
    return {
        "temperature": at_stations("temperature", warmth, 0.6).round(1),
        "pressure": at_stations("pressure", pressure, 0.2).round(1),
        "humidity": at_stations("humidity", humidity, 3).clip(15, 100).round(),
        "speed": speed.round(),  # km/h
        "gust": (1.4 * speed + 3).round(),
        "point": (at_stations("bearing", region.bearing, 20) / 45).round() % 8,  # 0 is north
    }

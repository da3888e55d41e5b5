"""Daily exposure for a whole territory, or at places without a monitor."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aqdr_tasks.core.days import DayRange
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.geography import distances_km
from aqdr_tasks.core.panel import Floats, Indices, Mask, Panel
from aqdr_tasks.core.variables import Variable
from aqdr_tasks.impute.draws import INTERVAL_DRAWS, numbered_draws
from aqdr_tasks.statistics import means
from aqdr_tasks.statistics.completion import Completion, Doubts

log = logging.getLogger(__name__)

TERRITORY = "territory"
LEVEL_ROUNDS = 20  # of alternating least squares
LOG_SHIFT = 0.25  # of the network's mean; keeps the logarithm from magnifying clean days
LEAST_STATIONS = 3  # to tell the error of interpolating
LEAST_REACH_KM = 10  # a place may always be this far from a monitor
LOCAL_KM = 0.3  # within about this distance, a monitor's air is the place's own
SMOOTHING = 0.3  # of the usual distance between neighbouring monitors; see `_weights`
DAILY_MEMORY = 0.6  # the correlation of a place's error from one day to the next
_DAILY_NEWS = (1 - DAILY_MEMORY**2) ** 0.5
UNSEEN_SPREAD = 1.0  # of a ratio in seasons that it was not fitted on, over that from day to day
UNKNOWN_SPREAD = 0.3  # of the log ratio of stations that never measured on the same day


@dataclass(frozen=True)
class Places:
    names: list[str]
    positions: Floats  # places × (latitude, longitude)


@dataclass(frozen=True)
class Record:
    """The days that were asked for, with their faults redrawn, and the record that they are of."""

    panel: Panel  # their sound measurements. Its times are taken for the starts of their steps
    value: Floats  # the likeliest values
    plane: Callable[[int, int], Floats]  # a completed copy, from a seed and its number
    history: Floats  # daily means, days × series, of all the record. It fixes the stations' ratios
    is_background: Mask  # per series: whether it stands for the air of its area

    @classmethod
    def of(cls, filled: Filled, days: DayRange, is_background: Mask, threshold: float) -> Self:
        """The range is cut last, so that no day's value depends on it."""
        rows, doubts = days.rows(filled.panel.times), Doubts.in_hindsight(filled)
        completion = Completion(filled, doubts)
        return cls(
            filled.without(doubts.is_broken).panel.rows(rows.start, rows.stop),
            completion.value[rows],
            lambda seed, draw: completion.plane(seed, draw)[rows],
            means.daily_means(filled.panel, completion.value, threshold),
            is_background,
        )


@dataclass(frozen=True)
class Exposure:
    """One pollutant. Each array ends in days × places."""

    value: Floats
    draws: Floats


def daily_exposure(
    record: Record, places: Places | None, threshold: float, seed: int, copies: int = 0
) -> pd.DataFrame:
    """Rows of `place`, `pollutant`, `date`, `value`, `lower`, `upper` and `stations`.

    Args:
        record: What to average.
        places: Where to interpolate; by default, the mean of the whole territory.
        threshold: The share of its hours that a station's daily mean needs.
        seed: Chooses the draws.
        copies: If not 0, so many copies of the rows, with a `draw` column and its values.
    """
    panel, planes = record.panel, numbered_draws(record.plane, seed, max(copies, INTERVAL_DRAWS))
    daily = means.daily_means(panel, record.value, threshold)
    drawn = np.array(
        [means.daily_means(panel, one, threshold).astype(np.float32) for one in planes]
    )
    days, day_rows = means.periods(panel.times, "D")
    measuring = np.where(np.logical_or.reduceat(~np.isnan(panel.values), day_rows), daily, np.nan)
    is_used = record.is_background & ~np.isnan(record.history).all(axis=0)
    if places:
        is_used &= ~np.isnan(panel.positions).any(axis=1)
        _check_reach(places, panel.positions[is_used])
    pollutants, tables = np.array(_pollutants(panel)), []
    for pollutant in dict.fromkeys(pollutants[is_used & ~np.isnan(daily).all(axis=0)].tolist()):
        own = np.flatnonzero(is_used & (pollutants == pollutant))
        _check_units(pollutant, [panel.variables[column] for column in own])
        _, firsts, sites = np.unique(panel.site_numbers[own], True, True)
        history, site_daily, site_drawn, site_measuring = (
            _site_means(one[..., own], sites) for one in (record.history, daily, drawn, measuring)
        )
        ratios, noise = _Ratios.fit(history), _Noise(days, len(drawn), (seed, *pollutant.encode()))
        stations = ratios.draw(site_daily, site_drawn, noise)
        if places is None:
            found = Exposure(*(one.mean(axis=-1, keepdims=True) for one in vars(stations).values()))
            if len(firsts) == 1 and pollutant:
                log.warning("One station measures %s, so the territory's is its own.", pollutant)
        elif len(firsts) < LEAST_STATIONS:
            log.warning("Left out %s: interpolating needs %d stations.", pollutant, LEAST_STATIONS)
            continue
        else:
            positions = panel.positions[own[firsts]]
            found = _interpolate(stations, history, ratios, positions, places, noise)
        names, counts = places.names if places else [TERRITORY], (~np.isnan(site_measuring)).sum(1)
        tables.append(_tabulate(found, names, pollutant, days, counts, copies))
    if not tables:
        raise InputError("No pollutant has enough stations with daily means. Give a longer record.")
    table = pd.concat(tables, ignore_index=True)
    return table.sort_values("draw", kind="stable", ignore_index=True) if copies else table


def _pollutants(panel: Panel) -> list[str]:
    """What each series measures.

    A heading that names no known variable may be a station's or a variable's. It is taken for a
    station only where all the headings are such, and state one unit or none.
    """
    targets = panel.columns(panel.is_target)
    is_one_variable = not any(series.variable for series in targets.series) and (
        len({variable.unit for variable in targets.variables}) == 1
    )
    return [
        series.variable or ("" if is_one_variable else series.station) for series in panel.series
    ]


def _site_means(values: Floats, sites: Indices) -> Floats:
    """Over the instruments of each site, along the last axis."""
    belongs = (sites[:, None] == np.arange(sites.max() + 1)).astype(values.dtype)
    with np.errstate(invalid="ignore"):  # 0/0 where none has a value
        return (np.nan_to_num(values) @ belongs) / (~np.isnan(values) @ belongs)


@dataclass(frozen=True)
class _Noise:
    """Standard normal. That of a day is the same in any range of days."""

    days: NDArray[np.datetime64]
    draws: int
    seed: tuple[int, ...]

    def daily(self, stream: int, count: int) -> Floats:
        """Draws × days × `count`, correlated along the days of each year."""
        parts, years = [], self.days.astype("M8[Y]")
        for year in np.unique(years):
            own = (self.days[years == year] - year).astype("m8[D]").astype(int)
            rng = np.random.default_rng([*self.seed, stream, 1970 + int(year.astype(int))])
            noise = rng.standard_normal((own[-1] + 1, self.draws, count), np.float32)
            for day in range(1, len(noise)):
                noise[day] = DAILY_MEMORY * noise[day - 1] + _DAILY_NEWS * noise[day]
            parts.append(noise[own])
        return np.concatenate(parts).swapaxes(0, 1)

    def lasting(self, count: int, freedom: int) -> Floats:
        """Draws × 1 × `count`, with the tails of a spread that so many cases gave."""
        return np.random.default_rng(self.seed).standard_t(freedom, (self.draws, 1, count))


@dataclass(frozen=True)
class _Ratios:
    """Each station's usual ratio to the network.

    An absent station gets the day's level times its ratio, so that none's coming or going shows.
    """

    ratios: Floats
    spread: float  # of the log of a day's departure from them
    shift: float  # added before taking logs
    doubt: Floats | float = 0  # of the log of each ratio, from the seasons that it has not seen

    @classmethod
    def fit(cls, daily: Floats) -> Self:
        is_known, shift = ~np.isnan(daily), LOG_SHIFT * float(np.nanmean(np.abs(daily))) or 1
        found, totals = cls(np.ones(daily.shape[1]), 0, shift), np.nansum(daily, axis=0)
        for _ in range(LEVEL_ROUNDS):
            expected = np.nan_to_num(found._level(daily))[:, 0] @ is_known
            ratios = np.where(expected > 0, totals / np.where(expected > 0, expected, 1), 1)
            found = replace(found, ratios=ratios.clip(1e-3))
        known = is_known.sum(axis=1, keepdims=True)
        misses = _log(daily, shift) - _log(found._level(daily) * found.ratios, shift)
        # A day's level is fitted to its own stations, which shrinks their misses.
        squares = (misses**2 * known / np.maximum(known - 1, 1))[is_known & (known > 1)]
        spread = np.sqrt(squares.mean()) if len(squares) else UNKNOWN_SPREAD
        unseen = 1 - np.minimum(is_known.sum(axis=0) / min(len(daily), 365), 1)
        return replace(found, spread=spread, doubt=UNSEEN_SPREAD * spread * unseen)

    def complete(self, daily: Floats) -> Floats:
        return np.where(np.isnan(daily), self._level(daily) * self.ratios, daily)

    def draw(self, daily: Floats, drawn: Floats, noise: _Noise) -> Exposure:
        """The fewer stations a day's level comes from, the larger an error all the absent share."""
        is_known = ~np.isnan(daily)
        drawn = np.where(
            is_known, np.where(np.isnan(drawn), daily.astype(drawn.dtype), drawn), np.nan
        )
        shared = noise.daily(0, 1) / np.sqrt(np.maximum(is_known.sum(axis=1, keepdims=True), 1))
        errors = self.spread * (shared + noise.daily(1, len(self.ratios)))
        errors = errors + self.doubt * noise.lasting(len(self.ratios), len(self.ratios) + 3)
        guesses = _perturb(self._level(drawn) * self.ratios, errors, self.shift)
        return Exposure(self.complete(daily), np.where(is_known, drawn, guesses))

    def _level(self, daily: Floats) -> Floats:
        with np.errstate(invalid="ignore"):  # 0/0 on a day without any station
            return (np.nansum(daily, axis=-1) / (~np.isnan(daily) @ self.ratios))[..., None]


def _interpolate(
    stations: Exposure,
    history: Floats,
    ratios: _Ratios,
    positions: Floats,
    places: Places,
    noise: _Noise,
) -> Exposure:
    """The error is that of predicting each monitor from the others: a lasting part and a daily."""
    between, to_places = (
        distances_km(positions, positions),
        distances_km(places.positions, positions),
    )
    np.fill_diagonal(between, np.inf)
    smoothing, shift = SMOOTHING * np.median(between.min(axis=1)), ratios.shift
    predicted = ratios.complete(history) @ _weights(between, smoothing).T
    misses = _log(history, shift) - _log(predicted, shift)
    # A remote monitor's miss says little of the places among the others.
    misses = misses[
        :, between.min(axis=1) <= max(_reach_km(positions) / 2, np.median(between.min(axis=1)))
    ]
    lasting = np.nanmean(misses, axis=0)
    count = len(places.names)
    errors = np.sqrt(np.mean(lasting**2)) * noise.lasting(count, len(positions))
    errors = errors + np.sqrt(np.nanmean((misses - lasting) ** 2)) * noise.daily(2, count)

    nearest = to_places.min(axis=1)
    remoteness = -np.expm1(-((nearest / LOCAL_KM) ** 2))
    weights = _weights(to_places, smoothing * remoteness[:, None]).T
    weights[:, nearest > _reach_km(positions)] = np.nan
    draws = _perturb(stations.draws @ weights, errors * np.sqrt(remoteness), shift)
    return Exposure(stations.value @ weights, draws)


def _weights(distances: Floats, smoothing: Floats | float) -> Floats:
    """Inverse squared distance, softened so that one monitor's own street does not dominate."""
    weights = 1 / (distances**2 + smoothing**2)
    return weights / weights.sum(axis=1, keepdims=True)


def _log(values: Floats, shift: float) -> Floats:
    return np.log(np.maximum(values, 0) + shift)


def _perturb(values: Floats, log_errors: Floats, shift: float) -> Floats:
    moved = values + (np.maximum(values, 0) + shift) * np.expm1(log_errors.clip(-3, 3))
    return np.maximum(moved, np.minimum(values, 0))


def _reach_km(positions: Floats) -> float:
    """Half the width of the network."""
    return max(distances_km(positions, positions).max() / 2, LEAST_REACH_KM)


def _check_reach(places: Places, positions: Floats) -> None:
    if not len(positions):
        raise InputError("Places need the stations' positions. Give --stations.")
    positions = np.unique(positions, axis=0)
    nearest, reach = distances_km(places.positions, positions).min(axis=1), _reach_km(positions)
    if nearest.max() > reach:
        raise InputError(
            f"{places.names[nearest.argmax()]!r} is {nearest.max():,.0f} km from the nearest "
            f"monitor, and this network says nothing beyond {reach:.0f} km. "
            "Check its lat and lon, or remove it."
        )


def _check_units(pollutant: str, variables: list[Variable]) -> None:
    possible = [{unit.name for unit in variable.units} for variable in variables if variable.units]
    stated = {variable.unit for variable in variables} - {""}
    if len(stated) > 1 or (possible and not set.intersection(*possible)):
        raise InputError(f"The stations give {pollutant} in different units. Convert them to one.")


def _tabulate(
    found: Exposure,
    names: list[str],
    pollutant: str,
    days: np.ndarray,
    counts: Indices,
    copies: int,
) -> pd.DataFrame:
    place, day = np.nonzero(~np.isnan(found.value.T))
    value, draws = found.value[day, place], found.draws[:, day, place].astype(float)
    is_certain = np.ptp(draws, axis=0) == 0
    lower, upper = np.where(is_certain, value, means.central_interval(draws))
    table = pd.DataFrame(
        {
            "place": np.array(names)[place],
            "pollutant": pollutant,
            "date": days[day].astype(object),
            "value": value,
            "lower": np.minimum(lower, value),
            "upper": np.maximum(upper, value),
            "stations": counts[day],
        }
    )
    draws = np.where(is_certain, value, draws)
    return pd.concat([table.assign(value=draws[n], draw=n + 1) for n in range(copies)] or [table])

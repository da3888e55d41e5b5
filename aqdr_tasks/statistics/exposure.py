"""Daily exposure for a whole territory, or at places without a monitor."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.geography import distances_km
from aqdr_tasks.core.panel import Floats, Indices, Mask, Panel
from aqdr_tasks.core.variables import Variable
from aqdr_tasks.statistics import means

log = logging.getLogger(__name__)

TERRITORY = "territory"
LEVEL_ROUNDS = 20  # of alternating least squares
LOG_SHIFT = 0.25  # of the network's mean; keeps the logarithm from magnifying clean days
LEAST_STATIONS = 3  # to tell the error of interpolating
LEAST_REACH_KM = 10  # a place may always be this far from a monitor
LOCAL_KM = 0.3  # within about this distance, a monitor's air is the place's own
SMOOTHING = 0.3  # of the usual distance between neighbouring monitors; see `_weights`
DAILY_MEMORY = 0.6  # the correlation of a place's error from one day to the next


@dataclass(frozen=True)
class Places:
    names: list[str]
    positions: Floats  # places × (latitude, longitude)


@dataclass(frozen=True)
class Exposure:
    """One pollutant. Each array ends in days × places."""

    value: Floats
    draws: Floats


def daily_exposure(
    filled: Filled,
    draws: Iterable[Floats],
    is_used: Mask,
    places: Places | None,
    threshold: float,
    seed: int,
    copies: int = 0,
) -> pd.DataFrame:
    """Rows of `place`, `pollutant`, `date`, `value`, `lower` and `upper`.

    Args:
        filled: The panel. Its times are taken for the starts of their steps.
        draws: Completed copies of its values.
        is_used: The series that stand for the air of their area.
        places: Where to interpolate; by default, the mean of the whole territory.
        threshold: The share of its hours that a station's daily mean needs.
        seed: For the errors of absent stations, and of interpolating.
        copies: If not 0, so many copies of the rows, with a `draw` column and its values.
    """
    panel = filled.panel
    daily = means.daily_means(panel, filled.value, threshold)
    drawn = np.array([means.daily_means(panel, one, threshold).astype(np.float32) for one in draws])
    is_used = is_used & ~np.isnan(daily).all(axis=0)
    if places:
        is_used &= ~np.isnan(panel.positions).any(axis=1)
        _check_reach(places, panel.positions[is_used])
    pollutants = np.array(_pollutants(panel))
    days, tables = means.periods(panel.times, "D")[0], []
    for pollutant in dict.fromkeys(pollutants[is_used].tolist()):
        own = np.flatnonzero(is_used & (pollutants == pollutant))
        _check_units(pollutant, [panel.variables[column] for column in own])
        _, firsts, sites = np.unique(panel.site_numbers[own], True, True)
        by_site, positions = _site_means(daily[:, own], sites), panel.positions[own[firsts]]
        rng = np.random.default_rng([seed, *pollutant.encode()])
        stations = _complete(by_site, _site_means(drawn[:, :, own], sites), rng)
        if places is None:
            found = Exposure(*(one.mean(axis=-1, keepdims=True) for one in vars(stations).values()))
        elif len(firsts) < LEAST_STATIONS:
            log.warning("Left out %s: interpolating needs %d stations.", pollutant, LEAST_STATIONS)
            continue
        else:
            found = _interpolate(stations, by_site, positions, places, rng)
        names = places.names if places else [TERRITORY]
        tables.append(_tabulate(found, names, pollutant, days, copies))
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


def _complete(daily: Floats, drawn: Floats, rng: np.random.Generator) -> Exposure:
    """Every station on every day that any has a mean, so that none's coming or going shows.

    An absent station gets the day's level times its own usual ratio to the network.
    """
    is_known = ~np.isnan(daily)
    ratios = np.ones(daily.shape[1])

    def level(values: Floats) -> Floats:
        with np.errstate(invalid="ignore"):  # 0/0 on a day without any station
            return np.nansum(values, axis=-1, keepdims=True) / (is_known @ ratios)[:, None]

    for _ in range(LEVEL_ROUNDS):
        expected = np.nan_to_num(level(daily))[:, 0] @ is_known
        ratios = np.where(
            expected > 0, np.nansum(daily, axis=0) / np.where(expected > 0, expected, 1), 1
        ).clip(1e-3)
    fitted, shift = level(daily) * ratios, _shift(daily)
    misses = (_log(daily, shift) - _log(fitted, shift))[
        is_known & (is_known.sum(axis=1) > 1)[:, None]
    ]
    count = max(daily.shape[1], 2)
    spread = np.sqrt(np.mean(misses**2) * count / (count - 1)) if len(misses) else 0
    guesses = _perturb(level(drawn) * ratios, spread * _daily_noise(drawn.shape, rng), shift)
    return Exposure(np.where(is_known, daily, fitted), np.where(is_known, drawn, guesses))


def _interpolate(
    stations: Exposure, daily: Floats, positions: Floats, places: Places, rng: np.random.Generator
) -> Exposure:
    """The error is that of predicting each monitor from the others: a lasting part and a daily."""
    between, to_places = (
        distances_km(positions, positions),
        distances_km(places.positions, positions),
    )
    np.fill_diagonal(between, np.inf)
    smoothing, shift = SMOOTHING * np.median(between.min(axis=1)), _shift(daily)
    misses = _log(daily, shift) - _log(stations.value @ _weights(between, smoothing).T, shift)
    # A remote monitor's miss says little of the places among the others.
    misses = misses[
        :, between.min(axis=1) <= max(_reach_km(positions) / 2, np.median(between.min(axis=1)))
    ]
    lasting = np.nanmean(misses, axis=0)
    count, size = len(positions), (len(stations.draws), len(daily), len(places.names))
    errors = np.sqrt(np.mean(lasting**2)) * rng.standard_t(count, (size[0], 1, size[2]))
    errors = errors + np.sqrt(np.nanmean((misses - lasting) ** 2)) * _daily_noise(size, rng)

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


def _daily_noise(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Standard normal, and correlated along the days."""
    noise = rng.standard_normal(shape, np.float32)
    for day in range(1, shape[1]):
        noise[:, day] = (
            DAILY_MEMORY * noise[:, day - 1] + np.sqrt(1 - DAILY_MEMORY**2) * noise[:, day]
        )
    return noise


def _shift(daily: Floats) -> float:
    return LOG_SHIFT * float(np.nanmean(np.abs(daily))) or 1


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
    found: Exposure, names: list[str], pollutant: str, days: np.ndarray, copies: int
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
        }
    )
    draws = np.where(is_certain, value, draws)
    return pd.concat([table.assign(value=draws[n], draw=n + 1) for n in range(copies)] or [table])

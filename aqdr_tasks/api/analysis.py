"""`summary` and `exposure`, of a person's table or of the store."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from aqdr_tasks.api.filling import fill_network, fill_options
from aqdr_tasks.config.settings import StatisticsSettings, load, load_settings
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.core.version import SIMULATED_MARK
from aqdr_tasks.files.cells.frames import to_kind_of
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.network import Source, read_network, read_source
from aqdr_tasks.files.positions import read_places
from aqdr_tasks.hongkong.objectives import OBJECTIVES
from aqdr_tasks.impute.draws import INTERVAL_DRAWS, Sampler, check_draws, numbered_draws
from aqdr_tasks.statistics.exposure import Places, daily_exposure
from aqdr_tasks.statistics.standards import WHO, Limit, parse_limit
from aqdr_tasks.statistics.yearly import check_limits, summarise

STANDARDS = {"hk": OBJECTIVES, "who": WHO}


@dataclass(frozen=True)
class Subject:
    """What the statistics are of."""

    filled: Filled
    plane: Callable[[int, int], Floats]  # a completed copy, from a seed and its number
    is_background: Mask  # per series: whether it stands for the air of its area
    is_simulated: bool = False

    def labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(simulated=SIMULATED_MARK.decode()) if self.is_simulated else table


def summary(
    frame: Source = None,
    standard: str | None = None,
    *,
    limits: str | Sequence[str] = (),
    seed: int = 0,
    **source_options: Any,
) -> Any:
    """Data capture, means and exceedances for each station, pollutant and year.

    It is not official compliance. docs/statistics.md describes the columns and the rules.

    Args:
        frame: Any table that `fill` takes, which is filled first. By default, the store.
        standard: `hk` or `who`. Without `limits`, it is `hk` for the store and `who` for a table.
        limits: Your own, in the series' unit: `NO2:1h:200`, or with 18 allowed, `NO2:1h:200:18`.
        seed: Chooses the draws.
        source_options: For the store, `data_dir`, `start` and `end`. For a table, `method`,
            `stations`, `use_weather` and the options that describe it, as for `fill`.
    """
    check_draws(None, seed)
    chosen = choose_limits(standard, limits, "hk" if frame is None else "who")
    subject = load_subject(frame, **source_options)
    check_limits(subject.filled.panel, chosen)
    table = summarise(
        subject.filled, numbered_draws(subject.plane, seed), chosen, capture_threshold()
    )
    return to_kind_of(subject.labelled(table), frame)


def exposure(
    frame: Source = None,
    places: Source = None,
    *,
    draws: int | None = None,
    seed: int = 0,
    **source_options: Any,
) -> Any:
    """A daily series of each pollutant, with its 90% interval.

    Args:
        frame: Any table that `fill` takes, which is filled first. By default, the store.
        places: A table of `place`, `lat` and `lon`. By default, the mean of the whole territory.
        draws: So many copies instead, for multiple imputation, numbered in a `draw` column.
        seed: Chooses the draws.
        source_options: As for `summary`. `places` on a table need its `stations`.
    """
    check_draws(draws, seed)
    wanted = (
        None if places is None else Places(*read_places(read_source("The places table", places)))
    )
    subject = load_subject(frame, **source_options)
    planes = numbered_draws(subject.plane, seed, max(draws or 0, INTERVAL_DRAWS))
    table = daily_exposure(
        subject.filled, planes, subject.is_background, wanted, capture_threshold(), seed, draws or 0
    )
    return to_kind_of(subject.labelled(table), frame)


def choose_limits(standard: str | None, limits: str | Sequence[str], usual: str) -> list[Limit]:
    """A person's own limits, and a standard's: the usual one, unless they gave either."""
    own = [parse_limit(text) for text in np.atleast_1d(limits).tolist()]
    name = standard or ("" if own else usual)
    if name and name.lower() not in STANDARDS:
        raise InputError(f"There is no standard {name!r}. Choose from {', '.join(STANDARDS)}.")
    return own + list(STANDARDS.get(name.lower(), ()))


def capture_threshold() -> float:
    return load(StatisticsSettings).capture_threshold


def load_subject(
    frame: Source,
    *,
    data_dir: str | PathLike[str] | None = None,
    start: Any = None,
    end: Any = None,
    **fill_arguments: Any,
) -> Subject:
    fill_arguments = {name: value for name, value in fill_arguments.items() if value is not None}
    if frame is None:
        if fill_arguments:
            raise InputError(f"{next(iter(fill_arguments))} is for a table, and none was given.")
        return _stored(data_dir, start, end)
    if data_dir or start or end:
        raise InputError(
            "The data directory, start and end are for the store. Drop them, or the table."
        )
    return _filled_here(frame, **fill_arguments)


def _filled_here(
    frame: Source,
    method: str | None = None,
    stations: Source = None,
    use_weather: bool | None = None,
    **table_options: Any,
) -> Subject:
    options = fill_options(method, use_weather)
    network = read_network(frame, Hints(**table_options), stations)
    filled = network.from_starts(fill_network(network, options))
    is_background = filled.panel.is_target & ~network.is_roadside
    return Subject(filled, Sampler(filled).plane, is_background, network.is_simulated)


def _stored(data_dir: str | PathLike[str] | None, start: Any, end: Any) -> Subject:
    from aqdr_tasks.hongkong.panels import IS_ROADSIDE
    from aqdr_tasks.pipeline.read import published_days
    from aqdr_tasks.products.selection import select
    from aqdr_tasks.store import open_store

    store = open_store(load_settings(data_dir=data_dir and str(data_dir)))
    cells, plane = published_days(store, select("hourly", start, end))
    return Subject(cells.filled, plane, ~IS_ROADSIDE, store.is_simulated)

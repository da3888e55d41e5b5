"""`summary` and `exposure`, of a person's table or of the store."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from aqdr_tasks.api.filling import fill_options
from aqdr_tasks.config.settings import StatisticsSettings, load, load_settings
from aqdr_tasks.core.days import DayRange
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.version import SIMULATED_MARK
from aqdr_tasks.files.cells.frames import to_kind_of
from aqdr_tasks.files.hints import Hints, read_network_file
from aqdr_tasks.files.network import Network, Source, read_network, read_source
from aqdr_tasks.files.positions import read_places
from aqdr_tasks.hongkong.clock import HKT
from aqdr_tasks.hongkong.objectives import OBJECTIVES
from aqdr_tasks.impute.draws import check_draws
from aqdr_tasks.impute.outcome import log_screening
from aqdr_tasks.impute.recovery import Options, fill_panel
from aqdr_tasks.statistics.exposure import Places, Record, daily_exposure
from aqdr_tasks.statistics.questions import check_limits
from aqdr_tasks.statistics.standard_files import BUILT_IN, read_standard
from aqdr_tasks.statistics.standards import Limit, parse_limit
from aqdr_tasks.statistics.yearly import summarise

if TYPE_CHECKING:
    from aqdr_tasks.store import Store

Standard = str | PathLike[str] | None


@dataclass(frozen=True)
class _Table:
    network: Network
    options: Options

    @property
    def is_simulated(self) -> bool:
        return self.network.is_simulated


def summary(
    frame: Source = None,
    standard: Standard = None,
    *,
    limits: str | Sequence[str] = (),
    seed: int = 0,
    **source_options: Any,
) -> Any:
    """Data capture, means and exceedances for each station, pollutant and year.

    It is not official compliance. docs/statistics.md describes the columns and the rules.

    Args:
        frame: Any table that `fill` takes, which is filled first. By default, the store.
        standard: `hk`, `who`, `eu`, `eu2030`, `uk`, or the path of a file of limits. By default
            it is `network`'s. Without that or `limits`, it is `hk` for the store and `who` for
            a table.
        limits: Your own, in the series' unit: `NO2:1h:200`, or with 18 allowed, `NO2:1h:200:18`.
        seed: Chooses the draws.
        source_options: `start` and `end`. For the store, `data_dir`. For a table, `method`,
            `stations`, `use_weather` and the options that describe it, as for `fill`.
    """
    check_draws(None, seed)
    chosen = choose_limits(
        standard, limits, "hk" if frame is None else "who", source_options.get("network")
    )
    source, days = _open(frame, **source_options)
    if isinstance(source, _Table):
        check_limits(source.network.panel, chosen)
        filled = fill_for_statistics(source.network, source.options)
        table = summarise(filled, chosen, capture_threshold(), seed, days)
    else:
        from aqdr_tasks.pipeline.statistics import stored_summary

        table = stored_summary(source, days, chosen, capture_threshold(), seed)
    return to_kind_of(_labelled(table, source.is_simulated), frame)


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
    (source, days), threshold = _open(frame, **source_options), capture_threshold()
    if isinstance(source, _Table):
        filled = fill_for_statistics(source.network, source.options)
        is_background = filled.panel.is_target & ~source.network.is_roadside
        record = Record.of(filled, days, is_background, threshold)
    else:
        from aqdr_tasks.pipeline.statistics import stored_record

        record = stored_record(source, days)
    table = daily_exposure(record, wanted, threshold, seed, draws or 0)
    return to_kind_of(_labelled(table, source.is_simulated), frame)


def choose_limits(
    standard: Standard,
    limits: str | Sequence[str],
    usual: str,
    network: str | PathLike[str] | None = None,
) -> list[Limit]:
    """A person's own limits, and those of their standard or their network's; else the usual."""
    own = [parse_limit(text) for text in np.atleast_1d(limits).tolist()]
    name = str(standard or read_network_file(network).get("standard") or ("" if own else usual))
    if not name:
        return own
    if name.lower() == "hk":
        return [*own, *OBJECTIVES]
    if name.lower() not in BUILT_IN and not Path(name).is_file():
        raise InputError(
            f"There is no standard {name!r}. Choose from hk, {', '.join(BUILT_IN)}, or name a "
            "TOML file of limits."
        )
    return [*own, *read_standard(BUILT_IN.get(name.lower(), Path(name)))]


def capture_threshold() -> float:
    return load(StatisticsSettings).capture_threshold


def fill_for_statistics(network: Network, options: Options) -> Filled:
    """With estimates of the doubtful readings too, on the clock that days are counted by."""
    filled = fill_panel(network.panel, options, network.is_invalid, estimates_doubtful=True)
    log_screening(filled)
    if not filled.panel.has_data.any():
        raise InputError("There is no measurement: every number is missing or set aside.")
    return network.from_starts(filled)


def _open(
    frame: Source,
    *,
    data_dir: str | PathLike[str] | None = None,
    start: Any = None,
    end: Any = None,
    **fill_arguments: Any,
) -> tuple["_Table | Store", DayRange]:
    fill_arguments = {name: value for name, value in fill_arguments.items() if value is not None}
    if frame is None:
        from aqdr_tasks.store import open_store

        if fill_arguments:
            raise InputError(f"{next(iter(fill_arguments))} is for a table, and none was given.")
        days = DayRange.of(start, end, HKT)
        return open_store(load_settings(data_dir=data_dir and str(data_dir))), days
    if data_dir:
        raise InputError("A data directory is for the store. Drop it, or the table.")
    days = DayRange.of(start, end)
    return _read_table(frame, **fill_arguments), days


def _read_table(
    frame: Source,
    method: str | None = None,
    stations: Source = None,
    use_weather: bool | None = None,
    **table_options: Any,
) -> _Table:
    options = fill_options(method, use_weather)
    return _Table(read_network(frame, Hints(**table_options), stations), options)


def _labelled(table: pd.DataFrame, is_simulated: bool) -> pd.DataFrame:
    return table.assign(simulated=SIMULATED_MARK.decode()) if is_simulated else table

"""`fill` and `evaluate`. They read the settings that bear on filling, and no others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from aqdr_tasks.config.settings import FillSettings, load
from aqdr_tasks.core.days import Day, DayRange
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Panel
from aqdr_tasks.core.variables import Role
from aqdr_tasks.files.cells.frames import to_kind_of
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.network import Network, Source, read_network
from aqdr_tasks.impute import evaluation
from aqdr_tasks.impute.draws import check_draws
from aqdr_tasks.impute.limits import Limits
from aqdr_tasks.impute.methods import METHOD_NAMES, check_method
from aqdr_tasks.impute.outcome import log_outcome
from aqdr_tasks.impute.recovery import Options, fill_panel
from aqdr_tasks.impute.screening import screen


def fill(
    frame: Source,
    method: str = "auto",
    *,
    stations: Source = None,
    start: Day = None,
    end: Day = None,
    limits: bool = True,
    max_gap: float | None = None,
    use_weather: bool | None = None,
    draws: int | None = None,
    seed: int = 0,
    **table_options: Any,
) -> Any:
    """Return a copy of a table, tidy or wide, with its gaps filled and marked.

    Times come from a column or from the index, and absent times are added. A tidy table gains
    `status`, `lower`, `upper`, `method`, `gap_hours` and `reason`. In a wide one, each series `X`
    gains `X_status`, `X_lower`, `X_upper` and `X_reason`.

    Args:
        frame: A pandas or Polars frame, or the path of a file. The result is of the same kind.
        method: `auto`, `statespace`, `linear`, `svt`, `isvt` or `dynamic`.
        stations: A table of `station`, `lat` and `lon`.
        start, end: The first and last days to return. The other days still inform the estimates.
        limits: False also fills long outages, and those of the whole network.
        max_gap: Hours. A longer gap stays empty.
        use_weather: Whether weather informs the other series. By default it does.
        draws: So many completed copies instead, for multiple imputation, numbered in `draw`.
        seed: Chooses the draws.
        table_options: What the table may not say for itself: the fields of `Hints`.

    Raises:
        InputError: A `ValueError`, for a table that cannot be read or could be read in two ways.
    """
    check_draws(draws, seed)
    options = fill_options(check_method(method), use_weather, limits, max_gap)
    days = DayRange.of(start, end)
    network = read_network(frame, Hints(**table_options), stations)
    filled = fill_network(network, options)
    return network.to_draws(filled, draws, seed, days) if draws else network.to_frame(filled, days)


def evaluate(
    frame: Source,
    methods: str | Sequence[str] = METHOD_NAMES,
    *,
    seed: int = 0,
    stations: Source = None,
    start: Day = None,
    end: Day = None,
    use_weather: bool | None = None,
    **table_options: Any,
) -> Any:
    """Hide measurements, fill them with each method, and compare.

    Returns a row of scores for each method, kind of gap and variable.

    Args:
        frame: Any table that `fill` takes.
        methods: One name or several; by default, all.
        seed: Chooses the cells to hide.
        start, end: The first and last days to use.
        stations, use_weather, table_options: As for `fill`.
    """
    names = [check_method(name) for name in np.atleast_1d(methods)]
    network = read_network(frame, Hints(**table_options), stations)
    panel = scored_panel(network, fill_options("auto", use_weather))
    rows = DayRange.of(start, end).rows(network.local_times[:, 0])
    return to_kind_of(score_methods(panel.rows(rows.start, rows.stop), names, seed), frame)


def scored_panel(network: Network, options: Options) -> Panel:
    """The trusted measurements. Weather is scored only where there is nothing else."""
    panel = replace(network.panel, values=screen(network.panel, network.is_invalid).trusted)
    panel = panel.columns(~np.isnan(panel.values).all(axis=0) & ~panel.has_role(Role.DIRECTION))
    if not panel.is_target.any():
        return replace(panel, is_target=~panel.is_target)
    return panel if options.use_weather else panel.columns(panel.is_target)


def score_methods(panel: Panel, methods: Sequence[str], seed: int) -> pd.DataFrame:
    scores = evaluation.evaluate(panel, dict.fromkeys(methods), seed) if panel.series else None
    if scores is None or scores.empty:
        raise InputError("There are too few measurements to hide any. Give a longer record.")
    return scores


def fill_options(
    method: str | None, use_weather: bool | None, limits: bool = True, max_gap: float | None = None
) -> Options:
    """The arguments that are not None, and the environment for the rest."""
    options = load(FillSettings, method=method, use_weather=use_weather).options
    lifted = Limits(None, None)
    return replace(
        options, limits=replace(options.limits if limits else lifted, max_gap_hours=max_gap)
    )


def fill_network(network: Network, options: Options) -> Filled:
    filled = fill_panel(network.panel, options, network.is_invalid)
    log_outcome(filled)
    return filled

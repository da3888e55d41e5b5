"""The rows of a summary: which limits each series is held to in each year, and in what unit."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import plain
from aqdr_tasks.core.panel import Panel, Series
from aqdr_tasks.core.variables import UNKNOWN, Role, Variable, find_variable
from aqdr_tasks.impute.screening.stuck import repeats_daily_means
from aqdr_tasks.statistics.conversion import conversion_factor, known_unit
from aqdr_tasks.statistics.figures import Figure
from aqdr_tasks.statistics.standards import COUNTS, OWN, STATISTICS, Limit, Rules
from aqdr_tasks.statistics.wording import name_rank
from aqdr_tasks.statistics.years import Year, rows_between

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Question:
    figure: Figure
    limit: Limit | None  # an annual mean is given even without one
    level: float  # the limit's, in the series' unit; NaN if the two cannot be compared
    is_possible: bool  # whether the figure can be computed
    notes: tuple[str, ...]

    @property
    def is_count(self) -> bool:
        return self.figure.statistic in COUNTS and not self.figure.place

    @property
    def bar(self) -> float:
        """A figure above this breaks the limit."""
        return (self.limit.allowed or 0) if self.limit and self.is_count else self.figure.level


def check_limits(panel: Panel, limits: Sequence[Limit]) -> None:
    """Refuse a person's own limit that applies to no series. In a file, a strange name is told."""
    names = set().union(*map(_names, panel.series, panel.variables))
    for limit in limits:
        if plain(limit.pollutant) in names:
            continue
        known = ", ".join(list(dict.fromkeys(s.variable or s.station for s in panel.series))[:12])
        message = f"There is no {limit.pollutant} to hold to its limit. There are {known}."
        if limit.standard == OWN:
            raise InputError(message)
        if find_variable(limit.pollutant)[0] is UNKNOWN:
            log.warning("%s", message)


def list_questions(
    panel: Panel, years: Sequence[Year], limits: Sequence[Limit], threshold: float
) -> Iterator[Question]:
    """For each series and year that has a measurement. Weather needs a limit to be listed."""
    order = list(STATISTICS.values())
    limits = sorted(limits, key=lambda limit: order.index(limit.statistic))
    for column, (series, variable) in enumerate(zip(panel.series, panel.variables, strict=True)):
        names = _names(series, variable)
        named = [limit for limit in limits if plain(limit.pollutant) in names]
        if variable.role in (Role.WEATHER, Role.DIRECTION) and not named:
            continue
        step_hours = 24 if repeats_daily_means(panel, column) else panel.step_hours
        for year in years:
            if np.isnan(panel.values[rows_between(panel, year.first, year.stop), column]).all():
                continue
            own = [limit for limit in named if year.number in limit.years]
            mean = Figure(column, year, "annual_mean", threshold, Rules.maximum_needs_hours)
            if not any(limit.statistic == "annual_mean" for limit in own):
                hint = "" if series.variable or own else "no variable is named (see --variable)"
                yield Question(mean, None, np.nan, True, (hint,))
            for limit in own:
                yield from _hold_to(limit, mean, variable, step_hours)


def _hold_to(limit: Limit, mean: Figure, variable: Variable, step_hours: float) -> list[Question]:
    """The limit's own statistic, and the rank that goes with a count."""
    rules, unit, notes = limit.rules, known_unit(variable), [limit.note]
    factor = conversion_factor(limit.unit or unit, unit, variable.name, rules.kelvin) or np.nan
    if np.isnan(factor):
        cause = f"{unit} cannot be converted" if unit else "no unit is stated (see --unit)"
        notes.append(f"not compared: {cause}")
    has_steps = step_hours <= 1 or limit.statistic in ("annual_mean", "days_over")
    if not has_steps:
        notes = ["needs hourly data"]
    figure = replace(
        mean,
        statistic=limit.statistic,
        mean_share=rules.mean_share or mean.mean_share,
        maximum_needs_hours=rules.maximum_needs_hours,
        level=limit.highest_passing * factor,
    )
    is_possible = has_steps and not (np.isnan(factor) and limit.statistic in COUNTS)
    level = float(f"{limit.level * factor:.12g}")
    question = Question(figure, limit, level, is_possible, tuple(notes))
    if not limit.allowed:
        return [question]
    rank, name = replace(figure, place=limit.allowed + 1), name_rank(limit.statistic, limit.allowed)
    return [question, Question(rank, limit, level, has_steps, (name, *notes))]


def _names(series: Series, variable: Variable) -> set[str]:
    return {plain(series.variable or series.station), plain(variable.name)}

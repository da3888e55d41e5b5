"""Yearly statistics against limits, from measurements alone and from draws."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.names import plain
from aqdr_tasks.core.panel import Floats, Panel, Series
from aqdr_tasks.core.variables import Role, Variable
from aqdr_tasks.statistics import means
from aqdr_tasks.statistics.conversion import known_unit, micrograms_in
from aqdr_tasks.statistics.standards import COUNTS, STATISTICS, Limit

COLUMNS = [
    *("station", "pollutant", "year", "statistic", "standard", "limit", "allowed", "capture"),
    *("measured", "filled", "lower", "upper", "chance_exceeded", "unit", "note"),
]
PEAK_MONTHS = 6
WHOLE_YEAR = 0.99  # a smaller share of it, even with estimates, is called a part year


def summarise(
    filled: Filled, draws: Iterable[Floats], limits: Sequence[Limit], threshold: float
) -> pd.DataFrame:
    """A row for each target series, year and limit, and one for each annual mean without a limit.

    Args:
        filled: The panel. Its times are taken for the starts of their steps.
        draws: Completed copies of its values.
        limits: Those of every pollutant and year.
        threshold: The share of its hours that a mean needs, and of a year that a verdict does.
    """
    panel, calendar = filled.panel, _Calendar(filled.panel)
    rows = _list_rows(filled, calendar, limits)
    if not rows:
        return pd.DataFrame(columns=COLUMNS)
    # Each statistic and level is computed once, for the series that need it.
    jobs: dict[tuple[str, float], list[int]] = {}
    for index, row in enumerate(rows):
        if not row["obstacle"]:
            jobs.setdefault((row["statistic"], row["limit"]), []).append(index)

    def compute(values: Floats) -> Floats:
        found, averages = np.full(len(rows), np.nan), _Averages(calendar, values, threshold)
        for (statistic, level), indices in jobs.items():
            columns, inverse = np.unique([rows[i]["column"] for i in indices], return_inverse=True)
            years = [rows[index]["year_index"] for index in indices]
            found[indices] = averages.yearly(statistic, level, columns)[years, inverse]
        return found

    table, drawn = pd.DataFrame(rows), np.array([compute(values) for values in draws])
    table["measured"] = compute(panel.values)
    is_certain = (drawn == drawn[0]).all(axis=0)  # a mean of equal numbers can differ from them
    table["filled"] = np.where(is_certain, drawn[0], drawn.mean(axis=0))
    lower, upper = means.central_interval(drawn)
    table["lower"], table["upper"] = (
        np.fmin(lower, table["filled"]),
        np.fmax(upper, table["filled"]),
    )

    is_count = table["statistic"].isin(COUNTS).to_numpy()
    bar = np.where(is_count, table["allowed"], table["limit"]).astype(float)
    chance = (drawn > bar).mean(axis=0)
    # A part year can fail a count, but it can pass nothing.
    has_verdict = (table["covered"] >= threshold) | (is_count & (chance == 1))
    table["chance_exceeded"] = np.where(has_verdict & ~np.isnan(bar + drawn[0]), chance, np.nan)
    table["note"] = [_note(row, threshold) for row in table.to_dict("records")]
    return table[COLUMNS].astype(
        {"allowed": "Int32", "standard": "str", "unit": "str", "note": "str"}
    )


def check_limits(panel: Panel, limits: Sequence[Limit]) -> None:
    """Refuse a person's own limit that applies to no series."""
    names = set().union(*map(_names, panel.series, panel.variables))
    for limit in limits:
        if limit.standard == "own" and plain(limit.pollutant) not in names:
            known = ", ".join(
                list(dict.fromkeys(s.variable or s.station for s in panel.series))[:12]
            )
            raise InputError(
                f"There is no {limit.pollutant} to hold to its limit. There are {known}."
            )


def _names(series: Series, variable: Variable) -> set[str]:
    return {plain(series.variable or series.station), plain(variable.name)}


class _Calendar:
    """The hours, days, months and years of a panel."""

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.years, self.year_rows = means.periods(panel.times, "Y")
        self.hours, self.hour_rows = means.periods(panel.times, "h")
        self.days, self.day_rows = means.periods(panel.times, "D")
        self.day_hours = means.periods(self.hours, "D")[1]
        self.year_hours, self.year_days = (
            means.periods(t, "Y")[1] for t in (self.hours, self.days)
        )

    def share_of_year(self, values: Floats) -> Floats:
        """Years × series. It counts against the calendar, whatever rows there are."""
        steps = (
            (self.years + np.timedelta64(1, "Y")).astype("M8[s]") - self.years
        ) / self.panel.step
        return np.add.reduceat(~np.isnan(values), self.year_rows, dtype=int) / steps[:, None]


class _Averages:
    """The statistics of one copy of the values."""

    def __init__(self, calendar: _Calendar, values: Floats, threshold: float) -> None:
        self._calendar, self._values, self._threshold = calendar, values, threshold

    def yearly(self, statistic: str, level: float, columns: np.ndarray) -> Floats:
        """Years × these columns."""
        calendar = self._calendar
        if statistic == "annual_mean":
            return means.period_means(self._values[:, columns], calendar.year_rows, 1, 1)
        if statistic == "hours_over":
            return np.add.reduceat(self._hourly[:, columns] > level, calendar.year_hours, dtype=int)
        if statistic == "days_over":
            size = calendar.panel.steps_in(24)
            daily = means.period_means(
                self._values[:, columns], calendar.day_rows, size, self._threshold
            )
        else:
            daily = means.highest_8h_means(
                self._hourly[:, columns], calendar.day_hours, self._threshold
            )
        if statistic == "peak_season":
            return np.array([self._peak_season(daily, year) for year in calendar.years])
        return np.add.reduceat(daily > level, calendar.year_days, dtype=int)

    @cached_property
    def _hourly(self) -> Floats:
        if (size := self._calendar.panel.steps_in(1)) == 1:
            return self._values
        return means.period_means(self._values, self._calendar.hour_rows, size, self._threshold)

    def _peak_season(self, daily: Floats, year: np.datetime64) -> Floats:
        """The highest mean over six consecutive months of one calendar year."""
        edges = (year + np.arange(13).astype("m8[M]")).astype("M8[D]")
        highest = np.full(daily.shape[1], np.nan)
        for first, stop in zip(edges, edges[PEAK_MONTHS:], strict=False):
            if len(season := daily[slice(*np.searchsorted(self._calendar.days, [first, stop]))]):
                days = int((stop - first).astype(int))
                mean = means.period_means(season, np.array([0]), days, self._threshold)[0]
                highest = np.fmax(highest, mean)
        return highest


def _list_rows(
    filled: Filled, calendar: _Calendar, limits: Sequence[Limit]
) -> list[dict[str, Any]]:
    panel, rows = filled.panel, []
    capture, covered = (calendar.share_of_year(one) for one in (panel.values, filled.value))
    order = list(STATISTICS.values())
    named = {plain(limit.pollutant) for limit in limits}
    for column, (series, variable) in enumerate(zip(panel.series, panel.variables, strict=True)):
        names = _names(series, variable)
        if variable.role in (Role.WEATHER, Role.DIRECTION) and not names & named:
            continue
        for index in np.flatnonzero(covered[:, column]):
            year = 1970 + int(calendar.years[index].astype(int))
            own: list[Limit | None] = [
                limit for limit in limits if plain(limit.pollutant) in names and year in limit.years
            ]
            own.sort(key=lambda limit: order.index(limit.statistic) if limit else 0)
            if not any(limit and limit.statistic == "annual_mean" for limit in own):
                own.insert(0, None)
            for limit in own:
                row = {
                    "station": series.station,
                    "pollutant": series.variable,
                    "year": year,
                    "capture": capture[index, column],
                    "covered": covered[index, column],
                    "unit": known_unit(variable) or None,
                    "column": column,
                    "year_index": index,
                }
                rows.append(row | _describe_limit(limit, variable, panel.step_hours))
    return rows


def _describe_limit(limit: Limit | None, variable: Variable, step_hours: float) -> dict[str, Any]:
    """`obstacle` says why the statistic cannot be computed, and `remark` what it rests on."""
    row = {"statistic": "annual_mean", "standard": None, "limit": np.nan, "allowed": np.nan}
    row |= {"obstacle": "", "remark": ""}
    if limit is None:
        return row
    row |= {"statistic": limit.statistic, "standard": limit.standard, "limit": limit.level}
    row["allowed"] = np.nan if limit.allowed is None else limit.allowed
    unit = known_unit(variable)
    if limit.unit and (size := micrograms_in(unit, variable.name)):
        row["limit"] = limit.level / size
    elif limit.unit:
        cause = f"{unit} cannot be converted" if unit else "no unit is stated (see --unit)"
        place = "obstacle" if limit.statistic in COUNTS else "remark"
        row |= {"limit": np.nan, place: f"not compared: {cause}"}
    if step_hours > 1 and limit.statistic not in ("annual_mean", "days_over"):
        row["obstacle"] = "needs hourly data"
    return row


def _note(row: dict[str, Any], threshold: float) -> str | None:
    notes = [row["obstacle"], row["remark"]]
    if row["covered"] < WHOLE_YEAR:
        notes.append(
            f"part year: {np.floor(100 * row['covered']):.0f}% covered, estimates included"
        )
    if row["capture"] < threshold:
        notes.append(f"low capture: under {threshold:.0%}")
    return "; ".join(filter(None, notes)) or None

"""Yearly statistics against limits, from measurements alone and from draws."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from aqdr_tasks.core.days import DayRange
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Floats, Indices, Mask, Panel
from aqdr_tasks.core.runs import run_lengths
from aqdr_tasks.core.variables import Role
from aqdr_tasks.impute.draws import numbered_draws
from aqdr_tasks.statistics.completion import Completion, Doubts
from aqdr_tasks.statistics.conversion import known_unit
from aqdr_tasks.statistics.figures import Calculator
from aqdr_tasks.statistics.means import central_interval
from aqdr_tasks.statistics.questions import Question, list_questions
from aqdr_tasks.statistics.standards import RANK, Limit
from aqdr_tasks.statistics.wording import NOTE_SEPARATOR
from aqdr_tasks.statistics.years import Year, lay_out, rows_between

COLUMNS = [
    *("station", "pollutant", "year", "statistic", "standard", "limit", "allowed", "capture"),
    *("measured", "filled", "lower", "upper", "chance_exceeded", "unit", "note", "doubtful_hours"),
]
LEAST_MEASURED = 0.25  # of its year or span, by readings that can be trusted, for a filled figure
UNSEEN_HOURS, UNSEEN_DAYS = 6, 3  # in a row, of every day and of every week: too many to draw
_SECOND = np.timedelta64(1, "s")


@dataclass(frozen=True)
class Answers:
    """Per question."""

    measured: Floats
    trusted: Floats  # the same, without the doubtful readings
    drawn: Floats  # draws × questions


@dataclass(frozen=True)
class _Support:
    """What stands behind the figures of one series in one year."""

    capture: float
    doubtful_hours: float
    is_complete: bool  # every step has a value in a draw
    is_credible: bool  # the readings could be of the air
    notes: list[str]


def summarise(
    filled: Filled,
    limits: Sequence[Limit],
    threshold: float,
    seed: int = 0,
    days: DayRange = DayRange(),  # noqa: B008 (it is frozen)
) -> pd.DataFrame:
    """A row for each target series, year and limit, and one for each annual mean without a limit.

    Args:
        filled: The record. Its times are taken for the starts of their steps.
        limits: Those of every pollutant and year.
        threshold: The capture that a mean needs, where a limit's standard does not say.
        seed: Chooses the draws.
        days: Those to report on.
    """
    summary = Summary(filled, limits, threshold, days)
    if not summary.questions:
        return pd.DataFrame(columns=COLUMNS)
    return summary.table(summary.answer(seed))


class Summary:
    """The steps of `summarise`."""

    def __init__(
        self, filled: Filled, limits: Sequence[Limit], threshold: float, days: DayRange
    ) -> None:
        has_seasons = any(limit.statistic == "peak_season" for limit in limits)
        self._filled, years = lay_out(filled, days, has_seasons)
        self._panel, self._threshold = self._filled.panel, threshold
        self.questions = list(list_questions(self._panel, years, limits, threshold))
        self._doubts = Doubts.in_hindsight(self._filled)
        self._trusted = np.where(self._doubts.is_any, np.nan, self._panel.values)
        self._hours = self._panel.times.astype("M8[h]").astype(np.int64)
        firsts = [self._first(question) for question in self.questions] or [years[0].first]
        # A day's first 8-hour mean begins the evening before.
        self._rows = rows_between(self._panel, min(firsts) - np.timedelta64(1, "D"), years[-1].stop)
        self._completion = Completion(self._filled, self._doubts, self._rows, self._wanted())

    def planes(self, seed: int) -> Iterator[Floats]:
        """Completed copies of the rows that the figures are of."""
        return numbered_draws(self._completion.plane, seed)

    def has_filled_figure(self, column: int, year: Year) -> bool:
        cells = rows_between(self._panel, year.first, year.stop), column
        is_drawn = not self._completion.is_left_empty[cells].any()
        return is_drawn and not self._shortcoming(column, year)

    def answer(self, seed: int) -> Answers:
        is_possible = np.array([question.is_possible for question in self.questions])
        figures = [question.figure for question in self.questions if question.is_possible]
        calculator = Calculator(self._panel.rows(self._rows.start, self._rows.stop), figures)

        def compute(values: Floats) -> Floats:
            found = np.full(len(is_possible), np.nan)
            found[is_possible] = calculator.compute(values)
            return found

        drawn = np.array([*map(compute, self.planes(seed))])
        measured, trusted = (
            compute(one[self._rows]) for one in (self._panel.values, self._trusted)
        )
        return Answers(measured, trusted, drawn)

    def table(self, answers: Answers) -> pd.DataFrame:
        questions, support_of = self.questions, cache(self._support)
        supports = [support_of(one.figure.column, one.figure.year) for one in questions]
        drawn = np.where([support.is_complete for support in supports], answers.drawn, np.nan)
        is_certain = (drawn == drawn[0]).all(axis=0)  # a mean of equal numbers can differ from them
        # A peak season is the highest of twelve, so doubt about any of them would raise its mean.
        is_season = [question.figure.statistic == "peak_season" for question in questions]
        filled = np.where(is_certain | is_season, np.median(drawn, axis=0), drawn.mean(axis=0))
        lower, upper = central_interval(drawn)

        bars = np.array([question.bar for question in questions], float)
        is_whole = np.array([question.figure.year.is_whole for question in questions])
        is_count = np.array([question.is_count for question in questions])
        is_whole &= [support.is_credible for support in supports]
        chance = np.select(
            [is_whole & ~np.isnan(filled + bars), is_count & (answers.trusted > bars)],
            [(drawn > bars).mean(axis=0), 1],
            np.nan,
        )
        levels = [question.level for question in questions]
        is_rounded_down = ~is_count & (filled > levels) & (filled <= bars) & ~np.isnan(chance)
        describe = partial(_describe, self._panel, self._threshold)
        table = pd.DataFrame(
            map(describe, questions, supports, ~is_certain, is_rounded_down)
        ).assign(
            measured=answers.measured,
            filled=filled,
            lower=np.minimum(lower, filled),
            upper=np.maximum(upper, filled),
            chance_exceeded=chance,
        )
        kinds = {"allowed": "Int32", "standard": "str", "unit": "str", "note": "str"}
        return table[COLUMNS].astype(kinds)

    def _first(self, question: Question) -> np.datetime64:
        year = question.figure.year
        is_season = question.figure.statistic == "peak_season" and question.is_possible
        return year.season_first if is_season else year.first

    def _wanted(self) -> Mask:
        """The cells that a filled figure needs."""
        wanted = np.zeros(self._panel.values.shape, bool)
        for column, year, first in {
            (one.figure.column, one.figure.year, self._first(one)) for one in self.questions
        }:
            if not self._shortcoming(column, year):
                wanted[rows_between(self._panel, first, year.stop), column] = True
        return wanted

    def _shortcoming(self, column: int, year: Year) -> str:
        """Why the sound measurements of a year cannot stand for all of it, if they cannot."""
        rows = rows_between(self._panel, year.first, year.stop)
        is_sound = ~np.isnan(self._trusted[rows, column])
        if is_sound.mean() < LEAST_MEASURED:
            return (
                f"under a quarter of the {'year' if year.is_whole else 'span'} is soundly measured"
            )
        return _unseen_part(self._hours[rows], is_sound)

    def _support(self, column: int, year: Year) -> _Support:
        panel, doubts, completion = self._panel, self._doubts, self._completion
        cells = rows_between(panel, year.first, year.stop), column
        shortcoming = self._shortcoming(column, year)
        is_complete = self.has_filled_figure(column, year)
        first, last = (one.astype("M8[D]") for one in (year.span_first, year.span_stop - _SECOND))
        is_cut = year.span_stop - year.span_first <= year.seconds - np.timedelta64(1, "D")
        notes: dict[str, bool | np.bool] = {
            f"part year: the figures are for {first} to {last}": not year.is_whole,
            f"no filled figure: {shortcoming or 'too few days are whole'}": not is_complete,
        }
        sound = self._trusted[cells][~np.isnan(self._trusted[cells])]
        is_pollutant = panel.variables[column].role is Role.POLLUTANT
        is_credible = not (is_pollutant and len(sound) and sound.mean() <= 0)
        notes["no verdict: the readings average zero or less"] = not is_credible
        if is_complete:
            notes |= {
                f"the days outside {first} to {last} are drawn": year.is_whole and bool(is_cut),
                "stuck or dead readings are redrawn": doubts.is_broken[cells].any(),
                "the interval covers doubtful readings as real and as faults": (
                    doubts.is_unsure[cells].any()
                ),
                "long gaps are drawn from the season and any other stations": (
                    (completion.is_long[cells] & ~doubts.is_unsure[cells]).any()
                ),
                "the network fell silent in an episode": completion.in_episode[cells].any(),
            }
        return _Support(
            np.count_nonzero(~np.isnan(panel.values[cells])) * panel.step / year.seconds,
            np.count_nonzero(doubts.is_any[cells]) * panel.step_hours,
            is_complete,
            is_credible,
            [note for note, holds in notes.items() if holds],
        )


def _unseen_part(hours: Indices, is_sound: Mask) -> str:
    """Nothing in a series can show what it is like at times that it never measures.

    Args:
        hours: Since 1970, for each row.
        is_sound: The rows that were measured.
    """
    cycles = (("day", hours % 24, UNSEEN_HOURS), ("week", hours // 24 % 7, UNSEEN_DAYS))
    for name, places, longest in cycles if len(hours) and np.ptp(hours) >= 28 * 24 else ():
        shares = np.bincount(places, is_sound) / np.maximum(np.bincount(places), 1)
        is_unseen = (shares < 0.1 * is_sound.mean()) & (np.bincount(places) > 0)
        if run_lengths(np.tile(is_unseen, 2)).max() >= longest:
            return f"part of every {name} is unmeasured"
    return ""


def _describe(
    panel: Panel,
    threshold: float,
    question: Question,
    support: _Support,
    has_width: bool,
    is_rounded_down: bool,
) -> dict[str, Any]:
    figure, limit, notes = question.figure, question.limit, [*question.notes]
    notes += support.notes if question.is_possible else []
    if is_rounded_down and limit and limit.rules.is_rounded:
        notes.append("not over the limit once it is rounded, as the standard asks")
    least = (limit and limit.rules.year_share) or threshold
    if figure.year.is_whole and support.is_complete and question.is_possible:
        if support.capture < least:
            notes.append(f"low capture: under {least:.0%}")
        is_early = figure.year.season_first < figure.year.record_first
        if figure.statistic == "peak_season" and is_early and has_width:
            notes.append("the season may begin before the record, so those months are drawn")
    return {
        "station": panel.series[figure.column].station,
        "pollutant": panel.series[figure.column].variable,
        "year": figure.year.number,
        "statistic": RANK if figure.place else figure.statistic,
        "standard": limit and limit.standard,
        "limit": question.level,
        "allowed": limit and limit.allowed,
        "capture": support.capture,
        "unit": known_unit(panel.variables[figure.column]) or None,
        "note": NOTE_SEPARATOR.join(filter(None, notes)) or None,
        "doubtful_hours": support.doubtful_hours,
    }

"""The period that each row is the mean of, and which end of it the row's time is."""

import re

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import bare
from aqdr_tasks.core.panel import spell_step
from aqdr_tasks.files.cells.column import first_row
from aqdr_tasks.files.cells.stamps import DAY, MINUTE, Seconds, TimeColumns, read_stamps
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import IN_TITLE, PERIODS, Clock, Fact, assumed, inferred, stated
from aqdr_tasks.files.formats import Format
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import words

_OF_DAYS = inferred(False, "from dates with no time of day")
_PERIOD = re.compile(
    r"(?:hour|period|interval|time)s?[ -](?:(ending)|beginning|starting)"
    r"|(Endzeit|ending time|end of (?:the |each )?(?:hour|period|interval|averaging))",
    re.IGNORECASE,
)


def infer_period(table: Table, clock: Clock, hints: Hints, known: Format) -> tuple[Fact[bool], ...]:
    """For each part, whether its times end their periods."""
    way = clock.columns.value
    stamps = read_stamps(table, way)
    places, is_midnight = table.by_part(stamps.codes), stamps.wall % DAY == 0
    is_0 = is_midnight & ~stamps.is_24
    # Beside hourly files, one whose every time is 00:00 is of whole days.
    is_daily = [len(own) > 1 and is_0[own].all() and not is_0.all() for own in places]
    whole = [_whole_days(stamps.wall[own]) for own in places]
    are_most_ends = whole.count("end") > is_daily.count(False) / 2
    are_whole_ends = are_most_ends or _whole_days(stamps.wall) == "end"
    has_24, said = stamps.is_24.any(), _periods_in_column(table)

    def of_part(index: int) -> Fact[bool]:
        title = _PERIOD.search(" ".join(map(" ".join, table.parts[index].title)))
        if said[index]:
            return stated(said[index] == "end", "in the column period")
        if not stamps.has_clock and not known.stamps_ends:
            return _OF_DAYS
        if _is_start(way) != is_end(way):
            return stated(is_end(way), "in the heading")
        if known.stamps_ends and (not title or any(title.groups())):
            return stated(True, "by the format")
        if title:
            return stated(any(title.groups()), IN_TITLE)
        if stamps.is_24[places[index]].any() or (has_24 and not is_0[places[index]].any()):
            return inferred(True, "from the hour 24")
        if clock.lag:
            return inferred(True, "from the hour at which the clocks change")
        if are_whole_ends and not clock.utc and whole[index] != "start":
            return inferred(True, "from days that end at midnight and do not start then")
        return assumed(False)

    found = [of_part(index) for index in range(len(places))]
    if hints.period:
        found = [fact.overruled(hints.period == "end") for fact in found]
    return tuple(_OF_DAYS if is_daily[index] else fact for index, fact in enumerate(found))


def _whole_days(walls: Seconds) -> str:
    """The period that makes these times whole days: ends run from 01:00 to midnight, say."""
    intervals = np.diff(walls := np.sort(walls))
    if np.count_nonzero(intervals) < 23:
        return ""
    step, first, last = intervals[intervals > 0].min(), walls[0] % DAY, walls[-1] % DAY
    return {(step, 0): "end", (0, DAY - step): "start"}.get((first, last), "")


def _periods_in_column(table: Table) -> list[str]:
    """What `fill` wrote there, for each part."""
    if "period" not in table.columns or not {*table["period"].sample} <= {*PERIODS}:
        return [""] * len(table.parts)
    column = table["period"]
    said = [{column.texts[code] for code in own} - {""} for own in table.by_part(column.codes)]
    if max(map(len, said)) > 1:
        raise InputError(
            f"{table.name} has times that start their periods and times that end them, by its "
            "column period. Save each kind as a file of its own, and give both."
        )
    return ["".join(one) for one in said]


def _find_bounds(clock: Clock) -> tuple[TimeColumns, TimeColumns] | None:
    """The columns that start each row's period and those that end it, if it has both."""
    ways = (clock.columns.value, *clock.others)
    starts = [way for way in ways if not is_end(way) and (way is ways[0] or _is_start(way))]
    return next(zip(starts, filter(is_end, ways), strict=False), None)


def _is_start(way: TimeColumns) -> bool:
    heading = " ".join(way.all)
    return words.mentions(heading, words.START) or bool(re.match("begin|start", bare(heading)))


def is_end(way: TimeColumns) -> bool:
    heading = " ".join(way.all)
    is_compound = re.match("(ei?nd|slut+)(dat|ti|zeit)|结束|結束|終了", bare(heading))
    return words.mentions(heading, words.END) or bool(is_compound)


def check_periods(table: Table, clock: Clock) -> None:
    """Refuse rows that state different averaging periods, or periods of over a day."""
    for name, column in table.columns.items():
        if bare(name) in words.DURATION and len(said := [*filter(None, column.texts)]) > 1:
            cause = f"{name} is {said[1]!r}, but {said[0]!r} before. Keep one averaging period."
            raise table.fault(first_row(column.matches(re.escape(said[1]))), cause)
    if bounds := _find_bounds(clock):
        starts, ends = (read_stamps(table, way) for way in bounds)
        minutes = (ends.wall[ends.codes] - starts.wall[starts.codes] + MINUTE // 2) // MINUTE
        shortest, longest = minutes[minutes > 0].min(initial=2**40), minutes.max()
        if longest > 25 * 60 or longest > 3 * shortest:
            periods = dict.fromkeys(spell_step(MINUTE * n) for n in (shortest, longest))
            cause = f"the rows are means over {' to '.join(periods)}. Keep one period, up to a day."
            raise table.fault(first_row(minutes == longest), cause)

"""Which columns give a table's times, and in what format."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import bare, words_of
from aqdr_tasks.files.cells.spellings import YEAR, is_stamp, read_clock
from aqdr_tasks.files.cells.stamps import DAY, HOUR, TYPED, Stamps, TimeColumns, read_stamps
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Clock, inferred, stated
from aqdr_tasks.files.formats import Format
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import words
from aqdr_tasks.files.infer.dates import infer_date_format, kind_of_count
from aqdr_tasks.files.infer.periods import is_end
from aqdr_tasks.files.infer.zones import offset_in, with_zone

_PAST_MIDNIGHT = re.compile(
    r"(?<![\d:+-])(?!0?0[:.]00|12:00(:00)? ?AM)\d\d?:\d\d"
    r"|\d[ T]\d\d?(\.\d\d)*$|^\d{9}|^\d{5}[.,]\d+$"  # an hour alone, or within one number
)


def infer_clock(table: Table, hints: Hints, known: Format) -> Clock:
    ways = sorted(_find_ways(table), key=lambda way: _rank(table, way))
    if hints.time_column:
        given = _given_way(table, [*map(table.require, hints.time_column)], ways)
        ways = [given, *(way for way in ways if not {*way.all} & {*given.all})]
    if not ways:
        raise InputError(
            f"{table.name} has no time column. Give --time-column, with --date-format if its "
            f"spelling is unusual, and --encoding if the names are garbled. {table.list_columns()}"
        )
    form = infer_date_format(table, ways[0], hints, known)
    main = replace(ways[0], format=form.value)
    if _has_midnight_last(read_stamps(table, main)):
        main = replace(main, has_midnight_last=True)
    others = [*filter(None, (_readable(table, way, main, known) for way in ways[1:]))]
    columns = stated(main) if hints.time_column else inferred(main, "from the cells")
    return with_zone(table, Clock(columns, form, tuple(others)), hints, known)


def _has_midnight_last(stamps: Stamps) -> bool:
    """Whether each day's rows end with its own 00:00, as a spreadsheet leaves 24:00."""
    walls = stamps.wall[stamps.codes[:50_000]]
    walls = walls[np.diff(walls, prepend=-1) != 0]
    moves, is_midnight = np.diff(walls), walls[1:] % DAY == 0
    is_late = is_midnight & (moves > -DAY) & (moves <= HOUR - DAY)
    goes_on = is_late[:-1] & (moves[1:] > DAY)  # to the next day, and not to another series
    return bool(goes_on.sum() >= is_midnight.sum() / 2 > 0)


def _find_ways(table: Table) -> Iterator[TimeColumns]:
    """Each column of dates, or year, month and day, with any time of day that goes with it."""
    names = list(table.columns)
    split = [
        next((n for n in names if _is_called(n, one)), "")
        for one in (words.YEAR, words.MONTH, words.DAY)
    ]
    if not all(split):
        runs = (names[first : first + 3] for first in range(min(len(names) - 2, 12)))
        split = next((run for run in runs if _count_days(table, run)), split)
    dates = [(name,) for name in names if _holds_dates(table, name)]
    for date in [*dates, tuple(split)] if all(split) else dates:
        yield TimeColumns(date, _find_clock(table, date))


def _count_days(table: Table, names: list[str]) -> bool:
    """Whether three columns hold years, months and days, whatever they are called."""
    years, months, days = (table[name].sample for name in names)
    if not (years and all(map(YEAR.fullmatch, years)) and months and days):
        return False
    return all(
        text.isdigit() and 1 <= int(text) <= highest
        for texts, highest in ((months, 12), (days, 31))
        for text in texts
    )


def _readable(
    table: Table, way: TimeColumns, main: TimeColumns, known: Format
) -> TimeColumns | None:
    """Another way with its format, if it can be read and is as fine as the main one."""
    for hints in (Hints(), Hints(date_format=main.format)):
        with suppress(InputError):
            other = replace(way, format=infer_date_format(table, way, hints, known).value)
            is_coarser = read_stamps(table, other).has_clock < read_stamps(table, main).has_clock
            return None if is_coarser else other
    return None


def _given_way(table: Table, names: list[str], ways: list[TimeColumns]) -> TimeColumns:
    if found := next((way for way in ways if names in ([*way.date], [*way.clock])), None):
        return found
    cut = 3 if len(names) > 3 or (names[2:] and _is_called(names[0], words.YEAR)) else 1
    date = tuple(names[:cut])
    return TimeColumns(date, tuple(names[cut:]) or _find_clock(table, date))


def _is_called(name: str, called: frozenset[str]) -> bool:
    return re.sub("utc|gmt|local|lst", "", bare(name)) in called


def _holds_dates(table: Table, name: str) -> bool:
    column, is_named = table[name], words.mentions(name, words.TIME)
    if column.is_dated:
        return True
    sample = column.sample[:5] + column.sample[-3:]
    if not sample or (words.is_identifier(name) and sample[0].isdigit()):
        return False
    is_short_date = re.fullmatch(r"\d{6}", sample[0]) and "yy" in name.lower()
    if is_named and (is_short_date or kind_of_count(sample[0])):
        return True
    return sum(map(is_stamp, sample)) >= len(sample) * (0.2 if is_named else 0.75)


def _find_clock(table: Table, date: tuple[str, ...]) -> tuple[str, ...]:
    """The column after a date that holds times of day, or else one that is named for them."""
    if len(date) == 1 and _has_time_of_day(table, date[0]):
        return ()
    names = list(table.columns)
    last = max(map(names.index, date))
    for name in names[last + 1 :] + names[:last][::-1]:
        is_named = words.mentions(name, words.HOUR) or bare(name) in words.TIME | {"utchour"}
        is_named &= len(words_of(name)) < 4 and name not in date
        is_next = name in names[last + 1 : last + 2]
        if not (is_named or is_next) or not (sample := table[name].sample):
            continue
        is_clock = [read_clock(text.removesuffix(".0")) is not None for text in sample]
        if sum(is_clock) > len(sample) / 2 and (
            is_named or ":" in sample[0] or _counts_hours(table, name)
        ):
            minutes = [one for one in names if _is_called(one, words.MINUTE | {"min", "mn"})]
            is_hour = all(len(text) < 3 for text in sample)
            return name, *[one for one in minutes[:1] if is_hour and table[one].sample[0].isdigit()]
    return ()


def _has_time_of_day(table: Table, name: str) -> bool:
    if table[name].is_dated:
        return read_stamps(table, TimeColumns((name,), format=TYPED)).has_clock
    return any(map(_PAST_MIDNIGHT.search, table[name].sample))


def _counts_hours(table: Table, name: str) -> bool:
    """Whether a column of small numbers mostly stays, or moves by one, from row to row."""
    texts = table[name].at(np.arange(min(len(table.lines), 5000)))
    if not all(text.isdigit() and int(text) <= 24 for text in texts) or len(set(texts)) < 24:
        return False
    return bool(np.isin(np.diff(np.array(texts, int)) % 24, (0, 1)).mean() > 0.9)


def _rank(table: Table, way: TimeColumns) -> tuple[bool, ...]:
    """Best is the local start of the measuring, to the hour."""
    heading, sample = " ".join(way.all), table[way.date[0]].sample
    is_unique = len(table[way.date[0]].factors[1]) == len(table.lines) > 2
    return (
        words.mentions(heading, words.OTHER_TIME),
        not (way.clock or is_unique or _has_time_of_day(table, way.date[0])),
        all(len(table[name].sample) < 2 for name in way.all),
        any(re.search(r":\d\d:(?!00|59)\d\d", text) for text in sample[:9]),  # off any step
        is_end(way),
        offset_in(heading) == 0 or any(re.search(r"(Z|\+00:?00)$", text) for text in sample[:1]),
        not words.mentions(heading, words.TIME | words.START),
    )

"""The summary, laid out for the terminal: the worst verdicts first, and each note once."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count, product
from string import ascii_lowercase
from typing import Any

import pandas as pd

from aqdr_tasks.cli.terminal import printable, printable_lines
from aqdr_tasks.statistics.standards import COUNTS, RANK
from aqdr_tasks.statistics.wording import NOTE_SEPARATOR, describe_statistic

SURE = 0.95
YEARS_ACROSS = 3
SECTIONS = EXCEEDED, IN_DOUBT, MET, NO_VERDICT = "Exceeded", "In doubt", "Met", "No verdict"

Row = dict[str, Any]
Years = dict[int, Row]  # of one station and statistic


class _Notes:
    """A letter for each note, in the order of first use."""

    def __init__(self) -> None:
        unused = ("".join(one) for n in count(1) for one in product(ascii_lowercase, repeat=n))
        self.letters: dict[str, str] = defaultdict(lambda: next(unused))

    def of(self, row: Row) -> str:
        notes = row["note"].split(NOTE_SEPARATOR) if row["note"] else []
        return ",".join(sorted(self.letters[note] for note in notes))


def print_summary(found: pd.DataFrame) -> None:
    print(printable("\n".join(_lines(found))))


def _lines(found: pd.DataFrame) -> Iterator[str]:
    if "simulated" in found:
        yield "SIMULATED DATA: none of these numbers was measured.\n"
    if found.empty:
        yield "There is no pollutant here to summarise."
        return
    rows = _with_ranks(found.astype(object).where(found.notna(), None).to_dict("records"))
    years, notes = sorted({row["year"] for row in rows}), _Notes()
    tally = [_verdict(row) for row in rows]
    named = str(years[0]) if len(years) == 1 else f"{years[0]} to {years[-1]}"
    counts = (f"{name.lower()} {tally.count(name):,}" for name in SECTIONS if name in tally)
    yield f"{named}: {', '.join(counts)}."
    for section, statistics in _sections(rows).items():
        if statistics:
            yield f"\n{section.upper()}"
        for first in range(0, len(years), YEARS_ACROSS):
            yield from _block(statistics, years[first : first + YEARS_ACROSS], len(years), notes)
    if notes.letters:
        yield ""
        yield from printable_lines([[letter, note] for note, letter in notes.letters.items()], "<<")
    yield "\nFigures come from draws of the gaps, with 90% intervals. The chance is the"
    yield f"share of draws that exceed. From {1 - SURE:.0%} to {SURE:.0%}, a verdict is in doubt."
    if len(years) > 1:
        yield "A station is listed under its worst year. -o FILE adds capture, measured and ranks."
    elif any("rank" in row for row in rows):
        yield "A rank is the highest value beyond those allowed: the 19th, where 18 are."
    yield "This is not official compliance."


def _with_ranks(rows: list[Row]) -> list[Row]:
    """Each rank joins the count before it. A row with no figure goes if its notes are told."""
    kept: list[Row] = []
    for row in rows:
        if row["statistic"] == RANK:
            kept[-1]["rank"] = row["measured"] if row["filled"] is None else row["filled"]
        else:
            kept.append(row)
    told = {row["note"] for row in kept if row["measured"] is not None}
    return [
        row
        for row in kept
        if row["measured"] is not None or row["filled"] is not None or row["note"] not in told
    ]


def _verdict(row: Row) -> str:
    chance = row["chance_exceeded"]
    if chance is None:
        return NO_VERDICT
    return EXCEEDED if chance >= SURE else MET if chance <= 1 - SURE else IN_DOUBT


def _sections(rows: list[Row]) -> dict[str, dict[str, dict[str, Years]]]:
    """By the worst verdict of any year, then by statistic, then by station."""
    series: dict[tuple[str, str], Years] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: row["pollutant"]):
        title = f"{row['pollutant']} {describe_statistic(row)}".strip()
        series[title, row["station"]][row["year"]] = row
    sections: dict[str, dict[str, dict[str, Years]]] = {name: {} for name in SECTIONS}
    for (title, station), years in series.items():
        worst = min(map(_verdict, years.values()), key=SECTIONS.index)
        sections[worst].setdefault(title, {})[station] = years
    return sections


def _block(
    statistics: dict[str, dict[str, Years]], years: list[int], of: int, notes: _Notes
) -> Iterator[str]:
    """One table, with a line for each statistic above those of its stations."""
    if of == 1:
        table = [["", "capture", "measured", "filled", "90% interval", "chance", "rank", "notes"]]
    else:
        table = [["", *(cell for year in years for cell in (str(year), "interval", "chance", ""))]]
    titles = {}
    for title, stations in statistics.items():
        shown = {name: own for name, own in stations.items() if own.keys() & set(years)}
        titles[len(table)] = title
        for station, own in shown.items():
            cells = [cell for year in years for cell in _cells(own.get(year), of == 1, notes)]
            table.append([f"  {station}", *cells])
    sides = "<>>>>>><" if of == 1 else "<" + ">>><" * len(years)
    for index, line in enumerate(printable_lines(table, sides) if len(table) > 1 else ()):
        if index in titles:
            yield titles[index]
        yield line


def _cells(row: Row | None, is_alone: bool, notes: _Notes) -> list[str]:
    if row is None:
        return [""] * 4
    is_count, chance = row["statistic"] in COUNTS, row["chance_exceeded"]
    measured, filled, lower, upper = (
        _figure(row[name], is_count) for name in ("measured", "filled", "lower", "upper")
    )
    interval = "" if lower == upper else f"{lower} to {upper}"
    verdict = "-" if chance is None else f"{chance:.0%}"
    if is_alone:
        rank = _figure(row["rank"], False) if "rank" in row else ""
        capture = f"{int(100 * row['capture'] + 1e-9)}%"
        return [capture, measured, filled, interval, verdict, rank, notes.of(row)]
    if row["filled"] is None and row["measured"] is not None:
        filled, interval = measured, "as measured"
    return [filled, interval, verdict, notes.of(row)]


def _figure(number: float | None, is_count: bool) -> str:
    if number is None:
        return "-"
    if is_count:
        return f"{number:,.0f}"
    return f"{number:.3g}" if abs(number) < 1 else f"{number:,.1f}"

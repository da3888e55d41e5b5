"""A table's keys: the fewest columns that make its rows unique, identifiers before names."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import bare
from aqdr_tasks.core.panel import Indices
from aqdr_tasks.core.vocabulary import POLLUTANT_NAMES, parse_label, read_label
from aqdr_tasks.files.cells.column import group_rows
from aqdr_tasks.files.cells.labels import read_keys
from aqdr_tasks.files.cells.stamps import Stamps
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Fact, Keys, assumed, inferred, stated
from aqdr_tasks.files.formats import Format, find_all
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import words
from aqdr_tasks.files.infer.roles import holds_numbers, is_of_calendar

WIDESPREAD = 0.1  # of the rows. Fewer repeats are a slip or a change of clocks, and not a key
MOST_CANDIDATES = 12

Names = Fact[tuple[str, ...]]


def find_named_keys(table: Table, free: list[str], hints: Hints, known: Format) -> Keys:
    """Among the `free` columns, those that are plainly of stations and of variables."""
    variable = _find_variable(table, free, hints, known)
    ranks = {
        name: rank
        for name in free
        if (rank := words.station_rank(name))
        and name not in variable.value
        and _holds_labels(table, name)
    }
    nearest = [name for name in ranks if ranks[name][0] == min(ranks.values())[0]]
    names = [name for name in nearest if ranks[name][1] != "id"]
    names.sort(key=lambda name: holds_numbers(table, name))
    ids = [name for name in nearest if ranks[name][1] == "id" and "" not in table[name].texts]
    name = names[0] if names and ids and all(table[names[0]].texts) else ""
    if hints.station_column:
        given = tuple(map(table.require, hints.station_column))
        return Keys(stated(given), variable, name=name if given == tuple(ids[:1]) else "")
    if own := tuple(name for pattern in known.station for name in find_all(table, pattern)[:1]):
        return Keys(stated(own, "by the format"), variable)
    found = tuple((ids or names or nearest)[:1])
    return Keys(inferred(found, "from the heading") if found else assumed(()), variable, name=name)


def complete_keys(table: Table, named: Keys, stamps: Stamps, free: list[str]) -> Keys:
    """With the columns that part rows of one time and one key, if any do."""
    # Distinct stamps can spell one time, as 24:00 and 00:00 do.
    instants = stamps.wall if stamps.offset is None else stamps.wall - stamps.offset
    time = np.unique(instants, return_inverse=True)[1].astype(np.int32)[stamps.codes]

    def repeats(*names: str) -> int:
        codes = [time, read_keys(table, named)[0], *(table[name].codes for name in names)]
        if table.part is not None and not named.station.value:  # each file may be a station
            codes.append(table.part)
        return len(time) - _count_distinct(codes)

    keys = named
    if not (before := repeats()):
        return keys
    is_widespread = before >= WIDESPREAD * len(time)
    candidates = [
        name
        for name in free
        if name not in keys.columns
        and (is_widespread or _is_identifier(name))
        and _may_be_key(table, name, len(time))
    ]
    candidates = sorted(candidates, key=lambda name: _preference(table, name))[:MOST_CANDIDATES]
    if before - (least := repeats(*candidates)) <= least:
        return keys
    choices = (names for count in (1, 2, 3) for names in combinations(candidates, count))
    for name in next((names for names in choices if repeats(*names) == least), candidates):
        if words.mentions(name, words.TIME | words.HOUR) or _are_clocks(table[name].sample):
            raise InputError(
                f"{table.name}: {name} tells the rows of one date apart, and seems to hold times. "
                f"Give --time-column {_quoted(name)}, or else --station-column {_quoted(name)}."
            )
        found: Names = inferred((name,), "from the rows that it tells apart")
        if words.mentions(name, words.VARIABLE) and not keys.variable.value:
            keys = replace(keys, variable=found)
        elif not keys.station.value:
            keys = replace(keys, station=found)
        elif words.mentions(name, words.INSTRUMENT) or bare(name) in ("id", "serialno"):
            keys = replace(keys, instrument=(*keys.instrument, name))
        else:
            both = " ".join(f"--station-column {_quoted(n)}" for n in (*keys.station.value, name))
            other = f", or --variable-column {_quoted(name)} if it names what was measured"
            raise InputError(
                f"{table.name} has several rows for one station and time, and {name} tells them "
                f"apart. Give {both}{other * (not keys.variable.value)}."
            )
    return keys


def is_lasting(table: Table, name: str, key: Indices, known: Format) -> bool:
    """Whether a column describes a row's series, so that an added row may repeat it."""
    if bare(name) in words.PLACE or words.station_rank(name):
        return True
    is_label = known.name or words.is_identifier(name) or not holds_numbers(table, name)
    if not is_label or words.mentions(name, words.ANNOTATION | {"note", "comment", "remarks"}):
        return False
    codes = table[name].codes
    last = np.zeros(key.max() + 1, codes.dtype)
    last[key] = codes
    return bool((last[key] == codes).all())


def _find_variable(table: Table, free: list[str], hints: Hints, known: Format) -> Names:
    if hints.variable_column:
        return stated((table.require(hints.variable_column),))
    if own := find_all(table, known.variable):
        return stated((own[0],), "by the format")

    # Beside a column headed NO2, one that says "CO" is of a state, or of the day's worst pollutant.
    headed = (name for name in table.columns if read_label(name)[0] in POLLUTANT_NAMES)
    if any(holds_numbers(table, name) for name in headed):
        return assumed(())

    def known_share(name: str) -> float:
        sample = [] if table[name].is_numeric or words.station_rank(name) else table[name].sample
        labels = [parse_label(known.meaning(text)) for text in sample[:12]]
        labels = [one for one in labels if one.is_bare or one.is_running_mean]
        # A flag's V is not the wind's, and a lone CO or NO may be a place or an answer.
        names = [one.variable for one in labels if len(one.spelled) > 1]
        return 0 if names in ([], ["CO"], ["NO"]) else len(names) / len(sample[:12])

    named = [name for name in free if bare(name) in words.VARIABLE and table[name].sample]
    shares = {name: known_share(name) + 0.5 * (name in named) for name in free}
    best = max(shares, key=shares.__getitem__, default="")
    if best and shares[best] >= 0.5:
        return inferred((best,), "from the heading" if best in named else "from the cells")
    return assumed(())


def _holds_labels(table: Table, name: str) -> bool:
    """Under `sensor`, numbers with decimals are readings."""
    sample = table[name].sample
    is_measured = sum(bool(re.fullmatch(r"-?\d+[.,]\d+", text)) for text in sample) > 5
    return bool(sample) and not is_measured


def _are_clocks(texts: list[str]) -> bool:
    return all(re.search(r"\d:\d\d", text) and text.count(":") < 3 for text in texts)


def _is_identifier(name: str) -> bool:
    return words.is_identifier(name) or words.mentions(name, words.INSTRUMENT)


def _may_be_key(table: Table, name: str, rows: int) -> bool:
    column = table[name]
    if holds_numbers(table, name) and not _is_identifier(name):
        is_whole = all(text.isdigit() for text in column.sample)
        is_named = parse_label(name).variable or bare(name) in words.VALUE | words.NO_SERIES
        if is_named or is_of_calendar(table, name) or not is_whole:
            return False
    return 1 < len(column.factors[1]) <= max(rows / 3, 2) and all(column.texts)


def _preference(table: Table, name: str) -> tuple[bool, ...]:
    is_instrument = words.mentions(name, words.INSTRUMENT)
    return not is_instrument, not words.is_identifier(name), holds_numbers(table, name)


def _count_distinct(codes: list[Indices]) -> int:
    sizes = [int(one.max()) + 1 for one in codes]
    if len(codes) > 2 or sizes[0] * sizes[1] > 20 * len(codes[0]):
        return len(group_rows(*codes)[1])
    is_seen = np.zeros(sizes[::-1], bool)
    is_seen[codes[1], codes[0]] = True
    return int(np.count_nonzero(is_seen))


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"\w+", name) else repr(name)

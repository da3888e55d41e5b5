"""The station and the variable of each file, where only its title or its name gives them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import PurePath

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import plain
from aqdr_tasks.core.vocabulary import POLLUTANT_NAMES, find_variables, parse_label
from aqdr_tasks.files.cells.spellings import YEAR, is_month
from aqdr_tasks.files.cells.stamps import DAY, Stamps
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Keys, inferred, stated
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import titles

_SUFFIXES = re.compile(r"\.(csv|tsv|txt|dat|xlsx?|parquet|gz|bz2|zst|zip)\b", re.IGNORECASE)
_NUMBERED_PART = re.compile(
    r"\(\d+\)|(?<![a-z])(part|page|chunk|batch|week|sheet|[qh])[ _-]?\d+", re.I
)


def label_parts(
    table: Table, keys: Keys, values: Sequence[str], stamps: Stamps, hints: Hints
) -> Keys:
    labels = [parse_label(name) for name in values]
    named = {name for part in table.parts for name in part.labels}
    is_in_heading = named or any(one.variable for one in labels)
    if not (keys.variable.value or is_in_heading or "" in hints.variable):
        said = tuple(map(titles.variable_in, table.parts))
        in_names = tuple(_variable_in(part.name, len(table.parts) > 1) for part in table.parts)
        if all(said):
            keys = replace(keys, part_variables=stated(said, "in the title"))
        elif all(in_names):
            keys = replace(keys, part_variables=inferred(in_names, "from the file's name"))
    has_variable = keys.variable.value or keys.part_variables or "" in hints.variable
    are_stations = named or (values[1:] and (has_variable or all(one.rest for one in labels)))
    if keys.station.value or (are_stations and hints.files != "stations"):
        return keys
    # A later table in a file may leave its station to the title of the first.
    latest: dict[str, str] = {}
    stations = []
    for part in table.parts:
        latest[part.name] = titles.station_in(part) or latest.get(part.name, "")
        stations.append(latest[part.name])
    said = tuple(stations)
    if all(said) and not hints.files:
        return replace(keys, part_stations=stated(said, "in the title"))
    if table.part is None or hints.files == "parts":
        return keys
    if said := _stations_in_names(table, stamps, hints):
        return replace(keys, part_stations=inferred(said, "from the files' names"))
    return keys


def _variable_in(path: str, is_one_of_several: bool) -> str:
    name = YEAR.sub(" ", _SUFFIXES.sub("", PurePath(path).name))
    found = find_variables(name)
    if len(found) != 1 or parse_label(name).is_qualified:
        return ""
    # Alone, `denver_co.csv` need not be of carbon monoxide.
    return found[0] if is_one_of_several or found[0] in POLLUTANT_NAMES - {"CO", "NO"} else ""


def _stations_in_names(table: Table, stamps: Stamps, hints: Hints) -> tuple[str, ...]:
    """What is left of each file's path without its variable and its period. Empty if all agree."""
    assert table.part is not None
    rows = np.split(stamps.wall[stamps.codes], np.flatnonzero(np.diff(table.part)) + 1)
    spans = [(int(walls.min()), int(walls.max())) for walls in rows]
    paths = [_SUFFIXES.sub("", part.name) for part in table.parts]
    pieces = [
        [_stem(piece, span) for piece in PurePath(path).parts]
        for path, span in zip(paths, spans, strict=True)
    ]
    # The names, or else the nearest folders that differ
    levels = (tuple("".join(own[-depth:][:1]) for own in pieces) for depth in range(1, 4))
    names = next((level for level in levels if len({*map(plain, level)}) > 1), ())
    if not names:
        return tuple(paths) if hints.files else ()
    without_years = tuple(YEAR.sub("", name).strip(" _-") for name in names)
    if all(map(YEAR.search, names)) and len(set(without_years)) > 1:
        names = without_years
    by_name: dict[str, list[tuple[int, int]]] = {}
    for name, span in zip(names, spans, strict=True):
        by_name.setdefault(name, []).append(span)
    reach = sorted((min(own)[0], max(last for _, last in own)) for own in by_name.values())
    overlap = (
        min(a[1], b[1]) - b[0] >= min(a[1] - a[0], b[1] - b[0]) / 2
        for a, b in combinations(reach, 2)
    )
    if hints.files or any(overlap):
        return names
    raise InputError(
        f"{table.name} follow one another in time, but are named "
        f"{' and '.join(list(by_name)[:2])}. Give --files stations if each is another station, "
        "or --files parts if they are one record."
    )


def _stem(name: str, span: tuple[int, int]) -> str:
    """Without its variable, a month's name, or any number that spells a time in its data."""
    first, last = (np.datetime64(second, "s").item() for second in span)
    days = [first, last, *(np.datetime64(s, "s").item() for s in (span[0] - DAY, span[1] + DAY))]
    forms = "%Y %y %m %d %H %Y%m %y%m %m%Y %Y%m%d %y%m%d %d%m%Y %m%d%Y %Y%m%d%H %Y%m%d%H%M %H%M"
    times = {f"{day:{form}}" for day in days for form in forms.split()} | {str(first.month)}
    is_dated = bool(re.search(rf"{first:%y}|{last:%y}", name)) or name.isdigit()
    label = parse_label(YEAR.sub(r" \g<0> ", name))
    name = _NUMBERED_PART.sub("", name.replace(label.spelled, "") if label.variable else name)

    def without_times(token: re.Match[str]) -> str:
        return "" if is_month(token[0]) or (is_dated and token[0] in times) else token[0]

    name = re.sub(r"(?<![^\W_])\d+|(?<!\d)\d{4,}|[^\W\d_]+", without_times, name)
    return re.sub(r"([ _.-])[ _.-]+", r"\1", name).strip(" _.-")

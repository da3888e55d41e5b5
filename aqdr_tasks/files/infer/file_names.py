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
from aqdr_tasks.files.description import IN_TITLE, Keys, inferred, stated
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import titles

Span = tuple[int, int]  # the first and last second of a part

MANY_STATIONS = 8
_EDGES = " _.,-"
_SUFFIXES = re.compile(r"\.(csv|tsv|txt|dat|xlsx?|parquet|gz|bz2|zst|zip)\b", re.IGNORECASE)
_NUMBERED_PART = re.compile(
    r"\(\d+\)|(?<![a-z])(part|page|chunk|batch|week|sheet|[qh])[ _-]?\d+", re.I
)


def label_parts(
    table: Table, keys: Keys, values: Sequence[str], stamps: Stamps, hints: Hints
) -> Keys:
    named = {name for part in table.parts for name in part.labels}
    known = [label for label in map(parse_label, values) if label.variable]
    walls = (stamps.wall[own] for own in table.by_part(stamps.codes))
    spans = [(int(own.min()), int(own.max())) for own in walls]
    if not (keys.variable.value or named or known or "" in hints.variable):
        said = tuple(map(titles.variable_in, table.parts))
        # So many headings are stations, and files of the same times must differ in something else.
        are_variables = len(values) >= MANY_STATIONS and not (keys.station.value or hints.files)
        if all(said):
            keys = replace(keys, part_variables=stated(said, IN_TITLE))
        elif all(said := _variables_in_names(table, spans, are_variables)):
            keys = replace(keys, part_variables=inferred(said, "from the file's name"))
    has_variable = keys.variable.value or keys.part_variables or "" in hints.variable
    # The rest of `Elm NO2` is a station. That of `Temperatura do ar`, among unknown words, is not.
    is_plain = len(known) == len(values) or any(one.variable in POLLUTANT_NAMES for one in known)
    name_stations = is_plain and all(label.rest for label in known)
    are_stations = named or (values[1:] and (has_variable or name_stations))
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
        return replace(keys, part_stations=stated(said, IN_TITLE))
    if table.part is None or hints.files == "parts":
        return keys
    if said := _stations_in_names(table, keys, spans, hints):
        return replace(keys, part_stations=inferred(said, "from the files' names"))
    return keys


def _variables_in_names(table: Table, spans: list[Span], are_variables: bool) -> tuple[str, ...]:
    """Beside `Elm_NO2.csv`, the variable of `Elm_BEN.csv` is `BEN`, though it is not known."""
    names = [_SUFFIXES.sub("", PurePath(part.name).name) for part in table.parts]
    stems, found = [*map(_stem, names, spans)], [*map(_variable_in, names)]
    if len(names) == 1:  # alone, `denver_co.csv` need not be of carbon monoxide
        return (found[0],) if found[0] in POLLUTANT_NAMES - {"CO", "NO"} or not stems[0] else ("",)
    shared = {stem for stem, variable in zip(stems, found, strict=True) if variable}
    shared |= {""} if are_variables and len(set(stems)) > 1 else set()

    def rest_of(stem: str) -> str:
        rests = (stem.replace(other, "", 1) for other in shared if other in stem)
        return min(rests, key=len, default="").strip(_EDGES)

    return tuple(variable or rest_of(stem) for stem, variable in zip(stems, found, strict=True))


def _variable_in(name: str) -> str:
    found = find_variables(name := YEAR.sub(" ", name))
    return found[0] if len(found) == 1 and not parse_label(name).is_qualified else ""


def _stations_in_names(
    table: Table, keys: Keys, spans: list[Span], hints: Hints
) -> tuple[str, ...]:
    """What is left of each file's path without its variable and its period. Empty if all agree."""
    paths = [_SUFFIXES.sub("", part.name) for part in table.parts]
    variables = keys.part_variables.value if keys.part_variables else [""] * len(paths)
    pieces = [
        [_stem(piece, span).replace(variable, "").strip(_EDGES) for piece in PurePath(path).parts]
        for path, span, variable in zip(paths, spans, variables, strict=True)
    ]
    # The names, or else the nearest folders that differ
    levels = (tuple("".join(own[-depth:][:1]) for own in pieces) for depth in range(1, 4))
    names = next((level for level in levels if len({*map(plain, level)}) > 1), ())
    if not names:
        return tuple(paths) if hints.files else ()
    without_years = tuple(YEAR.sub("", name).strip(" _-") for name in names)
    if all(map(YEAR.search, names)) and len(set(without_years)) > 1:
        names = without_years
    by_name: dict[str, list[Span]] = {}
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


def _stem(name: str, span: Span) -> str:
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
    return re.sub(r"([ _.-])[ _.-]+", r"\1", name).strip(_EDGES)

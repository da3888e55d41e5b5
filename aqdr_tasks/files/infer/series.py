"""What each series is: its station, its variable and its unit."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from aqdr_tasks.core.codes import has_code_shape
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import BRACKETED, bare, plain
from aqdr_tasks.core.panel import Floats, Series
from aqdr_tasks.core.vocabulary import POLLUTANT_NAMES, WEATHER_NAMES, parse_label, read_label
from aqdr_tasks.files.cells.labels import read_keys
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Keys, SeriesFacts, assumed, stated
from aqdr_tasks.files.formats import Format
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import words

UNLIKE_LEVELS = 30  # columns whose medians differ so many times are not of one variable


def find_derived(labels: Sequence[str], is_daily: bool) -> set[str]:
    """The indices and running means among labels, unless there is nothing else."""
    parsed = {label: parse_label(label) for label in labels}
    measured = {
        one.variable for one in parsed.values() if not (one.is_index or one.is_running_mean)
    }
    # In a daily table, `PM10_24h` is the measurement, unless `PM10` is there too.
    derived = {
        label
        for label, one in parsed.items()
        if one.is_index or (one.is_running_mean and (not is_daily or one.variable in measured))
    }
    return derived if measured - WEATHER_NAMES else set()


def names_nothing(headings: Sequence[str], keys: Keys, hints: Hints) -> bool:
    """Whether there is one column of values, whose heading is no station and no variable."""
    if len(headings) > 1:
        return False
    is_named = bare(headings[0]) in words.VALUE or bool(hints.value_column)
    if keys.variable.value:
        return is_named or bool(keys.station.value) or words.mentions(headings[0], words.VALUE)
    return is_named and not parse_label(headings[0]).variable


def name_series(
    table: Table,
    keys: Keys,
    values: Mapping[str, Floats],
    hints: Hints,
    known: Format,
) -> list[SeriesFacts]:
    """Each key's columns in turn. Their units are still to be found."""
    labels = read_keys(table, keys)[1]
    has_station = any(station for station, _, _ in labels)
    has_variable = any(variable for _, variable, _ in labels) or "" in hints.variable
    if names_nothing(list(values), keys, hints):
        headings = dict.fromkeys(values, Series("", ""))
    else:
        headings = _read_headings(table, values, has_station, has_variable, hints, known)
    own_labels = {*values, *(one.variable for one in headings.values()), *(v for _, v, _ in labels)}
    spelled = {"", *map(plain, own_labels), *map(bare, own_labels)}
    for old in (old for old in hints.variable if plain(old) not in spelled and not hints.network):
        listed = ", ".join(sorted(filter(None, own_labels))[:12])
        raise InputError(f"{table.name} has no label {old!r} to rename. It has {listed}.")
    twins = Counter((station, variable) for station, variable, _ in labels)
    found, spellings = [], []
    for station, variable, instrument in labels:
        for own in headings.values():
            site, label = f"{station} {own.station}".strip(), f"{variable} {own.variable}".strip()
            given = _given(hints, label)
            meaning = given or known.meaning(label)
            name = read_label(meaning)[0]
            if given:
                fact = stated(name)
            elif keys.part_variables:
                fact = keys.part_variables.of(name)
            else:
                fact = stated(name, "by the table") if label else assumed("")
            station_name = f"{site} #{instrument}" if twins[station, variable] > 1 else site
            found.append(SeriesFacts(station_name, site, given or label, fact, None))
            spellings.append(name if name in POLLUTANT_NAMES else meaning)
    # A pollutant takes its usual name, unless a station has it twice, as a sensor's channels do.
    counts = Counter((one.station, name) for one, name in zip(found, spellings, strict=True))
    clashing = {name for (_, name), count in counts.items() if count > 1}
    return [
        one if name in clashing else replace(one, label=name)
        for one, name in zip(found, spellings, strict=True)
    ]


def _given(hints: Hints, label: str) -> str:
    said = hints.variable.items()
    return next((name for old, name in said if plain(old) in (plain(label), bare(label))), "")


def _read_headings(
    table: Table,
    values: Mapping[str, Floats],
    has_station: bool,
    has_variable: bool,
    hints: Hints,
    known: Format,
) -> dict[str, Series]:
    """What each heading adds to a row's own station and variable."""
    said = {name: Series(*pair) for part in table.parts for name, pair in part.labels.items()}
    if has_station:
        return {name: said.get(name, Series("", name)) for name in values}
    labels = {
        name: parse_label(_given(hints, name) or known.meaning(name))
        for name in values
        if name not in said
    }
    alone = {one.variable for one in labels.values() if one.is_bare}
    unknown = [name for name, one in labels.items() if not one.variable]
    units = {labels[name].unit or table.parts[0].units.get(name, "") for name in unknown}
    # A heading that names no known variable is a station, unless its company or its cells say not.
    are_variables = not has_variable and (
        bool(alone - WEATHER_NAMES)
        or len(units) > 1
        or (len(unknown) > 1 and len(alone) > len(unknown) / 2)
        or _differ_in_level([values[name] for name in unknown[:50]])
    )
    unit_only = {n for n in unknown if labels[n].unit and len(BRACKETED.findall(n)) == 1}
    for name, one in labels.items():
        # Beside `NO2`, the `Panel` of `Panel_Temp` is no station. Beside `Elm NO2`, `Oak` is.
        is_of_one_site = alone if one.variable in WEATHER_NAMES else alone - WEATHER_NAMES
        if one.rest and not one.is_qualified and not is_of_one_site:
            variable = f"{one.spelled} ({one.unit})" if one.unit else one.spelled
            said[name] = Series(one.rest, variable)
        elif one.variable or are_variables or _given(hints, name):
            said[name] = Series("", name)
        else:
            said[name] = Series(BRACKETED.sub("", name).strip() if name in unit_only else name, "")
    # Beside `Elm NO2`, `Elm soot` is of that station too.
    stations = {said[name].station for name, one in labels.items() if one.variable}
    for name in (name for name in labels if not all(said[name])):
        breaks = (match.start() for match in re.finditer("[ _:].", name))
        if cut := max((place for place in breaks if name[:place] in stations), default=0):
            said[name] = Series(name[:cut], name[cut + 1 :])
    return {name: said[name] for name in values}


def _differ_in_level(columns: list[Floats]) -> bool:
    readings = (values[~np.isnan(values) & ~has_code_shape(values)] for values in columns)
    levels = sorted(filter(None, (np.median(np.abs(one)) for one in readings if len(one))))
    odd = len(levels) // 8  # among many stations, a few may be
    return len(levels) > 2 * odd and levels[-1 - odd] > UNLIKE_LEVELS * levels[odd]

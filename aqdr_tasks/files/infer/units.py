"""The unit of each series: from a person, a column, a heading, a row, a title or a format."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import plain
from aqdr_tasks.core.panel import Floats
from aqdr_tasks.core.variables import Role, find_variable
from aqdr_tasks.core.vocabulary import POLLUTANT_NAMES, parse_label, read_label, read_unit
from aqdr_tasks.files.cells.column import Column, first_row, first_rows, group_rows
from aqdr_tasks.files.cells.labels import read_keys
from aqdr_tasks.files.cells.numbers import unit_after_numbers
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import (
    IN_TITLE,
    IN_UNITS_ROW,
    Fact,
    Keys,
    SeriesFacts,
    ValueColumn,
    inferred,
    stated,
)
from aqdr_tasks.files.formats import Format
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer.roles import unit_in_cell
from aqdr_tasks.files.infer.titles import units_in

log = logging.getLogger(__name__)


def with_units(
    table: Table,
    keys: Keys,
    columns: Sequence[ValueColumn],
    values: Mapping[str, Floats],
    series: list[SeriesFacts],
    hints: Hints,
    known: Format,
) -> list[SeriesFacts]:
    """A series whose unit changes is an error."""
    key, labels = read_keys(table, keys)
    in_titles = [units_in(part) for part in table.parts]
    # Parts that say the same of their units need only be asked once.
    kinds = Column.of(
        [repr((part.units, said)) for part, said in zip(table.parts, in_titles, strict=True)]
    )
    by_part = [kinds.codes[table.part]] if kinds.texts[1:] else []
    shared = [one.unit_column for one in columns]
    in_cells = {name: read_unit(unit_after_numbers(table[name])) for name in values}
    variables = {one.variable.value for one in series}

    def statements(
        column: ValueColumn, one: SeriesFacts, row: int, cell: str
    ) -> Iterator[Fact[str]]:
        """The most particular first."""
        index, name = 0 if table.part is None else table.part[row], one.variable.value
        is_blank = len(cell) < 2 or plain(cell) in ("", "na", "none")
        unit = unit_in_cell(cell) or ("" if is_blank else cell)
        yield stated(in_cells[column.name], "in the cells")
        if shared.count(column.unit_column) == 1 or _suits(unit, name):
            yield stated(unit, f"in the column {column.unit_column}")
        yield stated(parse_label(labels[key[row]][1]).unit, "in the variable's label")
        yield stated(parse_label(column.name).unit, "in the heading")
        beside = table.parts[index].units.get(column.name, "")
        yield stated(read_unit(beside) or (beside if plain(beside) else ""), IN_UNITS_ROW)
        for said, how in ((in_titles[index], IN_TITLE), (known.units, "by the format")):
            yield stated(said.get(name, ""), how)
            # A title that gives µg/m³ for all is often silent on CO, which is then in mg/m³.
            is_meant = len(variables) == 1 or name not in ("", "CO")
            if is_meant and _suits(said.get("", ""), name):
                yield stated(said[""], how)

    found: dict[int, tuple[Fact[str], int]] = {}  # by series, with the row that first gave it
    for place, column in enumerate(columns):
        rows = _first_rows(table, [key, *by_part], column.unit_column, values[column.name])
        for row, cell in rows:
            one = series[index := key[row] * len(columns) + place]
            if unit := next((u for u in statements(column, one, row, cell) if u.value), None):
                first, earlier = found.setdefault(index, (unit, row))
                if plain(first.value) != plain(unit.value):
                    if cell and (name := column.unit_column):  # it may change in a blank row
                        row = first_row((key == key[row]) & table[name].where(cell.__eq__))
                    raise table.fault(
                        row,
                        f"{one.name} is in {unit.value!r}, but in {first.value!r} on "
                        f"{table.place(earlier)}. Convert the series to one unit.",
                    )
    own = [replace(one, unit=found[n][0]) if n in found else one for n, one in enumerate(series)]
    own = _with_given_units(table, own, hints)
    for index, one in enumerate(own):
        if one.unit and one.unit.value == "degrees" and not one.variable.value:
            numbers = values[columns[index % len(columns)].name][key == index // len(columns)]
            if (numbers > 180).any():  # and so no temperature
                own[index] = replace(one, variable=inferred("wind_direction", "from its unit"))
    return own


def _first_rows(
    table: Table, codes: list[np.ndarray], name: str | None, values: Floats
) -> Iterator[tuple[int, str]]:
    """The first row with a number, and its cell, for each key, part and cell of units."""
    key, codes = codes[0], codes + ([table[name].codes] if name else [])
    if codes[1:]:
        rows = np.flatnonzero(~np.isnan(values))
        rows = rows[group_rows(*(one[rows] for one in codes))[1]] if len(rows) else rows
    else:
        rows = first_rows(key)
    return zip(rows.tolist(), table[name].at(rows) if name else [""] * len(rows), strict=True)


def _suits(unit: str, variable: str) -> bool:
    """Whether a unit that is given for a whole table can be meant for this variable."""
    known = find_variable(variable)[0]
    return bool(unit) and (known.role is Role.UNKNOWN or known.find_unit(unit) is not None)


def _with_given_units(table: Table, series: list[SeriesFacts], hints: Hints) -> list[SeriesFacts]:
    """A unit for a variable overrules the table. One for all serves only where it has none."""
    own_units = {one.unit.value for one in series if one.unit}
    for name, text in sorted(hints.unit.items(), reverse=True):
        unit, usual = read_unit(text) or text, read_label(name)[0]
        if usual in POLLUTANT_NAMES and not _suits(unit, usual) and unit not in own_units:
            raise InputError(f"{text!r} is not a known unit of {usual}. Give one like ug/m3.")
        if name:
            is_meant = [_is_called(one, name) for one in series]
        else:
            is_meant = [not one.unit and _suits(unit, one.variable.value) for one in series]
        if name and not any(is_meant) and not hints.network:
            known = ", ".join(list(dict.fromkeys(one.label or one.station for one in series))[:12])
            raise InputError(f"{table.name} has no {name} to give a unit. It has {known}.")
        for other in {one.unit.value for one in compress(series, is_meant) if one.unit} - {unit}:
            log.warning("%s gives %s in %s, but you say %s.", table.name, name, other, unit)
        for place in np.flatnonzero(is_meant):
            own = series[place].unit
            series[place] = replace(
                series[place], unit=own.overruled(unit) if own else stated(unit)
            )
    return series


def _is_called(series: SeriesFacts, name: str) -> bool:
    is_its_variable = read_label(name)[0] == series.variable.value != ""
    return is_its_variable or plain(name) in (plain(series.label), plain(series.name))

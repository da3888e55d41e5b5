"""The rows above a table's data: its header, the rows that say more of each column, its title."""

import re
from collections import Counter
from dataclasses import replace

from aqdr_tasks.core.names import bare, fold_label
from aqdr_tasks.core.vocabulary import parse_label, read_unit
from aqdr_tasks.files.cells.table import Part, Rows
from aqdr_tasks.files.infer import words


def read_header(part: Part, top: Rows, place: int) -> tuple[list[str], Part]:
    """A name for each column, and the part with what the other rows say."""
    header = [" ".join(cell.split()) if "\n" in cell else cell for cell in top[place]]
    # A row above with one cell after its label speaks of the whole table, and is of the title.
    # But one that has the heading of the times is the upper half of the header.
    above = [
        row
        for row in top[:place]
        if sum(map(bool, row[1:])) > 1 or (not header[0] and bare(row[0]) in words.TIME)
    ]
    beside = above[::-1] + top[place + 1 :]
    units = next((row for row in beside[::-1] if _is_of_units(row)), [""] * len(header))
    stations, variables = _find_labels(header, [row for row in beside if row is not units], top)

    times = [words.mentions(cell, words.TIME | words.HOUR) for cell in header]
    abouts = [re.sub(r"\.\d+$", "", cell) for cell in header]  # pandas numbers the repeats
    counts = Counter(map(fold_label, abouts))
    pairs = Counter(zip(stations, variables, strict=True))
    names, labels, series = [], {}, ""
    for n, (name, about) in enumerate(zip(header, abouts, strict=True)):
        if bare(about) in words.ANNOTATION:
            name = f"{series} {about}" if counts[fold_label(about)] > 1 else name
        elif stations[n] and variables[n] and n and not times[n]:
            is_twice = pairs[stations[n], variables[n]] > 1 and units[n]  # then in two units
            variable = f"{variables[n]} ({units[n]})" if is_twice else variables[n]
            series = name = f"{stations[n]} {variable}"
            labels[name] = stations[n], variable
        else:
            series = name = name or next((row[n] for row in beside if row[n] and not n), "")
        names.append(name)
    title = part.title + [row for row in top[:place] if row is not units and any(row)]
    by_name = {name: unit.strip("()[] ") for name, unit in zip(names, units, strict=True) if unit}
    return names, replace(part, title=title, labels=labels, units=by_name)


def _is_of_units(row: list[str]) -> bool:
    cells = [cell.strip("()[]") for cell in row[1:] if cell]
    return bare(row[0]) in words.UNIT or (
        any(map(read_unit, cells)) and not _is_of_variables(row) and max(map(len, cells)) < 40
    )


def _is_of_variables(row: list[str]) -> bool:
    cells = [cell for cell in row[1:] if cell and bare(cell) not in words.ANNOTATION]
    return sum(parse_label(cell).is_bare for cell in cells) > len(cells) / 3


def _find_labels(header: list[str], beside: Rows, top: Rows) -> tuple[list[str], list[str]]:
    """Each column's station and variable, where the header gives one and another row the other."""
    counts = Counter(fold_label(c) for c in header if c and bare(c) not in words.ANNOTATION)
    is_repeated = max(counts.values(), default=0) > 1
    if not _is_of_variables(header) and (row := next(filter(_is_of_variables, beside), None)):
        return _carried_right(header), row
    is_lower_half = not header[0] and any(parse_label(cell).is_bare for cell in header)
    for row in beside:
        is_upper_half = is_lower_half and bare(row[0]) in words.TIME
        if is_upper_half or (words.station_rank(row[0]) and sum(map(bool, row[1:])) > 1):
            return _carried_right(row), header
    if is_repeated and beside:  # the stations are the row with no label of its own, nearest the top
        return _carried_right(min(beside, key=lambda row: (bool(row[0]), top.index(row)))), header
    return [""] * len(header), header


def _carried_right(row: list[str]) -> list[str]:
    """A merged cell leaves those to its right empty. The first cell is the row's own label."""
    carried = [""]
    for cell in row[1:]:
        carried.append(cell or carried[-1])
    return carried

"""What a table's titles say: of its station, its variable, its units and its codes."""

import re
from collections.abc import Iterator

import numpy as np

from aqdr_tasks.core.codes import has_code_shape
from aqdr_tasks.core.names import bare
from aqdr_tasks.core.vocabulary import POLLUTANT_NAMES, find_units, find_variables, parse_label
from aqdr_tasks.files.cells.table import Part, Table
from aqdr_tasks.files.infer import words

# One cell may hold several, as in `Station: Elm  Type: AVG 1 Hr`.
_PAIR = re.compile(r"\W*([^:]+):(.+?)(?=\s+\w+: |$)")


def station_in(part: Part) -> str:
    """From `Station, Elm`, from `Site: Elm`, or from a lone name over the columns of values."""
    said = [(rank, name) for key, name in _pairs(part) if (rank := words.station_rank(key))]
    if said:
        return min(said, key=lambda pair: pair[0][1] == "id")[1]
    lone = ["".join(row) for row in part.title[-4:] if not row[0] and sum(map(bool, row)) == 1]
    is_indented_title = len(lone) == len(part.title) > 1
    names = (text for text in lone if not (find_units(text) or find_variables(text)))
    return "" if is_indented_title else next(names, "")


def variable_in(part: Part) -> str:
    """Where the title names one pollutant, and no index of it."""
    said = [value for key, value in _pairs(part) if bare(key) in words.VARIABLE]
    lines = said or [" ".join(row) for row in part.title]
    found = {
        name for line in lines for name in find_variables(line) if said or name in POLLUTANT_NAMES
    }
    is_derived = any(parse_label(line).is_index for line in lines)
    return found.pop() if len(found) == 1 and not is_derived else "".join(said[:1])


def units_in(part: Part) -> dict[str, str]:
    """By variable, and under "" for the table as a whole."""
    found: dict[str, set[str]] = {}
    for row in part.title:
        for clause in _clauses(row):
            if len(units := find_units(clause)) == 1:
                for variable in find_variables(clause) or [""]:
                    found.setdefault(variable, set()).update(units)
    return {variable: units.pop() for variable, units in found.items() if len(units) == 1}


def codes_in(table: Table) -> tuple[float, ...]:
    """As in `9999 for invalid or missing data`."""
    lines = re.findall(r"(?im)^.*(?:missing|invalid|no data).*$", table.title)
    numbers = np.array(re.findall(r"-?\d+(?:\.\d+)?", " ".join(lines)), float)
    return tuple(np.unique(numbers[has_code_shape(numbers)]).tolist())


def _clauses(row: list[str]) -> Iterator[str]:
    """The pieces of a title's row that may each state one unit."""
    line, is_pair = " ".join(row), bare(row[0]) in words.UNIT and not any(row[2:])
    if is_pair and len(find_units(line)) == 1:
        yield line
        return
    for clause in re.split(r"[;,|]|except|\[\d\]", "\t".join(row)):
        yield from clause.split("\t") if len(find_units(clause)) > 1 else [clause]


def _pairs(part: Part) -> Iterator[tuple[str, str]]:
    for row in part.title:
        first, *rest = filter(None, row)
        for key, value in [(first, rest[0])] if rest else _PAIR.findall(first):
            yield key.strip("#: "), value.strip()

"""Which of a table's columns hold its values, and how their numbers are spelled."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_bool_dtype

from aqdr_tasks.core.names import bare, plain
from aqdr_tasks.core.numerals import BLANK, SPELLED_WITH
from aqdr_tasks.core.panel import Floats, Indices
from aqdr_tasks.core.vocabulary import parse_label, read_unit
from aqdr_tasks.files.cells.column import first_row
from aqdr_tasks.files.cells.numbers import Numerals, is_spelled, read_texts, unit_after_numbers
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Fact, assumed, inferred, stated
from aqdr_tasks.files.formats import Format
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import words
from aqdr_tasks.files.infer.flags import INVALID

_MEANT_AS_NUMBER = re.compile(
    r"[(<>~≤≥]? ?[+−-]?[\d.,'’\s]*\d[\d.,'’\s]*(e[+-]?\d+)?[)\-%*#x]?", re.I
)


def holds_numbers(table: Table, name: str) -> bool:
    """Distinct cells are counted, so that a frequent unknown marker does not hide a series."""
    column = table[name]
    if column.is_numeric or column.is_dated or (not column.is_text and is_bool_dtype(column.cells)):
        return column.is_numeric
    if unit_after_numbers(column):
        return True
    texts = [t for t in column.sample if not (re.match(BLANK, t) or plain(t) in INVALID)]
    return sum(bool(_MEANT_AS_NUMBER.fullmatch(text)) for text in texts) >= len(texts) / 2


def may_be_series(table: Table, name: str) -> bool:
    label = parse_label(name)
    is_about_rows = (
        bare(name) in words.NO_SERIES
        or is_of_calendar(table, name)
        or name.startswith("Unnamed: 0")
        or words.is_identifier(name)
        or (words.mentions(name, words.ANNOTATION | words.PLACE - {"long"}) and not label.is_bare)
    )
    return not is_about_rows and holds_numbers(table, name)


def is_of_calendar(table: Table, name: str) -> bool:
    """By its cells as well as its name: MON may be a station, HR humidity and DD the wind."""
    highest = next((most for names, most in words.CALENDAR if bare(name) in names), None)
    if highest is None:
        return False
    texts = [text.removesuffix(".0") for text in table[name].sample]
    numbers = [int(text) if text.isdecimal() else np.inf for text in texts]
    is_hour = highest == 2400 and max(numbers, default=0) <= 100  # or else 130 is 01:30
    return max(numbers, default=0) <= (24 if is_hour else highest)


def is_of_units(table: Table, name: str) -> bool:
    sample = table[name].sample
    if any(map(_MEANT_AS_NUMBER.fullmatch, sample)) or unit_after_numbers(table[name]):
        return False
    units = [unit for unit in map(unit_in_cell, sample) if len(unit) > 1]
    return words.mentions(name, words.UNIT) or len(units) > len(sample) / 2


def unit_in_cell(text: str) -> str:
    """A flag may come before it, as in `P ugm-3`."""
    return read_unit(text) or read_unit(re.sub(r"^\w\*? +", "", text))


def is_identifying(name: str, values: Floats, key: Indices, others: Sequence[str]) -> bool:
    """Whether numbers count the rows, have more digits than a float holds, or number the keys."""
    is_count = len(values) > 2 and values[0] in (0, 1) and (np.diff(values) == 1).all()
    if is_count or (np.abs(values) >= 2**53).all():
        return True
    of_key = np.zeros(key.max() + 1)
    key, values = key[~np.isnan(values)], values[~np.isnan(values)]  # a fill adds blank rows
    of_key[key] = values
    is_long = 1 < len(of_key) <= len(key) / 12 and not parse_label(name).variable
    is_aside = any(name.startswith(f"{other}_") for other in others)  # as PM25_Measured is
    is_aside &= len(key) > len(of_key)
    return (is_long or is_aside) and bool((of_key[key] == values).all())


def infer_numerals(
    table: Table, names: Sequence[str], hints: Hints, known: Format
) -> Fact[Numerals]:
    """The decimal mark that the columns share, and the words in them that mean no data."""
    columns = {name: texts for name in names if (texts := read_texts(table, name)[1])}
    texts = pc.unique(pa.chunked_array([one.array for one in columns.values()], pa.large_string()))
    point, comma = (is_spelled(texts, SPELLED_WITH[mark]) for mark in ".,")
    said = texts.filter(~point & ~comma).to_pylist()
    missing = (*hints.missing, *(text for text in said if plain(text) in INVALID))

    def spelled(decimal: str) -> Numerals:
        return Numerals(decimal, missing, known.words, known.invalid_mark)

    if hints.decimal:
        return stated(spelled(hints.decimal))
    if (point != comma).any():
        return inferred(spelled("." if point.sum() >= comma.sum() else ","), "from the numbers")
    # 987 beside "1,012" is how an English spreadsheet saves whole numbers.
    if table.separator == "," and is_spelled(texts, r"^-?\d{3}$").any():
        return assumed(spelled("."))
    doubtful = texts.filter(point & is_spelled(texts, "[.,]" if table.separator == ";" else ","))
    for name in columns if len(doubtful) else ():
        if (is_doubtful := table[name].where(set(doubtful.to_pylist()).__contains__)).any():
            (text,) = table[name].at([row := first_row(is_doubtful)])
            cause = "could have a decimal mark or a thousands separator. Give --decimal."
            raise table.fault(row, f"{text!r} in {name} {cause}")
    return assumed(spelled("."))

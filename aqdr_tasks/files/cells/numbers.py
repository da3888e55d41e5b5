"""Cells to numbers: missing markers, decimal commas and thousands separators."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from aqdr_tasks.core.numerals import BLANK, GROUPING, LARGEST, SPELLED_WITH
from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.core.vocabulary import read_unit
from aqdr_tasks.files.cells.column import Column, first_row
from aqdr_tasks.files.cells.table import Table, once_per_table

_WITH_UNIT = re.compile(r"-?[\d.,]+ ?([^\d\s.,].*)")


@dataclass(frozen=True)
class Numerals:
    """How a table spells its numbers."""

    decimal: str = "."
    missing: tuple[str, ...] = ()  # texts or numbers that mean no data
    words: tuple[tuple[str, str], ...] = ()  # that stand for numbers
    invalid_mark: str = ""  # a pattern that may follow a number


@once_per_table
def read_texts(table: Table, name: str) -> tuple[Floats, Column | None]:
    """A column's plain numbers, and its other cells if it has any. A sheet's column holds both.

    For a text file, each is given for the column's distinct cells, and not for its rows.
    """
    column = table[name]
    if column.is_numeric:
        return column.cells.to_numpy(float, na_value=np.nan), None
    if column.is_text:
        texts, typed = column.array, np.full(len(column.array), np.nan)
    else:
        cells = column.cells.astype(object)
        is_typed = cells.map(type).isin([float, int, np.float64, np.int64])
        typed = cells.where(is_typed).to_numpy(float, na_value=np.nan)
        texts = pa.array(cells.mask(is_typed).astype("str").fillna(""), pa.large_string())
    if unit := unit_after_numbers(column):
        texts = pc.replace_substring(texts, unit, "")
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.replace_substring(pc.utf8_normalize(texts, "NFKC"), "−", "-")
        texts = pc.replace_substring(texts, "’", "'")
    return typed, Column.of(pc.utf8_trim_whitespace(texts))


def unit_after_numbers(column: Column) -> str:
    """As it is spelled, where cells read like `62 µg/m³`."""
    endings = Counter(match[1] for text in column.sample if (match := _WITH_UNIT.fullmatch(text)))
    ending = max(endings, key=endings.__getitem__, default="")
    return ending if endings.total() > max(len(column.sample) / 2, 1) and read_unit(ending) else ""


def is_spelled(texts: pa.Array, pattern: str) -> Mask:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


@once_per_table
def read_numbers(table: Table, name: str, numerals: Numerals) -> Floats:
    """One for each row. A cell that is neither a number nor a marker of none is an error."""
    values, texts = read_texts(table, name)
    is_bad = np.zeros(len(values), bool)
    if texts is not None:
        numbers = _convert(texts.array, numerals.decimal)
        is_word = np.isnan(numbers)
        for place in np.flatnonzero(is_word):
            numbers[place], is_word[place] = _read_word(texts.array[place].as_py(), numerals)
        values, is_bad = np.fmax(values, numbers[texts.codes]), is_word[texts.codes]
    is_bad |= np.abs(values) > LARGEST
    codes = pd.to_numeric(pd.Series(numerals.missing), "coerce") if numerals.missing else ()
    values = np.where(np.isin(values, codes), np.nan, values)
    rows = table[name].codes if table[name].is_text else slice(None)
    if is_bad.any():
        (text,) = table[name].at([row := first_row(is_bad[rows])])
        remedy = f"Correct it or, if it means no data, give --missing {text[:40]!r}."
        if text.startswith(("<", "≤")):
            remedy = "Put a number, such as half that limit. As a gap it would raise the means."
        elif re.match(SPELLED_WITH["." if numerals.decimal == "," else ","], text):
            remedy = "Give it the others' decimal mark or, if it is no series, give --column."
        raise table.fault(row, f"{text[:40]!r} in {name} is not a usable number. {remedy}")
    return values[rows]


def _convert(texts: pa.Array, decimal: str) -> Floats:
    """NaN where a text is no number."""
    texts = pc.if_else(pc.match_substring_regex(texts, SPELLED_WITH[decimal]), texts, None)
    if decimal == "," or pc.any(pc.match_substring_regex(texts, GROUPING[decimal])).as_py():
        texts = pc.replace_substring_regex(texts, GROUPING[decimal], "")
        texts = pc.replace_substring(texts, ",", ".")
    return texts.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _read_word(text: str, numerals: Numerals) -> tuple[float, bool]:
    """Its number or NaN, and whether it could not be read."""
    if text in numerals.missing or re.match(BLANK, text):
        return np.nan, False
    text = re.sub(f"(?i){numerals.invalid_mark}$", "", text)
    text = dict(numerals.words).get(text, text)
    if not re.match(SPELLED_WITH[numerals.decimal], text, re.ASCII):
        return np.nan, bool(text)
    return float(re.sub(GROUPING[numerals.decimal], "", text).replace(",", ".")), False

"""Cells to numbers: missing markers, decimal commas and thousands separators."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_float_dtype, is_integer_dtype

from aqdr_tasks.core.numerals import BLANK, GROUPING, LARGEST, SPELLED_WITH
from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.files.table import Table, first_row

_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_MEANT_AS_NUMBER = r"^[(<>~≤≥]? ?[+-]?[\d.,' ]*\d[\d.,' ]*[)\-%*#]?$"

_NOT_A_NUMBER = "is not a usable number. Correct it or empty the cell."
_DOUBTFUL = (
    "could have a decimal mark or a thousands separator. Save the numbers without thousands "
    "separators or, to fill them, give --decimal."
)


@dataclass(frozen=True)
class Numbers:
    columns: tuple[str, ...]
    values: Floats  # rows × columns
    decimal: str


def read_numbers(
    table: Table,
    columns: Sequence[str],
    *,
    skip_text: bool = False,
    decimal: str | None = None,
    missing: Sequence[str] = (),
) -> Numbers:
    """Read columns that share one decimal mark. A cell that is no number is an error.

    With `skip_text`, columns that hold more words than numbers are left out instead.
    """
    values = np.full((len(table.frame), len(columns)), np.nan, order="F")
    texts: dict[int, pa.Array] = {}
    for place, column in enumerate(columns):
        values[:, place], text = _split_cells(table.frame[column])
        if text is not None:
            texts[place] = text
    is_kept = np.ones(len(columns), bool)

    if texts:
        encoded = pa.chunked_array(texts.values()).dictionary_encode(null_encoding="encode")
        words = _clean(encoded.chunk(0).dictionary, missing)
        codes = dict(zip(texts, (c.indices.to_numpy() for c in encoded.chunks), strict=True))
        is_blank = words.is_null().to_numpy(zero_copy_only=False)
        is_plain = _matches(words, _PLAIN)
        if skip_text:
            is_numeric = _matches(words, _MEANT_AS_NUMBER, known=is_plain | is_blank) & ~is_blank
            for place in list(codes):
                if _is_text(codes[place], is_numeric, is_blank, values[:, place]):
                    is_kept[place] = False
                    del codes[place]
        is_used = np.zeros(len(words), bool)
        for used in codes.values():
            is_used[used] = True
        if decimal is None and table.separator != ";" and (is_plain | is_blank)[is_used].all():
            decimal = "."
        decimal, is_doubtful = _find_decimal(words, is_used, decimal, table.separator)
        numbers = _convert(words, decimal, is_plain)
        is_bad = np.isnan(numbers) & ~is_blank
        for place, used in codes.items():
            _refuse(table, columns[place], is_bad[used], _NOT_A_NUMBER)
            _refuse(table, columns[place], is_doubtful[used], _DOUBTFUL)
            values[:, place] = np.fmax(values[:, place], numbers[used])

    kept = tuple(column for column, keep in zip(columns, is_kept, strict=True) if keep)
    values = values if is_kept.all() else values[:, is_kept]
    for place, column in enumerate(kept):
        _refuse(table, column, np.abs(values[:, place]) > LARGEST, _NOT_A_NUMBER)
    codes_for_missing = pd.to_numeric(pd.Series(missing, dtype=object), errors="coerce").dropna()
    values[np.isin(values, codes_for_missing.to_numpy(float))] = np.nan
    return Numbers(kept, values, decimal or ".")


def _split_cells(cells: pd.Series) -> tuple[Floats | float, pa.Array | None]:
    """A column's typed numbers, and its other cells as text. A sheet's column can hold both."""
    if is_float_dtype(cells) or is_integer_dtype(cells):
        return cells.to_numpy(float, na_value=np.nan), None
    typed: Floats | float = np.nan
    if cells.dtype == object:
        is_typed = cells.map(type).isin([float, int, np.float64, np.int64])
        typed, cells = cells.where(is_typed).to_numpy(float, na_value=np.nan), cells.mask(is_typed)
    return typed, pa.chunked_array(cells.astype("str")).combine_chunks().cast(pa.large_string())


def _clean(words: pa.Array, missing: Sequence[str]) -> pa.Array:
    """Texts in plain characters, with null for each marker of a missing value."""
    if not pc.all(pc.string_is_ascii(words), min_count=0).as_py():
        words = pc.utf8_normalize(words, "NFKC")
        words = pc.replace_substring(pc.replace_substring(words, "−", "-"), "’", "'")
    words = pc.utf8_trim_whitespace(words)
    is_marker = pc.is_in(words, pa.array(missing, words.type))
    return pc.if_else(pc.or_(is_marker, pc.match_substring_regex(words, BLANK)), None, words)


def _matches(words: pa.Array, pattern: str, known: Mask | None = None) -> Mask:
    """Where words match, testing only those that are not `known` to."""
    found = np.zeros(len(words), bool) if known is None else known.copy()
    tested = pc.match_substring_regex(words.filter(pa.array(~found)), pattern)
    found[~found] = tested.fill_null(False).to_numpy(zero_copy_only=False)
    return found


def _is_text(codes: np.ndarray, is_numeric: Mask, is_blank: Mask, typed: Floats) -> bool:
    """Distinct cells are counted, so that a frequent unknown marker does not hide a series."""
    if (is_numeric[codes] | is_blank[codes]).all():
        return False
    used = np.unique(codes)
    numbers = is_numeric[used].sum() + len(np.unique(typed[~np.isnan(typed)]))
    return bool(numbers < (~is_numeric[used] & ~is_blank[used]).sum())


def _find_decimal(
    words: pa.Array, is_used: Mask, decimal: str | None, separator: str | None
) -> tuple[str, Mask]:
    """The decimal mark, and where a word such as 1,234 has nothing to settle its meaning."""
    nowhere = np.zeros(len(words), bool)
    if decimal is not None:
        return decimal, nowhere
    point, comma = (_matches(words, SPELLED_WITH[mark]) & is_used for mark in ".,")
    only_point, only_comma = (point & ~comma).sum(), (comma & ~point).sum()
    if only_point or only_comma:
        return "." if only_point >= only_comma else ",", nowhere
    if separator == "," and (_matches(words, r"^-?\d{3}$") & is_used).any():
        return ".", nowhere  # 987 and "1,012", as an English spreadsheet saves whole numbers
    return ".", point & _matches(words, "[.,]" if separator == ";" else ",")


def _convert(words: pa.Array, decimal: str, is_plain: Mask) -> Floats:
    """NaN where a word is no number."""
    is_valid = _matches(words, SPELLED_WITH[decimal], known=is_plain if decimal == "." else None)
    words = pc.if_else(pa.array(is_valid), words, None)
    if decimal == "," or (is_valid != is_plain).any():
        words = pc.replace_substring_regex(words, GROUPING[decimal], "")
        words = pc.replace_substring(words, ",", ".")
    return words.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _refuse(table: Table, column: str, is_bad: Mask, cause: str) -> None:
    if is_bad.any():
        row = first_row(is_bad)
        raise table.fault(row, f"{str(table.frame[column].iloc[row])[:40]!r} in {column} {cause}")

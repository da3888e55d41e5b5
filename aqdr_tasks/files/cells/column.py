"""A column of cells, worked on through its distinct texts."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_datetime64_any_dtype, is_float_dtype, is_integer_dtype

from aqdr_tasks.core.panel import Indices, Mask

SAMPLE_SIZE = 40
_DIGITS_TO_ONES = bytes.maketrans(b"0123456789", b"1" * 10)


class Column:
    """A text file's cells are dictionary-encoded. Those of any other table keep their types."""

    def __init__(self, cells: pd.Series | pa.DictionaryArray) -> None:
        self.cells = cells
        self.is_text = isinstance(cells, pa.DictionaryArray)

    @classmethod
    def of(cls, texts: Sequence[str] | pa.Array, codes: Indices | None = None) -> "Column":
        """The texts in turn, or those that `codes` picks."""
        cells = pa.array(texts, pa.large_string()).dictionary_encode()
        return cls(cells if codes is None else cells.take(codes))

    @classmethod
    def join(cls, columns: Iterable["Column"]) -> "Column":
        parts = list(columns)
        if all(part.is_text for part in parts):
            return cls(pa.chunked_array([part.cells for part in parts]).combine_chunks())
        return cls(pd.concat([part.to_series() for part in parts], ignore_index=True))

    @property
    def is_numeric(self) -> bool:
        return not self.is_text and (is_float_dtype(self.cells) or is_integer_dtype(self.cells))

    @property
    def is_dated(self) -> bool:
        return not self.is_text and is_datetime64_any_dtype(self.cells)

    @cached_property
    def factors(self) -> tuple[Indices, Any]:
        """Each row's place among the distinct cells, and those cells."""
        if self.is_text:
            return self.cells.indices.to_numpy(), self.cells.dictionary
        cells = self.cells.astype("str") if self.cells.dtype == object else self.cells
        return pd.factorize(cells, use_na_sentinel=False)

    @property
    def codes(self) -> Indices:
        return self.factors[0]

    @cached_property
    def array(self) -> pa.Array:
        """The distinct cells as text, without the space around them."""
        cells = self.factors[1]
        texts = cells if self.is_text else pa.array(map(_text, cells.tolist()), pa.large_string())
        return pc.utf8_trim_whitespace(texts)

    @cached_property
    def texts(self) -> list[str]:
        return self.array.to_pylist()

    @cached_property
    def sample(self) -> list[str]:
        """Some of the texts that are not empty, from all over the column."""
        cells = self.array if self.is_text else self.cells.dropna().array
        some = cells[:: len(cells) // SAMPLE_SIZE + 1].tolist()
        return list(dict.fromkeys(filter(None, map(_text, some))))

    @cached_property
    def shapes(self) -> "Column":
        """The distinct texts with every digit as 1. A column of times has only a few shapes."""
        _, offsets, data = self.array.buffers()
        masked = pa.py_buffer(data.to_pybytes().translate(_DIGITS_TO_ONES))
        return Column.of(
            pa.Array.from_buffers(pa.large_string(), len(self.array), [None, offsets, masked])
        )

    def where(self, test: Callable[[str], object]) -> Mask:
        """The rows whose text passes a test."""
        return np.array([bool(test(text)) for text in self.texts], bool)[self.codes]

    def matches(self, pattern: str) -> Mask:
        return self.where(re.compile(pattern, re.IGNORECASE).fullmatch)

    def at(self, rows: Indices | list[int]) -> list[str]:
        if self.is_text:
            return self.array.take(self.codes[rows]).to_pylist()
        return [_text(cell) for cell in self.cells.iloc[rows].tolist()]

    def take(self, rows: Indices | slice) -> "Column":
        """With only the texts that those rows hold."""
        if not self.is_text:
            cells = self.cells.iloc[rows].reset_index(drop=True).infer_objects()
            # A sheet holds its hours and its stations' numbers as floats.
            is_untyped = self.cells.dtype == object and is_float_dtype(cells)
            is_whole = is_untyped and ((cells % 1 == 0) & (cells.abs() < 2**53)).all()
            return Column(cells.astype(np.int64) if is_whole else cells)
        codes, texts = self.codes[rows], self.cells.dictionary
        is_tail = isinstance(rows, slice) and rows.stop == len(self.codes)
        if is_tail and (self.codes[: -len(codes)] < (lowest := codes.min())).all():
            codes, texts = codes - lowest, texts[lowest:]  # the header's texts came first
        else:
            is_used = np.zeros(len(texts), bool)
            is_used[codes] = True
            codes, texts = (np.cumsum(is_used, dtype=np.int32) - 1)[codes], texts.filter(is_used)
        return Column(pa.DictionaryArray.from_arrays(codes, texts, safe=False))

    def to_series(self) -> pd.Series:
        return self.cells.dictionary_decode().to_pandas() if self.is_text else self.cells


def group_rows(*codes: Indices) -> tuple[Indices, Indices]:
    """Number the combinations of codes as they appear, and give the first row of each."""
    group, size = codes[0], int(codes[0].max()) + 1
    for other in codes[1:]:
        if size * (count := int(other.max()) + 1) >= 2**31:
            group = pd.factorize(group)[0]
            size = int(group.max()) + 1
        size *= count
        group = np.multiply(group, count, dtype=np.int32 if size < 2**31 else np.int64) + other
    group = pa.array(group).dictionary_encode().indices.to_numpy()
    return group, first_rows(group)


def first_rows(group: Indices) -> Indices:
    """Of groups that are numbered as they appear."""
    highest = np.maximum.accumulate(group)
    return np.searchsorted(highest, np.arange(highest[-1] + 1, dtype=group.dtype))


def first_row(is_wanted: Mask) -> int:
    return int(np.argmax(is_wanted))


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if pd.isna(cell) is True else str(cell)

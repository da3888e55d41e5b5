"""Delimited text to a grid: its encoding, its separator, and its cells, a block at a time."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.cells.column import Column, first_row
from aqdr_tasks.files.cells.table import Grid, Part

log = logging.getLogger(__name__)

Opener = Callable[[], Any]  # gives a file's bytes as a stream, from their start

BLOCKS = 10  # each has its own dictionaries, so many are slow to join
LEAST_BLOCK_BYTES = 1 << 20
HEAD_LINES = 300  # enough for the rows to outnumber any title
_SEPARATORS = "\t;|,"  # a comma last, since it may be a decimal mark
_WESTERN = ["utf-8", "utf-16", "utf-32", "cp1252"]
_ASIAN = ["cp950", "gb18030", "cp949", "cp932"]
_FIGURES = re.compile(r"""[\s'"]*[-+]?\d[\d\s.,:/+TZ-]*['"]*""")  # a number or a time
_MAX_ODD_ROWS = 200_000  # each costs a call from Arrow into Python


class _Survey(NamedTuple):
    size: int
    lines: int
    has_quotes: bool
    foreign: bytes  # the first lines that are not ASCII


def read_delimited(name: str, opener: Opener, encoding: str | None) -> Grid:
    survey = _survey(name, opener)
    encoding = encoding or _detect(name, survey.foreign)
    try:
        with io.TextIOWrapper(opener(), encoding) as text:
            head = list(islice(text, HEAD_LINES))
        if not "".join(head).strip("\ufeff \n"):
            raise InputError(f"{name} is empty.")
        head[0] = head[0].removeprefix("\ufeff")
        separator = _find_separator(head)
        rows = [_split(line, separator) for line in head]
        widths = Counter(len(row) for row in rows if any(map(_FIGURES.fullmatch, row)))
        width = max(widths, key=widths.__getitem__, default=len(rows[0]) or 1)
        size_limits.check_shape(name, survey.lines, width)
        # The lines above the first of that width are split apart, so a stray quote spoils no other.
        start = next((n for n, row in enumerate(rows) if len(row) == width), 0)
        part = Part(name, separator, encoding)
        return _read_cells(part, opener, width, head[:start], survey)
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding. Give one like cp949.") from None
    except UnicodeError as error:
        raise InputError(f"{name} is not in {encoding}: {error}. Give --encoding.") from None


def read_rows(name: str, body: bytes) -> list[list[str]]:
    """The cells of every line of a small file: entry `i` is line `i + 1`."""
    encoding = _detect(name, _survey(name, lambda: io.BytesIO(body)).foreign)
    text = body.decode(encoding, "replace").removeprefix("\ufeff")
    lines = list(io.StringIO(text, newline=None))
    separator = _find_separator(lines[:HEAD_LINES])
    return [_split(line, separator) for line in lines]


def _survey(name: str, opener: Opener) -> _Survey:
    """Measure a file without keeping it."""
    size, count, has_quotes, block, foreign = 0, 0, False, b"", list[bytes]()
    with opener() as stream:
        while latest := stream.read(LEAST_BLOCK_BYTES):
            size, block = size + len(latest), latest
            has_quotes = has_quotes or b'"' in block
            end = ord("\n" if b"\n" in block else "\r")
            count += int(np.count_nonzero(np.frombuffer(block, np.uint8) == end))
            size_limits.check_size(name, size, size_limits.MAX_FILE_BYTES, "bytes or more")
            size_limits.check_size(name, count, size_limits.MAX_ROWS, "rows or more")
            if len(foreign) < HEAD_LINES and not block.isascii():
                foreign += [line for line in block.splitlines() if not line.isascii()]
    count += not block.endswith((b"\n", b"\r"))
    return _Survey(size, count, has_quotes, b"\n".join(foreign[:HEAD_LINES]))


def _detect(name: str, foreign: bytes) -> str:
    if not foreign:
        return "utf-8"
    import chardet  # slow to load

    candidates = _WESTERN if b"\xb5g/m" in foreign else _WESTERN + _ASIAN  # µg is also 痢 in Big5
    found = chardet.detect(foreign, include_encodings=candidates, prefer_superset=True)
    encoding = (found["encoding"] or "utf-8").lower()
    if not encoding.startswith("utf"):
        log.warning("%s was read as %s. If names look wrong, give --encoding.", name, encoding)
    return encoding


def _find_separator(lines: list[str]) -> str:
    """The one that sets the most numbers and times apart."""

    def score(separator: str) -> int:
        rows = (_split(line, separator) for line in lines[-20:] + lines[:: len(lines) // 20 + 1])
        return sum(bool(_FIGURES.fullmatch(cell)) for row in rows for cell in row if row[1:])

    return max((s for s in _SEPARATORS if any(s in line for line in lines)), key=score, default=",")


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell of over 128 kB, or a line of binary
        return [line]


def _read_cells(part: Part, opener: Opener, width: int, top: list[str], survey: _Survey) -> Grid:
    separator = part.separator or ","
    odd = dict(enumerate(top))  # the rows of another width, by their places

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip" if len(odd) < _MAX_ODD_ROWS else "error"

    names, kind = list(map(str, range(width))), pa.dictionary(pa.int32(), pa.large_string())
    block_bytes = max(survey.size // BLOCKS, 4 * LEAST_BLOCK_BYTES)
    options = {"column_names": names, "skip_rows": len(top), "block_size": block_bytes}

    def read(is_parallel: bool) -> pa.Table:
        return arrow_csv.read_csv(
            opener(),
            arrow_csv.ReadOptions(encoding=part.encoding, use_threads=is_parallel, **options),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=survey.has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=None if is_parallel else set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, kind)),
        )

    cells = None
    if survey.size > block_bytes and part.encoding == "utf-8":
        with suppress(pa.ArrowInvalid):  # only a single thread knows an odd row's line
            cells = read(is_parallel=True)
    try:
        cells = read(is_parallel=False) if cells is None else cells
    except pa.ArrowInvalid as error:
        cause = "has rows of many lengths, or a quote that is never closed. Mend it."
        cause = f"is not in {part.encoding}. Give --encoding." if "UTF8" in str(error) else cause
        raise InputError(f"{part.name} {cause}") from None
    columns, widths = [Column(column.combine_chunks()) for column in cells.columns], None
    if odd:
        columns, widths = _with_odd_rows(part.name, columns, odd, separator)
    lines = np.arange(1, cells.num_rows + len(odd) + 1, dtype=np.int32)
    if len(lines) < survey.lines:
        lines += _line_breaks(part.name, columns, separator)
    return Grid(part, columns, lines, widths)


def _with_odd_rows(
    name: str, columns: list[Column], odd: dict[int, str], separator: str
) -> tuple[list[Column], Any]:
    """Those rows in their places, each padded to the widest, and the width of every row."""
    rows, count = [_split(text, separator) for text in odd.values()], len(columns[0].codes)
    size_limits.check_shape(name, count + len(odd), max(map(len, rows)))
    is_odd = np.zeros(count + len(odd), bool)
    is_odd[list(odd)] = True
    order = np.where(is_odd, count + np.cumsum(is_odd), np.cumsum(~is_odd)) - 1

    def merged() -> Iterator[Column]:
        for column, cells in zip_longest(columns, zip_longest(*rows, fillvalue="")):
            usual = column or Column.of([""], np.zeros(count, np.int32))
            yield Column.join([usual, Column.of(cells or [""] * len(rows))]).take(order)

    return list(merged()), np.r_[np.full(count, len(columns)), list(map(len, rows))][order]


def _line_breaks(name: str, columns: list[Column], separator: str) -> Any:
    """For each row, those inside the quoted cells above it."""
    breaks = np.zeros(len(columns[0].codes), np.int32)
    for column in columns:
        breaks += pc.count_substring(column.cells.dictionary, "\n").to_numpy()[column.codes]
        swallowed = pc.match_substring_regex(column.array, rf"\n[^\n]*\d\d[^\n]*\{separator}")
        if (is_open := swallowed.to_numpy(False)[column.codes]).any():
            line = first_row(is_open) + 1 + breaks[: first_row(is_open)].sum()
            raise InputError(f"{name}, line {line}: a quote is never closed. Mend or remove it.")
    return np.cumsum(breaks) - breaks

"""Delimited text: its encoding, its separator and its rows. Imports no numerical library."""

import csv
import io
from itertools import islice

from charset_normalizer import from_bytes

from aqdr_tasks.model.errors import InputError
from aqdr_tasks.tables.headings import HEAD_ROWS, find_header, header_score

_SEPARATORS = ",;\t|"
# What spreadsheets save. A table has too little prose to choose among every encoding there is.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp950", "gb18030", "cp932", "cp949", "cp1251"]
_HEAD_CHARACTERS = 1_000_000


def decode(name: str, body: bytes) -> str:
    """The text of a file, with every line ending in a line feed."""
    match = from_bytes(body, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise InputError(f"{name} is not text in a known encoding. Save it as CSV in UTF-8.")
    text = str(match)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_head(text: str, separator: str) -> list[list[str]]:
    """The cells of each of the first lines. A stray quote in a title spoils only that line."""
    lines = islice(io.StringIO(text[:_HEAD_CHARACTERS]), HEAD_ROWS)
    return [_split(line, separator) for line in lines]


def find_separator(text: str) -> str:
    """The separator that gives the most convincing header."""

    def score(separator: str) -> tuple[bool, int]:
        rows = split_head(text, separator)
        header = find_header(rows)
        return header_score([] if header is None else rows[header])

    return max((s for s in _SEPARATORS if s in text[:_HEAD_CHARACTERS]), key=score, default=",")


def read_rows(name: str, body: bytes) -> list[list[str]]:
    """The cells of every line of a small file: entry `i` is line `i + 1`."""
    text = decode(name, body)
    separator = find_separator(text)
    return [_split(line, separator) for line in io.StringIO(text)]


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell of over 128 kB
        return [line]

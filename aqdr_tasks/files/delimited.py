"""Delimited text: its encoding, its separator and its rows. Imports no numerical library."""

import csv
import io
import logging
import math
from itertools import islice

from charset_normalizer import from_bytes

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files.headings import HEAD_ROWS, find_header, header_score

log = logging.getLogger(__name__)

_SEPARATORS = ",;\t|"
# Unicode, and what Windows saves in the West, Hong Kong and mainland China.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp950", "gb18030"]
_HEAD_CHARACTERS = 1_000_000


def decode(name: str, body: bytes) -> str:
    """The text of a file, with every line ending in a line feed."""
    # A table has too little prose to judge by, so nothing is ruled out as messy and UTF-8 wins.
    matches = from_bytes(body, cp_isolation=_ENCODINGS, threshold=math.inf)
    match = next((m for m in matches if "utf_8" in m.could_be_from_charset), matches.best())
    if match is None:
        raise InputError(f"{name} is not text in a known encoding. Save it as CSV in UTF-8.")
    if not match.encoding.startswith(("utf", "ascii")):
        log.warning("%s is not UTF-8 and was read as %s. Check its names.", name, match.encoding)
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

"""Delimited text: its encoding, its separator and its rows. Imports no numerical library."""

import csv
import io
import logging
import math
from itertools import islice

from charset_normalizer import CharsetMatch, from_bytes

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files.headings import HEAD_ROWS, STAMP, find_header, header_score

log = logging.getLogger(__name__)

_SEPARATORS = ",;\t|"
# Unicode, and what Windows saves in the West, Hong Kong and mainland China.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp950", "gb18030"]
_HEAD_CHARACTERS = 1_000_000


def decode(name: str, body: bytes, encoding: str | None = None) -> str:
    """The text of a file, with every line ending in a line feed."""
    try:
        text = body.decode(encoding).removeprefix("\ufeff") if encoding else _guess(name, body)
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding. Give one like cp949.") from None
    except UnicodeError as error:
        raise InputError(f"{name} is not in {encoding}: {error}.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _guess(name: str, body: bytes) -> str:
    # A table has too little prose to judge by, so its headings decide among the encodings that fit.
    matches = from_bytes(body, cp_isolation=_ENCODINGS, threshold=math.inf)
    match = max(matches, key=_plausibility, default=None)
    if match is None:
        raise InputError(
            f"{name} is not text in a known encoding. Save it as CSV in UTF-8, or give --encoding."
        )
    if not match.encoding.startswith(("utf", "ascii")):
        log.warning(
            "%s is not UTF-8 and was read as %s. If names look wrong, give --encoding.",
            name,
            match.encoding,
        )
    return str(match)


def _plausibility(match: CharsetMatch) -> tuple[bool, int]:
    head = str(match)[:_HEAD_CHARACTERS]
    return "utf_8" in match.could_be_from_charset, sum(name in head for name in STAMP)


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

"""Match names however people spell them."""

import re
import unicodedata
from functools import lru_cache

BRACKETED = re.compile(r"(?<=.)[(\[]([^()\[\]]*)[)\]]")
_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | {ord("ł"): "l", ord("ø"): "o", ord("ı"): "i"}
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=1 << 14)
def plain(name: str) -> str:
    """A name without its case, accents, spacing or punctuation.

    A decimal zero goes with its point, so that PM1.0 is PM1 and never PM10.
    """
    name = unicodedata.normalize("NFKD", name).casefold().translate(_ACCENTS)
    return re.sub(r"(?<=\d)[.,_ ]0(?!\d)|[\W_]", "", unicodedata.normalize("NFC", name))


@lru_cache(maxsize=1 << 14)
def bare(heading: str) -> str:
    """A heading's `plain` name, less its brackets and any translation after `//`."""
    return plain(BRACKETED.sub("", unicodedata.normalize("NFKC", heading).partition("//")[0]))


@lru_cache(maxsize=1 << 14)
def words_of(name: str) -> tuple[str, ...]:
    """`Date de début` and `DatetimeBegin` as `plain` words."""
    return tuple(filter(None, map(plain, _WORD_BREAK.split(unicodedata.normalize("NFKC", name)))))


def word_set(text: str) -> frozenset[str]:
    return frozenset(map(plain, text.split()))


def fold_label(label: str) -> str:
    """One spelling for a label typed in several ways. Unlike `plain`, it keeps A-1 from A1."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).strip(".\0")

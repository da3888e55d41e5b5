"""Match names however people spell them."""

import re
import unicodedata
from functools import lru_cache

_BRACKETED = re.compile(r"(?<=.)[(\[]([^()\[\]]*)[)\]]")


@lru_cache(maxsize=1 << 14)
def plain(name: str) -> str:
    """A name without its case, spacing or punctuation.

    A decimal zero goes with its point, so that PM1.0 is PM1 and never PM10.
    """
    name = unicodedata.normalize("NFKC", name)
    return re.sub(r"(?<=\d)[.,_ ]0(?!\d)|[\W_]", "", name).casefold()


@lru_cache(maxsize=1 << 14)
def split_unit(heading: str) -> tuple[str, str]:
    """A heading's `plain` name, and what it has in brackets: `NO2 (ppb)` gives `no2` and `ppb`."""
    heading = unicodedata.normalize("NFKC", heading)
    bracketed = _BRACKETED.findall(heading)
    return plain(_BRACKETED.sub("", heading)), bracketed[-1].strip() if bracketed else ""


def fold_label(label: str) -> str:
    """One spelling for a label typed in several ways. Unlike `plain`, it keeps A-1 from A1."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).strip(".\0")

"""Numbers as the feeds spell them."""

import math
import re
from functools import lru_cache

_BLANKS = {"", "-", "--", "n/a", "n.a.", "na", "nan", "***", "****"}
_PLAIN = re.compile(r"[+-]?(\d{1,9}\.?\d*|\.\d+)([eE][+-]?0?\d)?", re.ASCII)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3}){1,2}(\.\d+)?", re.ASCII)
_DECIMAL_COMMA = re.compile(r"-?\d{1,9},\d{1,2}", re.ASCII)


@lru_cache(maxsize=1 << 14)
def read_number(text: str | None) -> float:
    """Read `1,350.3`, `.7` or `26.6*`. A blank is NaN."""
    text = (text or "").strip()
    if text.lower() in _BLANKS:
        return math.nan
    digits = text.removesuffix("*")  # HKO's mark for an incomplete period
    if _GROUPED.fullmatch(digits):
        digits = digits.replace(",", "")
    elif _DECIMAL_COMMA.fullmatch(digits):
        digits = digits.replace(",", ".")
    elif not _PLAIN.fullmatch(digits):
        raise ValueError(f"{text[:40]!r} is not a number")
    return float(digits)

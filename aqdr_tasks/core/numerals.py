"""How numbers and blanks are spelled. The patterns serve Python's `re` and Arrow alike."""

import math
import re
from functools import lru_cache

BLANK = (
    r"(?i)^([-–—_.?/*]*|n[./]? ?a\.?|[ns]/d|n/m|k\. ?a\.|nan|nat|null|none|nil|missing|no ?data"
    r"|<na>|\\n|#(n/a|div/0!|value!|ref!|num!|name\?|null!))$"
)
SPELLED_WITH = {  # by decimal mark
    ".": r"^[+-]?(([1-9]\d{0,2}([, ']\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][+-]?\d+)?$",
    ",": r"^[+-]?(([1-9]\d{0,2}([. ']\d{3})+|\d+)(,\d*)?|,\d+)([eE][+-]?\d+)?$",
}
GROUPING = {".": "[, ']", ",": "[. ']"}  # the thousands separators that go with each mark
LARGEST = 1e30  # beyond any instrument, and far from overflowing a sum of squares


@lru_cache(maxsize=1 << 14)
def read_number(text: str | None) -> float:
    """Read one cell, such as `1,350.3`, `.7` or `12,5`. A blank is NaN."""
    text = (text or "").strip()
    if re.match(BLANK, text):
        return math.nan
    for mark, pattern in SPELLED_WITH.items():
        if re.match(pattern, text, re.ASCII):
            number = float(re.sub(GROUPING[mark], "", text).replace(",", "."))
            if abs(number) <= LARGEST:
                return number
    raise ValueError(f"{text[:40]!r} is not a number")

"""The flags with which a table's owner marks readings as invalid."""

import re
from collections.abc import Sequence

import numpy as np

from aqdr_tasks.core.names import plain
from aqdr_tasks.core.panel import Mask
from aqdr_tasks.files.status_columns import ESTIMATED
from aqdr_tasks.files.table import Table, first_row

# Headings in `plain` form, alone or after the name of a column of values.
_FLAG_HEADING = re.compile(
    r"(input)?((data|value)?(q[ac]|qaqc|quality|validity|validation)?(flags?|status)"
    r"|(q[ac]|qaqc|quality|validity)(code)?|(is)?(in)?valid)"
)
_VALID = {
    *("", "valid", "v", "ok", "good", "pass", "passed", "normal", "measured", "observed", "raw"),
    *("validated", "verified", "ratified", "provisional", "preliminary", "unverified"),
    *("na", "n/a", "nan", "none", "null", "-"),
}
_INVALID = {
    *("invalid", "not valid", "invalidated", "bad", "fail", "failed", "error", "rejected", "void"),
    *("calibration", "cal", "zero", "span", "maintenance", "fault", "down", "missing", "no data"),
}
_YES, _NO = {"true", "yes", "y", "1"}, {"false", "no", "n", "0"}
# What the codes mean under a heading: the valid ones, and the invalid ones.
_CODES = {
    "valid": (_YES, _NO),
    "isvalid": (_YES, _NO),
    "invalid": (_NO, _YES),
    "isinvalid": (_NO, _YES),
    "validity": (_YES | {"2", "3", "4"}, _NO | {"-1", "-99"}),  # the EEA's vocabulary
    # AirNow's. From 3 to 8 are estimated, suspect, insufficient and missing; 9 is invalid.
    "qccode": ({"0", "1", "2"}, set("3456789")),
}


def find_flag_columns(table: Table, column: str, ours: Sequence[str]) -> list[str]:
    """The columns that flag a column of values: `flag` for a whole row, or `NO2_flag`."""
    prefix = plain(column)
    return [
        heading
        for heading in table.frame
        if heading not in ours
        and heading != column
        and any(_FLAG_HEADING.fullmatch(name) for name in _without(prefix, heading))
    ]


def find_invalid(table: Table, flag_column: str, has_number: Mask, valid: Sequence[str]) -> Mask:
    """The rows with a number that a column of flags marks as invalid.

    Given the `valid` flags, all others but a blank are invalid. Otherwise the common conventions
    decide, and a flag outside them is an error.
    """
    codes, texts = table.distinct(flag_column)
    flags = [_fold(text) for text in texts]
    if valid:
        accepted = {"", *map(_fold, valid)}
        return has_number & np.array([flag not in accepted for flag in flags])[codes]

    name = plain(flag_column)
    good, bad = next(
        (_CODES[key] for key in sorted(_CODES, key=len)[::-1] if name.endswith(key)), ((), ())
    )
    good, bad = _VALID | {*ESTIMATED, *good}, _INVALID | {*bad}
    if "v" in flags:
        bad |= {"n", "i"}
    used = {flags[code] for code in np.unique(codes[has_number])}
    if len(used) > 1 and used - good - bad:  # one flag on every number singles none out
        row = first_row(has_number & np.array([flag not in good | bad for flag in flags])[codes])
        found = ", ".join(repr(flag[:20]) for flag in sorted(used - {""})[:10])
        raise table.fault(
            row,
            f"cannot tell whether {texts[codes[row]][:40]!r} in {flag_column} marks a valid "
            f"reading. Give --valid for each flag that does. The flags are {found}.",
        )
    return has_number & np.array([flag in bad for flag in flags])[codes]


def _without(prefix: str, heading: str) -> list[str]:
    name = plain(heading).removeprefix("input")
    return [name, name.removeprefix(prefix), name.removesuffix(prefix)]


def _fold(flag: str) -> str:
    return re.sub(r"(?<=\d)[.,]0$", "", " ".join(flag.replace("_", " ").casefold().split()))

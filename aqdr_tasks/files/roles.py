"""Which of a table's columns are series, and which label or annotate them."""

import re

import numpy as np
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype

from aqdr_tasks.core.panel import Floats, Indices
from aqdr_tasks.core.variables import UNKNOWN, find_variable
from aqdr_tasks.files import headings
from aqdr_tasks.files.table import Table

# Columns that describe a station or a variable, and so hold at any time.
DESCRIPTIONS = frozenset(
    (*headings.STATION, *headings.UNIT, *headings.LATITUDE, *headings.LONGITUDE)
) | {"elevation", "altitude", "code"}
_CALENDAR = {"year", "month", "day", "minute", "week", "weekday", "dayofweek", "dayofyear"}
_COUNTERS = {"", "id", "index", "row", "rowid", "unnamed0", "draw"}
_NOT_SERIES = DESCRIPTIONS | _CALENDAR | _COUNTERS | {*headings.STAMP, *headings.CLOCK}
_ANNOTATION = re.compile(
    r"(status|flags?|imputed|valid(ated|ity)?|(\b|_)q[ac]([ _]?code)?|_lower|_upper"
    r"|verification|qualifiers?|uncertainty|resulttime)$",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(
    r"(^|[\W_]|(?<=[a-z])(?=[A-Z]))(?i:ids?|code|poc|fips|mdl|lod|loq)$"
    r"|(?i:(site|station|sensor|serial|monitor|device)[\W_]*(no\.?|num|number|index)$)"
    r"|(?i:detection[\W_]*limit|limit[\W_]*of[\W_]*(detection|quantification))|(코드|代碼|代码|編號|编号)$"
)


def may_be_annotation(column: str) -> bool:
    """Whether it says something of one reading, such as its validity."""
    return _ANNOTATION.search(column) is not None


def is_identifier(column: str) -> bool:
    """Whether its heading is that of an identifier, a code or a limit of detection."""
    return _IDENTIFIER.search(column) is not None


def may_be_series(table: Table, column: str) -> bool:
    cells = table.frame[column]
    is_typed_otherwise = is_bool_dtype(cells) or is_datetime64_any_dtype(cells)
    # "No" counts rows, but "NO" and "no" are nitric oxide.
    is_label = headings.plain(column) in _NOT_SERIES or column in ("No", "No.")
    return not (
        is_typed_otherwise or is_label or may_be_annotation(column) or is_identifier(column)
    )


def is_identifying(column: str, values: Floats, key: Indices) -> bool:
    """Whether numbers count the rows, have more digits than a float holds, or number the keys."""
    is_count = len(values) > 2 and values[0] in (0, 1) and (np.diff(values) == 1).all()
    if is_count or (np.abs(values) >= 2**53).all():
        return True
    of_key = np.zeros(key.max() + 1)
    of_key[key] = values
    is_long = 1 < len(of_key) <= len(key) / 12
    return is_long and find_variable(column)[0] is UNKNOWN and bool((of_key[key] == values).all())

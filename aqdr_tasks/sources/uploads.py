"""A table that a person brings to `aqdr import`: an EPIC export, or a tidy table."""

import numpy as np

from aqdr_tasks.model.readings import Parsed
from aqdr_tasks.sources.epic import is_epic, parse_epic
from aqdr_tasks.sources.tidy import parse_tidy
from aqdr_tasks.tables.reading import read_table


def parse_table(
    name: str, body: bytes, *, validated: bool, issued: np.datetime64, hour_start: bool
) -> Parsed:
    """Read CSV, Excel or Parquet. `validated` and `hour_start` do not bear on an EPIC export."""
    table = read_table(name, body)
    if is_epic(table):
        return parse_epic(table, issued)
    return parse_tidy(table, validated=validated, issued=issued, hour_start=hour_start)

"""A table that a person brings to `aqdr import`: an EPIC export, or a tidy table."""

import numpy as np

from aqdr_tasks.model.documents import SIMULATED_MARK
from aqdr_tasks.model.errors import InputError
from aqdr_tasks.model.readings import Parsed
from aqdr_tasks.sources.epic import is_epic, parse_epic
from aqdr_tasks.sources.tidy import parse_tidy
from aqdr_tasks.tables.reading import is_packed, read_table


def parse_table(
    name: str, body: bytes, *, validated: bool, issued: np.datetime64, hour_start: bool
) -> Parsed:
    """Read CSV, Excel or Parquet. `validated` and `hour_start` do not bear on an EPIC export."""
    table = read_table(name, body)
    if is_epic(table):
        return parse_epic(table, issued)
    return parse_tidy(table, validated=validated, issued=issued, hour_start=hour_start)


def is_simulated(name: str, body: bytes) -> bool:
    """Whether any file holds the mark of simulated data, which a workbook or Parquet may hide."""
    if SIMULATED_MARK in body or not is_packed(body):
        return SIMULATED_MARK in body
    try:
        table = read_table(name, body)
    except InputError:  # a bundle, or damage that parsing will name
        return False
    column = table.find("simulated")
    return column is not None and SIMULATED_MARK.decode() in table.distinct(column)[1]

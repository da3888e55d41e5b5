"""A table that a person brings to `aqdr import`: an EPIC export, or a tidy table."""

from dataclasses import replace

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.version import SIMULATED_MARK
from aqdr_tasks.files.cells.sources import is_packed, read_body
from aqdr_tasks.files.infer.joining import join_files
from aqdr_tasks.hongkong.documents import Document
from aqdr_tasks.hongkong.readings import Parsed
from aqdr_tasks.hongkong.sources.epic import is_epic, parse_epic
from aqdr_tasks.hongkong.sources.own_tables import parse_tidy


def parse_table(document: Document) -> Parsed:
    """Read CSV, Excel or Parquet. An EPIC export is validated, and stamps each hour's end."""
    table = join_files([read_body(document.name, document.body)])
    if is_epic(table):
        return parse_epic(table, replace(document, validated=True, hour_start=False))
    return parse_tidy(table, document)


def is_simulated(name: str, body: bytes) -> bool:
    """Whether any file holds the mark of simulated data, which a workbook or Parquet may hide."""
    if SIMULATED_MARK in body or not is_packed(body):
        return SIMULATED_MARK in body
    try:
        table = join_files([read_body(name, body)])
    except InputError:  # a bundle, or damage that parsing will name
        return False
    column = table.find("simulated")
    return column is not None and SIMULATED_MARK.decode() in table[column].texts

"""A person's table as a network of series, and the way back from a fill to their table."""

import logging
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.files.frames import from_frame, like_frame
from aqdr_tasks.files.reading import read_file
from aqdr_tasks.files.records import Hints, Records, read_records
from aqdr_tasks.files.results import fill_in
from aqdr_tasks.files.series import build_panel
from aqdr_tasks.files.status_columns import TIDY_COLUMNS, WIDE_SUFFIXES
from aqdr_tasks.files.table import Table
from aqdr_tasks.files.writing import check_destination, is_text_file, write_table

log = logging.getLogger(__name__)

Source = Any  # a pandas or Polars frame, or the path of a file


@dataclass(frozen=True)
class Network:
    source: Source
    records: Records
    panel: Panel  # the readings as they were reported
    is_invalid: Mask  # the cells that their owner marked as invalid

    def to_frame(self, filled: Filled) -> Any:
        """The table with its gaps filled and marked, as the kind of frame that it was."""
        return like_frame(fill_in(self.records, filled, as_text=False), self.source)

    def check_output(self, path: Path) -> None:
        """Refuse, before the long work, a file that could not hold the result."""
        rows, width = self.records.table.frame.shape
        added = len(WIDE_SUFFIXES) * len(self.records.columns)
        added = len(TIDY_COLUMNS) if self.records.is_tidy else added
        check_destination(path, rows, width - len(self.records.status_columns) + added)

    def write(self, filled: Filled, path: Path) -> None:
        separator = self.records.table.separator
        frame = fill_in(self.records, filled, separator is not None and is_text_file(path))
        # A file keeps its separator, unless it was tabs and is to become a .csv.
        is_alike = Path(self.source).suffix.lower() == path.suffix.lower()
        write_table(frame, path, separator if separator and is_alike else ",")


def read_network(source: Source, hints: Hints, stations: Source = None) -> Network:
    """Read a table of readings.

    Args:
        source: The table.
        hints: What it may not say for itself.
        stations: A table of `station`, `lat` and `lon`.
    """
    positions = None if stations is None else _read("The stations table", stations)
    records = read_records(_read("The table", source), hints)
    panel, is_invalid = build_panel(records, positions)
    log.info("Read %s hours of %d series.", f"{len(panel.values):,}", len(panel.series))
    used = {*records.times.columns, *records.key_columns, *records.columns, *records.status_columns}
    if others := [column for column in records.table.frame if column not in used]:
        log.info("Not taken for series: %s.", ", ".join(others))
    return Network(source, records, panel, is_invalid)


def _read(name: str, source: Source) -> Table:
    return (
        read_file(Path(source)) if isinstance(source, str | PathLike) else from_frame(name, source)
    )

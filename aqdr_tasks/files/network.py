"""A person's table as a network of series, and the way back from a fill to their table."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Mask, Panel, spell_step
from aqdr_tasks.core.version import SIMULATED_MARK
from aqdr_tasks.files.frames import from_frame, like_frame
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.joining import join_tables, label_by_file
from aqdr_tasks.files.reading import read_files
from aqdr_tasks.files.records import Records, read_records
from aqdr_tasks.files.results import fill_in, fill_in_draws, fill_in_place
from aqdr_tasks.files.series import build_panel
from aqdr_tasks.files.status_columns import TIDY_COLUMNS, WIDE_SUFFIXES
from aqdr_tasks.files.table import Table
from aqdr_tasks.files.writing import check_destination, is_text_file, write_tables
from aqdr_tasks.impute.draws import Sampler, numbered_draws

log = logging.getLogger(__name__)

Source = Any  # a pandas or Polars frame, the path of a file, or a list of paths


@dataclass(frozen=True)
class Network:
    source: Source
    records: Records
    panel: Panel  # the readings as they were reported
    is_invalid: Mask  # the cells that their owner marked as invalid
    is_roadside: Mask  # per series, where the table of stations says so

    @property
    def is_simulated(self) -> bool:
        table = self.records.table
        column, mark = table.find("simulated"), SIMULATED_MARK.decode()
        return mark in table.title or bool(column and mark in table.distinct(column)[1])

    @property
    def labels(self) -> list[str]:
        """The table's columns, without any that came from its index."""
        return list(getattr(self.source, "columns", self.records.table.frame.columns))

    def from_starts(self, filled: Filled) -> Filled:
        """With each time at the start of its step, so that a day holds the right hours."""
        panel = filled.panel
        is_end = self.records.times.are_ends and panel.step_hours < 24
        return replace(filled, panel=replace(panel, start=panel.start - is_end * panel.step))

    def to_frame(self, filled: Filled, is_marked: bool = True) -> Any:
        """The table with its gaps filled, as the kind of frame that it was."""
        if is_marked:
            return like_frame(fill_in(self.records, filled, as_text=False), self.source)
        return like_frame(fill_in_place(self.records, filled), self.source)

    def to_draws(self, filled: Filled, draws: int, seed: int) -> Any:
        """Copies of that, one after another, each with a draw in the place of the estimates."""
        copies = self._copies(filled, draws, seed, as_text=False)
        return like_frame(pd.concat(copies, ignore_index=True), self.source)

    def check_output(self, path: Path, draws: int | None) -> None:
        """Refuse, before the long work, a file that could not hold the result."""
        rows, width = self.records.table.frame.shape
        added = len(WIDE_SUFFIXES) * len(self.records.columns)
        added = len(TIDY_COLUMNS) if self.records.is_tidy else added
        check_destination(
            path, rows * (draws or 1), width - len(self.records.status_columns) + added
        )

    def write(self, filled: Filled, path: Path, draws: int | None = None, seed: int = 0) -> None:
        separator = self.records.table.separator
        as_text = separator is not None and is_text_file(path)
        frames = (
            self._copies(filled, draws, seed, as_text)
            if draws
            else [fill_in(self.records, filled, as_text)]
        )
        # A file keeps its separator, unless it was tabs and is to become a .csv.
        is_alike = separator != "\t" or path.suffix.lower() != ".csv"
        write_tables(frames, path, separator if separator and is_alike else ",")

    def _copies(
        self, filled: Filled, draws: int, seed: int, as_text: bool
    ) -> Iterator[pd.DataFrame]:
        planes = numbered_draws(Sampler(filled).plane, seed, draws)
        return fill_in_draws(self.records, filled, planes, as_text)


def read_network(source: Source, hints: Hints, stations: Source = None) -> Network:
    """Read a table of readings.

    Args:
        source: The table.
        hints: What it may not say for itself.
        stations: A table of `station`, `lat` and `lon`.
    """
    positions = None if stations is None else read_source("The stations table", stations)
    table = label_by_file(read_source("The table", source, hints.encoding), hints)
    records = read_records(table, hints)
    if records.format.name:
        log.info("The format is %s.", records.format.name)
    panel, is_invalid, is_roadside = build_panel(records, positions)
    times, step = f"{len(panel.values):,}", spell_step(panel.step_seconds)
    log.info("Read %d series at %s times, %s apart.", len(panel.series), times, step)
    if records.other_columns:
        log.info("Not taken for series: %s.", ", ".join(records.other_columns))
    return Network(source, records, panel, is_invalid, is_roadside)


def read_source(name: str, source: Source, encoding: str | None = None) -> Table:
    def tables(one: Source) -> Iterable[Table]:
        return (
            read_files(Path(one), encoding)
            if isinstance(one, str | PathLike)
            else [from_frame(name, one)]
        )

    is_several = isinstance(source, list | tuple) and all(
        isinstance(s, str | PathLike) for s in source
    )
    return join_tables(chain.from_iterable(map(tables, source if is_several else [source])))

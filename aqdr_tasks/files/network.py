"""A person's table as a network of series, and the way back from a fill to their table."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from aqdr_tasks.core.days import DayRange
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Mask, Panel, spell_step
from aqdr_tasks.core.version import SIMULATED_MARK
from aqdr_tasks.files.apply.averaging import average
from aqdr_tasks.files.apply.local_days import in_local_time, local_starts, standard_offsets
from aqdr_tasks.files.apply.panel import build_panel
from aqdr_tasks.files.apply.records import Records, read_records
from aqdr_tasks.files.cells.frames import from_frame, like_frame
from aqdr_tasks.files.cells.moments import standard_offset
from aqdr_tasks.files.cells.sources import Sheets, read_files
from aqdr_tasks.files.cells.stamps import Seconds
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import TIDY_MARKS, WIDE_MARKS, Description
from aqdr_tasks.files.hints import Hints, read_network_file
from aqdr_tasks.files.infer import describe
from aqdr_tasks.files.infer.joining import join_files
from aqdr_tasks.files.infer.layout import find_list
from aqdr_tasks.files.positions import Locations, locate_stations
from aqdr_tasks.files.write.results import Result, fill_in_place
from aqdr_tasks.files.write.tables import check_destination, is_text_file, write_tables
from aqdr_tasks.impute.draws import Sampler, numbered_draws

log = logging.getLogger(__name__)

Source = Any  # a pandas or Polars frame, the path of a file, or a list of paths


@dataclass(frozen=True)
class Network:
    source: Source
    description: Description  # of the table as it was given, before any averaging
    records: Records
    panel: Panel  # the readings as they were reported
    is_invalid: Mask  # the cells that their owner marked as invalid
    locations: Locations

    @property
    def is_roadside(self) -> Mask:
        return self.locations.is_roadside

    @property
    def is_simulated(self) -> bool:
        table = self.records.table
        column, mark = table.find("simulated"), SIMULATED_MARK.decode()
        return mark in table.title or bool(column and mark in table[column].texts)

    @property
    def labels(self) -> list[str]:
        """The table's columns, without any that came from its index."""
        return list(getattr(self.source, "columns", self.records.table.columns))

    @property
    def not_series(self) -> list[str]:
        return list(dict.fromkeys([*self.description.unused, *self.description.derived]))

    @cached_property
    def offsets(self) -> Seconds | None:
        """Per series, the seconds that its standard time is east of UTC, if times are anchored."""
        records, second = self.records, int(self.panel.start.astype(np.int64))
        if (by_key := standard_offsets(records.table, records.description)) is None:
            return None
        pairs = zip(self.locations.zones, by_key[np.nonzero(records.places >= 0)[0]], strict=True)
        return np.array([standard_offset(zone, second) if zone else own for zone, own in pairs])

    @property
    def local_times(self) -> np.ndarray:
        """Time × series, or × 1: the start of each period, in its station's standard time."""
        starts = local_starts(self.records.times, self.offsets).astype("M8[s]")
        return starts + (self.panel.times - self.panel.start)[:, None]

    def from_starts(self, filled: Filled) -> Filled:
        """On those times, so that a day holds the right hours."""
        return in_local_time(filled, local_starts(self.records.times, self.offsets))

    def to_frame(self, filled: Filled, days: DayRange | None = None) -> Any:
        """The table with its gaps filled and marked, as the kind of frame that it was."""
        return self._like_source(self._result(filled, False, days).frame())

    def to_unmarked(self, filled: Filled) -> Any:
        return self._like_source(fill_in_place(self.records, filled))

    def to_draws(self, filled: Filled, draws: int, seed: int, days: DayRange | None = None) -> Any:
        """Copies of that, one after another, each with a draw in the place of the estimates."""
        planes = numbered_draws(Sampler(filled).plane, seed, draws)
        copies = self._result(filled, False, days).copies(planes)
        return self._like_source(pd.concat(copies, ignore_index=True))

    def check_output(self, path: Path, draws: int | None, days: DayRange | None = None) -> None:
        """Refuse, before the long work, a file that could not hold the result."""
        records, is_wanted = self.records, self._wanted(days)
        rows = len(records.key) if is_wanted is None else is_wanted[records.times.index, 0].sum()
        is_tidy = self.description.is_tidy
        added = len(TIDY_MARKS) if is_tidy else len(WIDE_MARKS) * len(records.columns)
        width = len(records.table.columns) - len(records.mark_columns) + added
        check_destination(path, int(rows) * (draws or 1), width)

    def write(
        self,
        filled: Filled,
        path: Path,
        draws: int | None = None,
        seed: int = 0,
        days: DayRange | None = None,
    ) -> None:
        separator = self.records.table.separator
        result = self._result(filled, separator is not None and is_text_file(path), days)
        planes = numbered_draws(Sampler(filled).plane, seed, draws) if draws else None
        frames = [result.frame()] if planes is None else result.copies(planes)
        # A file keeps its separator, unless it was tabs and is to become a .csv.
        is_alike = separator != "\t" or path.suffix.lower() != ".csv"
        write_tables(frames, path, separator if separator and is_alike else ",")

    def _wanted(self, days: DayRange | None) -> Mask | None:
        if days is None or days == DayRange():
            return None
        times = self.local_times
        days.rows(times[:, 0])  # refuses a range outside the table
        return np.broadcast_to(days.holds(times), self.panel.values.shape)

    def _result(self, filled: Filled, as_text: bool, days: DayRange | None) -> Result:
        return Result(self.records, filled, as_text, self._wanted(days))

    def _like_source(self, frame: pd.DataFrame) -> Any:
        return like_frame(frame, self.source, keeps_rows=not self.description.is_averaged)


def read_network(source: Source, hints: Hints, stations: Source = None) -> Network:
    """Read a table of readings.

    Args:
        source: The table.
        hints: What it may not say for itself.
        stations: A table of `station`, `lat` and `lon`.
    """
    stations = read_network_file(hints.network).get("stations") if stations is None else stations
    listed = None if stations is None else read_source("The stations table", stations)
    hints = hints.with_network()
    table = join_files(_open("The table", source, hints.encoding))
    description = describe(table, hints)
    if hints.average:
        records = read_records(*average(table, description))
    else:
        records = read_records(table, description)
    locations = locate_stations(records, listed)
    panel, is_invalid = build_panel(records, locations.positions)

    network = Network(source, description, records, panel, is_invalid, locations)
    if description.format:
        log.info("The format is %s.", description.format)
    times, step = f"{len(panel.values):,}", spell_step(panel.step_seconds)
    log.info("Read %d series at %s times, %s apart.", len(panel.series), times, step)
    if network.not_series:
        log.info("Not taken for series: %s.", ", ".join(network.not_series))
    if skipped := sum(len(part.skipped) for part in table.parts):
        log.info("Passed over %d lines of notes or totals. `aqdr inspect` lists them.", skipped)
    return network


def read_source(name: str, source: Source) -> Table:
    """A table without times, such as one of stations."""
    sheet = next(_open(name, source, None))[0]
    return sheet if isinstance(sheet, Table) else find_list(sheet)


def _open(name: str, source: Source, encoding: str | None) -> Iterator[Sheets]:
    is_path = str | PathLike
    are_paths = isinstance(source, list | tuple) and all(isinstance(s, is_path) for s in source)
    for one in source if are_paths else [source]:
        if isinstance(one, is_path):
            yield from read_files(Path(one), encoding)
        else:
            yield [from_frame(name, one)]

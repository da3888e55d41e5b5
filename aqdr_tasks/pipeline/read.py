"""Read the published tables into pandas, or out to a file."""

import logging
import os
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from aqdr_tasks.config.settings import Settings, load_settings
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files.writing import check_destination, write_table
from aqdr_tasks.hongkong.documents import SIMULATED_MARK
from aqdr_tasks.products.dataframes import long_frame, to_frame, wide_frame, with_weather
from aqdr_tasks.products.schemas import SCHEMAS
from aqdr_tasks.products.selection import Day, Names, Selection, select
from aqdr_tasks.store import Store, open_store

log = logging.getLogger(__name__)


def read(
    data_dir: str | os.PathLike[str] | None = None,
    table: str = "hourly",
    *,
    start: Day = None,
    end: Day = None,
    stations: Names = None,
    pollutants: Names = None,
    wide: bool = False,
    measured_only: bool = False,
) -> pd.DataFrame:
    """Rows of a published table, with times in Hong Kong's zone.

    Args:
        data_dir: A folder or `s3://bucket/prefix`. By default `AQDR_DATA_DIR`, or `./data`.
        table: `hourly`, `weather`, `daily` or `aqhi`.
        start, end: Hong Kong days, both included. Only their months are read.
        stations, pollutants: A name or several, in any case or spacing. By default, all.
        wide: A row per `date` and `site`, with openair's column names. Estimates are marked in
            columns such as `no2_status`.
        measured_only: Leave out every estimate, and everything computed from one.

    Rows from a simulated store have a last column, `simulated`. Raises `InputError`, which is a
    `ValueError`, for a wrong name or date, and when no row matches.
    """
    selection = select(table, start, end, stations, pollutants)
    settings = load_settings(data_dir=data_dir and os.fspath(data_dir))
    return _read_frame(open_store(settings), selection, wide, measured_only)


def export(
    settings: Settings, selection: Selection, path: Path, *, wide: bool, measured_only: bool
) -> int:
    """Write what `read` gives, and return the number of rows."""
    check_destination(path)
    store = open_store(settings)
    frame = _read_frame(store, selection, wide, measured_only)
    if wide and selection.table != "daily" and path.suffix.lower() != ".parquet":
        # R turns a time with an offset into UTC, and openair would then cut days at 08:00.
        frame["date"] = frame["date"].dt.tz_localize(None)
    write_table(frame, path)
    if store.is_simulated:
        log.warning("These rows are SIMULATED. The column `simulated` says so.")
    return len(frame)


def read_rows(store: Store, selection: Selection, columns: list[str] | None = None) -> pa.Table:
    """The selected rows, of which there must be one."""
    rows = matching_rows(store, selection, columns)
    if rows.num_rows:
        return rows
    if months := store.published.months(selection.table):
        covered = f"The table covers {months[0]} to {months[-1]}; widen the selection."
        raise InputError(f"There are no {selection}. {covered}")
    raise InputError(
        f"{store.location} holds no {selection.table} table yet. "
        "Run `aqdr run` or `aqdr import`, or choose another data directory."
    )


def matching_rows(store: Store, selection: Selection, columns: list[str] | None = None) -> pa.Table:
    months = filter(selection.touches, store.published.months(selection.table))
    parts = [store.published.read(selection.table, m, columns, selection.filters) for m in months]
    return pa.concat_tables(parts or [SCHEMAS[selection.table].empty_table()])


def _read_frame(
    store: Store, selection: Selection, wide: bool, measured_only: bool
) -> pd.DataFrame:
    shape = wide_frame if wide else long_frame
    frame = shape(selection.table, to_frame(read_rows(store, selection)), measured_only)
    if frame.empty:
        raise InputError(f"None of the {selection} is measured. Allow estimates, or select more.")
    if wide and selection.table == "hourly":
        weather = matching_rows(store, replace(selection, table="weather", pollutants=None))
        frame = with_weather(frame, wide_frame("weather", to_frame(weather), measured_only))
    # `aqdr import` knows the mark, and so keeps an export of these rows out of a real store.
    return frame.assign(simulated=SIMULATED_MARK.decode()) if store.is_simulated else frame

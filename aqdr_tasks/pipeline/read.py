"""Read the published tables into pandas, or out to a file."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from aqdr_tasks.config.settings import Settings, load_settings
from aqdr_tasks.core.days import Day
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.version import SIMULATED_MARK
from aqdr_tasks.files.write.tables import check_destination, write_tables
from aqdr_tasks.hongkong.clock import DAY
from aqdr_tasks.products.cells import Cells
from aqdr_tasks.products.dataframes import long_frame, to_frame, wide_frame, with_weather
from aqdr_tasks.products.regridding import to_cells
from aqdr_tasks.products.schemas import SCHEMAS
from aqdr_tasks.products.selection import Names, Selection, select
from aqdr_tasks.products.station_list import stations_table
from aqdr_tasks.store import Store, open_store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shape:
    """The arguments of `read` that say how the rows are to come."""

    wide: bool = False
    measured_only: bool = False
    draws: int | None = None
    seed: int = 0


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
    draws: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Rows of a published table, with times in Hong Kong's zone.

    Args:
        data_dir: A folder or `s3://bucket/prefix`. By default `AQDR_DATA_DIR`, or `./data`.
        table: `hourly`, `weather`, `daily`, `aqhi` or `stations`.
        start, end: Hong Kong days, both included. Only their months are read.
        stations, pollutants: A name or several, in any case or spacing. By default, all.
        wide: A row per `date` and `site`, with openair's column names. Estimates are marked in
            columns such as `no2_status`.
        measured_only: Leave out every estimate, and everything computed from one.
        draws: So many completed copies of the `hourly` or `daily` rows, one after another and
            numbered in a `draw` column. A day's draws do not depend on the rest of the selection.
        seed: Chooses the draws.

    Rows from a simulated store have a last column, `simulated`. Raises `InputError`, which is a
    `ValueError`, for a wrong name or date, and when no row matches.
    """
    selection = select(table, start, end, stations, pollutants)
    settings = load_settings(data_dir=data_dir and os.fspath(data_dir))
    shape = Shape(wide, measured_only, draws, seed)
    return pd.concat(_read_frames(open_store(settings), selection, shape), ignore_index=True)


def export(settings: Settings, selection: Selection, path: Path, shape: Shape) -> int:
    """Write what `read` gives, a draw at a time, and return the number of rows."""
    check_destination(path)
    store = open_store(settings)
    frames = _read_frames(store, selection, shape)
    if (
        shape.wide
        and selection.table not in ("daily", "stations")
        and path.suffix.lower() != ".parquet"
    ):
        # R turns a time with an offset into UTC, and openair would then cut days at 08:00.
        frames = (frame.assign(date=frame["date"].dt.tz_localize(None)) for frame in frames)
    count = write_tables(frames, path)
    if store.is_simulated:
        log.warning("These rows are SIMULATED. The column `simulated` says so.")
    return count


def published_days(store: Store, selection: Selection) -> Cells:
    """The selected days of every series on a grid, from the first that has a row to the last."""
    rows = read_rows(store, selection)
    days = rows["date"].to_numpy()
    return to_cells(rows, days.min(), days.max() + DAY)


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
    empty = SCHEMAS[selection.table].empty_table()
    # A month that an older version made may lack the newer columns.
    return pa.concat_tables(
        [empty.select(columns or empty.column_names), *parts], promote_options="default"
    )


def _read_frames(store: Store, selection: Selection, shape: Shape) -> Iterator[pd.DataFrame]:
    if selection.table == "stations":
        frame = stations_table().to_pandas()
        yield frame[frame["station"].isin(selection.stations or frame["station"])]
        return
    rows = read_rows(store, selection)
    copies: Iterator[pa.Table] = iter([rows])
    if shape.draws is not None:
        from aqdr_tasks.pipeline.draws import drawn_tables

        if shape.measured_only:
            raise InputError("Draws are of the estimates. Ask for them or for measurements only.")
        copies = drawn_tables(store, selection.table, rows, shape.draws, shape.seed)
    weather = None
    if shape.wide and selection.table == "hourly":
        weather_rows = matching_rows(store, replace(selection, table="weather", pollutants=None))
        weather = wide_frame("weather", to_frame(weather_rows), shape.measured_only)
    for draw, copy in enumerate(copies, 1):
        frame = (wide_frame if shape.wide else long_frame)(
            selection.table, to_frame(copy), shape.measured_only
        )
        if frame.empty:
            raise InputError(
                f"None of the {selection} is measured. Allow estimates, or select more."
            )
        frame = frame if weather is None else with_weather(frame, weather)
        frame = frame.assign(draw=draw) if shape.draws else frame
        # `aqdr import` knows the mark, and so keeps an export of these rows out of a real store.
        yield frame.assign(simulated=SIMULATED_MARK.decode()) if store.is_simulated else frame

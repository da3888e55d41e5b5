"""Published hourly rows, back as the `Filled` that they came from."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aqdr_tasks.core.filled import Estimates, Filled, Unfilled
from aqdr_tasks.core.flags import Flag
from aqdr_tasks.core.panel import Indices
from aqdr_tasks.hongkong.clock import HOUR, hours_between
from aqdr_tasks.hongkong.panels import POLLUTANT_NETWORK, with_values
from aqdr_tasks.hongkong.stations import EPD_STATIONS, POLLUTANT_SERIES, POLLUTANTS
from aqdr_tasks.products.cells import Cause, Cells

_STATION_NAMES = [station.name for station in EPD_STATIONS]


def locate(rows: pa.Table, start: np.datetime64) -> tuple[Indices, Indices]:
    """Each row's hour since `start`, or its day if it has no hour, and its `POLLUTANT_SERIES`."""
    station, pollutant = (
        pc.index_in(rows[name], pa.array(known)).to_numpy()
        for name, known in (("station", _STATION_NAMES), ("pollutant", POLLUTANTS))
    )
    if "hour_start" in rows.column_names:
        index = (rows["hour_start"].to_numpy() + 8 * HOUR - start) // HOUR
    else:
        index = (rows["date"].to_numpy() - start) // (24 * HOUR)
    return index, station * len(POLLUTANTS) + pollutant


def to_cells(rows: pa.Table, start: np.datetime64, stop: np.datetime64) -> Cells:
    """`rows` are of the `hourly` table, and must lie from `start` up to `stop`."""
    shape, cells = (hours_between(start, stop), len(POLLUTANT_SERIES)), locate(rows, start)

    def grid(values: np.ndarray, elsewhere: object = np.nan) -> np.ndarray:
        array = np.full(shape, elsewhere, values.dtype)
        array[cells] = values
        return array

    def decoded(name: str, meaning: Callable[[str], int], kind: type) -> np.ndarray:
        column = pc.dictionary_encode(rows[name].fill_null("")).combine_chunks()
        meanings: np.ndarray = np.array(
            [meaning(text) for text in column.dictionary.to_pylist()], kind
        )
        return grid(meanings[column.indices.to_numpy()], meaning(""))

    value, lower, upper, reported = (
        grid(rows[name].to_numpy()) for name in ("value", "lower", "upper", "reported")
    )
    is_measured = decoded("status", "measured".__eq__, bool)
    methods = tuple(pc.unique(rows["method"].drop_null()).to_pylist())
    method = decoded("method", lambda text: methods.index(text) if text else -1, np.int8)
    filled = Filled(
        with_values(POLLUTANT_NETWORK, start, np.where(is_measured, value, np.nan)),
        reported,
        decoded(
            "flags", lambda text: sum(Flag[n.upper()] for n in text.split(",") if n), np.uint16
        ),
        Estimates(np.where(is_measured, np.nan, value), lower, upper, method, methods),
        grid(rows["gap_hours"].fill_null(0).to_numpy(), 0),
        decoded("reason", lambda text: _member(Unfilled, text.partition("; ")[2]), np.int8),
    )
    return Cells(
        filled,
        in_operation=grid(np.ones(rows.num_rows, bool), False),
        validated=grid(rows["validated"].to_numpy(), False) & is_measured,
        causes=decoded("reason", lambda text: _member(Cause, text.partition("; ")[0]), np.int8),
        settled=grid(rows["settled"].to_numpy(), False),
    )


def _member(kind: type[IntEnum], name: str) -> int:
    return kind[name.upper()].value if name else 0

"""Numpy grids to the rows of a declared schema."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aqdr_tasks.core.panel import Mask
from aqdr_tasks.hongkong.clock import HOUR, to_utc
from aqdr_tasks.hongkong.stations import EPD_STATIONS, POLLUTANT_SERIES


@dataclass(frozen=True)
class Labels:
    """A grid of text, as places in `names`. A negative place is null."""

    places: NDArray[np.integer]
    names: Sequence[str]


Grid = NDArray[Any] | Labels

BY_STATION = {"station": Labels(np.arange(len(EPD_STATIONS)), [s.name for s in EPD_STATIONS])}
BY_SERIES = {
    "station": Labels(np.arange(len(POLLUTANT_SERIES)), [s.station for s in POLLUTANT_SERIES]),
    "pollutant": Labels(np.arange(len(POLLUTANT_SERIES)), [s.variable for s in POLLUTANT_SERIES]),
}


def by_hour(hours: NDArray[np.datetime64]) -> dict[str, Grid]:
    hours = hours[:, None]
    return {
        "hour_start": to_utc(hours),
        "hour_end": to_utc(hours + HOUR),
        "date": hours.astype("M8[D]"),
    }


def name_subsets(names: Sequence[str], prefix: str = "") -> list[str]:
    """Each subset of `names`, joined by commas, at the place whose bits choose it."""
    return [
        prefix + ",".join(name for bit, name in enumerate(names) if subset >> bit & 1)
        for subset in range(2 ** len(names))
    ]


def tabulate(schema: pa.Schema, keep: Mask, grids: Mapping[str, Grid]) -> pa.Table:
    """A row for each kept cell of times × places, ordered by place and then by time.

    Each grid broadcasts to the shape of `keep`. NaN and negative whole numbers become null.
    """
    order = np.ascontiguousarray(keep.T)

    def kept(grid: NDArray[Any]) -> NDArray[Any]:
        return np.broadcast_to(grid, keep.shape).T[order]

    def column(field: pa.Field) -> pa.Array:
        grid = grids[field.name]
        cells = kept(grid.places if isinstance(grid, Labels) else grid)
        is_null = (
            np.isnan(cells) if cells.dtype.kind == "f" else cells < 0 if field.nullable else None
        )
        if isinstance(grid, Labels):
            return pa.array(grid.names, pa.string()).take(pa.array(cells, mask=is_null))
        return pa.array(cells, mask=is_null).cast(field.type)

    return pa.Table.from_arrays([column(field) for field in schema], schema=schema)

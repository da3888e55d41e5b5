"""Numpy grids to the rows of a declared schema."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aqdr_tasks.model.hours import HOUR, to_utc
from aqdr_tasks.model.panel import Mask
from aqdr_tasks.model.stations import EPD_STATIONS, POLLUTANT_SERIES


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
        "date": hours.astype("M8[D]").astype(np.int32),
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
        if isinstance(grid, Labels):
            return _texts(grid.names).take(_array(kept(grid.places), pa.int32(), nullable=True))
        return _array(kept(grid), field.type, nullable=field.nullable)

    return pa.Table.from_arrays([column(field) for field in schema], schema=schema)


# These two build from buffers because `pa.array` imports pandas, which costs an hourly cycle
# many times what its tables do.
def _array(values: NDArray[Any], kind: pa.DataType, *, nullable: bool) -> pa.Array:
    is_float = pa.types.is_floating(kind)
    validity = _bits(~np.isnan(values) if is_float else values >= 0) if nullable else None
    if pa.types.is_boolean(kind):
        data = _bits(values)
    else:
        data = pa.py_buffer(values.astype(f"{'f' if is_float else 'i'}{kind.byte_width}"))
    return pa.Array.from_buffers(kind, len(values), [validity, data])


def _texts(names: Sequence[str]) -> pa.Array:
    encoded = [name.encode() for name in names]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(names), buffers)


def _bits(mask: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))

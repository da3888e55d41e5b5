"""Arrow arrays from buffers. `pa.array` imports pandas, which would slow every hourly cycle."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def numbers(values: NDArray[Any], kind: pa.DataType, *, nullable: bool = False) -> pa.Array:
    """If `nullable`, NaN and negative whole numbers become null."""
    is_float = pa.types.is_floating(kind)
    validity = _bits(~np.isnan(values) if is_float else values >= 0) if nullable else None
    if pa.types.is_boolean(kind):
        data = _bits(values)
    else:
        data = pa.py_buffer(values.astype(f"{'f' if is_float else 'i'}{kind.byte_width}"))
    return pa.Array.from_buffers(kind, len(values), [validity, data])


def texts(names: Sequence[str]) -> pa.Array:
    encoded = [name.encode() for name in names]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(names), buffers)


def _bits(mask: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))

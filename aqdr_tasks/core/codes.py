"""The shapes of logger codes: numbers such as -999 that stand for "no data"."""

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask

LEAST_MAGNITUDE = 9  # smaller negative numbers are an instrument's noise

_ALL_NINES = [
    float(f"{'9' * whole}.{'9' * part}0")
    for whole in range(1, 10)
    for part in range(5)
    if whole + part < 8 or not part
]
_REPEATED_DIGITS = [
    float(f"{digit * whole}.{digit * part}0")
    for digit in "12345678"
    for whole in range(3, 8)
    for part in range(3)
]
_ROUND = [digit * 10.0**power for digit in range(1, 10) for power in range(2, 7)]
_SHAPES = np.unique(
    [
        *(-code for code in (*_ALL_NINES, *_REPEATED_DIGITS, *_ROUND, 77, 88, 9998, 32767, 32768)),
        *(code for code in _ALL_NINES if code > 99),
        *(7777, 8888, 77777, 88888, 32767, 65535, 6553.5, 3276.7),
    ]
)


def has_code_shape(values: Floats) -> Mask:
    """Where a number looks like a code, to the precision of a 32-bit float."""
    is_shaped = (values <= -LEAST_MAGNITUDE) | (values > 99)
    is_shaped[is_shaped] = np.isin(
        np.clip(values[is_shaped], -1e30, 1e30).astype(np.float32), _SHAPES.astype(np.float32)
    )
    return is_shaped

"""Which gaps may be filled at all."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.filled import Unfilled
from aqdr_tasks.core.panel import Mask
from aqdr_tasks.core.runs import NEVER, run_lengths, since_last

FIRST_WINDOW_HOURS = 168  # a record may open with a gap up to the rolling week long


@dataclass(frozen=True)
class Gaps:
    hours: NDArray[np.int32]  # the length of the gap that a cell lies in; 0 outside gaps
    unfilled: NDArray[np.int8]  # of `Unfilled`; 0 where a gap may be filled, and outside gaps


def survey_gaps(
    measured: Mask,
    trusted: Mask,
    *,
    max_days: int | None,
    max_silence_hours: int | None,
    in_operation: Mask | None = None,
) -> Gaps:
    """Measure the gaps of hours × series, and apply the limits on filling. None lifts a limit.

    A gap stays empty more than `max_days` after its series' last measurement, and where no series
    at all is measured for more than `max_silence_hours`. Before a series' first measurement it
    is filled only if that comes in the first week of operation. Only `trusted` measurements
    count towards `max_days`, and a series that never had one has no support.
    """
    never_had_one = ~trusted.any(axis=0)
    if in_operation is not None:  # one in operation from the first row may have, before it
        never_had_one &= ~in_operation[0]
    if in_operation is None:
        in_operation = np.ones_like(measured)
    is_gap = in_operation & ~measured
    unfilled = np.zeros(measured.shape, np.int8)

    if max_silence_hours is not None:
        is_silent = (in_operation.sum(axis=1) > 0) & (measured.sum(axis=1) == 0)
        unfilled[run_lengths(is_silent) > max_silence_hours] = Unfilled.NETWORK_SILENT

    if max_days is not None:
        age = since_last(trusted)
        wait = trusted.argmax(axis=0) - in_operation.argmax(axis=0)
        is_opening = (age >= NEVER) & trusted.any(axis=0) & (wait < FIRST_WINDOW_HOURS)
        unfilled[(age > 24 * max_days) & ~is_opening] = Unfilled.NO_RECENT_MEASUREMENT

    unfilled[:, never_had_one] = Unfilled.NO_SUPPORT
    unfilled[~is_gap] = 0
    return Gaps(run_lengths(is_gap), unfilled)

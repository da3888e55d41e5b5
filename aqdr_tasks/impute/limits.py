"""Which gaps may be filled at all."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Unfilled
from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.core.runs import NEVER, distance_to_nearest, run_lengths


@dataclass(frozen=True)
class Limits:
    """None lifts a limit.

    Attributes:
        max_days_unmeasured: The furthest that an estimate may lie from a trusted measurement of
            its series, before or after it.
        max_network_silence_hours: The longest that no series at all may be measured. In a table
            with a longer step than an hour, it counts steps.
        max_gap_hours: The longest gap to fill.
    """

    max_days_unmeasured: int | None = 30
    max_network_silence_hours: int | None = 6
    max_gap_hours: float | None = None

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if limit is not None and not limit >= 0:
                raise InputError(f"The limit {name} cannot be {limit}.")


def survey_gaps(
    trusted: Panel,
    is_measured: Mask,
    limits: Limits,
    in_operation: Mask | None = None,
    steps_from_history: NDArray[np.integer] | int = NEVER,
) -> tuple[NDArray[np.int32], NDArray[np.int8]]:
    """For each cell, the steps in its gap, and the `Unfilled` that bars it or else 0.

    Args:
        trusted: The measurements that may inform an estimate.
        is_measured: Those and the doubtful ones.
        limits: The limits on filling.
        in_operation: The cells in which a monitor exists; by default, all.
        steps_from_history: For each cell, the distance to a measurement outside the panel.
    """
    in_operation = np.ones_like(is_measured) if in_operation is None else in_operation
    is_gap = in_operation & ~is_measured
    gap_steps, unfilled = run_lengths(is_gap), np.zeros(is_gap.shape, np.int8)
    distance = np.minimum(distance_to_nearest(~np.isnan(trusted.values)), steps_from_history)

    if (hours := limits.max_network_silence_hours) is not None:
        # Weather that carries on does not break the silence of the monitors.
        for columns, judged in ((slice(None), ~trusted.is_target), (trusted.is_target,) * 2):
            is_silent = in_operation[:, columns].any(axis=1) & ~is_measured[:, columns].any(axis=1)
            is_long = run_lengths(np.asarray(is_silent)) > trusted.readings_in(hours)
            unfilled[np.ix_(is_long, judged)] = Unfilled.NETWORK_SILENT
    if (days := limits.max_days_unmeasured) is not None:
        unfilled[distance > 24 * days / trusted.step_hours] = Unfilled.NO_RECENT_MEASUREMENT
    if limits.max_gap_hours is not None:
        unfilled[gap_steps > limits.max_gap_hours / trusted.step_hours + 1e-9] = (
            Unfilled.GAP_TOO_LONG
        )
    unfilled[distance >= NEVER] = Unfilled.NO_SUPPORT
    return gap_steps, unfilled * is_gap

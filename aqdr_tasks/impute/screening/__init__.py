"""Screen readings before any of them informs an estimate.

What is impossible, a logger code or marked invalid becomes a gap. What is doubtful stays a
measurement, but informs no estimate. What is only suspect may well be real, and informs them.

For a pollutant of known unit, no check looks further than `LOOK_BACK_HOURS` back or
`LOOK_AHEAD_HOURS` ahead. So an hour's flags do not depend on the span that it was screened in.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.flags import DOUBTFUL, REJECTED, Flag
from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.impute.screening import incidents
from aqdr_tasks.impute.screening.dead import find_idle_runs
from aqdr_tasks.impute.screening.logger_codes import find_codes
from aqdr_tasks.impute.screening.ranges import find_impossible
from aqdr_tasks.impute.screening.saturation import find_saturation
from aqdr_tasks.impute.screening.spikes import find_lone_spikes
from aqdr_tasks.impute.screening.stuck import find_flatlines

LOOK_BACK_HOURS = 30 * 24
LOOK_AHEAD_HOURS = 24


@dataclass(frozen=True)
class Screened:
    """Arrays of time × series."""

    reported: Floats  # every number as it came
    flags: NDArray[np.uint16]  # of `Flag`

    @property
    def measured(self) -> Floats:
        return self._without(REJECTED)

    @property
    def trusted(self) -> Floats:
        """The measurements that may inform an estimate."""
        return self._without(REJECTED | DOUBTFUL)

    def _without(self, flags: Flag) -> Floats:
        return np.where(self.flags & flags.value, np.nan, self.reported)


def screen(panel: Panel, is_invalid: Mask | None = None) -> Screened:
    """Flag the readings of a panel.

    Args:
        panel: The readings as they were reported.
        is_invalid: The cells that their owner marked as invalid.
    """
    values = panel.values.copy()
    flags = np.zeros(values.shape, np.uint16)
    left = replace(panel, values=values)

    def set_aside(flag: Flag, cells: Mask) -> None:
        """Later checks do not see these cells, so that one fault cannot hide or fake another."""
        flags[cells] |= flag.value
        values[cells] = np.nan

    is_impossible = find_impossible(panel)
    is_invalid = np.zeros_like(is_impossible) if is_invalid is None else is_invalid
    set_aside(Flag.LOGGER_CODE, find_codes(panel, is_impossible, is_invalid))
    set_aside(Flag.OUT_OF_RANGE, is_impossible & ~np.isnan(values))
    set_aside(Flag.INVALID, is_invalid & ~np.isnan(values))
    set_aside(Flag.NETWORK_ZERO, incidents.find_network_zeros(left, panel.values))
    # Side by side, since each would otherwise add its look ahead to that of the one before.
    is_frozen = incidents.find_frozen_network(left, panel.values)
    (is_flat, is_resting), (is_dead, is_lull) = find_flatlines(left), find_idle_runs(left)
    is_shared_peak, is_lone_peak = find_saturation(left)
    set_aside(Flag.NETWORK_FROZEN, is_frozen & ~is_shared_peak)
    set_aside(Flag.FLATLINE, is_flat & ~is_shared_peak & ~is_lone_peak)
    set_aside(Flag.DEAD, is_dead)
    flags[(is_lull | is_resting | (is_flat & is_lone_peak)) & ~np.isnan(values)] |= (
        Flag.SUSPECT.value
    )
    set_aside(Flag.SPIKE, find_lone_spikes(left))
    flags[incidents.find_fine_above_coarse(left)] |= Flag.PM25_ABOVE_PM10.value
    return Screened(panel.values, flags)

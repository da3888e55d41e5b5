"""Quality checks on pollutants: reject only the impossible, and flag the unusual.

Arrays are hours × stations × pollutants. No check looks more than 12 hours back or ahead, so an
hour's flags do not depend on the span that it was checked in.
"""

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.model.cells import IMPOSSIBLE, Flag
from aqdr_tasks.model.panel import Floats, Mask
from aqdr_tasks.model.runs import run_lengths
from aqdr_tasks.model.stations import POLLUTANTS

# Our own thresholds, in µg/m³, in the order of POLLUTANTS: PM2.5, PM10, NO2, O3, SO2, CO.
NOISE_FLOOR = np.array([-15, -15, -10, -10, -10, -250])  # instruments drift a little below zero
CEILING = np.array([2_000, 5_000, 4_000, 2_000, 5_000, 60_000])  # far above any local episode
NEAR_DETECTION_LIMIT = np.array([10, 10, 10, 10, 10, 200])  # equal values are normal down here
FLATLINE_HOURS = np.array([6, 6, 6, 6, 12, 12])  # SO2 and CO move in coarse steps
SPIKE_MARGIN = np.array([40, 60, 80, 80, 40, 1_000])

SPIKE_RATIO = 3  # to the higher of the hours before and after
PM_TOLERANCE = 3  # µg/m³
PM_TOLERANCE_SHARE = 0.1  # of PM10, since the two instruments part further in an episode
NETWORK_MIN_SERIES = 10  # fewer may all be zero, or all repeat, by chance

_FINE, _COARSE = POLLUTANTS.index("PM2.5"), POLLUTANTS.index("PM10")


def check(reported: Floats, validated: Mask) -> tuple[Floats, NDArray[np.uint8]]:
    """The accepted measurements and the flags, for hours × `POLLUTANT_SERIES`.

    A number that EPD has validated may be flagged, but is never rejected.
    """
    values = reported.reshape(len(reported), -1, len(POLLUTANTS))
    flags = np.zeros(values.shape, np.uint8)
    flags[(values < NOISE_FLOOR) | (values > CEILING)] |= Flag.OUT_OF_RANGE.value
    flags[_across_network(values == 0, ~np.isnan(values))] |= Flag.NETWORK_ZERO.value
    is_rejected = (flags & IMPOSSIBLE.value).astype(bool) & ~validated.reshape(values.shape)

    values = np.where(is_rejected, np.nan, values)
    flags[_frozen(values)] |= Flag.NETWORK_FROZEN.value
    flags[_flatlines(values)] |= Flag.FLATLINE.value
    flags[_lone_spikes(values)] |= Flag.SPIKE.value
    flags[_fine_above_coarse(values)] |= Flag.PM25_ABOVE_PM10.value
    return values.reshape(reported.shape), flags.reshape(reported.shape)


def _neighbours(values: Floats) -> tuple[Floats, Floats]:
    padded = np.pad(values, [(1, 1), (0, 0), (0, 0)], constant_values=np.nan)
    return padded[:-2], padded[2:]


def _across_network(holds: Mask, is_known: Mask) -> Mask:
    """The known cells of the hours in which something holds for every known cell."""
    known = is_known.sum(axis=(1, 2), keepdims=True)
    everywhere = holds.sum(axis=(1, 2), keepdims=True) == known
    return is_known & everywhere & (known >= NETWORK_MIN_SERIES)


def _frozen(values: Floats) -> Mask:
    before, _ = _neighbours(values)
    return _across_network(values == before, ~np.isnan(values + before))


def _flatlines(values: Floats) -> Mask:
    repeats = (values[1:] == values[:-1]) & (values[1:] > NEAR_DETECTION_LIMIT)
    is_long = run_lengths(repeats) + 1 >= FLATLINE_HOURS
    is_flat = np.zeros(values.shape, bool)
    is_flat[1:] |= is_long
    is_flat[:-1] |= is_long
    return is_flat


def _lone_spikes(values: Floats) -> Mask:
    """One-hour peaks that neither another station nor the station's other pollutants share."""
    around = np.maximum(*_neighbours(values))  # NaN beside a gap, where nothing is judged
    is_spike = values > SPIKE_RATIO * around + SPIKE_MARGIN
    rises = values > (SPIKE_RATIO * around + SPIKE_MARGIN) / 2
    is_alone = (rises.sum(axis=1, keepdims=True) == 1) & (rises.sum(axis=2, keepdims=True) == 1)
    return is_spike & is_alone


def _fine_above_coarse(values: Floats) -> Mask:
    fine, coarse = values[..., _FINE], values[..., _COARSE]
    is_odd = np.zeros(values.shape, bool)
    is_odd[..., _FINE] = fine > coarse * (1 + PM_TOLERANCE_SHARE) + PM_TOLERANCE
    is_odd[..., _COARSE] = is_odd[..., _FINE]
    return is_odd

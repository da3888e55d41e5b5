"""Ways of hiding measurements, to score a method or to teach one."""

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.panel import Mask, Panel

# The standard test: each kind of gap, its length in hours, and whether it takes a whole station.
STANDARD_GAPS = {"1 h": (1, False), "8 h": (8, False), "48 h": (48, False), "station": (16, True)}
STANDARD_SHARE = 0.03  # of the measured cells, for each kind
# What a model practises on: a part of the cells, the shortest and longest run, and what it takes.
VALIDATION_GAPS = (
    (0.2, 1, 2, "series"),
    (0.28, 2, 16, "series"),
    (0.2, 16, 96, "series"),
    (0.28, 1, 48, "station"),
    (0.04, 1, 8, "network"),
)
NEWEST_HOURS = 6
NEWEST_SHARE = 0.1  # of the series


def measured_targets(panel: Panel) -> Mask:
    return ~np.isnan(panel.values) & panel.is_target


def standard_gaps(panel: Panel, rng: np.random.Generator) -> dict[str, Mask]:
    """The standard test's cells, by kind. A run too long for the panel is left out."""
    free = measured_targets(panel)
    count = STANDARD_SHARE * free.sum()
    stations = panel.station_numbers
    kinds = {}
    # Long runs go first, so that short ones cannot break them up.
    for kind, (length, whole_station) in sorted(STANDARD_GAPS.items(), key=lambda gap: -gap[1][0]):
        units = stations if whole_station else np.arange(len(stations))
        if 1.5 * length <= len(free) and free.any():
            kinds[kind] = _runs(free, units, length, count, rng)
            free = free & ~kinds[kind]
    return {kind: kinds[kind] for kind in STANDARD_GAPS if kind in kinds}


def own_outages(panel: Panel, share: float, rng: np.random.Generator) -> Mask:
    """The panel's real gaps, moved in time on to at most about `share` of its measurements."""
    measured = measured_targets(panel)
    hours = len(measured)
    in_life = np.maximum.accumulate(measured) & np.maximum.accumulate(measured[::-1])[::-1]
    shift = rng.integers(hours // 8, hours - hours // 8 + 1)
    if hours > 14 * 24:
        shift -= shift % 24  # calibrations keep their hour of the day
    hidden = np.roll(in_life & ~measured, shift, axis=0) & measured
    kept = share * measured.sum() / max(hidden.sum(), 1)
    stretch = np.arange(hours) // max(min(hours // 20, 72), 1)
    return hidden & (rng.permutation(stretch[-1] + 1) < kept * (stretch[-1] + 1))[stretch, None]


def validation_gaps(panel: Panel, share: float, rng: np.random.Generator) -> Mask:
    """About `share` of the measurements: the panel's own outages, and runs of every length."""
    measured = measured_targets(panel)
    hours, count = measured.shape
    hidden = own_outages(panel, share / 2, rng)
    left = share - hidden.sum() / max(measured.sum(), 1)
    stations = panel.station_numbers
    each = np.arange(count)
    extents = {"series": each, "station": stations if stations.any() else each, "network": 0 * each}
    for part, shortest, longest, extent in VALIDATION_GAPS:
        units = extents[extent]
        longest = max(min(longest, hours * 2 // 3), 1)
        lengths = np.geomspace(min(shortest, longest), longest, 16).round().astype(int)
        width = units.max() + 1
        runs = rng.poisson(max(left, 0) * part * hours * width / lengths.mean())
        length, unit = rng.choice(lengths, runs), rng.integers(width, size=runs)
        first = rng.integers(hours - length + 1)
        steps = np.zeros((hours + 1, width), np.int16)
        np.add.at(steps, (first, unit), 1)
        np.add.at(steps, (first + length, unit), -1)
        hidden |= (steps.cumsum(axis=0, dtype=np.int16) > 0)[:-1, units]
    return hidden & measured


def newest_hours(panel: Panel, rng: np.random.Generator) -> Mask:
    """The last hours of a few series: what a live run meets."""
    measured = measured_targets(panel)
    length = min(NEWEST_HOURS, len(measured) // 2)
    first = len(measured) - length
    live = np.flatnonzero(measured[first:].any(axis=0))
    hidden = np.zeros_like(measured)
    hidden[first:, rng.permutation(live)[: max(round(NEWEST_SHARE * len(live)), 1)]] = True
    return hidden & measured


def _runs(
    free: Mask, units: NDArray[np.intp], length: int, count: float, rng: np.random.Generator
) -> Mask:
    """Runs of `length` hours, each over one unit's series, until `count` free cells are hidden."""
    hours = len(free)
    members = [np.flatnonzero(units == unit) for unit in range(units.max() + 1)]
    hidden = np.zeros_like(free)
    for place in rng.permutation(np.flatnonzero(free[: hours - length + 1])):
        hour, column = divmod(place, len(units))
        run = slice(hour, hour + length), members[units[column]]
        count -= (free[run] & ~hidden[run]).sum()
        hidden[run] = free[run]
        if count <= 0:
            break
    return hidden

"""Ways of hiding measurements, to score a method or to teach one."""

from typing import NamedTuple

import numpy as np

from aqdr_tasks.core.panel import Indices, Mask, Panel
from aqdr_tasks.core.runs import from_first_to_last


class GapKind(NamedTuple):
    name: str
    hours: tuple[int, int]  # the shortest and the longest
    station_share: float = 0  # of the gaps, that take a whole station
    share: float = 0.03  # of the measured cells


LONG_OUTAGES = GapKind("3-28 d", (3 * 24, 28 * 24), station_share=0.3, share=0.08)
STANDARD_GAPS = (
    GapKind("1 h", (1, 1)),
    GapKind("8 h", (8, 8)),
    GapKind("48 h", (48, 48)),
    GapKind("station", (16, 16), station_share=1),
    LONG_OUTAGES,
)
DAILY_GAPS = (
    GapKind("1 d", (24, 24)),
    GapKind("3 d", (72, 72)),
    GapKind("10 d", (240, 240)),
    GapKind("station", (48, 48), station_share=1),
    LONG_OUTAGES,
)
LONGEST_SHARE = 1 / 3  # of a record: the most that one long outage may take
# What a model practises on: a part of the cells, the shortest and longest run, and what it takes.
VALIDATION_GAPS = (
    (0.16, 1, 2, "series"),
    (0.2, 2, 16, "series"),
    (0.16, 16, 96, "series"),
    (0.2, 1, 48, "station"),
    (0.17, 72, 672, "series"),
    (0.07, 72, 672, "station"),
    (0.04, 1, 8, "network"),
)
NEWEST_HOURS = 6
NEWEST_SHARE = 0.1  # of the series


def measured_targets(panel: Panel) -> Mask:
    return ~np.isnan(panel.values) & panel.is_target


def standard_kinds(panel: Panel) -> tuple[GapKind, ...]:
    """Those of the panel's step. The shortest is one step, whatever that is."""
    if panel.step_hours == 24:
        return DAILY_GAPS
    if panel.step_hours > 1:
        return GapKind(f"{panel.step_hours:g} h", (1, 1)), *STANDARD_GAPS[
            1 + (panel.step_hours >= 6) :
        ]
    return STANDARD_GAPS


def standard_gaps(panel: Panel, rng: np.random.Generator) -> dict[str, Mask]:
    """The standard test's cells, by kind. A kind too long for the panel is left out."""
    free, kinds = measured_targets(panel), standard_kinds(panel)
    total, hidden = free.sum(), {}
    # Long runs go first, so that short ones cannot break them up.
    for kind in sorted(kinds, key=lambda kind: -kind.hours[0]):
        shortest, longest = map(panel.steps_in, kind.hours)
        if longest > shortest:
            longest = min(longest, int(LONGEST_SHARE * len(free)))
        if shortest <= longest and 1.5 * shortest <= len(free) and free.any():
            lengths = (shortest, longest)
            hidden[kind.name] = _runs(free, panel.station_numbers, lengths, kind, total, rng)
            free = free & ~hidden[kind.name]
    return {kind.name: hidden[kind.name] for kind in kinds if kind.name in hidden}


def own_outages(panel: Panel, share: float, rng: np.random.Generator) -> Mask:
    """The panel's real gaps, moved in time on to at most about `share` of its measurements."""
    measured = measured_targets(panel)
    hours = len(measured)
    in_life = from_first_to_last(measured)
    shift = rng.integers(hours // 8, hours - hours // 8 + 1)
    if hours > panel.steps_in(14 * 24):
        shift -= shift % panel.steps_in(24)  # calibrations keep their hour of the day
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
        if shortest > max(hours * LONGEST_SHARE, 16):  # no room for a long outage
            continue
        units = extents[extent]
        longest = max(min(panel.readings_in(longest), hours * 2 // 3), 1)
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
    length = min(panel.steps_in(NEWEST_HOURS), len(measured) // 2)
    first = len(measured) - length
    live = np.flatnonzero(measured[first:].any(axis=0))
    hidden = np.zeros_like(measured)
    hidden[first:, rng.permutation(live)[: max(round(NEWEST_SHARE * len(live)), 1)]] = True
    return hidden & measured


def _runs(
    free: Mask,
    stations: Indices,
    lengths: tuple[int, int],
    kind: GapKind,
    total: int,
    rng: np.random.Generator,
) -> Mask:
    """Runs over a series or a station, until the kind's share of `total` cells is hidden."""
    hidden, left = np.zeros_like(free), kind.share * total
    starts = np.flatnonzero(free[: len(free) - lengths[0] + 1])
    starts = rng.choice(starts, min(len(starts), int(left) + 1), replace=False)
    if lengths[1] == 1 and not kind.station_share:
        hidden.flat[starts] = True
        return hidden
    # Without stations, a "station" would be the whole network.
    station_share = kind.station_share if stations.any() or kind.station_share == 1 else 0
    for start in starts:
        row, column = divmod(start, len(stations))
        columns = stations == stations[column] if rng.random() < station_share else column
        run = slice(row, row + rng.integers(lengths[0], lengths[1] + 1)), columns
        left -= (free[run] & ~hidden[run]).sum()
        hidden[run] = free[run]
        if left <= 0:
            break
    return hidden

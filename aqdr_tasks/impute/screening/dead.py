"""Dead analysers: a pollutant that idles near zero while it should be far higher.

It should be higher if it usually is, and if the other stations, at its usual ratio to them, say so
too. So a clean site is not dead when smoke reaches its neighbour, and nor is a network after a cold
front. With no other station to ask, a plant that shuts down looks the same: that is only a lull.
"""

from collections.abc import Callable

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.core.runs import carry_forward, run_totals, since_last, trailing_sum
from aqdr_tasks.core.variables import Role

IDLE_STEP = 0.15  # of the pollutant's low level: the most that an idle reading moves in an hour
EVIDENCE_HOURS = (72, 20)  # how far back and ahead along an idle run its evidence is summed
REACH_HOURS = 24  # an idle run goes on across a gap this long; once it is older, it is not usual
BASELINE_HOURS = (14 * 24, 6)  # for what is usual: how many, and how long before they end
PRIOR_HOURS = 12  # the weight of a ratio of 1. With no more than that, evidence counts for less
STUCK_HOURS = 6  # a station that has repeated itself for this long says nothing of the others
USUAL_SHORTFALL = np.log(2)  # an hour is evidence by how far its log shortfall exceeds this
# Of the log ratio to the others. From the first to the second, their evidence fades to nothing.
USUAL_SPREAD, WIDEST_SPREAD = 0.4, 1.5
HEADROOM = np.log(2)  # the others may imply this much more than the series' usual level, if not low
EVIDENCE_NEEDED = 14
LULL_EVIDENCE_NEEDED = 42
_GRAIN = 64  # logs are whole 64ths, whose running sums do not depend on where the span starts


def find_idle_runs(panel: Panel) -> tuple[Mask, Mask]:
    """The readings of dead analysers, and those of lulls that may be real."""
    found = np.zeros((2, *panel.values.shape), bool)
    is_pollutant = panel.has_role(Role.POLLUTANT)
    for variable in np.unique(panel.variable_numbers[is_pollutant]):
        columns = np.flatnonzero(is_pollutant & (panel.variable_numbers == variable))
        levels = in_low_levels(panel, columns)
        if (levels <= 1).any():
            found[:, :, columns] = _among_peers(levels, panel.readings_in)
    return found[0], found[1]


def in_low_levels(panel: Panel, columns: np.ndarray) -> Floats:
    return panel.values[:, columns] / [panel.variables[column].low_level for column in columns]


def is_idling(levels: Floats, reach: int) -> Mask:
    """Low readings that have hardly moved since the last. `levels` is from `in_low_levels`."""
    return (levels <= 1) & (np.abs(levels - carry_forward(levels, reach)) <= IDLE_STEP * 1.001)


def _among_peers(levels: Floats, readings_in: Callable[[int], int]) -> tuple[Mask, Mask]:
    """`levels` is time × stations."""
    is_known, is_low = ~np.isnan(levels), levels <= 1
    reach, prior, stuck = map(readings_in, (REACH_HOURS, PRIOR_HOURS, STUCK_HOURS))
    length, lag = map(readings_in, BASELINE_HOURS)
    starts_run = is_known & ~is_idling(levels, reach)

    logs = np.where(is_known, np.round(_GRAIN * np.log(np.maximum(levels, 0) + 0.1)), 0)
    is_still = ~is_low & (since_last(np.diff(levels, axis=0, prepend=np.nan) != 0) >= stuck)
    is_peer = is_known & ~is_still
    peers, others = (one.sum(axis=1, keepdims=True) - one for one in (is_peer, logs * is_peer))
    network = np.round(others / np.maximum(peers, 1))
    ratios = logs - network
    is_far_below = (ratios < -2 * _GRAIN * USUAL_SHORTFALL) | (peers == 0)
    is_baseline = is_peer & ~((since_last(starts_run) > reach) & is_far_below)

    def usual(terms: Floats, counts: Mask, guess: Floats | float) -> Floats:
        total, hours = (trailing_sum(one, length, lag) for one in (terms * counts, counts))
        return (total + prior * guess) / (hours + prior)

    def has_evidence(expected: Floats, weight: Floats | Mask, needed: int) -> Mask:
        shortfall = np.round(weight * (expected - logs - _GRAIN * USUAL_SHORTFALL))
        counts = is_low & (expected > -_GRAIN * USUAL_SHORTFALL)
        evidence = run_totals(
            np.maximum(shortfall, 0) * counts, starts_run, *map(readings_in, EVIDENCE_HOURS)
        )
        return is_low & (evidence >= _GRAIN * readings_in(needed))

    own = usual(logs, is_baseline, np.where(peers > 0, network, logs))
    is_compared = is_baseline & (peers > 0)
    ratio = usual(ratios, is_compared, 0)
    is_sound = is_compared & (starts_run | ~is_far_below)  # a fault must not widen the spread
    variance = usual(ratios**2, is_sound, (_GRAIN * USUAL_SPREAD) ** 2)
    variance -= usual(ratios, is_sound, 0) ** 2
    trust = 1 - 0.75 * usual(np.zeros_like(logs), is_compared, 1)
    weight = trust * np.interp(np.sqrt(variance) / _GRAIN, (USUAL_SPREAD, WIDEST_SPREAD), (1, 0))
    expected = np.minimum(network + ratio, own + _GRAIN * HEADROOM * (own > 0))
    is_dead = has_evidence(expected, weight * (peers > 0), EVIDENCE_NEEDED)
    if peers[is_low].all():
        return is_dead, np.zeros_like(is_dead)
    return is_dead, has_evidence(own, peers == 0, LULL_EVIDENCE_NEEDED) & ~is_dead

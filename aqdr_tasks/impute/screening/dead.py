"""Dead analysers: a pollutant that idles near zero while it should be far higher.

What it should be comes from the same pollutant at the other stations, times the series' usual
ratio to them. So a clean rural site is not dead, and nor is a network after a cold front.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.core.runs import carry_forward, run_totals, since_last
from aqdr_tasks.core.variables import Role

IDLE_STEP = 0.15  # of the pollutant's low level: the most that an idle reading moves in an hour
EVIDENCE_HOURS = (72, 20)  # how far back and ahead along an idle run its evidence is summed
REACH_HOURS = 24  # an idle run goes on across a gap this long; once it is older, it is not usual
BASELINE_HOURS = (14 * 24, 6)  # for the usual ratio: how many, and how long before they end
PRIOR_HOURS = 12  # the weight of a ratio of 1. With no more than that, evidence counts for less
USUAL_SHORTFALL = np.log(2)  # an hour is evidence by how far its log shortfall exceeds this
EVIDENCE_NEEDED = 14
WEIGHT_WITHOUT_PEERS = 1 / 3  # clean air looks the same, if no other station can say otherwise
_GRAIN = 64  # logs are whole 64ths, whose running sums do not depend on where the span starts


def find_dead_runs(panel: Panel) -> Mask:
    is_dead = np.zeros(panel.values.shape, bool)
    is_pollutant = panel.has_role(Role.POLLUTANT)
    for variable in np.unique(panel.variable_numbers[is_pollutant]):
        columns = np.flatnonzero(is_pollutant & (panel.variable_numbers == variable))
        low_level = np.array([panel.variables[column].low_level for column in columns])
        is_dead[:, columns] = _among_peers(panel.values[:, columns] / low_level, panel.readings_in)
    return is_dead


def _among_peers(values: Floats, readings_in: Callable[[int], int]) -> Mask:
    """`values` is time × stations, in multiples of the pollutant's low level."""
    is_known, is_low = ~np.isnan(values), values <= 1
    if not is_low.any():
        return is_low
    reach, prior = readings_in(REACH_HOURS), readings_in(PRIOR_HOURS)
    length, lag = map(readings_in, BASELINE_HOURS)
    trailing_sum = partial(_trailing_sum, length, lag)
    is_idle = is_low & (np.abs(values - carry_forward(values, reach)) <= IDLE_STEP * 1.001)
    starts_run = is_known & ~is_idle
    is_long_idle = since_last(starts_run) > reach

    logs = np.where(is_known, np.round(_GRAIN * np.log(np.maximum(values, 0) + 0.1)), 0)
    peers = is_known.sum(axis=1, keepdims=True) - is_known
    level = np.round((logs.sum(axis=1, keepdims=True) - logs) / np.maximum(peers, 1))
    is_far_below = (logs - level < -2 * _GRAIN * USUAL_SHORTFALL) | (peers == 0)
    is_baseline = is_known & ~(is_long_idle & is_far_below)
    hours = trailing_sum(is_baseline & (peers > 0))
    usual = trailing_sum((logs - level) * (is_baseline & (peers > 0))) / (hours + prior)
    expected, weight = level + usual, (hours + prior / 4) / (hours + prior)
    if (is_alone := is_low & (peers == 0)).any():
        usual = trailing_sum(logs * is_baseline) / (trailing_sum(is_baseline) + prior)
        expected = np.where(is_alone, usual, expected)
        weight = np.where(is_alone, WEIGHT_WITHOUT_PEERS, weight)

    shortfall = np.round(weight * (expected - logs - _GRAIN * USUAL_SHORTFALL))
    counts = is_low & (expected > -_GRAIN * USUAL_SHORTFALL)
    evidence = run_totals(
        np.maximum(shortfall, 0) * counts, starts_run, *map(readings_in, EVIDENCE_HOURS)
    )
    return is_low & (evidence >= _GRAIN * readings_in(EVIDENCE_NEEDED))


def _trailing_sum(length: int, lag: int, terms: np.ndarray) -> Floats:
    totals = np.cumsum(np.pad(terms, [(length + lag, 0), (0, 0)]), axis=0, dtype=float)
    return totals[length:-lag] - totals[: len(terms)]

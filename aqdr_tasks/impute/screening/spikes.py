"""Lone spikes: one-hour peaks that no other station, and no other variable there, shares."""

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.core.variables import Role

SPIKE_RATIO = 3  # of a pollutant's reading to the higher of those before and after it
WILD_RATIO = 10  # to the spike margin, and to the highest of two or more other stations
RANGE_MARGIN = 2  # for other variables: times the range of the middle 90% of the series
LEAST_READINGS = 24  # that such a range needs


def find_lone_spikes(panel: Panel) -> Mask:
    """Beside a gap, or at either end of the record, only a reading that is wild is judged."""
    values, is_pollutant = panel.values, panel.has_role(Role.POLLUTANT)
    margin = np.array([variable.spike_margin for variable in panel.variables], float)
    for column in np.flatnonzero(~is_pollutant):
        is_showery = panel.variables[column].name in ("rain", "weather")
        margin[column] = np.inf if is_showery else _margin(values[:, column])
    around = np.maximum(values[:-2], values[2:])
    limit = np.where(is_pollutant, SPIKE_RATIO * np.maximum(around, 0), around) + margin

    rows, columns = np.nonzero(values[1:-1] > limit)
    halfway = np.where(is_pollutant, limit[rows] / 2, around[rows] + margin / 2)
    stations, variables = panel.station_numbers, panel.variable_numbers
    is_related = (stations[columns, None] == stations) | (variables[columns, None] == variables)
    is_alone = ((values[rows + 1] > halfway) & is_related).sum(axis=1) <= 1
    is_spike = np.zeros(values.shape, bool)
    is_spike[rows[is_alone] + 1, columns[is_alone]] = True
    return is_spike | _wild_beside_gaps(panel, np.where(is_pollutant, margin, np.inf))


def _wild_beside_gaps(panel: Panel, margin: Floats) -> Mask:
    """A failing instrument's last words, or its first: far above every other station."""
    values, variables = panel.values, panel.variable_numbers
    is_gap = np.pad(np.isnan(values), [(1, 1), (0, 0)])
    rows, columns = np.nonzero((values > WILD_RATIO * margin) & (is_gap[:-2] | is_gap[2:]))
    is_peer = (variables[columns, None] == variables) & ~np.isnan(values[rows])
    is_peer[np.arange(len(rows)), columns] = False
    highest = np.where(is_peer, values[rows], 0).max(axis=1, initial=0)
    is_wild = np.zeros(values.shape, bool)
    is_wild[rows, columns] = (is_peer.sum(axis=1) >= 2) & (
        values[rows, columns] > WILD_RATIO * highest
    )
    return is_wild


def _margin(values: Floats) -> float:
    known = values[~np.isnan(values)]
    if len(known) < LEAST_READINGS:
        return np.inf
    low, middle, high = np.quantile(known, [0.05, 0.5, 0.95])
    return RANGE_MARGIN * (high - low) if low < middle < high else np.inf

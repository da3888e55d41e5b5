"""Checks that compare series within one hour."""

import numpy as np

from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.core.variables import Role

NETWORK_MIN_SERIES = 10  # fewer may all be zero, or all repeat, by chance
PM_TOLERANCE = 0.3  # of PM10's low level, which makes 3 µg/m³
PM_TOLERANCE_SHARE = 0.1  # of PM10, since the two instruments part further in an episode


def find_network_zeros(panel: Panel) -> Mask:
    """Hours in which every pollutant reading is zero."""
    return _across_network(panel, panel.values == 0, ~np.isnan(panel.values))


def find_frozen_network(panel: Panel) -> Mask:
    """Hours in which every pollutant reading repeats the hour before."""
    change = np.diff(panel.values, axis=0, prepend=np.nan)
    return _across_network(panel, change == 0, ~np.isnan(change))


def find_fine_above_coarse(panel: Panel) -> Mask:
    """Both readings of a station whose PM2.5 is clearly above its PM10."""
    is_odd = np.zeros(panel.values.shape, bool)
    for fine, coarse in panel.particle_pairs:
        tolerance = PM_TOLERANCE * panel.variables[coarse].low_level
        limit = panel.values[:, coarse] * (1 + PM_TOLERANCE_SHARE) + tolerance
        is_odd[:, fine] = is_odd[:, coarse] = panel.values[:, fine] > limit
    return is_odd


def _across_network(panel: Panel, holds: Mask, is_known: Mask) -> Mask:
    is_known = is_known & panel.has_role(Role.POLLUTANT)
    known = is_known.sum(axis=1, keepdims=True)
    everywhere = (holds & is_known).sum(axis=1, keepdims=True) == known
    return is_known & everywhere & (known >= NETWORK_MIN_SERIES)

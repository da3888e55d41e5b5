"""A large network as groups of related series. A joint model's cost is cubic in its series."""

from dataclasses import replace

import numpy as np

from aqdr_tasks.core.panel import Floats, Panel, label_numbers
from aqdr_tasks.impute.autoregression.encoding import MOST_VARIABLES
from aqdr_tasks.impute.scaling import centre_and_spread, varies
from aqdr_tasks.solvers.problem import Indices

LARGEST_GROUP = 150  # targets
OUTSIDERS = 24  # targets of other groups that inform a group, as weather does
SAMPLE_HOURS = 3000  # enough to tell which series are related


def split(panel: Panel) -> list[Panel]:
    """Panels that have each varying target once, and no series that is empty or constant."""
    panel = panel.columns(varies(panel.values))
    targets = np.flatnonzero(panel.is_target)
    if len(targets) <= LARGEST_GROUP:
        return [panel] if len(targets) else []

    sample = panel.values[:: 1 + len(panel.values) // SAMPLE_HOURS, targets]
    centre, spread = centre_and_spread(sample)
    standard = np.nan_to_num((sample - centre) / spread).clip(-4, 4)
    likeness = (standard.T @ standard / len(standard)) ** 4 + 1e-9  # only close ties count
    stations = label_numbers([panel.series[column].station for column in targets])
    stays_whole = np.bincount(stations)[stations] <= MOST_VARIABLES
    units = np.where(stays_whole, stations, len(targets) + np.arange(len(targets)))
    groups = []
    for members in _halved(likeness, units, np.arange(len(targets))):
        closeness = likeness[members].max(axis=0)
        closeness[members] = -1
        outsiders = np.argsort(-closeness, kind="stable")[:OUTSIDERS]
        is_member = np.isin(np.arange(len(panel.series)), targets[members])
        keep = is_member | ~panel.is_target
        keep[targets[outsiders]] = True
        groups.append(replace(panel, is_target=is_member).columns(keep))
    return groups


def _halved(likeness: Floats, units: Indices, members: Indices) -> list[Indices]:
    """Spectral bisection, again and again. Series of one unit stay together."""
    parts = -(-len(members) // LARGEST_GROUP)
    if parts == 1:
        return [members]
    _, unit, sizes = np.unique(units[members], return_inverse=True, return_counts=True)
    belongs = (unit[:, None] == np.arange(len(sizes))).astype(float)
    ties = belongs.T @ likeness[np.ix_(members, members)] @ belongs
    root = np.sqrt(ties.sum(axis=0))
    order = np.argsort(np.linalg.eigh(ties / np.outer(root, root))[1][:, -2] / root, kind="stable")
    first = np.isin(unit, order[np.cumsum(sizes[order]) <= len(members) * (parts // 2) / parts])
    return _halved(likeness, units, members[first]) + _halved(likeness, units, members[~first])

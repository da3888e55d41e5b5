"""Saturation: in a storm, a monitor reads the top of its range for hours, and is not stuck."""

import numpy as np

from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.core.runs import before_run
from aqdr_tasks.core.variables import Role

STORM_RATIO = 10  # to the spike margin: the least that the top of a range can be
APPROACH_RATIO = 5  # the reading before the plateau is within this factor of it
PEER_RATIO = 2  # and so is another station's reading, if it shares the storm
LONGEST_HOURS = 72


def find_saturation(panel: Panel) -> tuple[Mask, Mask]:
    """High readings that the air climbed to: those that most other stations share, and those that
    no other station was there to see.
    """
    values, variables = panel.values, panel.variable_numbers
    margins = np.array([variable.spike_margin for variable in panel.variables])
    is_high = panel.has_role(Role.POLLUTANT) & (values > STORM_RATIO * margins)
    is_shared, is_unseen = np.zeros((2, *values.shape), bool)
    for column in np.flatnonzero(is_high.any(axis=0)):
        own = values[:, column]
        before = before_run(own, panel.readings_in(LONGEST_HOURS))
        rows = np.flatnonzero(is_high[:, column] & (APPROACH_RATIO * before >= own))
        stations = values[rows][:, variables == variables[column]]
        others = (~np.isnan(stations)).sum(axis=1) - 1
        sharing = (PEER_RATIO * stations >= own[rows, None]).sum(axis=1) - 1
        is_shared[rows, column] = (others > 0) & (2 * sharing >= others)
        is_unseen[rows, column] = others == 0
    return is_shared, is_unseen

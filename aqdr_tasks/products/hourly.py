"""The `hourly` table."""

import numpy as np
import pyarrow as pa

from aqdr_tasks.core.filled import STATUSES, Unfilled
from aqdr_tasks.core.flags import name_flags
from aqdr_tasks.core.panel import Mask
from aqdr_tasks.products.cells import Cause, Cells
from aqdr_tasks.products.columns import BY_SERIES, Labels, by_hour, tabulate
from aqdr_tasks.products.schemas import HOURLY

_SEQUELS = ("", *(f"; {unfilled.name.lower()}" for unfilled in Unfilled))
_REASONS = [cause.name.lower() + sequel for cause in Cause for sequel in _SEQUELS]


def hourly_table(cells: Cells, keep: Mask) -> pa.Table:
    filled = cells.filled
    value, estimates = filled.value, filled.estimates
    is_gap, is_missing = np.isnan(cells.measured), np.isnan(value)
    is_imputed = is_gap & ~is_missing
    unfilled = np.where(filled.unfilled, filled.unfilled, Unfilled.NO_SUPPORT.value)
    reason = cells.causes * len(_SEQUELS) + unfilled * is_missing
    grids = {
        **BY_SERIES,
        **by_hour(cells.hours),
        "value": value,
        "status": Labels(filled.status, STATUSES),
        "reported": filled.reported,
        "reason": Labels(np.where(is_gap, reason, -1), _REASONS),
        "flags": Labels(*name_flags(filled.flags)),
        "lower": np.where(is_imputed, estimates.lower, np.nan),
        "upper": np.where(is_imputed, estimates.upper, np.nan),
        "method": Labels(np.where(is_imputed, estimates.method, -1), estimates.method_names),
        "gap_hours": np.where(is_gap, filled.gap_steps, -1),
        "validated": cells.validated,
        "settled": cells.settled,
    }
    return tabulate(HOURLY, keep, grids)

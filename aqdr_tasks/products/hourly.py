"""The `hourly` table."""

import numpy as np
import pyarrow as pa

from aqdr_tasks.model.cells import Cells, Flag, Unfilled
from aqdr_tasks.model.panel import Mask
from aqdr_tasks.products.columns import BY_SERIES, Labels, by_hour, name_subsets, tabulate
from aqdr_tasks.products.schemas import HOURLY

STATUSES = ("measured", "imputed", "missing")
CAUSES = ("not_reported", "validated_blank", "rejected")

_SEQUELS = ("", *(f"; {unfilled.name.lower()}" for unfilled in Unfilled))
_REASONS = [cause + sequel for cause in CAUSES for sequel in _SEQUELS]
_FLAG_SETS = name_subsets([name.lower() for name in Flag.__members__])


def hourly_table(cells: Cells, keep: Mask) -> pa.Table:
    value, estimates = cells.value, cells.estimates
    is_gap, is_missing = np.isnan(cells.measured), np.isnan(value)
    is_imputed = is_gap & ~is_missing
    cause = np.where(np.isnan(cells.reported), cells.validated, CAUSES.index("rejected"))
    unfilled = np.where(cells.unfilled, cells.unfilled, Unfilled.NO_SUPPORT.value)
    reason = cause * len(_SEQUELS) + unfilled * is_missing
    grids = {
        **BY_SERIES,
        **by_hour(cells.hours),
        "value": value,
        "status": Labels(is_gap.astype(np.int8) + is_missing, STATUSES),
        "reported": cells.reported,
        "reason": Labels(np.where(is_gap, reason, -1), _REASONS),
        "flags": Labels(np.where(cells.flags, cells.flags.astype(np.int16), -1), _FLAG_SETS),
        "lower": np.where(is_imputed, estimates.lower, np.nan),
        "upper": np.where(is_imputed, estimates.upper, np.nan),
        "method": Labels(np.where(is_imputed, estimates.method, -1), estimates.method_names),
        "gap_hours": np.where(is_gap, cells.gap_hours, -1),
        "validated": cells.validated,
        "settled": cells.settled[:, None],
    }
    return tabulate(HOURLY, keep, grids)

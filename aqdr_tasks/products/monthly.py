"""One month's pollutant tables."""

import numpy as np
import pyarrow as pa

from aqdr_tasks.products.aqhi import aqhi_table
from aqdr_tasks.products.cells import Cells
from aqdr_tasks.products.daily import daily_table
from aqdr_tasks.products.hourly import hourly_table


def pollutant_tables(
    cells: Cells, month: np.datetime64, capture_threshold: float
) -> dict[str, pa.Table]:
    """`cells` starts at midnight on the day before `month`, to feed its first running means."""
    keep = cells.in_operation & (cells.hours.astype("M8[M]") == month)[:, None]
    return {
        "hourly": hourly_table(cells, keep),
        "daily": daily_table(cells, keep, capture_threshold),
        "aqhi": aqhi_table(cells, keep),
    }

"""AQI-36: PM2.5 at 36 stations, scored on the benchmark's own gaps in four test months."""

from dataclasses import replace

import numpy as np
import pandas as pd

from aqdr_tasks.impute.estimation import estimate, fit
from benchmarks.accuracy.common import parser, show
from benchmarks.datasets import aqi36

TEST_MONTHS = (3, 6, 9, 12)


def main() -> None:
    tuning = parser(__doc__).parse_args().tuning
    panel, truth = aqi36()
    is_test = pd.DatetimeIndex(panel.times.astype("M8[s]")).month.isin(TEST_MONTHS)[:, None]
    scored = np.isnan(panel.values) & ~np.isnan(truth) & (is_test != tuning)
    other_months = replace(panel, values=np.where(is_test != tuning, np.nan, panel.values))
    rows = {}
    for method in ("linear", "svt", "statespace", "auto"):
        models = {"in-sample": None}
        if model := fit(other_months, method):
            models["out-of-sample"] = model
        for setting, model in models.items():
            found = estimate(panel, method, model)
            error = (found.value - truth)[scored]
            covered = ((found.lower <= truth) & (truth <= found.upper))[scored]
            scores = {"MAE": np.abs(error).mean(), "MSE": (error**2).mean()}
            rows[setting, str(method)] = scores | {"coverage": covered.mean()}
    table = pd.DataFrame(rows).T.sort_index(level=0, sort_remaining=False)
    show(f"AQI-36, {scored.sum():,} cells, µg/m³", table)


if __name__ == "__main__":
    main()

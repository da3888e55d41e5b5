"""A Hong Kong year through the pipeline, against `aqdr fill` on the same table.

Settled rows depend on no run's timing, so one import gives the rows that hourly runs settle on.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from aqdr_tasks import read
from aqdr_tasks.core.filled import Estimates
from aqdr_tasks.core.panel import Panel
from aqdr_tasks.hongkong.clock import HKT, HOUR
from aqdr_tasks.impute.evaluation import Trial, score
from aqdr_tasks.impute.recovery import Options, fill_panel
from benchmarks.accuracy.common import SEED, parser, show, standard_trial, tidy
from benchmarks.datasets import year
from benchmarks.speed import processes

MASKS = 3


def published(panel: Panel) -> Estimates:
    with TemporaryDirectory() as folder:
        path, store = Path(folder, "year.parquet"), Path(folder, "data")
        tidy(replace(panel, start=panel.start + HOUR)).to_parquet(path)  # stamped at the hour's end
        filling = processes.measure(processes.AQDR, "fill", path, "-o", Path(folder, "out.parquet"))
        importing = processes.measure(processes.AQDR, "import", path, "--data-dir", store)
        processes.show("aqdr import", importing, filling, "aqdr fill")
        rows = read(store).query("status == 'imputed'")
    hours = pd.DatetimeIndex(panel.times).tz_localize(HKT)
    value, lower, upper = (
        rows.pivot(index="hour_start", columns=["station", "pollutant"], values=name)
        .reindex(index=hours, columns=list(panel.series))
        .to_numpy(float)
        for name in ("value", "lower", "upper")
    )
    return Estimates(value, lower, upper, np.zeros(value.shape, np.int8), ("auto",))


def main() -> None:
    panel, tables = year("hong_kong", 2017 - parser(__doc__).parse_args().tuning), []
    month = panel.times.astype("M8[M]").astype(int)[:, None] % 12
    for seed in range(SEED, SEED + MASKS):
        trial = standard_trial(panel, seed)
        found = {
            "import": published(trial.shown),
            "fill": fill_panel(trial.shown, Options()).estimates,
        }
        both = trial.wanted & ~np.isnan(found["import"].value + found["fill"].value)
        kinds = {kind: cells & both for kind, cells in trial.hidden.items()}
        kinds |= {f"Q{quarter + 1}": both & (month // 3 == quarter) for quarter in range(4)}
        scored = Trial.of(panel, kinds | {"all": both})
        tables += [
            score(panel, [(scored, one)]).assign(route=route) for route, one in found.items()
        ]
    scores = pd.concat(tables).query("variable == 'all'")
    errors = scores.pivot_table("scaled_rmse", "route", "kind", sort=False)
    errors.loc["ratio"] = errors.loc["import"] / errors.loc["fill"]
    show(f"RMSE in standard deviations, as a mean over {MASKS} masks", errors)
    show(
        "Coverage of the 90% intervals", scores.pivot_table("coverage", "route", "kind", sort=False)
    )


if __name__ == "__main__":
    main()

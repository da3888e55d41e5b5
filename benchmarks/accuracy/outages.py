"""The standard test on nine networks: the default, its first release, and a ridge regression."""

import pandas as pd

from aqdr_tasks.impute.estimation import estimate
from aqdr_tasks.impute.evaluation import score
from aqdr_tasks.impute.masks import LONG_OUTAGES
from benchmarks.accuracy import released, ridge
from benchmarks.accuracy.common import SEED, networks, parser, show, standard_trial

MASKS = 3
METHODS = {
    "auto": lambda panel: estimate(panel, "auto"),
    "released": released.estimate,
    "ridge": ridge.estimate,
}


def main() -> None:
    tuning = parser(__doc__).parse_args().tuning
    tables = []
    for name, panel in networks(tuning).items():
        for seed in range(first := 1 if tuning else SEED, first + MASKS):
            trial = standard_trial(panel, seed)
            for method, fill in METHODS.items():
                scores = score(panel, [(trial, fill(trial.shown))])
                tables.append(scores.assign(network=name, method=method))
    scores = pd.concat(tables)

    def by_kind(method: str, column: str) -> pd.DataFrame:
        rows = scores[(scores["method"] == method) & (scores["variable"] == "all")]
        return rows.pivot_table(column, "network", "kind", sort=False)

    def show_with_mean(title: str, table: pd.DataFrame) -> None:
        show(title, pd.concat([table, table.mean().to_frame("mean").T]))

    errors = by_kind("auto", "scaled_rmse")
    show(f"auto's RMSE in standard deviations, as a mean over {MASKS} masks", errors)
    show_with_mean(
        f"Over that at commit {released.COMMIT}", errors / by_kind("released", "scaled_rmse")
    )
    show_with_mean("Over the ridge regression's", errors / by_kind("ridge", "scaled_rmse"))
    show_with_mean("Coverage of the 90% intervals", by_kind("auto", "coverage"))
    show_with_mean("The same, in each series' top 5%", by_kind("auto", "top_coverage"))
    long = scores[(scores["method"] == "auto") & (scores["kind"] == LONG_OUTAGES.name)]
    sums = long.assign(covered=long["coverage"] * long["cells"]).groupby("variable")
    show("Coverage in long outages, over all networks", sums["covered"].sum() / sums["cells"].sum())


if __name__ == "__main__":
    main()

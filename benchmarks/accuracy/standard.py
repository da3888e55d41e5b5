"""Every method and peer in the standard test and the newest hours, in Hong Kong and Beijing."""

import time

import numpy as np
import pandas as pd

from aqdr_tasks.core.panel import Panel
from aqdr_tasks.impute import masks
from aqdr_tasks.impute.estimation import estimate, fit
from aqdr_tasks.impute.evaluation import Trial, live_trials, score
from aqdr_tasks.impute.methods import METHOD_NAMES
from benchmarks.accuracy import ridge
from benchmarks.accuracy.common import SEED, parser, show, standard_trial, years

LIVE_RUNS = 150
MASKS = 3


def standard(panel: Panel, name: str, seed: int) -> pd.DataFrame:
    trial, started = standard_trial(panel, seed), time.process_time()
    if name in METHOD_NAMES:
        found = estimate(trial.shown, name)
    elif name == "ridge":
        found = ridge.estimate(trial.shown)
    else:
        from benchmarks.accuracy import peers

        found = peers.fill(name, trial.shown, live=False)
    seconds = time.process_time() - started
    return score(panel, [(trial, found)]).assign(method=name, seconds=seconds)


def newest(panel: Panel, name: str) -> pd.DataFrame:
    """A peer fills all the newest hours in one call, so its fit even sees the hours after them."""
    if name in METHOD_NAMES:
        history, runs = live_trials(panel, name, SEED, LIVE_RUNS)
        model = fit(history, name)
        results = [(run, estimate(run.shown, name, model, run.wanted)) for run in runs]
    else:
        from benchmarks.accuracy import peers

        hidden = np.zeros(panel.values.shape, bool)
        for run in live_trials(panel, "linear", SEED, LIVE_RUNS)[1]:
            hidden[(run.shown.start - panel.start) // panel.step :][: len(run.truth)] |= run.wanted
        trial = Trial.of(panel, {"newest": hidden})
        results = [(trial, peers.fill(name, trial.shown, live=True))]
    return score(panel, results).assign(method=name)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--method", action="append", help="by default all, and the peers")
    arguments = options.parse_args()
    names = arguments.method or [
        *METHOD_NAMES,
        "ridge",
        "cafe-impute",
        "datafiller",
        "IterativeImputer",
    ]
    kinds = [kind.name for kind in masks.STANDARD_GAPS]
    for city, panel in years(arguments.tuning).items():
        tables = [standard(panel, name, SEED + mask) for name in names for mask in range(MASKS)]
        tables += [newest(panel, name) for name in names if name != "ridge"]
        scores = pd.concat(tables).query("variable == 'all'")
        errors = scores.pivot_table("scaled_rmse", "method", "kind", sort=False)
        means = scores[scores["kind"].isin(kinds)].groupby("method")[["top_bias", "seconds"]].mean()
        if "svt" in names:
            errors["over SVT"] = (errors / errors.loc["svt"])[kinds].mean(axis=1)
        show(f"{city}: RMSE in standard deviations, over {MASKS} masks", errors.join(means))
        own = scores[scores["method"].isin(METHOD_NAMES)]
        show(f"{city}: coverage", own.pivot_table("coverage", "method", "kind", sort=False))


if __name__ == "__main__":
    main()

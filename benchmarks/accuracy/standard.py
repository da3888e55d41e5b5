"""The standard test and the newest hours, on a year of Hong Kong and a year of Beijing."""

import time

import numpy as np
import pandas as pd

from aqdr_tasks.core.panel import Panel
from aqdr_tasks.hongkong.clock import hours_between
from aqdr_tasks.impute import masks
from aqdr_tasks.impute.estimation import estimate, fit
from aqdr_tasks.impute.evaluation import Trial, live_trials, score
from aqdr_tasks.impute.methods import METHOD_NAMES
from benchmarks.accuracy.common import SEED, parser, show, standard_trial, verdict, years

KINDS = list(masks.STANDARD_GAPS)
LIVE_RUNS = 150
MASKS = 5


def ours(panel: Panel, method: str, seed: int, live: bool) -> pd.DataFrame:
    trial, started = standard_trial(panel, seed), time.process_time()
    results = [(trial, estimate(trial.shown, method))]
    seconds = time.process_time() - started
    if live:
        history, runs = live_trials(panel, method, seed, LIVE_RUNS)
        model = fit(history, method)
        results += [(run, estimate(run.shown, method, model, run.wanted)) for run in runs]
    return score(panel, results).assign(method=str(method), seconds=seconds, seed=seed)


def theirs(panel: Panel, name: str) -> pd.DataFrame:
    """A peer fills all the newest hours in one call, so its fit even sees the hours after them."""
    from benchmarks.accuracy import peers

    newest = np.zeros(panel.values.shape, bool)
    for run in live_trials(panel, "linear", SEED, LIVE_RUNS)[1]:
        newest[hours_between(panel.start, run.shown.start) :][: len(run.truth)] |= run.wanted
    trial, live = standard_trial(panel, SEED), Trial.of(panel, {"newest": newest})
    started = time.process_time()
    results = [(trial, peers.fill(name, trial.shown, live=False))]
    seconds = time.process_time() - started
    results.append((live, peers.fill(name, live.shown, live=True)))
    return score(panel, results).assign(method=name, seconds=seconds, seed=SEED)


def by_kind(scores: pd.DataFrame, rows: str, column: str) -> pd.DataFrame:
    return scores.pivot_table(column, rows, "kind", sort=False)


def compare(name: str, scores: pd.DataFrame) -> None:
    whole = scores.query("variable == 'all'")
    errors = by_kind(whole, "method", "scaled_rmse")
    table = errors.assign(
        over_svt=(errors / errors.loc["svt"])[KINDS].mean(axis=1),
        top_bias=by_kind(whole, "method", "top_bias")[KINDS].mean(axis=1),
        seconds=whole.groupby("method")["seconds"].first(),
    )
    show(f"{name}: RMSE in standard deviations", table)
    rivals = errors.drop(["auto", "statespace"])
    verdict(
        f"auto beats all {len(rivals)} rivals in every kind",
        (errors.loc["auto"] < rivals).all(axis=None),
    )
    own = whole[whole["method"].isin(list(METHOD_NAMES))]
    show(f"{name}: coverage of the 90% intervals", coverage := by_kind(own, "method", "coverage"))
    verdict("auto covers 87 to 93% in every kind", coverage.loc["auto"].between(0.87, 0.93).all())


def repeat(name: str, scores: pd.DataFrame) -> None:
    scores = scores[scores["kind"].isin(KINDS)]
    auto, svt = (scores[scores["method"] == method] for method in ("auto", "svt"))
    whole_auto, whole_svt = (part.query("variable == 'all'") for part in (auto, svt))
    ratios = by_kind(whole_auto, "seed", "scaled_rmse") / by_kind(whole_svt, "seed", "scaled_rmse")
    ratios["mean"] = ratios.mean(axis=1)
    ratios.loc["mean"] = ratios.mean()
    show(f"{name}: auto's RMSE over SVT's, on {MASKS} masks", ratios)
    verdict("at most 0.70 on average", ratios.loc["mean", "mean"] <= 0.70)
    coverage = by_kind(auto, "variable", "coverage")
    coverage.loc["top 5%"] = whole_auto.groupby("kind")["top_coverage"].mean()
    show(f"{name}: auto's coverage, on {MASKS} masks", coverage)
    bias = whole_auto["top_bias"].mean(), whole_svt["top_bias"].mean()
    verdict(
        "bias in the top 5%, {:.1%}, is at most half of SVT's {:.1%}".format(*bias),
        abs(bias[0]) <= abs(bias[1]) / 2,
    )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--no-peers", action="store_true", help="leave out other libraries")
    arguments = options.parse_args()
    for name, panel in years(arguments.tuning).items():
        tables = [ours(panel, method, SEED, live=True) for method in METHOD_NAMES]
        if not arguments.no_peers:
            from benchmarks.accuracy.peers import PEERS

            tables += [theirs(panel, peer) for peer in PEERS]
        compare(name, pd.concat(tables))
        for seed in range(SEED + 1, SEED + MASKS):
            tables += [ours(panel, method, seed, live=False) for method in ("auto", "svt")]
        repeat(name, pd.concat(tables))


if __name__ == "__main__":
    main()

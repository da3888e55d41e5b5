"""Yearly figures of series that are cut to three to nine months, beside the ratio method."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from aqdr_tasks.core.panel import Floats, Panel
from aqdr_tasks.statistics.means import central_interval
from benchmarks.accuracy.common import SEED, parser, show
from benchmarks.accuracy.yearly_trials import YearTrial, well_measured, whole_years

FOLDS = 5  # a fifth of the series is cut at a time, and so each is cut once in a round
MONTHS = (3, 9)
REFERENCE_SITES = 4


def trials(panel: Panel, seed: int) -> Iterator[YearTrial]:
    rng, hours = np.random.default_rng(seed), len(panel.values)
    for columns in np.array_split(rng.permutation(well_measured(panel)), FOLDS):
        shown = panel.values.copy()
        for column in columns:
            length = int(hours * rng.uniform(*MONTHS) / 12)
            first = rng.integers(hours - length + 1)
            shown[:first, column] = shown[first + length :, column] = np.nan
        yield YearTrial.of(panel, shown, columns)


def ratio_method(trial: YearTrial, column: int) -> float:
    """LAQM's annualisation, from the complete sites whose hours correlate best with the series."""
    shown = trial.filled.panel
    variables, own = shown.variable_numbers, shown.values[:, column]
    peers = [one for one in well_measured(shown) if variables[one] == variables[column]]
    if not peers:
        return np.nan
    theirs = pd.DataFrame(shown.values[:, peers])
    best = theirs[theirs.corrwith(pd.Series(own)).nlargest(REFERENCE_SITES).index]
    is_scored = ~np.isnan(trial.truth.values[:, column])
    return np.nanmean(own) * (best[is_scored].mean() / best[~np.isnan(own)].mean()).mean()


def score(trial: YearTrial) -> pd.DataFrame:
    rows, drawn = trial.figures()
    lower, upper = central_interval(drawn)
    is_mean = rows["statistic"] == "annual_mean"

    def error(estimates: Floats | pd.Series) -> pd.Series:
        return (100 * abs(estimates / rows["truth"] - 1)).where(is_mean)

    return rows.assign(
        covered=100.0 * rows["truth"].between(lower, upper),
        aqdr=error(drawn.mean(axis=0)),
        ratio=error(rows["column"][is_mean].map(lambda column: ratio_method(trial, column))),
        plain=error(np.nanmean(trial.filled.measured[:, rows["column"]], axis=0)),
    )


def report(scores: pd.DataFrame) -> None:
    compared = scores.dropna(subset="ratio").groupby("network", sort=False)
    table = compared[["plain", "ratio", "aqdr"]].mean()
    table["aqdr / ratio"] = table["aqdr"] / table["ratio"]
    table = table.join(scores.pivot_table("covered", "network", "statistic"))
    table.loc["mean"] = table.mean()
    show("Mean error of the yearly mean, and coverage, in percent", table.assign(n=compared.size()))


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--rounds", type=int, default=2)
    arguments = options.parse_args()
    first = 1 if arguments.tuning else SEED
    scores = [
        score(trial).assign(network=name)
        for name, panel in whole_years(arguments.tuning).items()
        for seed in range(first, first + arguments.rounds)
        for trial in trials(panel, seed)
    ]
    report(pd.concat(scores))


if __name__ == "__main__":
    main()

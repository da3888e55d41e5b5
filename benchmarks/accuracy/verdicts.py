"""Are verdicts right as often as they claim? Real years, damaged, with limits near the truth."""

import numpy as np
import pandas as pd

from aqdr_tasks.core.panel import Floats, Panel
from aqdr_tasks.statistics.means import central_interval
from benchmarks.accuracy.common import SEED, parser, show
from benchmarks.accuracy.yearly_trials import YearTrial, well_measured, whole_years

SILENCES, SILENCE_DAYS = 3, (1, 14)  # of the whole network, in every trial
DAMAGE_DAYS = {"hidden season": (60, 180), "stuck": (2, 45), "dead": (2, 90)}
SILENCES_ALONE = "silences alone"
CHANCES = (0.25, 0.1, 0.1, 0.55)  # of those four. Most series stay whole, as in a real network
# A limit is the truth times a log-normal factor of this spread; for a count, so is what it allows.
MEAN_SPREAD, COUNT_SPREAD = 0.03, 0.2
BANDS = {"50 to 80%": 0.5, "80 to 95%": 0.8, "95 to 99%": 0.95, "100%": 1}


def damage(panel: Panel, rng: np.random.Generator) -> tuple[YearTrial, dict[int, str]]:
    shown, columns = panel.values.copy(), well_measured(panel)

    def stretch(days: tuple[int, int]) -> slice:
        length = int(24 * rng.uniform(*days))
        first = rng.integers(len(shown) - length)
        return slice(first, first + length)

    chosen = rng.choice([*DAMAGE_DAYS, SILENCES_ALONE], len(columns), p=CHANCES)
    kinds = dict(zip(columns.tolist(), chosen.tolist(), strict=True))
    for column, kind in kinds.items():
        if kind in DAMAGE_DAYS:
            own = shown[stretch(DAMAGE_DAYS[kind]), column]
            own[:] = np.where(np.isnan(own), np.nan, _fault(kind, panel, column, len(own), rng))
    for _ in range(SILENCES):
        shown[stretch(SILENCE_DAYS)] = np.nan
    return YearTrial.of(panel, shown, columns), kinds


def _fault(kind: str, panel: Panel, column: int, hours: int, rng: np.random.Generator) -> Floats:
    real = panel.values[~np.isnan(panel.values[:, column]), column]
    if kind == "stuck":
        return np.full(hours, rng.choice(real) * rng.choice([1, 3, 10]))
    if kind == "dead":  # at zero, or flickering at a twentieth of its usual level
        return rng.integers(2) * np.median(real) * rng.choice([0.04, 0.06], hours)
    return np.full(hours, np.nan)


def judge(trial: YearTrial, kinds: dict[int, str], rng: np.random.Generator) -> pd.DataFrame:
    rows, drawn = trial.figures()
    is_mean = rows["statistic"] == "annual_mean"
    bars = rows["truth"] * rng.lognormal(0, np.where(is_mean, MEAN_SPREAD, COUNT_SPREAD))
    bars = bars.where(is_mean, bars.round()).to_numpy()
    chance = (drawn > bars).mean(axis=0)
    return rows.assign(
        kind=rows["column"].map(kinds),
        figure=np.where(is_mean, "means", "counts"),
        stated=np.maximum(chance, 1 - chance),
        wrong=100.0 * ((chance > 0.5) != (rows["truth"] > bars)),
        covered=100.0 * rows["truth"].between(*central_interval(drawn)),
    )


def report(verdicts: pd.DataFrame) -> None:
    print(f"{(verdicts['figure'] == 'means').sum():,} series-years")
    bands = pd.cut(verdicts["stated"], [*BANDS.values(), 2], right=False, labels=list(BANDS))
    by_band = verdicts.groupby([bands, "figure"])["wrong"].agg(["size", "mean"]).unstack()
    show("Verdicts, and the percentage wrong, by how sure they were", by_band)
    sure = verdicts[verdicts["stated"] >= BANDS["95 to 99%"]]
    for key in ("kind", "network"):
        table = sure.groupby([key, "figure"])["wrong"].agg(["size", "mean"]).unstack()
        table.loc["all"] = sure.groupby("figure")["wrong"].agg(["size", "mean"]).unstack()
        show(f"Those at 95% or more, by {key}", table)
    show("Coverage", verdicts.pivot_table("covered", "kind", "statistic", margins=True))


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--rounds", type=int, default=6)
    arguments = options.parse_args()
    first, verdicts = 1 if arguments.tuning else SEED, []
    for name, panel in whole_years(arguments.tuning).items():
        for seed in range(first, first + arguments.rounds):
            rng = np.random.default_rng([seed, *name.encode()])
            verdicts.append(judge(*damage(panel, rng), rng).assign(network=name))
    report(pd.concat(verdicts, ignore_index=True))


if __name__ == "__main__":
    main()

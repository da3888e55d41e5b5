"""Screening: faults planted in a real year, the cost to clean data, and real episodes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from aqdr_tasks.core.flags import DOUBTFUL, REJECTED, Flag
from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.impute.estimation import estimate
from aqdr_tasks.impute.evaluation import Trial
from aqdr_tasks.impute.screening import screen
from benchmarks.accuracy.common import SEED, parser, show, standard_trial, years
from benchmarks.datasets import network, period

PLANTED_SHARE = 0.02
RUN_HOURS = (8, 96)
CODES = (-999, -200, -99, -999.99, 9999, 99999)
MASKS = 3


def plant(panel: Panel, rng: np.random.Generator) -> tuple[Panel, Mask]:
    """Stuck runs, dead runs and codes, a third of the cells each."""
    values, planted = panel.values.copy(), np.zeros(panel.values.shape, bool)
    measured = ~np.isnan(values) & panel.is_target
    while planted.sum() < PLANTED_SHARE * measured.sum():
        row, column = np.unravel_index(rng.choice(np.flatnonzero(measured)), values.shape)
        cells = np.s_[row : row + rng.integers(*RUN_HOURS), column]
        level = panel.variables[column].low_level
        stuck = values[row, column] * rng.choice([1, 3, 10])
        dead = level * rng.choice([0.2, 0.3], len(values[cells]))
        fault = (stuck, dead, rng.choice(CODES))[rng.integers(3)]
        values[cells], planted[cells] = np.where(measured[cells], fault, np.nan), measured[cells]
    return replace(panel, values=values), planted


def errors(trial: Trial, shown: Panel, method: str, is_screened: bool) -> np.ndarray:
    """In each series' standard deviations; NaN but at the hidden cells."""
    if is_screened:
        shown = replace(shown, values=screen(shown).trusted)
    found = estimate(shown, method, wanted=trial.wanted)
    return (found.value - trial.truth) / np.nanstd(trial.truth, axis=0)


def rmse(values: np.ndarray) -> float:
    return float(np.sqrt(np.nanmean(values**2)))


def episodes(name: str, panel: Panel) -> Mask:
    """Beijing's particles on New Year's Eve, or ozone in the hours of its highest 2%."""
    variables = np.array([series.variable for series in panel.series])
    if name.startswith("Beijing"):
        eves = np.array(["2015-02-18T18", "2016-02-07T18"], "M8[h]")
        since = (panel.times[:, None] - eves).astype(int)
        is_night = ((since >= 0) & (since < 18)).any(axis=1)
        return is_night[:, None] & np.isin(variables, ["PM2.5", "PM10", "SO2"])
    return (panel.values > np.nanquantile(panel.values, 0.98, axis=0)) & (variables == "O3")


def one_mask(name: str, panel: Panel, method: str, seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    trial = standard_trial(panel, seed)
    dirty, planted = plant(trial.shown, rng)
    blank = replace(dirty, values=np.where(planted, np.nan, dirty.values))
    best = rmse(errors(trial, blank, method, is_screened=True))
    peaks = Trial.of(panel, {"episodes": episodes(name, panel) & (rng.random(planted.shape) < 0.3)})
    with_screening, without = (errors(peaks, peaks.shown, method, one) for one in (True, False))
    return {
        "planted over blank": rmse(errors(trial, dirty, method, is_screened=True)) / best,
        "the same, unscreened": rmse(errors(trial, dirty, method, is_screened=False)) / best,
        "planted cells found": np.isnan(screen(dirty).trusted[planted]).mean(),
        "episodes, over unscreened": rmse(with_screening) / rmse(without),
    }


def validated_nation() -> pd.Series:
    """Percent of the readings that their agency accepted."""
    panel = network("usa_2014")
    flags = screen(panel).flags[~np.isnan(panel.values)]
    kinds = {"set aside": REJECTED, "doubtful": DOUBTFUL, "suspect": Flag.SUSPECT}
    return pd.Series({name: 100 * np.mean(flags & one.value > 0) for name, one in kinds.items()})


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--method", type=str, default="auto")
    arguments = options.parse_args()
    year = 2019 - arguments.tuning
    madrid = period(network("madrid"), f"{year}-01-01", f"{year + 1}-01-01")
    rows = {}
    for name, panel in (years(arguments.tuning) | {f"Madrid {year}": madrid}).items():
        masks = [one_mask(name, panel, arguments.method, SEED + n) for n in range(MASKS)]
        is_measured = ~np.isnan(panel.values) & panel.is_target
        kept_out = 100 * np.isnan(screen(panel).trusted[is_measured]).mean()
        rows[name] = {**pd.DataFrame(masks).mean(), "% of real readings kept out": kept_out}
    show(f"RMSE ratios, as a mean over {MASKS} masks", pd.DataFrame(rows))
    show("Percent of the USA's readings of 2014", validated_nation().map("{:.5f}".format))


if __name__ == "__main__":
    main()

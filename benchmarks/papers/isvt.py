"""The ISVT paper's experiments, on its own Hong Kong week and on the same week in Beijing."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from aqdr_tasks import solvers
from aqdr_tasks.core.panel import Floats, Panel
from benchmarks.papers import baselines, plots
from benchmarks.papers.weeks import NETWORKS, erase, load_week, normalise, relative_error

FIRST_DAY = "2016-07-01"
# Table 1, with the names that Beijing's data gives its weather.
VARIABLES = {"PM2.5", "PM10", "O3", "NO2", "SO2", "temperature", "pressure", "TEMP", "PRES"}
RATES = (0.05, 0.10, 0.15, 0.20, 0.25, 0.30)
ALPHAS = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
# As (missing rate, hours, series).
GAPS = {
    "Random gaps (Figure 5)": list(product(RATES, [1], [1])),
    "Gaps in time (Tables 5 and 6)": list(product((0.1, 0.3), (2, 4, 8, 16, 32), [1])),
    "Blocks (Tables 7 and 8)": list(product((0.1, 0.3), (2, 4, 8, 16), (2, 3))),
}

Fill = Callable[[Floats], Floats]


def ours(solve: Callable[..., solvers.Solution], **options: float) -> Fill:
    return lambda matrix: solve(matrix, **options).estimate


METHODS: dict[str, Fill] = {
    "NIN": baselines.nearest,
    "LIN": ours(solvers.linear),
    "HDI": baselines.historical,
    "KNN": baselines.knn,
    "MissForest": baselines.miss_forest,
    "EM": baselines.expectation_maximisation,
    "MICE": baselines.mice,
    "SVT": ours(solvers.svt),
    "ISVT": ours(solvers.isvt),
}


def errors(
    week: Panel, fills: dict[str, Fill], gaps: list[tuple[float, int, int]], masks: int
) -> pd.DataFrame:
    """Mean relative error by kind of gap and method. All methods meet the same masks."""
    rows = {}
    for rate, hours, series in gaps:
        hidden = [erase(week, rate, seed, hours, series) for seed in range(masks)]
        rows[rate, hours, series] = {
            name: np.mean([relative_error(week, mask, fill) for mask in hidden])
            for name, fill in fills.items()
        }
    return pd.DataFrame(rows).T.rename_axis(["p", "hours", "series"])


def singular_values(week: Panel) -> pd.DataFrame:
    """Of the interpolated week, as it comes and as the solvers see it."""
    matrices = {
        "raw": week.values,
        "standardised": normalise(week, np.zeros(week.values.shape, bool))[0],
    }
    spectra = {name: np.linalg.svdvals(solvers.linear(m).estimate) for name, m in matrices.items()}
    return pd.DataFrame(spectra, index=range(1, len(week.series) + 1))


def effect_of_cp(week: Panel, masks: int) -> pd.DataFrame:
    unweighted = replace(week, weights=np.ones_like(week.weights))
    # A weight of nearly zero drops the weather, and leaves the masks and τ as they are.
    no_weather = replace(week, weights=np.where(week.is_target, 1, 1e-6))
    score = partial(errors, gaps=list(product(RATES, [1], [1])), masks=masks)
    variants = {"with Cp": week, "without Cp": unweighted, "no weather": no_weather}
    return pd.concat([score(w, {name: METHODS["SVT"]}) for name, w in variants.items()], axis=1)


def effect_of_alpha(week: Panel, masks: int) -> pd.DataFrame:
    fills = {f"{alpha:.0%}": ours(solvers.isvt, alpha=alpha) for alpha in ALPHAS}
    fills |= {name: METHODS[name] for name in ("SVT", "LIN")}
    return errors(week, fills, list(product((*RATES, 0.4, 0.5), [1], [1])), masks)


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.to_string(float_format='{:.4f}'.format)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--masks", type=int, default=20, help="for Figure 4 and Table 4")
    parser.add_argument("--peer-masks", type=int, default=2, help="where the baselines run")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="draw the plots there")
    options = parser.parse_args()

    alphas, comparisons = {}, {}
    for city in NETWORKS:
        week = load_week(city, FIRST_DAY, VARIABLES)
        pollutants, gaps = week.is_target.sum(), np.isnan(week.values).mean()
        print(
            f"\n{city}: {len(week.series)} series, {pollutants} of pollutants, {gaps:.1%} missing"
        )
        spectra = singular_values(week)
        show("The largest singular values (Table 3)", spectra.head(10).T)
        energy = (spectra**2).cumsum() / (spectra**2).sum()
        show("Share of the energy up to each", energy.head(10).T)
        show("SVT with and without Cp (Figure 4)", effect_of_cp(week, options.masks))
        alphas[city] = effect_of_alpha(week, options.masks)
        show("α against p (Table 4)", alphas[city].assign(best=alphas[city].idxmin(axis=1)))
        tables = []
        for title, kinds in GAPS.items():
            tables.append(errors(week, METHODS, kinds, options.peer_masks))
            show(title, tables[-1].assign(best=tables[-1].idxmin(axis=1)))
        show("Means", pd.DataFrame([table.mean() for table in tables], index=list(GAPS)))
        comparisons[city] = pd.concat(tables)
    if options.plots:
        plots.alpha_against_rate(alphas, options.plots / "isvt-alpha.png")
        plots.error_against_gap(comparisons, options.plots / "isvt-gaps.png")


if __name__ == "__main__":
    main()

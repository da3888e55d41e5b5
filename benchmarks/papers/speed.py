"""`svt` against Algorithm 2 as printed, and convergence with most cells missing."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from aqdr_tasks import solvers
from aqdr_tasks.solvers.problem import Floats
from benchmarks.papers.printed import algorithm_2
from benchmarks.papers.timing import timed
from benchmarks.papers.weeks import (
    NETWORKS,
    REPORTED_WEEKS,
    SCALINGS,
    erase,
    load_week,
    normalise,
)


def distance(estimate: Floats, reference: Floats, matrix: Floats) -> float:
    """Percent, over the missing cells that can be estimated."""
    gaps = np.isnan(matrix) & ~np.isnan(estimate)
    return float(
        100 * np.linalg.norm((estimate - reference)[gaps]) / np.linalg.norm(reference[gaps])
    )


def race() -> pd.DataFrame:
    rows = []
    for scaling, city, day in product(SCALINGS, NETWORKS, REPORTED_WEEKS):
        week = load_week(city, day)
        matrix, _ = normalise(week, erase(week, rate=0.1, seed=0), scaling)
        printed, printed_seconds = timed(partial(algorithm_2, matrix))
        ours, seconds = timed(partial(solvers.svt, matrix))
        apart, ratio = distance(ours.estimate, printed.estimate, matrix), printed_seconds / seconds
        rows.append(
            {
                "scaling": scaling.__name__,
                "city": city,
                "week": day,
                "series": matrix.shape[1],
                "printed steps": printed.iterations,
                "printed ms": 1000 * printed_seconds,
                "our steps": ours.iterations,
                "our ms": 1000 * seconds,
                "apart %": apart,
                "times faster": round(ratio),
            }
        )
    return pd.DataFrame(rows)


def convergence() -> pd.DataFrame:
    rows = []
    for city, day, rate in product(NETWORKS, REPORTED_WEEKS, (0.4, 0.6, 0.8)):
        week = load_week(city, day)
        hidden = np.random.default_rng(0).random(week.values.shape) < rate
        matrix, _ = normalise(week, hidden)
        for solve in (solvers.svt, solvers.isvt):
            ours, optimum = solve(matrix), solve(matrix, tolerance=1e-6)
            apart = distance(ours.estimate, optimum.estimate, matrix)
            rows.append((solve.__name__, rate, ours.converged, ours.iterations, apart))
    table = pd.DataFrame(rows, columns=["method", "missing", "converged", "steps", "apart %"])
    worst = {"converged": "all", "steps": "max", "apart %": "max"}
    return table.groupby(["method", "missing"]).agg(worst)


def main() -> None:
    print("A tenth of the cells erased.")
    print(race().to_string(index=False, float_format="{:.2f}".format))
    print("\nThe worst of the same weeks, against a solve to 1e-6.")
    print(convergence().to_string(float_format="{:.2f}".format))


if __name__ == "__main__":
    main()

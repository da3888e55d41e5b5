"""`svt` and `isvt` against fancyimpute's SoftImpute, at their defaults and with a larger τ.

Run it in .venv-softimpute.
"""

import warnings
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from fancyimpute import SoftImpute

from aqdr_tasks import solvers
from benchmarks.papers.timing import timed
from benchmarks.papers.weeks import (
    NETWORKS,
    REPORTED_WEEKS,
    SCALINGS,
    Scaling,
    erase,
    load_week,
    normalise,
)

METHODS = {
    "SoftImpute": lambda matrix: SoftImpute(verbose=False).fit_transform(matrix),
    "svt": lambda matrix: solvers.svt(matrix).estimate,
    "isvt": lambda matrix: solvers.isvt(matrix).estimate,
    "svt, 10τ": lambda matrix: solvers.svt(matrix, tau=12 * matrix.size**0.5).estimate,
}


def scores(scaling: Scaling) -> pd.DataFrame:
    rows = []
    for city, day, rate in product(NETWORKS, REPORTED_WEEKS, (0.1, 0.2, 0.3)):
        week = load_week(city, day)
        hidden = erase(week, rate, seed=0)
        matrix, restore = normalise(week, hidden, scaling)
        for name, fill in METHODS.items():
            estimate, seconds = timed(partial(fill, matrix), budget=0.1)
            errors = (restore(estimate) - week.values) / np.nanstd(week.values, axis=0)
            rows.append(
                (city, rate, day, name, 1000 * seconds, np.mean(errors[hidden] ** 2) ** 0.5)
            )
    table = pd.DataFrame(rows, columns=["city", "erased", "week", "method", "ms", "RMSE"])
    return table.pivot(index=["city", "erased", "week"], columns="method")


def main() -> None:
    warnings.filterwarnings("ignore", category=FutureWarning, module="sklearn")
    for scaling in SCALINGS:
        table = scores(scaling)
        print(f"\n{scaling.__name__}: means of four weeks; RMSE in each series' deviations")
        print(table.groupby(["city", "erased"]).mean().to_string(float_format="{:.3f}".format))
        for name in list(METHODS)[1:]:
            time, error = (table[part, name] / table[part, "SoftImpute"] for part in ("ms", "RMSE"))
            print(
                f"{name} against SoftImpute: time × {time.mean():.2f}, at most {time.max():.2f} "
                f"error × {error.mean():.3f}, at most {error.max():.3f}, "
                f"lower in {(error <= 1).sum()} of {len(error)}"
            )


if __name__ == "__main__":
    main()

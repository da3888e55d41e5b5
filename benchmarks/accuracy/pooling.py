"""Does the recipe that pools a Poisson model over draws cover the complete data's fit?

The exposure is real. The daily counts are simulated from it.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

import aqdr_tasks
from benchmarks.accuracy.common import SEED, parser, show, standard_trial, tidy, years

RECIPES = Path(__file__).parents[2] / "docs" / "recipes.md"
MASKS = 20
RISK_PER_UNIT = 0.003


def main() -> None:
    recipe: dict = {}
    exec(
        re.search(r"```python\n([^`]*def pooled_risk.*?)```", RECIPES.read_text("utf-8"), re.S)[1],
        recipe,
    )
    rows = []
    for name, year in years(parser(__doc__).parse_args().tuning).items():
        panel = year.columns(np.array([series.variable == "NO2" for series in year.series]))
        complete = aqdr_tasks.exposure(tidy(panel))
        for seed in range(SEED, SEED + MASKS):
            rate = 200 * np.exp(RISK_PER_UNIT * complete["value"])
            counts = complete[["date"]].assign(count=np.random.default_rng(seed).poisson(rate))
            truth, *_ = recipe["pooled_risk"](
                pd.concat(complete.assign(draw=n) for n in (1, 2)), counts
            )
            drawn = aqdr_tasks.exposure(
                tidy(standard_trial(panel, seed).shown), draws=20, seed=seed
            )
            found, lower, upper = recipe["pooled_risk"](drawn, counts)
            rows.append(
                {
                    "year": name,
                    "covered": lower <= truth <= upper,
                    "over the complete fit": found / truth,
                }
            )
    show(f"Over {MASKS} masks", pd.DataFrame(rows).groupby("year").mean())


if __name__ == "__main__":
    main()

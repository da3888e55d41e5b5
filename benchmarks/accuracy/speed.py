"""`aqdr fill` as a whole process: against IterativeImputer's fit, and as its input grows."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from aqdr_tasks.core.panel import Panel, Series
from benchmarks.accuracy.common import SEED, parser, standard_trial, tidy, verdict, years
from benchmarks.speed.processes import AQDR, Cost, measure, show, typical

RUNS = 3
YEAR_HOURS = 8760


def fill(panel: Panel, method: str, runs: int = 1) -> Cost:
    with TemporaryDirectory() as folder:
        source, result = Path(folder, "in.parquet"), Path(folder, "out.parquet")
        tidy(panel).to_parquet(source)
        command = (AQDR, "fill", source, "-o", result, "--method", method)
        return typical([measure(*command) for _ in range(runs)])


def against_iterative_imputer(year: Panel) -> None:
    from benchmarks.accuracy import peers

    panel, started = standard_trial(year, SEED).shown, time.perf_counter()
    peers.fill("IterativeImputer", panel, live=False)
    seconds = time.perf_counter() - started
    print(f"IterativeImputer's fit on the year of Beijing: {seconds:.1f} s")
    for method, target in (("auto", 5), ("statespace", 25)):
        cost = fill(panel, method, RUNS)
        show(f"aqdr fill --method {method}", cost)
        ratio = seconds / cost.seconds
        verdict(f"{ratio:.1f} times faster; the target is {target}", ratio >= target)


def enlarged(year: Panel, hours: int, series: int) -> Panel:
    """For timing only: the year's pollutants repeated, each copy moved by days and made noisy."""
    rng, source = np.random.default_rng(SEED), year.columns(year.is_target)
    copies = range(-(-series // len(source.series)))
    rows = np.arange(hours) % len(source.values)
    values = np.hstack([source.values[rows - 240 * copy] for copy in copies])[:, :series]
    names = [
        Series(f"{one.station} {copy}", one.variable) for copy in copies for one in source.series
    ]
    noisy = (values * rng.lognormal(0, 0.05, values.shape)).round(1)
    return Panel.of(source.start, tuple(names[:series]), noisy)


def scaling(year: Panel) -> None:
    small = fill(enlarged(year, YEAR_HOURS, 100), "auto")
    show("auto, a year of 100 series", small)
    long = fill(enlarged(year, 10 * YEAR_HOURS, 100), "auto")
    show("auto, ten years of 100 series", long, small, "(target: at most 12)")
    wide = fill(enlarged(year, YEAR_HOURS, 1000), "auto")
    show("auto, a year of 1,000 series", wide, small, "(target: at most 20, under 4,000 MB)")


def main() -> None:
    parts = {"peer": against_iterative_imputer, "scaling": scaling}
    options = parser(__doc__)
    options.add_argument("--only", choices=parts)
    arguments = options.parse_args()
    _, year = years(arguments.tuning).values()
    for name in [arguments.only] if arguments.only else parts:
        parts[name](year)


if __name__ == "__main__":
    main()

"""The default's speed: against the fastest peer, and as its input grows."""

from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit

import numpy as np

from aqdr_tasks.core.panel import Panel, Series
from aqdr_tasks.impute.recovery import Options, fill_panel
from benchmarks.accuracy.common import SEED, parser, standard_trial, tidy, years
from benchmarks.speed.processes import AQDR, Cost, measure, show, typical

RUNS = 3
YEAR_HOURS = 8760


def fill(panel: Panel, method: str, runs: int = 1) -> Cost:
    with TemporaryDirectory() as folder:
        source, result = Path(folder, "in.parquet"), Path(folder, "out.parquet")
        tidy(panel).to_parquet(source)
        command = (AQDR, "fill", source, "-o", result, "--method", method)
        return typical([measure(*command) for _ in range(runs)])


def against_cafe(year: Panel) -> None:
    """In one process and on one thread. Ours includes screening, intervals and the weather."""
    from benchmarks.accuracy import peers

    panel = standard_trial(year, SEED).shown
    work = {
        "cafe-impute": lambda: peers.fill("cafe-impute", panel, live=False),
        "auto": lambda: fill_panel(panel, Options("auto")),
        "statespace": lambda: fill_panel(panel, Options("statespace")),
    }
    runs = [{name: timeit(one, number=1) for name, one in work.items()} for _ in range(5)]
    seconds = {name: np.median([run[name] for run in runs]) for name in work}
    for name, own in seconds.items():
        print(f"{name}: {own:.2f} s, {own / seconds['cafe-impute']:.2f} of cafe-impute's")
    show("aqdr fill, as a whole process", fill(panel, "auto", RUNS))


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
    show("auto, ten years of 100 series", long, small, "one year")
    wide = fill(enlarged(year, YEAR_HOURS, 1000), "auto")
    show("auto, a year of 1,000 series", wide, small, "100 series")


def main() -> None:
    parts = {"peer": against_cafe, "scaling": scaling}
    options = parser(__doc__)
    options.add_argument("--only", choices=parts)
    arguments = options.parse_args()
    _, year = years(arguments.tuning).values()
    for name in [arguments.only] if arguments.only else parts:
        parts[name](year)


if __name__ == "__main__":
    main()

"""The hourly run, `aqdr status` and reading a week, with a short history and a long one."""

from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from aqdr_tasks.hongkong.clock import HOUR, moment_of
from aqdr_tasks.simulator import Network, serve
from benchmarks.speed.history import LAST_DAY, STOP
from benchmarks.speed.processes import AQDR, BARE_IMPORT, PYTHON, Cost, measure, show, typical
from benchmarks.speed.stores import SEED, stock

REPEATS = 9
_DELAY = timedelta(minutes=35)
_READ = "import aqdr_tasks, sys; aqdr_tasks.read(sys.argv[1], start='2026-09-14', end='2026-09-20')"
_MONTH_END = np.datetime64("2026-10-01T00:00")
_REFIT = np.datetime64("2026-10-05T00:00")


def time_hourly(short: Path, long: Path) -> None:
    """Both directories come from `publish_years`. Their runs alternate, hour by hour."""
    costs: dict[str, dict[Path, list[Cost]]] = defaultdict(lambda: defaultdict(list))
    bare = []
    with serve(Network(date(2026, 9, 1), date(2026, 10, 7), SEED), moment_of(STOP)) as server:

        def cycle(folder: Path, newest: np.datetime64) -> Cost:
            server.now = moment_of(newest) + _DELAY
            call = ("run", "--at", server.now.isoformat(), "--data-dir", folder)
            return measure(AQDR, *call, **server.environment)

        def warm_cycles(name: str, newest: np.datetime64) -> None:
            for hour in range(REPEATS + 1):
                bare.append(measure(*BARE_IMPORT))
                for folder in (short, long):
                    cost = cycle(folder, newest + hour * HOUR)
                    costs[name][folder] += [cost] if hour else []

        warm_cycles("aqdr run, late in a month", STOP)
        for _ in range(REPEATS):
            for folder in (short, long):
                status = ("status", "--at", server.now.isoformat(), "--data-dir", folder)
                costs["aqdr status"][folder].append(measure(AQDR, *status))
                costs["read(), one week"][folder].append(measure(PYTHON, "-c", _READ, folder))

        for folder in (short, long):
            stock(folder, LAST_DAY, _MONTH_END)
        warm_cycles("aqdr run, republishing two months", _MONTH_END + 7 * HOUR)
        for folder in (short, long):
            stock(folder, LAST_DAY, _REFIT - HOUR)
            cycle(folder, _REFIT - HOUR)
            models = set(folder.glob("cache/models/*"))
            costs["aqdr run, refitting"][folder].append(cycle(folder, _REFIT))
            assert set(folder.glob("cache/models/*")) > models, "that run fitted no model"
        warm_cycles("aqdr run, early in a month", _REFIT + HOUR)

    floor = typical(bare)
    show("python -c 'import pandas, pyarrow.parquet, …'", floor)
    show(
        "aqdr --help",
        typical([measure(AQDR, "--help") for _ in range(REPEATS)]),
        floor,
        "that",
    )
    for name, by_folder in costs.items():
        one, many = typical(by_folder[short]), typical(by_folder[long])
        show(f"{name}, 1 year stored", one, floor, "that")
        show(f"{name}, {long.name} stored", many, one, "1 year")

"""Reading a tidy CSV file of 100 simulated series into a panel, beside `pandas.read_csv`."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed.processes import PYTHON

_TIMED = """
import json, resource, sys, time, pandas
from aqdr_tasks.files.network import Hints, read_network
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
before, started = peak(), time.perf_counter()
read_network(sys.argv[1], Hints()) if sys.argv[2] == "aqdr" else pandas.read_csv(sys.argv[1])
print(json.dumps([time.perf_counter() - started, peak() - before]))
"""


def time_reading(scratch: Path) -> None:
    path, costs = scratch / "tidy.csv", {}
    for years in (1, 10):
        times = pd.date_range("2010-01-01", periods=8760 * years, freq="h").astype("str")
        labels = [f"Station {n}" for n in range(20)], ["NO2", "O3", "PM10", "PM2.5", "SO2"], times
        index = pd.MultiIndex.from_product(labels, names=["station", "variable", "time"])
        values = np.random.default_rng(0).lognormal(3, 0.7, len(index)).round(1)
        pd.DataFrame({"value": values}, index).to_csv(path)
        for reader in ("aqdr", "pandas"):
            runs = [subprocess.check_output([PYTHON, "-c", _TIMED, path, reader]) for _ in range(5)]
            costs[years, reader] = np.median(list(map(json.loads, runs)), axis=0)
    print(pd.DataFrame(costs, ["seconds", "MB added"]).round(2).to_string())

"""`auto` as it was at commit 6929539, run in a process of its own. Its results are cached."""

import hashlib
import subprocess
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import pandas as pd

from aqdr_tasks.core.filled import Estimates
from aqdr_tasks.core.panel import Panel

COMMIT = "6929539"
REPOSITORY = Path(__file__).parents[2]
CACHE = REPOSITORY / ".benchmark-cache"
_FILL = """
import sys, pandas, aqdr_tasks
table = pandas.read_pickle(sys.argv[1])
aqdr_tasks.fill(table, limits=False).to_pickle(sys.argv[1])
"""


def estimate(panel: Panel) -> Estimates:
    saved = CACHE / f"{hashlib.sha256(panel.values.tobytes()).hexdigest()[:20]}.npy"
    if not saved.exists():
        np.save(saved, _fill(panel))
    lower, value, upper = np.load(saved).astype(float)
    return Estimates(value, lower, upper, np.zeros(value.shape, np.int8), ("released",))


def _fill(panel: Panel) -> np.ndarray:
    if not (code := CACHE / COMMIT).exists():
        code.mkdir(parents=True)
        archive = subprocess.check_output(["git", "archive", COMMIT, "aqdr_tasks"], cwd=REPOSITORY)
        subprocess.run(["tar", "-x"], input=archive, cwd=code, check=True)
    series = pd.MultiIndex.from_tuples(panel.series, names=["station", "variable"])
    wide = pd.DataFrame(panel.values, pd.DatetimeIndex(panel.times, name="time"), series)
    with NamedTemporaryFile() as file:
        wide.unstack().rename("value").reset_index().to_pickle(file.name)
        subprocess.run([sys.executable, "-c", _FILL, file.name], cwd=code, check=True)
        band = pd.read_pickle(file.name)[["lower", "value", "upper"]].to_numpy(np.float32)
    return band.reshape(len(series), -1, 3).T

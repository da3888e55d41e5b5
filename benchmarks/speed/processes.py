"""Wall time and peak memory of whole processes."""

import os
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

BIN = Path(sys.executable).parent
PYTHON, AQDR, AIRFLOW = sys.executable, BIN / "aqdr", BIN / "airflow"
BARE_IMPORT = (PYTHON, "-c", "import pandas, pyarrow.parquet, scipy.linalg")

# A child inherits its parent's peak memory, so a small process stands between us and it.
_LAUNCHER = """
import os, sys, time
out_to_err = [(os.POSIX_SPAWN_DUP2, 2, 1)]
started = time.perf_counter()
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=out_to_err)
_, status, usage = os.wait4(pid, 0)
print(time.perf_counter() - started, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def measure(*command: object, exits: tuple[int, ...] = (0,), **environment: str) -> Cost:
    launched = subprocess.run(
        [PYTHON, "-S", "-c", _LAUNCHER, *map(str, command)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=True,
    )
    seconds, megabytes, code = launched.stdout.split()
    if int(code) not in exits:
        raise SystemExit(f"{command} exited {code}:\n{launched.stderr[-2000:]}")
    return Cost(float(seconds), float(megabytes))


def typical(costs: list[Cost]) -> Cost:
    """The median time and the highest memory."""
    return Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))


def show(name: str, cost: Cost, beside: Cost | None = None, yardstick: str = "") -> None:
    ratio = f"{cost.seconds / beside.seconds:7.2f} × {yardstick}" if beside else ""
    print(f"{name:<52}{cost.seconds:8.2f} s{cost.megabytes:6.0f} MB{ratio}", flush=True)

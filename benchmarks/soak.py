"""Hourly cycles for a simulated season, with outages, bad documents, kills and late validated data.

The store must end with the rows of one clean backfill, and no routine run may change a settled
row. Usage: python -m benchmarks.soak [--days 90]
"""

import argparse
import logging
import multiprocessing
import os
import random
import resource
import time
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from aqdr_tasks.config.settings import Settings, load_settings
from aqdr_tasks.core.errors import AqdrError
from aqdr_tasks.core.version import SIMULATED_MARK
from aqdr_tasks.hongkong.clock import HKT, HOUR
from aqdr_tasks.hongkong.stations import POLLUTANT_SERIES
from aqdr_tasks.pipeline.ingest.backfill import backfill
from aqdr_tasks.pipeline.ingest.imports import import_files
from aqdr_tasks.pipeline.run import run
from aqdr_tasks.simulator import Network, serve
from aqdr_tasks.store import open_store
from aqdr_tasks.store.published import TABLES

START = datetime(2026, 5, 27, 0, 20, tzinfo=HKT)
VALIDATED_DAYS = date(2026, 6, 1), date(2026, 6, 30)
KILL_CHANCE, FAULT_CHANCE = 0.03, 0.02  # in an hour
FAULTS = ("500", "html", "truncated", "empty", "frozen")
FAULT_HOURS = (1, 1, 2, 6, 30)

_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    [
        "aqdr_tasks.pipeline.run",
        "aqdr_tasks.impute.autoregression.method",
        "pandas",
        "pyarrow.dataset",
    ]
)


def _cycle(settings: Settings, now: datetime, costs: multiprocessing.SimpleQueue) -> None:
    logging.disable()
    with suppress(AqdrError):  # a feed is down
        run(settings, now)
    costs.put((time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024))


def settled_rows(settings: Settings) -> dict[str, np.ndarray]:
    """A hash of each settled row, by table."""
    published, hashes = open_store(settings).published, {}
    for table in ("hourly", "daily", "aqhi"):
        months = [published.read(table, month) for month in published.months(table)]
        if months:
            rows = (
                pa.concat_tables(months)
                .filter(pc.field("settled"))
                .to_pandas(types_mapper=pd.ArrowDtype)
            )
            hashes[table] = pd.util.hash_pandas_object(
                rows.astype({"date": "int32[pyarrow]"}), index=False
            ).to_numpy()
    return hashes


def validated_table(network: Network, path: Path) -> Path:
    """A month's readings, corrected by a few percent and with some withdrawn."""
    series = pd.MultiIndex.from_tuples(POLLUTANT_SERIES, names=["station", "variable"])
    wide = pd.DataFrame(network.pollutants(), pd.Index(network.hours + HOUR, name="time"), series)
    days = network.hours.astype("M8[D]")
    wide = wide[(days >= VALIDATED_DAYS[0]) & (days <= VALIDATED_DAYS[1])].dropna(axis=1, how="all")
    wide = (1.03 * wide).round(1).mask(np.random.default_rng(0).random(wide.shape) < 0.01)
    rows = wide.unstack().rename("value").reset_index()
    path.write_bytes(SIMULATED_MARK + b"\n" + rows.to_csv(index=False).encode())
    return path


def soak(folder: Path, days: int, every: int, method: str, seed: int) -> None:
    end = START + timedelta(days)
    network, chance = Network(START.date(), end.date(), seed), random.Random(seed)
    upload, costs, queue = (
        validated_table(network, folder / "validated.csv"),
        [],
        _processes.SimpleQueue(),
    )
    tally: Counter[str] = Counter()
    with serve(network, START) as server:
        settings = load_settings(
            data_dir=str(folder / "soaked"), method=method, retries=0, **server.settings
        )
        healed_at, settled = START, {}
        for hour in range(0, 24 * days + 1, every):
            server.now = now = START + timedelta(hours=hour)
            is_calm = end - now < timedelta(3)  # the last days leave time for repairs
            if now >= healed_at:
                server.heal()
                if not is_calm and chance.random() < every * FAULT_CHANCE:
                    server.fail(
                        chance.choice(["epd", "epd", "hko", "archive"]), chance.choice(FAULTS)
                    )
                    healed_at = now + timedelta(hours=chance.choice(FAULT_HOURS))
                    tally["faults"] += 1
            process = _processes.Process(target=_cycle, args=(settings, now, queue))
            process.start()
            if not is_calm and chance.random() < KILL_CHANCE:
                process.join(chance.uniform(0, 0.5))
                process.kill()
            process.join()
            assert process.exitcode in (0, -9), f"the run of {now} crashed"
            tally["kills"] += process.exitcode == -9
            while not queue.empty():
                costs.append((now.replace(tzinfo=None), *queue.get()))

            if hour % 24 == 0:
                earlier, settled = settled, settled_rows(settings)
                changed = sum(
                    (~pd.Index(rows).isin(settled[table])).sum() for table, rows in earlier.items()
                )
                tally["settled rows changed"] += int(changed)
                print(f"{now:%Y-%m-%d}: {dict(tally)}", flush=True)
            if hour == 24 * (5 * days // 6):
                import_files(settings, [upload], now, validated=True)
                settled = {}  # an import is not routine

        clean = settings.model_copy(update={"data_dir": str(folder / "clean")})
        backfill(clean, START.date(), end.date(), end)
        import_files(clean, [upload], end, validated=True)
        run(clean, end)

    table = pd.DataFrame(costs, columns=["time", "CPU seconds", "MB"])
    print(table.resample("10D", on="time").agg(["median", "max"]).round(2).to_string())
    ours, theirs = (open_store(one).published for one in (settings, clean))
    differing = [
        f"{name} {month}"
        for name in TABLES
        for month in {*ours.months(name), *theirs.months(name)}
        if not ours.read(name, month).equals(theirs.read(name, month))
    ]
    assert not differing, f"these differ from a clean backfill's: {sorted(differing)}"
    assert not tally["settled rows changed"], "a routine run changed a settled row"
    print(f"{24 * days // every + 1:,} cycles ended with the rows of a clean backfill.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=90, help="at least 45")
    parser.add_argument("--every", type=int, default=1, help="hours; a divisor of 12")
    parser.add_argument("--method", default="auto")
    parser.add_argument("--seed", type=int, default=1)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.disable()
    with TemporaryDirectory() as scratch:
        soak(Path(scratch), **vars(parser.parse_args()))

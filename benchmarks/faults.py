"""Kill and race the writers, and compare their tables with those of an undisturbed run.

A backfill, an hourly cycle and an import work on simulated feeds, while a reader checks every row
that it can see. Usage: python -m benchmarks.faults [--kills 200] [--races 50]
"""

import argparse
import logging
import multiprocessing
import random
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa

from aqdr_tasks.config.settings import Settings, load_settings
from aqdr_tasks.hongkong.clock import HKT, to_utc
from aqdr_tasks.hongkong.stations import POLLUTANT_SERIES
from aqdr_tasks.pipeline.ingest.backfill import backfill
from aqdr_tasks.pipeline.ingest.imports import import_files
from aqdr_tasks.pipeline.run import run
from aqdr_tasks.simulator import Network, serve
from aqdr_tasks.store import open_store
from aqdr_tasks.store.published import TABLES

NOW = datetime(2026, 9, 2, 12, 35, tzinfo=HKT)
VALIDATED_VALUE = 77.0
KEY = ["station", "pollutant", "hour_start"]

Writer = Callable[[Settings], object]

# Forked with the package loaded, so that kills land in the work and not in imports.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload([step.__module__ for step in (backfill, run, import_files)])


@dataclass(frozen=True)
class Tally:
    kills: int
    races: int
    reads: int


class Trial:
    """Each round starts from an empty data directory below `base.data_dir`."""

    def __init__(self, base: Settings, network: Network, upload: Path, seed: int) -> None:
        self._base = base
        self._random = random.Random(seed)
        self._rounds = self.reads = 0
        self._truth = _truth(network)
        self._writers: list[Writer] = [
            partial(backfill, first_day=network.first_day, last_day=NOW.date(), now=NOW),
            partial(run, now=NOW),
            partial(import_files, paths=[upload], now=NOW, validated=True),
        ]
        calm = self._fresh()
        self._seconds = [self._timed(writer, calm) for writer in self._writers]
        self._expected = _tables(calm)

    def kill_round(self, most: int) -> int:
        """Kill each writer up to twice before letting it finish, and count the kills that land."""
        kills = 0
        with self._round() as settings:
            for index in self._random.sample(range(len(self._writers)), len(self._writers)):
                for _ in range(min(2, most - kills)):
                    process = _start(self._writers[index], settings)
                    process.join(self._random.uniform(0, self._seconds[index]))
                    process.kill()
                    process.join()
                    assert process.exitcode in (0, -9), "a writer failed after a kill"
                    kills += process.exitcode == -9
                self._timed(self._writers[index], settings)
        return kills

    def race_round(self) -> None:
        """All writers at once, and a second hourly cycle. Nothing tidies up after them."""
        with self._round() as settings:
            racers = []
            for writer in self._random.sample([*self._writers, self._writers[1]], 4):
                racers.append(_start(writer, settings))
                time.sleep(self._random.uniform(0, max(self._seconds) / 3))
            for racer in racers:
                racer.join()
            assert [racer.exitcode for racer in racers] == [0] * 4, "a racing writer failed"

    def _fresh(self) -> Settings:
        self._rounds += 1
        return self._base.model_copy(update={"data_dir": f"{self._base.data_dir}/{self._rounds}"})

    def _timed(self, writer: Writer, settings: Settings) -> float:
        process = _start(writer, settings)
        started = time.monotonic()
        process.join()
        assert process.exitcode == 0, "an undisturbed writer failed"
        return time.monotonic() - started

    @contextmanager
    def _round(self) -> Iterator[Settings]:
        settings, done = self._fresh(), threading.Event()
        with ThreadPoolExecutor(1) as pool:
            reader = pool.submit(self._read_until, done, settings)
            try:
                yield settings
            finally:
                done.set()
            reader.result()
        for name, table in _tables(settings).items():
            assert table.equals(self._expected[name]), f"{name} differs in {settings.data_dir}"

    def _read_until(self, done: threading.Event, settings: Settings) -> None:
        published = open_store(settings).published
        seen: dict[np.datetime64, tuple[int, int]] = {}
        while not done.wait(0.1):
            for month in published.months("hourly"):
                rows = published.read("hourly", month).to_pandas()
                self._check_rows(rows)
                progress = int((rows.status == "measured").sum()), int(rows.validated.sum())
                went_back = any(np.less(progress, seen.get(month, (0, 0))))
                assert not went_back, "older rows replaced newer ones"
                seen[month] = progress
                self.reads += 1

    def _check_rows(self, rows: pd.DataFrame) -> None:
        assert not rows.duplicated(KEY).any(), "a row appears twice"
        assert (rows.value.isna() == (rows.status == "missing")).all(), "a status is wrong"
        assert (rows.value[rows.validated] == VALIDATED_VALUE).all(), "a validated value is wrong"
        # The feed may still revise a document's newest hour; any other must be the truth.
        fed = rows[(rows.status == "measured") & ~rows.validated].merge(self._truth, "left", KEY)
        wrong = fed.hour_start[fed.value != fed.truth]
        assert wrong.nunique() <= 2, "a measurement is wrong"


def disturb(
    data_dir: str, kills: int, races: int, days: int, method: str = "statespace", seed: int = 0
) -> Tally:
    """Raises AssertionError at the first wrong row or table."""
    network = Network(date.fromordinal(NOW.toordinal() - days), NOW.date(), seed)
    with serve(network, NOW) as server, TemporaryDirectory() as scratch:
        base = load_settings(data_dir=data_dir, method=method, **server.settings)
        trial = Trial(base, network, _validated_upload(Path(scratch)), seed)
        landed = 0
        while landed < kills:
            landed += trial.kill_round(kills - landed)
        for _ in range(races):
            trial.race_round()
    return Tally(landed, races, trial.reads)


def _validated_upload(folder: Path) -> Path:
    """Two days of one monitor, across the end of the month."""
    hours = pd.date_range("2026-08-31 01:00", periods=48, freq="h")
    lines = [f"{hour},Mong Kok,NO2,{VALIDATED_VALUE}" for hour in hours]
    path = folder / "validated.csv"
    path.write_text("\n".join(["aqdr simulated data", "time,station,variable,value", *lines]))
    return path


def _truth(network: Network) -> pd.DataFrame:
    hours = pd.DatetimeIndex(to_utc(network.hours), tz="UTC", name="hour_start")
    series = pd.MultiIndex.from_tuples(POLLUTANT_SERIES, names=KEY[:2])
    wide = pd.DataFrame(network.pollutants(), hours, series)
    return wide.stack(KEY[:2]).rename("truth").reset_index()


def _tables(settings: Settings) -> dict[str, pa.Table]:
    published = open_store(settings).published
    return {
        table: pa.concat_tables(published.read(table, month) for month in published.months(table))
        for table in TABLES
    }


def _start(writer: Writer, settings: Settings) -> multiprocessing.process.BaseProcess:
    process = _processes.Process(target=_write_quietly, args=(writer, settings))
    process.start()
    return process


def _write_quietly(writer: Writer, settings: Settings) -> None:
    logging.disable()
    writer(settings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--races", type=int, default=50)
    parser.add_argument("--days", type=int, default=3, help="with 16, a model is cached too")
    parser.add_argument("--method", default="statespace")
    parser.add_argument("--seed", type=int, default=1)
    with TemporaryDirectory() as folder:
        tally = disturb(folder, **vars(parser.parse_args()))
    print(
        f"{tally.kills} kills and {tally.races} races ended with the undisturbed tables; "
        f"{tally.reads:,} reads meanwhile saw no wrong row."
    )

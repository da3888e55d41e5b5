"""Backfills: one year against IterativeImputer, ten years against one, and taking in bundles."""

import csv
import io
import subprocess
import time
import zipfile
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from lxml import etree

from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.hongkong.documents import Document, Source
from aqdr_tasks.pipeline.ingest import intake
from aqdr_tasks.pipeline.publish.history import stored_panel
from aqdr_tasks.simulator import Network, month_bundles
from aqdr_tasks.store import open_store
from benchmarks.speed.processes import AQDR, Cost, measure
from benchmarks.speed.stores import SEED, stock

LAST_DAY = date(2026, 9, 28)
STOP = np.datetime64("2026-09-28T06:00")
PEER_PYTHON = Path(__file__).parents[2] / ".venv-bench/bin/python"
PEER_PATIENCE = 5  # times our own time, after which the peer is stopped
_PEER = """
import sys, time, numpy
from sklearn.experimental import enable_iterative_imputer
from sklearn.impute import IterativeImputer
matrix = numpy.load(sys.argv[1])
scaled = (matrix - numpy.nanmean(matrix, 0)) / numpy.nanstd(matrix, 0)
started = time.perf_counter()
IterativeImputer(random_state=0).fit_transform(scaled)
print(time.perf_counter() - started)
"""


def publish_years(folder: Path, years: int) -> Cost:
    """Stock a data directory with so many years, and time recovering and publishing them."""
    first = LAST_DAY.replace(year=LAST_DAY.year - years)
    stock(folder, first, STOP)
    span = ("--start", first, "--end", LAST_DAY)
    return measure(AQDR, "backfill", "--offline", *span, "--data-dir", folder)


def time_peer(folder: Path, ours: Cost) -> None:
    matrix = stored_panel(load_settings(data_dir=str(folder))).values
    np.save(folder / "matrix.npy", matrix)
    command = [PEER_PYTHON, "-W", "ignore", "-c", _PEER, folder / "matrix.npy"]
    patience = PEER_PATIENCE * ours.seconds
    name = f"IterativeImputer on {len(matrix):,} × {matrix.shape[1]}"
    try:
        peer = subprocess.run(command, capture_output=True, check=True, timeout=patience)
    except subprocess.TimeoutExpired:
        bound = 1 / PEER_PATIENCE
        print(f"{name}: unfinished at {patience:.0f} s; ours is under {bound} ×")
    else:
        seconds = float(peer.stdout)
        print(f"{name}: {seconds:.0f} s; ours is {ours.seconds / seconds:.2f} ×")


def time_bundles() -> None:
    network = Network(date(2026, 7, 1), date(2026, 9, 30), SEED)
    bundles = list(month_bundles(network, np.datetime64("2026-08")).values())
    pairs = [(_seconds(_take_in, bundles), _seconds(_only_parse, bundles)) for _ in range(5)]
    ours, floor = np.median(pairs, axis=0)
    print(
        f"Taking in a month's bundles: {ours:.2f} s; only unzipping and parsing them: "
        f"{floor:.2f} s; {ours / floor:.2f} ×"
    )


def _seconds(work, bundles: list[bytes]) -> float:
    started = time.perf_counter()
    work(bundles)
    return time.perf_counter() - started


def _take_in(bundles: list[bytes]) -> None:
    with TemporaryDirectory() as folder:
        store = open_store(load_settings(data_dir=folder))
        for number, body in enumerate(bundles):
            document = Document(Source.ARCHIVE, f"{number}.zip", body, STOP, is_simulated=True)
            intake.receive(store, document)
            intake.absorb(store, [(document, intake.parse_leniently(document))])


def _only_parse(bundles: list[bytes]) -> None:
    """Get the text of every cell with zipfile, lxml and csv; convert and keep nothing."""
    for body in bundles:
        with zipfile.ZipFile(io.BytesIO(body)) as bundle:
            for member in bundle.infolist():
                if member.filename.endswith(".csv"):
                    list(csv.reader(bundle.read(member).decode().splitlines()))
                elif member.filename.endswith(".xml"):
                    root = etree.fromstring(bundle.read(member), etree.XMLParser(recover=True))
                    [[(cell.tag, cell.text) for cell in record] for record in root]

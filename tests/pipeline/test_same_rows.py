"""Every route gives the same rows, over a month's end."""

import shutil
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from aqdr_tasks.pipeline.ingest.backfill import backfill
from aqdr_tasks.pipeline.ingest.imports import import_files
from aqdr_tasks.pipeline.run import run
from tests.support import HOUR, assert_same_tables, files_under, hkt, published, simulated

DAY = timedelta(1)

FIRST, LAST = date(2026, 8, 19), date(2026, 9, 4)
NOW = hkt("2026-09-06T12:35")


def elsewhere(settings, folder):
    return settings.model_copy(update={"data_dir": str(folder)})


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    with simulated(FIRST, LAST, NOW, folder, "auto") as (server, settings):
        backfill(settings, FIRST, LAST, NOW)
        yield server, settings


def test_live_runs_settle_on_the_backfill_s_rows_and_then_leave_them(world, tmp_path):
    server, reference = world
    settings = elsewhere(reference, tmp_path)
    random = np.random.default_rng(0)
    server.now, settled = hkt(f"{FIRST}T00:15"), None
    while server.now < NOW:
        server.now = min(NOW, server.now + HOUR * int(random.integers(12, 23)))
        run(settings, server.now)
        rows = published(settings)
        if settled is not None:
            assert len(settled.merge(rows)) == len(settled)
        settled = rows[rows.settled]
    assert len(settled) > 30_000
    pd.testing.assert_frame_equal(settled, published(reference).query("settled"), check_exact=True)


def test_a_month_s_bundle_brings_no_day_from_before_the_first_run(tmp_path):
    start = hkt("2026-08-27T12:20")
    with simulated(date(2026, 8, 22), LAST, start, tmp_path) as (server, settings):
        for days in range(5):
            server.now = start + days * DAY
            run(settings, server.now)
        before = published(settings).query("settled")
        server.now = hkt("2026-09-01T12:20")
        run(settings, server.now)
    after = published(settings)
    assert len(before.merge(after)) == len(before) > 0
    assert after.hour_end.min() == before.hour_end.min()
    assert list(tmp_path.glob("raw/archive/2026-08/wind-2026-08-31*"))


@hypothesis_settings(max_examples=2)
@given(st.lists(st.integers(0, 16), min_size=1, max_size=2), st.randoms())
def test_overlapping_backfills_in_any_order(world, cuts, random):
    server, reference = world
    server.now = NOW
    edges = [0, *sorted(cuts), 14, 16]
    spans = [sorted(pair) for pair in pairwise(edges)]
    with TemporaryDirectory() as folder:
        settings = elsewhere(reference, folder)
        for first, last in random.sample(spans, len(spans)):
            backfill(settings, FIRST + first * DAY, FIRST + last * DAY, NOW)
        assert_same_tables(settings, reference)


@hypothesis_settings(max_examples=2)
@given(st.randoms())
def test_bundles_imported_in_any_order(world, random):
    _, reference = world
    bundles = sorted(files_under(f"{reference.data_dir}/raw/archive"))
    random.shuffle(bundles)
    with TemporaryDirectory() as folder:
        settings = elsewhere(reference, f"{folder}/data")
        for number, pack in enumerate(bundles):
            shutil.unpack_archive(pack, f"{folder}/zips/{number % 2}")
        for batch in sorted(Path(folder, "zips").iterdir()):
            import_files(settings, sorted(batch.iterdir()), NOW)
        assert_same_tables(settings, reference)

"""docs/data.md is current, and every block of docs/recipes.md gives the right answer."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from aqdr_tasks.core.filled import Unfilled
from aqdr_tasks.core.flags import Flag
from aqdr_tasks.core.variables import VARIABLES
from aqdr_tasks.hongkong.stations import LOCAL_VARIABLES
from aqdr_tasks.products.aqhi import FORMULAS
from aqdr_tasks.products.cells import Cause
from aqdr_tasks.products.dictionary import with_dictionary
from aqdr_tasks.products.schemas import SCHEMAS
from tests.products.samples import OUTAGE, fortnight, make_store, tidy

REPOSITORY = Path(__file__).parents[2]
DATA_PAGE = (REPOSITORY / "docs/data.md").read_text("utf-8")
BLOCKS = re.findall(r"```\w+\n(.*?)```", (REPOSITORY / "docs/recipes.md").read_text("utf-8"), re.S)
# A new block fails here until it has a name, and a test.
ANNUAL, HIGHEST, CYCLE, UNAIDED, POLARS, EXPORT, OPENAIR, RUBIN, DRAWS, MICE, DAG = BLOCKS


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    make_store(folder)
    return folder


@pytest.fixture
def readings(folder, monkeypatch):
    """What was imported, by variable and station. The store is at ./data."""
    monkeypatch.chdir(folder)
    return fortnight().set_index(["variable", "station", "time"]).value.sort_index()


def run(block):
    names = {}
    exec(block, names)
    return names


def test_the_dictionary_is_current():
    assert with_dictionary(DATA_PAGE) == DATA_PAGE
    assert all(f"columns of {table} -->\n| Column" in DATA_PAGE for table in SCHEMAS)


def test_every_code_and_constant_is_documented():
    for code in (*Cause.__members__, *Unfilled.__members__):
        assert f"| `{code.lower()}` |" in DATA_PAGE
    screening = (REPOSITORY / "docs/screening.md").read_text("utf-8")
    assert all(f"| `{flag.lower()}` |" in screening for flag in Flag.__members__)
    for one in (one for one in VARIABLES if one.low_level):
        local = LOCAL_VARIABLES.get(one.name)
        numbers = (*one.possible, one.low_level, one.flatline_hours, one.spike_margin)
        row = " | ".join([one.name, *(f"{number:,}" for number in numbers)])
        assert f"| {row} | {f'{local.possible[1]:,} ' if local else ''}|" in screening
    for formula in FORMULAS:
        assert " | ".join(f"{limit:.2f}" for limit in formula.limits) in DATA_PAGE
        assert all(str(beta) in DATA_PAGE for beta in formula.betas.values())


def test_every_reader_sees_text_as_plain_strings(readings):
    import polars as pl

    files = "data/published/hourly/*/*.parquet"
    kinds = duckdb.sql(f"SELECT typeof(station), typeof(flags), typeof(date) FROM '{files}'")
    assert kinds.fetchall()[0] == ("VARCHAR", "VARCHAR", "DATE")
    assert pl.read_parquet(files).schema["status"] == pl.String
    assert pd.read_parquet("data/published/hourly").status.dtype == "str"


def test_annual_capture_is_counted_against_the_calendar(tmp_path, monkeypatch):
    april_on = pd.date_range("2025-04-01T01:00+08:00", "2026-01-03T00:00+08:00", freq="h")
    make_store(tmp_path, tidy([30.0, 50.0] * (len(april_on) // 2), april_on))
    monkeypatch.chdir(tmp_path)
    assert duckdb.sql(ANNUAL).fetchall() == [
        ("Central", "NO2", 2025, pytest.approx(275 / 365), 40),
        ("Central", "NO2", 2026, pytest.approx(2 / 365), None),
    ]


def test_the_highest_days_are_those_of_general_stations(readings):
    days = duckdb.sql(HIGHEST).df()
    assert {*days.station} == {"Sha Tin"}
    assert days.mean_filled.is_monotonic_decreasing


def test_rubin_s_rules_agree_with_mice(readings, aqdr):
    assert aqdr(*shlex.split(DRAWS)[1:]).code == 0
    drawn = pd.read_csv("exposure.csv").query("pollutant == 'NO2'")
    drawn["value"] += np.random.default_rng(0).normal(0, 0.1, len(drawn))  # so that draws differ
    drawn.to_csv("exposure.csv", index=False)
    days = drawn.groupby("date").value.mean()
    counts = (1e5 * np.exp(0.02 * days)).round().rename("count").reset_index()
    slope, lower, upper = run(RUBIN)["pooled_risk"](drawn, counts)
    assert 0 < lower < slope < 0.02 < upper + 0.005

    rscript = shutil.which("Rscript")
    if not rscript or subprocess.run([rscript, "-e", "library(mice)"]).returncode:
        pytest.skip("R with mice is not installed")
    counts.to_csv("counts.csv", index=False)
    script = f"{MICE}\ncat(pooled$estimate[2], pooled$std.error[2], fill = TRUE)"
    said = subprocess.run([rscript, "-"], input=script, text=True, capture_output=True, check=True)
    theirs, error = map(float, said.stdout.split()[-2:])
    assert theirs == pytest.approx(slope, rel=1e-4)
    assert 1.96 < (upper - slope) / error < 2.1  # Student's t, with at least 19 degrees of freedom


def test_the_daily_cycle_is_on_hong_kong_s_clock(readings):
    central = readings["NO2"]["Central"]
    assert run(CYCLE)["cycle"].Central[8] == pytest.approx(central[central.index.hour == 9].mean())


def test_pandas_unaided(readings):
    assert run(UNAIDED)["estimates"].hour_end.tolist() == OUTAGE.tolist()


def test_polars(readings):
    ozone = run(POLARS)["ozone"]
    assert ozone["value"].sum() == pytest.approx(readings["O3"].sum())
    assert ozone["temperature_c"].mean() == pytest.approx(28)


def test_the_export_for_openair(readings, aqdr):
    assert aqdr(*shlex.split(EXPORT)[1:]).code == 0
    assert pd.read_csv("air.csv").no2.sum() == pytest.approx(readings["NO2"].sum())


def test_openair_s_days_are_hong_kong_s(readings, aqdr):
    rscript = shutil.which("Rscript")
    if not rscript or subprocess.run([rscript, "-e", "library(openair)"]).returncode:
        pytest.skip("R with openair is not installed")
    aqdr(*shlex.split(EXPORT)[1:])
    script = f"{OPENAIR}\ncat(daily$no2[1], daily$wd[1], fill = TRUE)"
    said = subprocess.run([rscript, "-"], input=script, text=True, capture_output=True, check=True)
    expected = [readings["NO2"]["Central"].head(24).mean(), 90]
    assert [float(word) for word in said.stdout.split()[-2:]] == pytest.approx(expected)


def test_the_dag_waits_for_our_asset_and_reads_the_changed_month(readings, tmp_path):
    if not find_spec("airflow"):
        pytest.skip("Airflow is not installed")
    check = """
from types import SimpleNamespace
from aqdr_wiring.asset import PUBLISHED as OURS
ours = days_of_high_no2()
assert ours.schedule == [OURS]
event = SimpleNamespace(extra={"partitions": ["daily/month=2026-08", "hourly/month=2026-09"]})
print(ours.get_task("count").python_callable({OURS: [event]}))
"""
    (tmp_path / "recipe.py").write_text(DAG + check)
    env = os.environ | {"AIRFLOW_HOME": str(tmp_path), "PYTHONPATH": str(REPOSITORY / "dags")}
    said = subprocess.check_output([sys.executable, tmp_path / "recipe.py"], env=env, text=True)
    assert said.splitlines()[-1] == "{'2026-08': 6}"  # Central's, but for the silent day

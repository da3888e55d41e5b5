from datetime import date, datetime

import duckdb
import numpy as np
import pytest
from typer.testing import CliRunner

from aqdr_tasks.cli import app
from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.pipeline.status import check_status
from aqdr_tasks.simulator import Network
from aqdr_tasks.store import open_store


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "")  # the command sets it; this has it put back


def demo(at, *options):
    call = ["demo", "--at", at, "--method", "linear", *options]
    return CliRunner().invoke(app, call, catch_exceptions=False).stdout


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_demo_publishes_the_simulators_truth_and_can_be_repeated(tmp_path, monkeypatch):
    monkeypatch.setenv("AQDR_DATA_DIR", str(tmp_path / "production"))
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    said = demo("2026-09-24T12:35")
    assert "SIMULATED" in said
    assert "imputed" in said.partition("One gap, filled")[2]
    assert "simulated" in (tmp_path / "demo-report.html").read_text().lower()
    assert not (tmp_path / "production").exists()

    published = files(tmp_path / "demo-data" / "published")
    assert demo("2026-09-24T12:35") == said
    assert files(tmp_path / "demo-data" / "published") == published

    assert "2026-09-10 to 2026-10-01" in demo("2026-10-01T02:15")
    settings = load_settings(data_dir="demo-data")
    status = check_status(settings, datetime(2026, 10, 1, 2, 15))
    assert (status.is_simulated, status.alerts) == (True, [])
    measured = duckdb.execute(
        "SELECT value FROM 'demo-data/published/hourly/*/*.parquet' "
        "WHERE status = 'measured' AND month = '2026-09' ORDER BY value"
    ).fetchnumpy()["value"]
    truth = Network(date(2026, 9, 10), date(2026, 9, 30)).pollutants()
    np.testing.assert_array_equal(measured, np.sort(truth[~np.isnan(truth)]))


def test_a_real_store_is_refused_untouched(tmp_path):
    open_store(load_settings(data_dir="demo-data")).claim(simulated=False)
    before = files(tmp_path)
    with pytest.raises(InputError, match="holds real data"):
        demo("2026-09-24T12:35")
    assert files(tmp_path) == before

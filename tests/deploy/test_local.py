"""`make airflow`, for real: one start of the scheduler, against the simulator."""

import signal
import subprocess
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path

import psutil
import pytest
import requests

from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.hongkong.clock import HKT
from aqdr_tasks.pipeline.run import run
from aqdr_tasks.simulator import Network, serve
from deploy.api import Api
from deploy.credentials import ensure_credentials
from deploy.processes import REPOSITORY, free_port
from deploy.rehearsal import differing_partitions


@pytest.fixture
def feeds(monkeypatch, tmp_path):
    now = datetime.now(HKT)
    with serve(Network(now.date() - timedelta(2), now.date()), now) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("AQDR_DATA_DIR", str(tmp_path / "data"))
        yield server


def launch(home: Path, port: int):
    command = [sys.executable, "-m", "deploy.local", "--home", str(home), "--port", str(port)]
    return psutil.Popen(command, cwd=REPOSITORY, stdout=subprocess.PIPE, text=True)


def first_outcome(api, dag_id):
    for _ in range(240):
        runs = api.call("GET", f"dags/{dag_id}/dagRuns")["dag_runs"]
        if runs and runs[0]["end_date"]:
            return runs[0]["run_type"], runs[0]["state"]
        time.sleep(1)
    pytest.fail(f"{dag_id} never finished a run")


def test_a_real_scheduler_publishes_what_the_command_does_on_loopback_alone(feeds, tmp_path):
    port = free_port()
    origin = f"http://127.0.0.1:{port}"
    launcher = launch(tmp_path / "home", port)
    try:
        assert origin in launcher.stdout.readline()
        credentials = ensure_credentials(tmp_path / "home" / "credentials.env")
        api = Api(origin, credentials["AIRFLOW_ADMIN_PASSWORD"])
        assert requests.get(f"{origin}/api/v2/dags").status_code == 401
        assert first_outcome(api, "aqdr_capture") == ("scheduled", "success")
        assert first_outcome(api, "aqdr_recover") == ("scheduled", "success")
        family = launcher.children(recursive=True)
        ids = {process.pid for process in family}
        sockets = [c for c in psutil.net_connections() if c.pid in ids and c.status == "LISTEN"]
        assert {tuple(one.laddr) for one in sockets} == {("127.0.0.1", port)}
    finally:
        launcher.send_signal(signal.SIGINT)
        launcher.communicate()
    assert launcher.returncode == 0
    left = psutil.wait_procs(family, timeout=2)[1]
    assert [one for one in left if one.status() != psutil.STATUS_ZOMBIE] == []

    by_command = load_settings(data_dir=str(tmp_path / "command"))
    assert run(by_command, feeds.now).partitions
    assert differing_partitions(load_settings(), by_command) == []


def test_a_port_in_use_is_refused_before_anything_starts(feeds, tmp_path, capfd):
    launcher = launch(tmp_path / "home", int(feeds.origin.rpartition(":")[2]))
    launcher.communicate()
    assert launcher.returncode == 1
    assert "Choose another with --port" in capfd.readouterr().err
    assert not (tmp_path / "home").exists()

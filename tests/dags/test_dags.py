"""The DAGs, run by Airflow's own task runner against the simulator."""

import json
import os
import subprocess
import sys
from datetime import date, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.hongkong.clock import HKT
from aqdr_tasks.pipeline.ingest.backfill import backfill
from aqdr_tasks.pipeline.run import run
from aqdr_tasks.pipeline.status import AlertKind, check_status
from aqdr_tasks.simulator import Network, serve

ROOT = Path(__file__).parents[2]
NOW = datetime(2026, 9, 3, 12, 21, tzinfo=HKT)
HOUR = timedelta(hours=1)


@pytest.fixture
def feeds(dags, monkeypatch, tmp_path):
    """The simulator. Its clock is the tasks' clock."""
    with serve(Network(date(2026, 8, 29), date(2026, 9, 9)), NOW) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("AQDR_DATA_DIR", str(tmp_path / "airflow"))
        monkeypatch.setenv("AQDR_METHOD", "svt")
        monkeypatch.setattr("aqdr_wiring.steps.clock", lambda: server.now)
        yield server


@pytest.fixture
def trigger(dags, feeds):
    def trigger(name, logical_date=None, **conf):
        result = dags[name].test(logical_date or feeds.now, logical_date, conf)
        tasks = {
            f"{one.task_id}[{one.rendered_map_index}]" if one.map_index >= 0 else one.task_id: one
            for one in result.get_task_instances()
        }
        return SimpleNamespace(
            state=result.state,
            tasks=tasks,
            unsuccessful={name: t.state for name, t in tasks.items() if t.state != "success"},
            announced=asset_events(result),
        )

    yield trigger
    forget_runs()


@pytest.fixture
def notifications(dags, monkeypatch):
    """What a notifier named in the settings is asked to send."""
    from airflow.sdk import BaseNotifier

    sent = []

    class Pager(BaseNotifier):
        template_fields = ("text",)

        def __init__(self, text):
            super().__init__()
            self.text = text

        def notify(self, context):
            sent.append(self.text)

    monkeypatch.setitem(sys.modules, "pagers", SimpleNamespace(Pager=Pager))
    monkeypatch.setenv("AQDR_NOTIFIER", "pagers.Pager")
    template = "[{{ alert_kinds }}] {{ alert_text }}"
    monkeypatch.setenv("AQDR_NOTIFIER_ARGS", json.dumps({"text": template}))
    return sent


def asset_events(dag_run):
    from airflow.models.asset import AssetEvent
    from airflow.utils.session import create_session

    with create_session() as session:
        events = session.query(AssetEvent).filter_by(source_run_id=dag_run.run_id)
        return [event.extra["partitions"] for event in events]


def forget_runs():
    from airflow.models import DagRun, Variable
    from airflow.models.asset import AssetEvent
    from airflow.utils.session import create_session

    with create_session() as session:
        for model in (AssetEvent, DagRun, Variable):
            session.query(model).delete()


def published(folder):
    files = (folder / "published").glob("*/*/data.parquet")
    return {f"{file.parts[-3]}/{file.parts[-2]}": file.read_bytes() for file in files}


def records(folder):
    lines = [line for f in sorted(folder.glob("runs/*")) for line in f.read_text().splitlines()]
    return [json.loads(line) for line in lines]


def live_requests(feeds):
    return [path for path in feeds.requests if path.startswith(("/epd/", "/hko/"))]


def test_parsing_imports_no_numerical_library(tmp_path):
    code = (
        "import sys, aqdr_backfill, aqdr_capture, aqdr_recover\n"
        "heavy = {'aqdr_tasks', 'numpy', 'pandas', 'pyarrow', 'scipy'}\n"
        "sys.exit(sorted(heavy & set(sys.modules)) or None)"
    )
    env = os.environ | {"AIRFLOW_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], cwd=ROOT / "dags", env=env, check=True)


def test_triage_notes_name_every_kind_of_alert(dags):
    assert set(dags) == {"aqdr_backfill", "aqdr_capture", "aqdr_recover"}
    assert all("docs/runbook.md" in dag.doc_md for dag in dags.values())
    assert [kind for kind in AlertKind if f"`{kind}`" not in dags["aqdr_recover"].doc_md] == []


def test_scheduled_and_backfilled_runs_cover_each_hour_once(dags, feeds, monkeypatch):
    """With a bare cron string, Airflow 3 gives intervals of zero length."""
    from airflow.serialization.serialized_objects import DagSerialization
    from aqdr_wiring import window

    scheduled = DagSerialization.from_dict(DagSerialization.to_dict(dags["aqdr_recover"]))
    found = []
    for info in scheduled.iter_dagrun_infos_between(NOW - 14.5 * HOUR, NOW - HOUR):
        assert info.data_interval.end - info.data_interval.start == HOUR
        context = {"data_interval_end": info.data_interval.end}
        monkeypatch.setattr(window, "get_current_context", context.copy)
        found.append(window.current_window())
    assert [one.hour_start.hour for one in found] == [22, 23, *range(12)]
    assert [one.day.day for one in found] == [2, 2] + [3] * 12
    assert [one.is_live for one in found] == [False] * 13 + [True]


def test_capture_and_recover_publish_what_the_command_does(trigger, feeds, tmp_path):
    captured, recovered = trigger("aqdr_capture"), trigger("aqdr_recover", logical_date=NOW)
    assert captured.unsuccessful == recovered.unsuccessful == {}
    run(load_settings(data_dir=str(tmp_path / "command")), NOW)
    assert published(tmp_path / "airflow") == published(tmp_path / "command")
    assert recovered.announced == [
        [f"{table}/month=2026-09" for table in ("aqhi", "daily", "hourly", "weather")]
    ]
    commands = {record["command"].split()[0] for record in records(tmp_path / "airflow")}
    assert commands >= {"aqdr_capture.poll", "aqdr_recover.publish"}

    again = trigger("aqdr_recover")  # with no logical date
    assert again.tasks["collect"].xcom_pull("collect") == "2026-09-03T11:00:00+08:00"
    assert (again.state, again.announced) == ("success", [])


def test_a_past_hour_comes_from_the_archive_and_never_the_live_feeds(trigger, feeds, tmp_path):
    past = datetime(2026, 9, 1, 0, 20, tzinfo=HKT)
    assert trigger("aqdr_capture", past).unsuccessful == {"poll": "skipped"}
    recovered = trigger("aqdr_recover", past)
    assert recovered.unsuccessful == {"repair": "skipped", "check_status": "skipped"}
    assert recovered.tasks["collect"].xcom_pull("collect") == "2026-08-31T23:00:00+08:00"
    assert trigger("aqdr_recover", NOW - 3 * HOUR).state == "success"  # not archived yet
    assert live_requests(feeds) == []
    day = date(2026, 8, 31)
    backfill(load_settings(data_dir=str(tmp_path / "command")), day, day, NOW)
    assert published(tmp_path / "airflow") == published(tmp_path / "command")


def test_the_hourly_run_repairs_missed_polls(trigger, feeds, tmp_path):
    feeds.now = NOW - 24 * HOUR
    trigger("aqdr_capture")
    feeds.now = NOW
    assert trigger("aqdr_recover").state == "success"
    assert any("wind" in path for path in feeds.requests if path.startswith("/storage/"))


def test_hko_down_stops_no_pollutant_and_is_reported(trigger, feeds, notifications, tmp_path):
    feeds.fail("hko", "500")
    assert trigger("aqdr_capture").state == "failed"
    recovered = trigger("aqdr_recover")
    assert recovered.unsuccessful == {"check_status": "failed"}
    assert "hourly/month=2026-09" in recovered.announced[0]
    (text,) = notifications
    assert "unreachable, wind: " in text
    assert ", epd: " not in text


@pytest.mark.parametrize(
    ("fault", "hours_later", "kind"),
    [("500", 1, "unreachable"), ("html", 1, "malformed"), ("frozen", 3, "stale")],
)
def test_a_dead_feed_fails_a_task_and_notifies(
    trigger, feeds, notifications, tmp_path, fault, hours_later, kind
):
    run(load_settings(), NOW)
    feeds.fail("epd", fault)
    feeds.now += hours_later * HOUR
    assert trigger("aqdr_recover").state == "failed"
    (text,) = notifications
    assert text.startswith(f"[{kind}] {kind}, epd: ")
    assert "hourly/month=2026-09" in published(tmp_path / "airflow")


def test_one_station_down_is_routine(trigger, feeds, notifications):
    network = feeds.network
    reporting = (network.pollutants() > 0).reshape(-1, 18, 6).any(axis=-1)
    hour = network.hours[24:][~reporting[24:].all(axis=-1)][0]
    feeds.now = hour.item().replace(minute=21, tzinfo=HKT) + HOUR
    assert (trigger("aqdr_recover").state, notifications) == ("success", [])
    assert check_status(load_settings(), feeds.now).stations_down


def test_a_crash_upstream_notifies_and_holds_nothing_back(
    trigger, notifications, monkeypatch, tmp_path
):
    monkeypatch.setattr("aqdr_tasks.pipeline.ingest.repair.repair_holes", lambda *_: 1 / 0)
    recovered = trigger("aqdr_recover")
    assert recovered.state == "failed"
    assert "hourly/month=2026-09" in recovered.announced[0]
    assert notifications == ["[task_failed] division by zero"]
    assert "ZeroDivisionError" in [record["failure"] for record in records(tmp_path / "airflow")]


def test_a_mistyped_notifier_shows_before_it_is_needed(trigger, monkeypatch):
    monkeypatch.setenv("AQDR_NOTIFIER", "no.such.Notifier")
    assert trigger("aqdr_recover").unsuccessful == {"check_status": "failed"}


def test_backfill_maps_months_and_publishes_what_the_command_does(trigger, feeds, tmp_path):
    result = trigger("aqdr_backfill", start="2026-08-30", end="2026-09-01")
    assert result.unsuccessful == {}
    assert {"fetch_month[2026-08]", "publish_month[2026-09]"} <= set(result.tasks)
    assert live_requests(feeds) == []
    settings = load_settings(data_dir=str(tmp_path / "command"))
    backfill(settings, date(2026, 8, 30), date(2026, 9, 1), NOW)
    assert published(tmp_path / "airflow") == published(tmp_path / "command")
    assert result.announced == [sorted(published(tmp_path / "command"))]


def test_a_month_the_archive_lacks_fails_alone(trigger):
    result = trigger("aqdr_backfill", start="2026-07-30", end="2026-08-30")
    assert result.state == "failed"
    assert [name for name, state in result.unsuccessful.items() if state == "failed"] == [
        "fetch_month[2026-07]"
    ]
    assert "hourly/month=2026-08" in result.announced[0]


@pytest.mark.parametrize("end", ["2026-08-30", "2027-09-01"])
def test_a_reversed_or_future_end_fails_before_any_request(trigger, feeds, end):
    result = trigger("aqdr_backfill", start="2026-09-01", end=end)
    assert (result.state, result.unsuccessful["plan"], feeds.requests) == ("failed", "failed", [])


def test_a_bundle_that_does_not_arrive_fails_collect_and_is_tried_again(
    trigger, feeds, dags, monkeypatch
):
    feeds.fail("storage", "truncated")
    past = datetime(2026, 9, 1, 12, 20, tzinfo=HKT)
    assert trigger("aqdr_recover", past).unsuccessful["collect"] == "failed"
    fetch = dags["aqdr_backfill"].get_task("fetch_month")
    monkeypatch.setitem(fetch.partial_kwargs, "retries", 1)
    monkeypatch.setitem(fetch.partial_kwargs, "retry_delay", timedelta(0))
    feeds.requests.clear()
    trigger("aqdr_backfill", start="2026-09-01", end="2026-09-01")
    downloads = [path for path in feeds.requests if path.startswith("/storage/")]
    assert downloads.count(downloads[0]) == 2


def test_an_event_that_was_not_sent_is_sent_by_the_next_run(trigger, dags, feeds):
    def die(*_):
        raise RuntimeError("killed before the event was sent")

    task = dags["aqdr_recover"].get_task("announce")
    work = task.python_callable
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(task, "python_callable", lambda: die(work()))
        assert trigger("aqdr_recover").announced == []
    feeds.now += timedelta(minutes=1)
    assert "hourly/month=2026-09" in trigger("aqdr_recover").announced[0]

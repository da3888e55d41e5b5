"""What must not stop a run that nobody is watching."""

import os
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from aqdr_tasks.pipeline.ingest import intake
from aqdr_tasks.pipeline.ingest.backfill import backfill
from aqdr_tasks.pipeline.ingest.rebuild import rebuild
from aqdr_tasks.pipeline.run import run
from aqdr_tasks.pipeline.status import check_status
from aqdr_tasks.store import open_store
from aqdr_tasks.store.folder import Folder
from tests.support import hkt, published, simulated

NOW = hkt("2026-09-04T12:20")


@pytest.fixture
def settings(tmp_path):
    with simulated(date(2026, 9, 1), date(2026, 9, 5), NOW, tmp_path) as (_, settings):
        yield settings


def test_a_bundle_that_crashes_a_parser_is_set_aside_and_replayed_later(settings, monkeypatch):
    def parse(document, real=intake.parse_document):
        return 1 / 0 if "epd-2026-09-01" in document.name else real(document)

    with monkeypatch.context() as patch:
        patch.setattr(intake, "parse_document", parse)
        backfill(settings, date(2026, 9, 1), date(2026, 9, 2), NOW)
        assert run(settings, NOW).partitions
    assert open_store(settings).raw.waiting() == {}
    (alert,) = [one for one in check_status(settings, NOW).alerts if one.kind == "damaged"]
    assert "epd-2026-09-01" in alert.message
    measured = (published(settings).status == "measured").sum()
    rebuild(settings)
    assert (published(settings).status == "measured").sum() >= measured


@pytest.mark.parametrize("name", ["feeds", "months"])
@pytest.mark.parametrize(
    "text",
    [
        "[1]",
        "7",
        '{"epd": 3, "2026-09": []}',
        '{"epd": {"newest": "soon"}, "2026-09": {"notes": 1}}',
    ],
)
def test_wrongly_shaped_state_is_started_afresh(settings, tmp_path, caplog, name, text):
    run(settings, NOW)
    (tmp_path / f"state/{name}.json").write_text(text)
    check_status(settings, NOW)
    run(settings, NOW)
    assert "starting it afresh" in caplog.text
    assert check_status(settings, NOW).alerts == []


def test_a_file_manager_s_files_are_not_ours(settings, tmp_path):
    run(settings, NOW)
    for folder in [path for path in tmp_path.rglob("*") if path.is_dir()]:
        for name in (".DS_Store", "._a.zip", "Thumbs.db"):
            (folder / name).write_bytes(b"\0Bud1")
    run(settings, NOW)
    rebuild(settings)
    assert check_status(settings, NOW).alerts == []


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="it names files through /proc")
def test_a_rename_and_its_new_folders_reach_the_disk(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(
        os, "fsync", lambda fd: synced.append(Path(f"/proc/self/fd/{fd}").resolve())
    )
    Folder(tmp_path).put("a/b/c", b"")
    assert synced[1:] == [tmp_path / "a/b", tmp_path / "a", tmp_path]


def test_a_write_waits_for_a_reader_on_windows(tmp_path, monkeypatch):
    refusals, real = [PermissionError()] * 2, Path.replace
    refusals[0].winerror = 32

    def replace(*paths):
        if refusals:
            raise refusals.pop()
        real(*paths)

    monkeypatch.setattr(Path, "replace", replace)
    Folder(tmp_path).put("a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"


def test_any_heading_can_be_printed_in_any_terminal(tmp_path):
    rows = (f"2024-01-01 {hour:02}:00,{hour},{hour % 5},word" for hour in range(24))
    text = "\n".join(["time,NO2 (µg/m³),\x1b[2Jx,\x1b]0;y\x07", *rows])
    (tmp_path / "in.csv").write_text(text, "utf-8")
    for options, code in (([], 0), (["--column", "absent"], 2)):
        command = [Path(sys.executable).with_name("aqdr"), "summary", tmp_path / "in.csv", *options]
        said = subprocess.run(
            command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp950"}
        )
        assert said.returncode == code
        assert b"\x1b" not in said.stdout + said.stderr
        assert rb"\x1b" in said.stderr


def test_rows_beside_a_hole_settle_only_once_it_is_repaired(tmp_path):
    with simulated(date(2026, 9, 1), date(2026, 9, 9), NOW, tmp_path) as (server, settings):
        server.fail("archive", "500")
        for day in (2, 4, 5, 6, 7, 8):
            server.now = NOW.replace(day=day)
            run(settings, server.now)
        assert not published(settings).settled.any()
        server.heal()
        run(settings, server.now)
    rows = published(settings)
    assert rows.date[rows.settled].max() == date(2026, 9, 5)


def test_an_hour_that_was_heard_only_before_its_revision_is_repaired(tmp_path):
    with simulated(date(2026, 9, 1), date(2026, 9, 9), NOW, tmp_path) as (server, settings):
        for day in (2, 3, 4, 5):
            server.now = NOW.replace(day=day)
            run(settings, server.now)
    rows = published(settings).query("status == 'measured'")
    truth = server.network.pollutants()[24 : 4 * 24]
    assert sorted(rows.value[rows.date.between(date(2026, 9, 2), date(2026, 9, 4))]) == sorted(
        truth[truth == truth]
    )

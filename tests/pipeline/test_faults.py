"""Kills, races, a full disk and damaged files."""

import errno
import os
import shutil
from datetime import date
from pathlib import Path

import pytest

from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.core.errors import DamagedError, StoreError
from aqdr_tasks.hongkong.sources import epd, parsing
from aqdr_tasks.pipeline.ingest.capture import capture
from aqdr_tasks.pipeline.ingest.imports import import_files
from aqdr_tasks.pipeline.ingest.intake import finish_intake
from aqdr_tasks.pipeline.ingest.rebuild import rebuild
from aqdr_tasks.pipeline.publish import months
from aqdr_tasks.pipeline.publish.publisher import publish
from aqdr_tasks.pipeline.run import run
from aqdr_tasks.pipeline.status import check_status
from aqdr_tasks.store.raw import Raw
from benchmarks.faults import disturb
from tests.support import (
    HOUR,
    assert_same_tables,
    epd_day,
    files_under,
    hko_csv,
    hkt,
    published,
    row_at,
)

NOON = hkt("2026-09-01T12:00")  # its document straddles two months
XML = "24pc_Eng.xml"


@pytest.fixture
def store_at(tmp_path, feeds):
    """Settings for a store that has run once."""

    def make(name):
        settings = load_settings(data_dir=str(tmp_path / name), method="linear")
        feeds.files[XML] = epd_day(NOON, {("Central", NOON - 3 * HOUR): "-"})
        run(settings, NOON)
        return settings

    return make


def test_kills_and_races_end_with_the_undisturbed_tables(any_data_dir):
    tally = disturb(any_data_dir, kills=4, races=1, days=2, method="linear")
    assert tally.reads > 0


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_the_disk_failing_at_any_write_loses_nothing(store_at, feeds, monkeypatch, code):
    calm, later = store_at("calm"), NOON + HOUR
    start = Path(store_at("start").data_dir)
    feeds.files[XML] = epd_day(later, {("Central", NOON - 20 * HOUR): "1.5"})
    writes = []
    monkeypatch.setattr(os, "fsync", writes.append)
    run(calm, later)

    for allowed in range(code == errno.EROFS, len(writes) - 1, 2):
        copy = shutil.copytree(start, start.with_name(str(allowed)))
        settings = calm.model_copy(update={"data_dir": str(copy)})
        budget = iter(range(allowed))

        def fail_when_spent(_, budget=budget):
            if next(budget, None) is None:
                raise OSError(code, os.strerror(code))

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fail_when_spent)
            with pytest.raises(StoreError, match=f"Cannot write {copy}.*{os.strerror(code)}"):
                run(settings, later)
        assert not list((copy / ".aqdr/drafts").iterdir())
        assert len(published(settings)) >= 72
        if allowed:  # the document was kept, so the feed is not needed again
            finish_intake(settings)
            publish(settings)
            assert_same_tables(settings, calm)


def test_a_slow_publisher_does_not_undo_a_faster_one(store_at, feeds):
    settings = store_at("data")
    build = months.MonthBuilder.build

    def overtaken(self, month):
        built = build(self, month)
        monkeypatch.undo()
        feeds.files[XML] = epd_day(NOON + HOUR, {("Central", NOON): "1.5"})
        run(settings, NOON + HOUR)
        return built

    monkeypatch = pytest.MonkeyPatch()
    monkeypatch.setattr(months.MonthBuilder, "build", overtaken)
    publish(settings, redo=(date(2026, 9, 1),) * 2)
    assert row_at(published(settings), "Central", NOON).value == 1.5


def test_damage_to_anything_derived_heals_by_itself(store_at):
    settings, calm = store_at("data"), store_at("calm")
    for folder in ("published", "cache", "state"):
        for path in files_under(Path(settings.data_dir, folder)):
            path.write_bytes(path.read_bytes()[:40])
    run(settings, NOON)
    assert_same_tables(settings, calm)


def test_a_damaged_sheet_is_named_and_rebuilt_from_the_raw_store(store_at):
    settings, calm = store_at("data"), store_at("calm")
    Path(settings.data_dir, "observations/pollutants/2026-08.parquet").write_bytes(b"ruined")
    with pytest.raises(DamagedError, match=r"2026-08\.parquet is damaged.*aqdr rebuild"):
        run(settings, NOON)
    assert "damaged" in [alert.kind for alert in check_status(settings, NOON).alerts]
    assert_same_tables(settings, calm)

    rebuild(settings)
    run(settings, NOON)
    assert_same_tables(settings, calm)


def test_old_damage_does_not_hold_back_the_newest_hour(store_at, feeds, tmp_path):
    settings, old = store_at("data"), tmp_path / "old.xml"
    old.write_bytes(epd_day(hkt("2020-05-05T12:00")))
    Path(settings.data_dir, "observations/pollutants/2020-05.parquet").write_bytes(b"ruined")
    with pytest.raises(DamagedError):
        import_files(settings, [old], NOON)
    feeds.files[XML] = epd_day(NOON + HOUR)
    with pytest.raises(DamagedError):
        run(settings, NOON + HOUR)
    assert published(settings).hour_end.max() == NOON + HOUR
    rebuild(settings)
    assert published(settings).hour_end.min() == hkt("2020-05-04T13:00")


def test_a_bug_in_one_parser_stops_no_other_feed(store_at, feeds, monkeypatch):
    feeds.files["latest_10min_wind.csv"] = hko_csv("wind", "202609011200,Kai Tak,East,18,27")
    with monkeypatch.context() as patch:
        patch.setattr(parsing, "parse_hko", lambda *_: 1 / 0)
        settings = store_at("data")
    assert (len(published(settings)), len(published(settings, "weather"))) == (72, 0)
    rebuild(settings)
    assert len(published(settings, "weather")) == 18


def test_the_raw_store_alone_is_enough(store_at):
    settings, calm = store_at("data"), store_at("calm")
    for path in Path(settings.data_dir).iterdir():
        if path.name != "raw":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    rebuild(settings)
    assert_same_tables(settings, calm)


def test_a_rebuild_undoes_a_parser_s_fault(store_at, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(epd, "read_number", lambda text: 500.0)
        patch.setattr(epd, "_read_record", epd._read_record.__wrapped__)  # past its cache
        settings = store_at("data")
    assert set(published(settings).value) == {500}
    rebuild(settings)
    assert_same_tables(settings, store_at("calm"))


def test_a_rebuild_keeps_readings_whose_raw_file_is_damaged(store_at):
    settings = store_at("data")
    Path(settings.data_dir, "raw/live/2026-09-01.zip").write_bytes(b"ruined")
    rebuild(settings)
    assert_same_tables(settings, store_at("calm"))


def test_a_rebuild_keeps_what_is_captured_meanwhile(store_at, feeds):
    settings = store_at("data")
    shelved = Raw.shelved

    def then_capture(raw):
        patch.undo()
        listing = shelved(raw)
        feeds.files[XML] = epd_day(hkt("2026-09-02T12:00"))
        capture(settings, hkt("2026-09-02T12:00"))
        return listing

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Raw, "shelved", then_capture)
        rebuild(settings, prune=True)
    assert len(published(settings)) == 3 * 48


def test_a_restored_copy_keeps_each_month_s_settings(store_at, tmp_path):
    settings = store_at("data")
    copy = shutil.copytree(settings.data_dir, tmp_path / "copy", copy_function=shutil.copyfile)
    shutil.rmtree(copy / "state")
    assert publish(load_settings(data_dir=str(copy), method="svt")).partitions == []


def test_status_finds_damage_that_left_the_file_s_time_alone(store_at):
    settings = store_at("data")
    path = Path(settings.data_dir, "observations/pollutants/2026-09.parquet")
    stamp = path.stat().st_mtime_ns
    path.write_bytes(bytes(path.stat().st_size))
    os.utime(path, ns=(stamp, stamp))
    assert "damaged" in [alert.kind for alert in check_status(settings, NOON).alerts]


def test_a_store_in_a_newer_format_is_left_untouched(store_at, aqdr):
    folder = Path(store_at("data").data_dir)
    (folder / "aqdr.json").write_text('{"format_version": 2, "simulated": false}')
    before = files_under(folder)
    for command in ("run", "rebuild", "status"):
        result = aqdr(command, "--data-dir", folder)
        assert (result.code, "upgrade aqdr" in result.err) == (1, True)
    assert files_under(folder) == before

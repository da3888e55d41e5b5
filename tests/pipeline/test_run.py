"""The hourly cycle, through the command."""

import json

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
from lxml import etree

from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.hongkong.feeds import FEEDS
from aqdr_tasks.impute.autoregression import method
from aqdr_tasks.store import open_store
from tests.support import (
    HOUR,
    epd_day,
    epd_xml,
    files_under,
    hko_csv,
    hkt,
    made_up_no2,
    published,
    row_at,
)

NOON = hkt("2026-09-17T12:00")
XML = "24pc_Eng.xml"


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("AQDR_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def cycle(aqdr, feeds, data):
    """Serve a document, and run 35 minutes after `newest`."""

    def run(document=None, newest=NOON, *options):
        feeds.files[XML] = epd_day(newest) if document is None else document
        for feed in FEEDS[1:]:
            fields = {"wind": "East,18,27", "pressure": "1008.0"}.get(feed.name, "28.0")
            row = f"{newest:%Y%m%d%H%M},Sha Tin,{fields}"
            if not isinstance(feeds.files.get(feed.file_name), int):
                feeds.files[feed.file_name] = hko_csv(feed.name, row)
        return aqdr("run", "--at", (newest + HOUR * 35 / 60).isoformat(), *options)

    return run


def alerts(aqdr, at):
    result = aqdr("status", "--json", "--at", at.isoformat())
    found = [(alert["kind"], alert["subject"]) for alert in json.loads(result.out)["alerts"]]
    assert result.code == int(bool(found))
    return found


def test_the_real_document(aqdr, feeds, data, real_data):
    captures = real_data / "captures"
    feeds.files[XML] = (captures / "epd_24pc_20260917.xml").read_bytes()
    for feed in FEEDS[1:]:
        feeds.files[feed.file_name] = (captures / f"hko_{feed.name}_redated.csv").read_bytes()
    assert aqdr("run", "--at", "2026-09-17T12:35:00+08:00").code == 0

    rows = pd.read_parquet(data / "published/hourly")
    assert rows.status.value_counts().to_dict() == {"measured": 2280, "imputed": 96, "missing": 48}
    measured = rows[rows.status == "measured"].set_index(["station", "hour_end", "pollutant"])
    assert measured.value.to_dict() == {
        (record[0].text, pd.Timestamp(record[1].text), cell.tag): float(cell.text)
        for record in etree.fromstring(feeds.files[XML]).iter("PollutantConcentration")
        for cell in record[2:]
        if cell.text != "-"
    }
    missing = rows[rows.status == "missing"]
    assert set(zip(missing.station, missing.reason, strict=True)) == {
        ("Tuen Mun", "not_reported; no_support")
    }
    assert rows[rows.pollutant == "CO"].station.nunique() == 11


def test_a_gap_is_filled_and_marked_and_a_second_run_changes_nothing(aqdr, cycle, data):
    gap = NOON - 5 * HOUR
    document = epd_day(NOON, {("Central", gap): "-"})
    assert cycle(document).code == 0

    glob = f"{data}/published/hourly/*/*.parquet"
    rows = duckdb.execute("select * from read_parquet(?)", [glob]).df()
    assert rows.status.value_counts().to_dict() == {"measured": 71, "imputed": 1}
    row = row_at(rows, "Central", gap)
    assert row.lower < made_up_no2("Central", gap) < row.upper
    assert row.value == pytest.approx(made_up_no2("Central", gap), abs=3)
    assert (row.reason, row.gap_hours, pd.isna(row.reported)) == ("not_reported", 1, True)
    assert published(load_settings(), "weather").temperature_c.round(9).unique().tolist() == [28]
    metadata = pq.read_schema(data / "published/hourly/month=2026-09/data.parquet").metadata
    assert metadata[b"aqdr.format_version"] == b"1"
    assert json.loads(metadata[b"aqdr.settings"])["method"] == "auto"

    def snapshot():
        return [files_under(data / folder) for folder in ("published", "raw", "observations")]

    before = snapshot()
    assert "Nothing changed" in cycle(document).out
    assert snapshot() == before
    assert alerts(aqdr, NOON + HOUR) == []
    assert len((data / "runs/2026-09-17.jsonl").read_text().splitlines()) == 2


@pytest.mark.parametrize(
    ("answer", "kind", "cause"),
    [
        (b"<html><body>Busy</body></html>", "malformed", "HTML page"),
        (epd_day(NOON + HOUR)[:3000], "malformed", "cut short"),
        (b"", "malformed", "empty"),
        (500, "unreachable", "HTTP 500"),
        (lambda handler: handler.server.closing.wait(), "unreachable", "no answer in time"),
    ],
    ids=["html", "truncated", "empty", "500", "hang"],
)
def test_a_broken_epd_feed_fails_clearly_and_harms_nothing(
    aqdr, cycle, data, monkeypatch, answer, kind, cause
):
    monkeypatch.setenv("AQDR_TIMEOUT_SECONDS", "1")
    cycle()
    before = files_under(data / "published/hourly")
    result = cycle(answer, NOON + HOUR)
    assert result.code == 1
    assert f"The EPD feed is {kind}" in result.err
    assert cause in result.err
    assert files_under(data / "published/hourly") == before
    assert alerts(aqdr, NOON + 2 * HOUR) == [(kind, "epd")]
    if isinstance(answer, bytes):
        raw = open_store(load_settings()).raw
        assert answer in [document.body for key in raw.shelved() for document in raw.read(key)]


def test_with_hko_down_pollutants_still_publish(cycle, feeds, caplog):
    feeds.files |= {feed.file_name: 503 for feed in FEEDS[1:]}
    assert cycle().code == 0
    assert len(published(load_settings())) == 72
    assert "without the newest HKO weather" in caplog.text


def test_a_frozen_feed_shows_in_status(aqdr, cycle):
    cycle()
    assert cycle(epd_day(NOON), NOON + 4 * HOUR).code == 0
    assert alerts(aqdr, NOON + 5 * HOUR) == [("stale", "epd")]
    assert "5.0 hours old" in aqdr("status", "--at", (NOON + 5 * HOUR).isoformat()).out


def test_23_failed_runs_lose_no_measurement(cycle):
    cycle()
    for hour in range(1, 24):
        assert cycle(500, NOON + hour * HOUR).code == 1
    cycle(None, NOON + 24 * HOUR)
    assert published(load_settings()).status.value_counts().to_dict() == {"measured": 3 * 48}


def test_a_longer_outage_leaves_rows_that_say_why(cycle):
    cycle()
    cycle(None, NOON + 34 * HOUR)
    reasons = published(load_settings()).reason.value_counts().to_dict()
    assert reasons == {"not_fetched; no_support": 3 * 10}


def test_an_unknown_station_is_reported_and_a_station_down_is_routine(aqdr, cycle):
    stations = ("Central", "Mong Kok", "Atlantis")
    assert cycle(epd_day(NOON, {("Central", NOON): "-"}, stations)).code == 0
    assert set(published(load_settings()).station) == {"Central", "Mong Kok"}
    assert alerts(aqdr, NOON + HOUR) == [("unknown_station", "epd")]
    assert json.loads(aqdr("status", "--json").out)["stations_down"] == ["Central"]


def test_a_reading_from_the_future_does_not_move_the_newest_hour(cycle):
    ends = (NOON, hkt("2062-09-17T12:00"))
    assert cycle(epd_xml(("Central", end, {"NO2": "9"}) for end in ends)).code == 0
    assert published(load_settings()).hour_end.tolist() == [NOON]


@pytest.mark.parametrize("order", [1, -1])
def test_a_later_document_revises_and_withdraws(aqdr, data, tmp_path, order):
    earlier = epd_day(NOON, {("Central", NOON - HOUR): "-"})
    changes = {("Central", NOON): "1.5", ("Tap Mun", NOON): "-", ("Central", NOON - HOUR): "-"}
    changes |= {("Mong Kok", NOON + hour * HOUR): "-" for hour in range(-22, 2)}
    for number, body in enumerate([earlier, epd_day(NOON + HOUR, changes)][::order]):
        (path := tmp_path / f"{number}.xml").write_bytes(body)
        assert aqdr("import", path).code == 0
    rows = published(load_settings())
    assert row_at(rows, "Central", NOON).value == 1.5
    assert row_at(rows, "Tap Mun", NOON)[["status", "reason"]].tolist() == ["imputed", "withdrawn"]
    assert row_at(rows, "Central", NOON - HOUR).reason == "not_reported"
    assert row_at(rows, "Mong Kok", NOON).value == made_up_no2("Mong Kok", NOON)


def test_a_silence_that_epd_reported_is_epd_s(cycle):
    silent = {
        (station, NOON - hour * HOUR): "-"
        for station in ("Central", "Mong Kok", "Tap Mun")
        for hour in range(5, 12)
    }
    cycle(epd_day(NOON, silent))
    assert set(published(load_settings()).reason.dropna()) == {"not_reported; network_silent"}


def test_a_capture_under_a_clock_that_jumped_outranks_no_correction(aqdr, cycle, feeds):
    feeds.files[XML] = epd_day(NOON, {("Central", NOON): "300"})
    aqdr("run", "--at", "2031-01-01T00:00")
    cycle(epd_day(NOON, {("Central", NOON): "1.5"}))
    assert row_at(published(load_settings()), "Central", NOON).value == 1.5


def test_a_build_date_that_jumped_outranks_no_later_document(cycle):
    cycle(epd_xml([("Central", NOON, {"NO2": "300"})], built=NOON + 20 * HOUR))
    cycle(None, NOON + HOUR)
    assert row_at(published(load_settings()), "Central", NOON).value == made_up_no2("Central", NOON)


def test_a_correction_within_the_hour_wins(aqdr, cycle, feeds):
    cycle()
    feeds.files[XML] = epd_day(NOON, {("Central", NOON): "1.5"})
    feeds.files[FEEDS[1].file_name] = hko_csv("temperature", "202609171200,Sha Tin,20.0")
    aqdr("run", "--at", "2026-09-17T12:45")
    assert row_at(published(load_settings()), "Central", NOON).value == 1.5
    assert published(load_settings(), "weather").temperature_c.tolist() == pytest.approx([20] * 18)


def test_a_lost_weather_poll_is_an_alert_only_if_it_lasts(aqdr, cycle, feeds):
    cycle()
    feeds.files["latest_10min_wind.csv"] = 503
    aqdr("run", "--at", "2026-09-17T12:20")
    assert alerts(aqdr, NOON + HOUR / 3) == []
    assert alerts(aqdr, NOON + HOUR) == [("unreachable", "wind")]


def test_a_rejected_number_is_kept_beside_its_estimate(cycle):
    cycle(epd_day(NOON, {("Central", NOON - HOUR): "88,000.0"}))
    row = row_at(published(load_settings()), "Central", NOON - HOUR)
    assert (row.reported, row.status, row.reason) == (88_000, "imputed", "rejected")
    assert row.value < 100


def test_a_solver_that_fails_holds_nothing_back(aqdr, cycle, monkeypatch):
    def diverge(*_, **__):
        raise FloatingPointError

    document = epd_day(NOON, {("Central", NOON - HOUR): "-"})
    with monkeypatch.context() as patch:
        patch.setattr(method.GroupModel, "fit", diverge)
        assert cycle(document).code == 0
    assert published(load_settings()).method.dropna().tolist() == ["linear"]
    assert alerts(aqdr, NOON + HOUR) == [("solver", "store")]
    cycle(document)
    assert alerts(aqdr, NOON + HOUR) == []


def test_no_secret_reaches_a_message_or_the_store(cycle, feeds, data, monkeypatch, caplog):
    origin = feeds.origin.replace("//", "//me:hunter2@")
    monkeypatch.setenv("AQDR_EPD_URL", f"{origin}/{XML}?key=hunter2")
    said = [cycle(), cycle(500, NOON + HOUR)]
    assert [result.code for result in said] == [0, 1]
    assert "hunter2" not in repr(said) + caplog.text + repr(files_under(data))


@pytest.mark.parametrize(
    "call", [("run", "--at", "noon"), ("run", "--method", "magic"), ("import", "absent.csv")]
)
def test_a_wrong_call_exits_2_and_leaves_nothing(aqdr, data, call):
    result = aqdr(*call)
    assert result.code == 2
    assert call[-1] in result.err
    assert not data.exists()

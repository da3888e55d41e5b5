"""Backfills and repairs, against the simulator's archive."""

import json
from collections import Counter
from datetime import date, timedelta

import numpy as np
import pytest

from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.core.errors import AqdrError, InputError
from aqdr_tasks.hongkong.feeds import EPD
from aqdr_tasks.hongkong.sources.archive import Archive
from aqdr_tasks.hongkong.sources.http import Client
from aqdr_tasks.pipeline.ingest.backfill import backfill, monthly_spans
from aqdr_tasks.pipeline.run import run
from tests.support import epd_day, hkt, published, simulated

DAY = timedelta(1)


def downloads(server):
    return Counter(path for path in server.requests if path.startswith("/storage/"))


def assert_measured_is_the_truth(settings, network):
    rows = published(settings)
    truth = network.pollutants()
    assert sorted(rows.value[rows.status == "measured"]) == sorted(truth[~np.isnan(truth)])


@pytest.mark.parametrize(
    ("first", "last", "now"),
    [
        (date(2026, 8, 30), date(2026, 9, 2), hkt("2026-09-05T09:00")),  # a month, then days
        (date(2022, 6, 13), date(2022, 6, 16), hkt("2026-09-05T09:00")),  # http://, then https://
        (date(2026, 7, 30), date(2026, 7, 31), hkt("2026-09-05T09:00")),  # ends in the next bundle
    ],
)
def test_a_backfill_gets_every_measurement_and_downloads_nothing_twice(tmp_path, first, last, now):
    with simulated(first, last, now, tmp_path) as (server, settings):
        backfill(settings, first, last, now)
        assert_measured_is_the_truth(settings, server.network)
        server.now += 60 * DAY  # by when the days have been bundled as a month
        assert backfill(settings, first, last, server.now).partitions == []
    assert set(downloads(server).values()) == {1}
    assert not [path for path in server.requests if path.startswith(("/epd/", "/hko/"))]


def test_years_without_weather_are_published_and_said_to_be_so(tmp_path, caplog):
    first, last, now = date(2019, 3, 1), date(2019, 3, 2), hkt("2026-09-05T09:00")
    with simulated(first, last, now, tmp_path) as (server, settings):
        backfill(settings, first, last, now)
        assert_measured_is_the_truth(settings, server.network)
    assert "no wind data" in caplog.text
    assert published(settings, "weather").empty


def test_an_empty_listing_is_a_failure(tmp_path):
    now = hkt("2026-09-05T09:00")
    with simulated(date(2026, 9, 1), date(2026, 9, 2), now, tmp_path) as (_, settings):
        with pytest.raises(AqdrError, match="lists no EPD document for 2012-05"):
            backfill(settings, date(2012, 5, 1), date(2012, 5, 3), now)
        with pytest.raises(AqdrError, match="holds no measurement"):
            backfill(settings, date(2012, 5, 1), date(2012, 5, 3), now, offline=True)


@pytest.mark.parametrize("fault", ["500", "html", "truncated"])
def test_a_backfill_carries_on_after_a_failure(tmp_path, fault):
    first, last, now = date(2026, 9, 1), date(2026, 9, 2), hkt("2026-09-05T09:00")
    with simulated(first, last, now, tmp_path) as (server, settings):
        server.fail("storage", fault)
        with pytest.raises(AqdrError, match=r"same command|again later"):
            backfill(settings, first, last, now)
        server.heal()
        backfill(settings, first, last, now)
        assert_measured_is_the_truth(settings, server.network)


def test_a_listed_bundle_that_is_gone_does_not_stop_the_rest(tmp_path, monkeypatch, caplog):
    first, last, now = date(2026, 9, 1), date(2026, 9, 2), hkt("2026-09-05T09:00")
    with simulated(first, last, now, tmp_path) as (server, settings):
        download = server._download

        def without_pressure(folder, period):
            return download("gone" if "pressure" in folder else folder, period)

        monkeypatch.setattr(server, "_download", without_pressure)
        with pytest.raises(AqdrError, match="did not deliver 2026-09/pressure-2026-09-01"):
            backfill(settings, first, last, now)
        assert_measured_is_the_truth(settings, server.network)
    assert "no pressure data" in caplog.text
    assert published(settings, "weather").humidity_pct.notna().all()


def test_new_settings_reopen_only_the_range_asked_for(tmp_path):
    first, last, now = date(2026, 8, 30), date(2026, 9, 2), hkt("2026-09-05T09:00")
    with simulated(first, last, now, tmp_path) as (server, settings):
        backfill(settings, first, last, now)
        server.requests.clear()
        svt = settings.model_copy(update={"method": "svt"})
        changed = backfill(svt, last, last, now, offline=True).partitions
    assert {partition[-7:] for partition in changed} == {"2026-09"}
    assert "svt" in set(published(settings).method)
    assert not server.requests


def test_spans_run_a_day_past_the_end_but_not_past_yesterday():
    now = hkt("2026-09-05T00:10")
    assert monthly_spans(date(2026, 6, 15), date(2026, 6, 30), now) == [
        (date(2026, 6, 15), date(2026, 6, 30)),
        (date(2026, 7, 1), date(2026, 7, 1)),
    ]
    assert monthly_spans(date(2026, 9, 1), date.max, now) == [(date(2026, 9, 1), date(2026, 9, 4))]
    for first, last in [
        ((2026, 9, 5),) * 2,
        ((1026, 1, 1), (2026, 1, 1)),
        ((2026, 2, 1), (2026, 1, 1)),
    ]:
        with pytest.raises(InputError):
            monthly_spans(date(*first), date(*last), now)


def test_a_cut_listing_is_split_and_unbundled_days_are_fetched_by_snapshot(feeds, tmp_path):
    stamps = ["20260901-1211", "20260902-1211", "20260903-1211"]

    def query(handler):
        return dict(pair.split("=") for pair in handler.path.partition("?")[2].split("&"))

    def listing(handler):
        asked = query(handler)
        held = [s for s in stamps if asked["start"] <= s[:8] <= asked["end"]]
        held = held if asked["url"].startswith("https") else []
        reply = {"timestamps": held[:1], "version-count": len(held), "data-files": []}
        handler.reply(json.dumps(reply).encode())

    feeds.files["list-file-versions"] = listing
    feeds.files["get-file"] = lambda h: h.reply(epd_day(hkt(query(h)["time"][:8] + "T12:00")))
    settings = load_settings(data_dir=str(tmp_path), archive_url=feeds.origin, method="linear")
    with Client(settings) as client:
        holdings = Archive(client, settings).holdings(
            EPD, EPD.catalogued[0], date(2026, 9, 1), date(2026, 9, 3)
        )
    assert [holding.snapshots for holding in holdings] == [(stamp,) for stamp in stamps]
    backfill(settings, date(2026, 9, 1), date(2026, 9, 2), hkt("2026-09-05T09:00"))
    assert published(settings).status.value_counts().to_dict() == {"measured": 3 * 72}


def test_missed_weather_polls_are_repaired_once_the_archive_has_them(tmp_path):
    day, now = date(2026, 9, 1), hkt("2026-09-01T01:35")
    with simulated(day, day + 2 * DAY, now, tmp_path / "live") as (server, settings):
        run(settings, now)
        assert published(settings, "weather").hour_start.nunique() == 1
        server.now = hkt("2026-09-02T03:35")
        server.fail("archive", "500")
        run(settings, server.now)
        assert published(settings, "weather").hour_start.nunique() == 2

        server.heal()
        run(settings, server.now)
        assert published(settings, "weather").hour_start.nunique() == 25
        server.requests.clear()
        run(settings, server.now)
        assert not [path for path in server.requests if path.startswith("/archive/")]

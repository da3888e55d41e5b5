import io
import zipfile
from datetime import date, datetime
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
import requests

from aqdr_tasks.core.version import SIMULATED_MARK
from aqdr_tasks.hongkong.feeds import EPD, FEEDS
from aqdr_tasks.simulator import Network, month_bundles, serve

HTTPS, HTTP = EPD.catalogued
PRESSURE = FEEDS[2].catalogued[0]


@pytest.fixture
def server():
    with serve(Network(date(2018, 1, 1), date(2026, 9, 30)), datetime(2026, 9, 17, 12, 35)) as s:
        yield s


def versions(server, url, start, end):
    query = {"url": url, "start": start, "end": end}
    return requests.get(server.archive_url + "list-file-versions", query)


def get_file(server, url, time):
    return requests.get(server.archive_url + "get-file", {"url": url, "time": time})


def members(body):
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        assert archive.comment == SIMULATED_MARK
        return [(m.filename.split("/")[1], archive.read(m)) for m in archive.infolist()]


def test_live_files_follow_the_servers_clock_and_are_marked(server):
    reply = requests.get(server.epd_url)
    assert "X-Simulated-Data" in reply.headers
    assert SIMULATED_MARK in reply.content
    assert "17 Sep 2026 12:00" in reply.text
    assert "17 Sep 2026 13:00" not in reply.text
    server.now = datetime(2026, 9, 17, 13, 10)
    assert "17 Sep 2026 13:00" in requests.get(server.epd_url).text
    assert "\n202609171300," in requests.get(server.hko_url + "latest_10min_wind.csv").text
    assert len(server.requests) == 3


def test_a_long_listing_is_cut_without_saying_so(server):
    listing = versions(server, PRESSURE, "20260601", "20260902").json()
    assert (len(listing["timestamps"]), listing["version-count"]) == (10_000, 94 * 144)
    assert [b["timestamp"] + b["period"] for b in listing["data-files"]] == [
        *("20260601M", "20260701M", "20260801M"),
        *("20260901D", "20260902D"),
    ]


@pytest.mark.parametrize(
    ("url", "day", "count"),
    [
        (HTTP, "20190301", 24),
        (HTTPS, "20190301", 0),
        (HTTP, "20260301", 0),
        (PRESSURE, "20190301", 0),
        (HTTPS + "x", "20260301", 0),
    ],
)
def test_what_is_listed_depends_on_address_and_period(server, url, day, count):
    assert versions(server, url, day, day).json()["version-count"] == count


def test_bad_calls_are_refused(server):
    assert "later than yesterday" in versions(server, HTTPS, "20260901", "20260917").text
    assert versions(server, HTTPS, "2026-09-01", "20260902").status_code == 400
    assert get_file(server, HTTPS, "202609").status_code == 400
    assert get_file(server, HTTPS, "20260802").status_code == 404
    assert get_file(server, HTTPS, "20260917").status_code == 404


def test_a_file_comes_from_another_host_under_a_doubly_encoded_path(server):
    reply = get_file(server, HTTPS, "20260916-1211")
    assert "16 Sep 2026 12:00" in reply.text
    assert urlsplit(reply.url).port != urlsplit(server.archive_url).port
    assert requests.get(unquote(reply.url)).status_code == 404


def test_an_epd_bundle_adds_quirks_to_every_live_document(server):
    names, bodies = zip(*members(get_file(server, HTTPS, "20260901").content), strict=True)
    stamps = np.arange("2026-09-01", "2026-09-02", dtype="M8[h]").astype("M8[m]")
    whole = {body for body in bodies if body.endswith(b"Concentration>")}
    assert whole == set(server.network.documents("epd", stamps))
    assert sum(body.startswith(b"<?xml") and body not in whole for body in bodies) == 1
    assert len(set(names)) == len(names) - 1
    assert "20260901-0000-data-dictionary.pdf" in names


def test_a_monthly_bundle_holds_a_stale_member_and_the_last_reading_of_the_month_before(server):
    body = get_file(server, PRESSURE, "20260801").content
    stamps = sorted({b.split(b"\n")[1][:12] for name, b in members(body) if name.endswith("csv")})
    assert stamps[0].startswith(b"202510")
    assert (stamps[1], stamps[-1]) == (b"202607312350", b"202608312340")
    assert month_bundles(server.network, np.datetime64("2026-08"))[PRESSURE] == body


def test_a_feed_fails_alone_and_heals(server):
    whole = requests.get(server.epd_url).content
    server.fail("hko", "500")
    assert requests.get(server.hko_url + "latest_1min_humidity.csv").status_code == 500
    assert requests.get(server.epd_url).content == whole
    for fault, body in [("empty", b""), ("truncated", whole[: len(whole) // 2]), ("frozen", whole)]:
        server.fail("epd", fault)
        assert requests.get(server.epd_url).content == body
    server.now = datetime(2026, 9, 18)
    assert requests.get(server.epd_url).content == whole
    server.fail("epd", "html")
    assert requests.get(server.epd_url).text.startswith("<!DOCTYPE html>")
    server.fail("epd", "hang")
    with pytest.raises(requests.Timeout):
        requests.get(server.epd_url, timeout=0.1)
    server.heal()
    assert "17 Sep 2026 23:00" in requests.get(server.epd_url).text

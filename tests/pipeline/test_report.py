import json
import re
import zlib
from base64 import b64decode
from datetime import date
from html import escape

import lxml.html
import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.config.settings import Settings, load_settings
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Estimates, Filled
from aqdr_tasks.core.panel import Panel
from aqdr_tasks.hongkong.stations import POLLUTANT_SERIES
from aqdr_tasks.pipeline import report
from aqdr_tasks.pipeline.publish.history import stored_panel
from aqdr_tasks.products.cells import Cells
from aqdr_tasks.products.monthly import pollutant_tables
from aqdr_tasks.report.accuracy import measure_accuracy
from aqdr_tasks.report.accuracy import tested_days as days_to_test
from aqdr_tasks.report.page import render
from aqdr_tasks.store import open_store
from tests.products.samples import HOSTILE, HOUR_ENDS, NOW, make_store, tidy
from tests.support import HOUR, epd_day, files_under


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return make_store(tmp_path_factory.mktemp("report"))


def render_report(*arguments):
    return "".join(render(report.store_page(*arguments)))


def text_of(page, path):
    return " ".join(" ".join(lxml.html.fromstring(page).xpath(f"({path})//text()")).split())


def test_the_page_counts_what_is_published(settings):
    page = render_report(settings, NOW)
    # 17 monitors for 336 hours; 10 hours of one are estimated, and 12 of each are empty.
    assert re.search(r"5,712 .* 96.3% .* 0.2% .* 3.6% ", text_of(page, "//*[@class='lede']"))
    assert "25 Aug 2026 to 7 Sep 2026" in text_of(page, "//title")
    assert "imulated" not in text_of(page, "//header|//footer|//*[@role='note']")


def test_freshness_is_judged_at_the_time_of_asking(feeds, aqdr, tmp_path):
    feeds.files["24pc_Eng.xml"] = epd_day(NOW.replace(minute=0))
    aqdr("run", "--data-dir", tmp_path, "--method", "linear", "--at", NOW.isoformat())
    settings = load_settings(data_dir=str(tmp_path))
    fresh, stale = (next(render(report.store_page(settings, t))) for t in (NOW, NOW + 5 * HOUR))
    assert re.search(r"30 minutes ago 8 Sep 2026, 00:00 HKT", text_of(fresh, "//main"))
    assert "5.5 hours old" not in fresh
    assert re.search("Someone should look.*Stale.*5.5 hours old", text_of(stale, "//main"))


def test_an_archive_raises_no_alarm(settings):
    verdict = text_of(render_report(settings, NOW + 80_000 * HOUR), "//*[@id='freshness']")
    assert "This is an archive" in verdict
    assert "hours old" not in verdict


def test_hours_that_were_never_fetched_are_told_with_their_remedy(feeds, aqdr, tmp_path):
    for now in (NOW - 46 * HOUR, NOW):
        feeds.files["24pc_Eng.xml"] = epd_day(now.replace(minute=0))
        aqdr("run", "--data-dir", tmp_path, "--method", "linear", "--at", now.isoformat())
    page = render_report(load_settings(data_dir=str(tmp_path)), NOW)
    status = aqdr("status", "--data-dir", tmp_path, "--at", NOW.isoformat())
    for said in (text_of(page, "//*[@id='freshness']"), status.out):
        assert "22 hours from 2026-09-06 02:00 HKT were never fetched" in said
        assert "aqdr backfill --start 2026-09-06 --end 2026-09-06" in said


def test_a_day_less_does_not_move_the_tested_days():
    first = np.datetime64("2025-09-20")
    found = {days_to_test(first, np.datetime64(last)) for last in ("2026-09-18", "2026-09-19")}
    assert found == {(date(2025, 10, 1), date(2026, 8, 31))}


def test_markup_in_a_feed_s_station_name_stays_text(feeds, aqdr, tmp_path):
    feeds.files["24pc_Eng.xml"] = epd_day(
        NOW.replace(minute=0), stations=("Central", escape(HOSTILE))
    )
    aqdr("run", "--data-dir", tmp_path, "--method", "linear", "--at", NOW.isoformat())
    page = render_report(load_settings(data_dir=str(tmp_path)), NOW)
    assert HOSTILE in text_of(page, "//*[@id='freshness']")
    assert not lxml.html.fromstring(page).xpath("//img")


def test_accuracy_is_that_of_the_method_that_made_the_rows(settings):
    page = render_report(settings.model_copy(update={"method": "svt"}), NOW)
    rows = measure_accuracy(stored_panel(settings), "linear").scores["NO2, µg/m³"]
    assert min(row["gaps"] for row in rows) >= 10
    row = f"1 hour {rows[0]['gaps']} gaps tested {rows[0]['mae']:.3g} {rows[0]['coverage']:.0%}"
    assert row in text_of(page, "//table[@data-variable='NO2, µg/m³']")
    assert "the method linear" in text_of(page, "//*[@id='accuracy']")


def test_simulated_data_is_labelled_and_claims_no_accuracy(tmp_path):
    page = render_report(make_store(tmp_path, simulated=True), NOW)
    assert text_of(page, "//title").startswith("SIMULATED")
    assert "Simulated data" in text_of(page, "//*[@role='note']")
    assert "no accuracy claim" in text_of(page, "//*[@id='accuracy']")
    assert "Environmental Protection" not in page


def test_the_command_writes_the_chosen_days_and_touches_no_data(settings, aqdr, tmp_path):
    before = files_under(settings.data_dir)
    days = ["--start", "2026-09-01", "--end", "2026-09-02"]
    assert not aqdr(
        "report", "-o", tmp_path / "a.html", "--data-dir", settings.data_dir, *days
    ).code
    assert "Of 816 monitor-hours" in (tmp_path / "a.html").read_text("utf-8")
    assert files_under(settings.data_dir) == before


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.csv", [], "ends in .html"),
        ("absent/a.html", [], "does not exist"),
        ("a.html", ["--start", "2027-01-01"], "no hourly rows from 2027-01-01"),
        ("a.html", ["--data-dir", "absent"], "holds no hourly table"),
    ],
)
def test_a_wrong_call_says_why(settings, aqdr, tmp_path, name, options, message):
    result = aqdr("report", "-o", tmp_path / name, "--data-dir", settings.data_dir, *options)
    assert (result.code, message in result.err, files_under(tmp_path)) == (2, True, {})


@pytest.mark.parametrize("values", [[5.0], [0.0, 0.0, 0.0], [5.0, *[np.nan] * 30, 7.0]])
def test_a_few_hours_make_a_page(tmp_path, values):
    page = render_report(make_store(tmp_path, tidy(values, HOUR_ENDS[: len(values)])), NOW)
    assert f"Of {len(values)} monitor-hour" in page


def test_the_default_is_the_newest_year_and_the_limit_five(tmp_path):
    make_store(tmp_path, tidy(5.0, ["2019-01-01T05:00+08:00"]))
    ends = pd.date_range("2025-06-01T05:00+08:00", "2026-09-01T05:00+08:00", freq="D")
    settings = make_store(tmp_path, tidy(5.0, ends))
    assert "2 Sep 2025 to 1 Sep 2026" in text_of(render_report(settings, NOW), "//title")
    with pytest.raises(InputError, match="more than five years"):
        render_report(settings, NOW, date(2019, 1, 1))


def test_a_repeated_view_redoes_only_what_changed(tmp_path, monkeypatch):
    calls = []
    for name in ("overview_of", "stored_summary", "measure_accuracy"):
        real = getattr(report, name)
        monkeypatch.setattr(report, name, lambda *a, n=name, f=real: calls.append(n) or f(*a))
    readings = tidy(np.arange(60.0), HOUR_ENDS[:60])
    settings = make_store(tmp_path, readings[:50])
    render_report(settings, NOW)
    render_report(settings, NOW + HOUR)
    assert calls == ["overview_of", "stored_summary", "measure_accuracy"]

    make_store(tmp_path, readings)
    assert "Of 60 monitor-hours" in render_report(settings, NOW)


def test_a_whole_network_s_year_stays_under_10_mb(tmp_path):
    """With a tenth estimated, and random numbers, which compress worse than air does."""
    settings = Settings(data_dir=str(tmp_path), method="linear")
    published, rng = open_store(settings).published, np.random.default_rng(0)
    for month in np.arange("2025-01", "2026-01", dtype="M8[M]"):
        start = month - np.timedelta64(24, "h")
        shape = (int((month + np.timedelta64(1, "M") - start).astype(int)), 108)
        numbers, is_gap = rng.uniform(0, 500, shape), rng.random(shape) < 0.1
        measured, estimated = np.where(is_gap, np.nan, numbers), np.where(is_gap, numbers, np.nan)
        yes, zeros = np.ones(shape, bool), np.zeros(shape, np.int8)
        estimates = Estimates(estimated, estimated / 2, estimated * 2, zeros, ("linear",))
        panel = Panel.of(start, POLLUTANT_SERIES, measured)
        cells = Cells(
            Filled(panel, measured, zeros, estimates, is_gap, zeros), yes, yes, zeros, yes
        )
        rows = pollutant_tables(cells, month, 0.75)["hourly"]
        published.write("hourly", month, rows, {"settings": settings.row_settings}, None)
    page = render_report(settings, NOW)
    assert "Of 946,080 monitor-hours" in page
    assert len(page.encode()) < 10_000_000


def test_a_filled_table_is_shown_with_its_own_estimates(aqdr, tmp_path):
    tidy([10.0, np.nan, 30.0, *range(40)], HOUR_ENDS[:43]).to_csv(tmp_path / "in.csv", index=False)
    aqdr("fill", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--method", "linear")
    edited = pd.read_csv(tmp_path / "out.csv")
    edited.loc[1, ["value", "lower", "upper"]] = 77, 70, 80
    shown = aqdr_tasks.plot(edited, "no2")
    plots = json.loads(lxml.html.fromstring(shown.html).get_element_by_id("plots").text)
    layers = np.frombuffer(zlib.decompress(b64decode(plots["series"][0]["layers"])), "<f4")
    assert layers.reshape(5, -1)[:3, 1].tolist() == [77, 70, 80]
    assert lxml.html.fromstring(shown._repr_html_()).get("srcdoc") == shown.html
    with pytest.raises(InputError, match="No series with data is named O3"):
        aqdr_tasks.plot(edited, "O3")

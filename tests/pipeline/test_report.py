import re
from datetime import date
from html import escape

import lxml.html
import numpy as np
import pandas as pd
import pytest

from aqdr_tasks.config.settings import Settings, load_settings
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Estimates, Filled
from aqdr_tasks.core.panel import Panel
from aqdr_tasks.hongkong.stations import POLLUTANT_SERIES
from aqdr_tasks.impute.evaluation import evaluate
from aqdr_tasks.pipeline import report
from aqdr_tasks.pipeline.publish.history import stored_panel
from aqdr_tasks.pipeline.report import render_report
from aqdr_tasks.products.cells import Cells
from aqdr_tasks.products.monthly import pollutant_tables
from aqdr_tasks.store import open_store
from tests.products.samples import HOSTILE, HOUR_ENDS, NOW, make_store, tidy
from tests.support import HOUR, epd_day, files_under


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return make_store(tmp_path_factory.mktemp("report"))


def text_of(page, path):
    return " ".join(" ".join(lxml.html.fromstring(page).xpath(f"{path}//text()")).split())


def test_the_page_counts_what_is_published(settings):
    page = render_report(settings, NOW)
    # 17 monitors for 336 hours; 10 hours of one are estimated, and 12 of each are empty.
    assert re.search(r"5,712 .* 96.3% .* 0.2% .* 3.6% ", text_of(page, "//*[@class='lede']"))
    assert "25 Aug 2026 to 7 Sep 2026" in text_of(page, "//title")
    gaps = text_of(page, "//*[@id='gaps']")
    assert "9 to 48 hours 18 100%" in gaps
    assert "Sha Tin, 5 monitors 28 Aug 2026 12 hours 0%" in gaps
    assert "Central, NO2 5 Sep 2026 10 hours 100%" in gaps
    assert "imulated" not in text_of(page, "//body/*[not(self::script)]")


def test_freshness_is_judged_at_the_time_of_asking(settings):
    fresh, stale = (text_of(render_report(settings, t), "//main") for t in (NOW, NOW + 5 * HOUR))
    assert re.search("All is well.*30 minutes ago", fresh)
    assert re.search("Someone should look.*Stale.*5.5 hours old", stale)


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
    scores = evaluate(stored_panel(settings), ["linear"]).set_index(["variable", "kind"])
    score = scores.loc["NO2", "8 h"]
    row = f"8 hours {score.cells} tested {score.mae:.1f} {score.coverage:.0%}"
    assert row in text_of(page, "//table[@data-pollutant='NO2']")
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
    for name in ("summarise", "evaluate"):
        real = getattr(report, name)
        monkeypatch.setattr(report, name, lambda *a, n=name, f=real: calls.append(n) or f(*a))
    readings = tidy(np.arange(60.0), HOUR_ENDS[:60])
    settings = make_store(tmp_path, readings[:50])
    render_report(settings, NOW)
    render_report(settings, NOW + HOUR)
    assert calls == ["summarise", "evaluate"]

    make_store(tmp_path, readings)
    assert "Of 60 monitor-hours" in render_report(settings, NOW)
    assert calls[2:] == ["summarise"]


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

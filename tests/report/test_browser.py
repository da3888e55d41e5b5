"""The report in Chromium, offline, and in a zone far from Hong Kong's."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import aqdr_tasks
from aqdr_tasks.api.pages import table_page
from aqdr_tasks.core.days import DayRange
from aqdr_tasks.pipeline.report import write_report
from aqdr_tasks.report.page import write_page
from aqdr_tasks.statistics.standard_files import BUILT_IN, read_standard
from tests.products.samples import HOSTILE, NOW, make_store


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    settings = make_store(folder)
    write_report(settings, NOW, folder / "report.html")
    times = pd.date_range("2024-03-01", periods=1500, freq="10min", tz="-06:00")
    ozone = np.round(0.03 + 0.02 * np.sin(np.arange(1500) / 23), 4)
    ozone[[700, 1007, 1008, 1499]] = np.nan
    table = pd.DataFrame({"time": times, "station": HOSTILE, "O3 (ppm)": ozone})
    write_page(
        table_page(table, read_standard(BUILT_IN["who"]), DayRange(), "linear"),
        folder / "table.html",
    )
    return folder


@pytest.fixture
def page(browser, folder):
    """Any message, error or request for another file fails the test."""
    page = browser.new_page(offline=True, timezone_id="America/New_York", reduced_motion="reduce")
    address, trouble = (folder / "report.html").as_uri(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on(
        "request",
        lambda request: (
            request.url.startswith((folder.as_uri(), "blob:", "data:"))
            or trouble.append(request.url)
        ),
    )
    page.goto(address)
    expect(page.locator("#readout")).not_to_be_empty()
    yield page
    page.close()
    assert trouble == []


def choose(page, station, pollutant, unit="µg/m³"):
    page.select_option("#station", station)
    page.select_option("#pollutant", pollutant)
    expect(page.locator("#plot .title")).to_have_text(f"{pollutant} at {station}, {unit}")


def drawn(page, mark):
    return page.get_attribute(f"#plot path.{mark}", "d")


def point_at(page, hour, hours):
    plot = page.locator("#plot")
    width = plot.bounding_box()["width"]
    plot.hover(position={"x": 44 + (width - 44) * (hour + 0.5) / hours, "y": 100})


def test_the_plot_follows_the_station_and_the_pollutant(page):
    lines = set()
    for station, pollutant in [("Central", "NO2"), ("Sha Tin", "NO2"), ("Sha Tin", "O3")]:
        choose(page, station, pollutant)
        lines.add(drawn(page, "line"))
    assert len(lines) == 3
    assert not drawn(page, "band")


def test_estimates_are_drawn_and_read_out_apart_from_measurements(page, folder):
    choose(page, "Central", "NO2")
    assert [drawn(page, mark).count("M") for mark in ("line", "band", "ring")] == [2, 1, 10]
    rows = aqdr_tasks.read(
        folder / "data", start="2026-09-01", stations="Central", pollutants="NO2"
    )
    point_at(page, 101, 168)
    measured = f"5 Sep 2026, 05:00 to 06:00: measured {rows.value[101]:g} µg/m³ (provisional)."
    expect(page.locator("#readout")).to_have_text(measured)

    page.press("#plot", "ArrowRight")
    value, lower, upper = rows.loc[102, ["value", "lower", "upper"]].astype(float).round(1) + 1e-3
    estimated = (
        f"estimated {value:.3g} µg/m³ (90% interval {lower:.3g} to {upper:.3g}) by a straight line "
        "across the gap. A gap of 10 hours: EPD gave no number."
    )
    expect(page.locator("#readout")).to_contain_text(estimated)


def test_a_station_without_the_pollutant_shows_another(page):
    choose(page, "Central", "CO")
    page.select_option("#station", "Sha Tin")
    expect(page.locator("#plot .title")).to_contain_text("PM2.5 at Sha Tin")
    expect(page.locator("#pollutant option", has_text="CO")).to_be_disabled()
    page.select_option("#station", "Central")
    expect(page.locator("#plot .title")).to_contain_text("CO at Central")


def test_the_controls_lead_to_the_gaps(page):
    readout = page.locator("#readout")
    page.get_by_role("link", name="Central, NO2").click()
    page.get_by_role("button", name="All", exact=True).click()
    expect(readout).to_contain_text("314 hours measured, 10 estimated, 12 empty")

    strip = page.locator("#gap-map span:text-is('Sha Tin') + svg")
    strip.click(position={"x": strip.bounding_box()["width"] * 3.5 / 14, "y": 5})
    expect(page.locator("#plot .title")).to_contain_text("Sha Tin")
    point_at(page, 75, 168)
    expect(readout).to_contain_text(
        "28 Aug 2026, 03:00 to 04:00: empty, as the whole network was silent"
    )

    choose(page, "Central", "NO2")
    page.get_by_label("Later gap").click()
    expect(readout).to_contain_text("10 estimated")


def test_the_map_and_both_tables_follow_the_pollutant_and_the_station(page):
    longest = page.locator("#longest-gaps")
    expect(longest).to_contain_text("Sha Tin, 5 monitors28 Aug 202612 hours0.0%")
    page.select_option("#gaps-of", "CO")
    expect(page.locator("#gap-map svg:not(.axis)")).to_have_count(2)
    expect(page.locator("#gap-lengths")).to_contain_text("To 2 days2100.0%")
    page.select_option("#gaps-at", "Central")
    expect(longest.get_by_role("link")).to_have_text(["Central, CO"])


def test_a_reload_a_link_and_back_keep_the_view(page, folder):
    choose(page, "Sha Tin", "O3")
    page.select_option("#scores-of", "O3, µg/m³")
    page.get_by_role("button", name="3 days").click()
    page.get_by_role("link", name="Accuracy").click()
    view = page.inner_text("#readout")
    for leave in (
        page.reload,
        lambda: (page.goto((folder / "table.html").as_uri()), page.go_back()),
    ):
        leave()
        expect(page.locator("#readout")).to_have_text(view)
        expect(page.locator("#plot .title")).to_contain_text("O3 at Sha Tin")
        expect(page.locator("#scores-of")).to_have_value("O3, µg/m³")
        expect(page.locator("#accuracy table:visible")).to_contain_text("Mean error of O3, µg/m³")
    page.go_back()
    expect(page.get_by_role("button", name="Week")).to_have_attribute("aria-pressed", "true")


def test_a_nonsense_address_gives_the_opening_view(page):
    view = page.inner_text("#readout")
    page.goto(f"{page.url}#station=%3Cimg%3E&at=soon&hours=x&sort=?&listed=-1")
    page.reload()
    expect(page.locator("#readout")).to_have_text(view)


def test_all_and_then_week_keeps_the_place(page):
    page.press("#overview", "Home")
    week = page.locator("#readout")
    expect(week).to_contain_text("25 Aug 2026 to 31 Aug 2026")
    for name in ("All", "Week"):
        page.get_by_role("button", name=name, exact=True).click()
    expect(week).to_contain_text("25 Aug 2026 to 31 Aug 2026")


def test_a_gap_that_starts_in_the_last_visible_hour_can_be_reached(page):
    page.goto(f"{page.url}#station=Central&pollutant=NO2&hours=72&at=2026-09-03T19:00")
    expect(page.locator("#readout")).to_contain_text("1 estimated")
    page.get_by_label("Later gap").click()
    expect(page.locator("#readout")).to_contain_text("10 estimated")


def test_the_keyboard_reaches_the_map_the_plot_and_the_strip(page):
    page.focus("#gaps-at")
    for key in ("Tab", "Tab", "Home", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.get_by_role("slider", name="Gaps at Sha Tin")).to_be_focused()
    expect(page.locator("#gap-readout")).to_contain_text("Sha Tin, 26 Aug 2026")
    page.keyboard.press("Enter")
    expect(page.locator("#plot .title")).to_contain_text("Sha Tin")
    for key in ("Home", "Shift+ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#readout")).to_contain_text("26 Aug 2026, 00:00 to 01:00")
    page.keyboard.press("Tab")
    expect(page.locator("#overview")).to_be_focused()


def test_capture_can_be_sorted_and_limited_to_some_months(page):
    page.select_option("#capture-of", "NO2")
    page.select_option("#capture-from", "2026-09")
    for _ in range(2):
        page.locator("#capture").get_by_role("button", name="Period").click()
    expect(page.locator("#capture tr").last).to_have_text("CentralNO29494")


def test_the_statistics_are_those_of_summary(page, folder):
    rows = aqdr_tasks.summary(data_dir=folder / "data").query("pollutant == 'NO2'")
    page.select_option("#statistic", "2026 NO2: annual mean, µg/m³ (Hong Kong's objective: 40)")
    first = rows.iloc[0]
    text = f"{first.measured:.3g}{first.filled:.3g}{first.lower:.3g} to {first.upper:.3g}"
    expect(page.locator("#yearly-table")).to_contain_text(text)


def test_a_table_keeps_its_unit_step_and_zone_and_its_names_stay_text(page, folder):
    page.goto((folder / "table.html").as_uri())
    choose(page, HOSTILE, "O3", "ppm")
    page.reload()
    for section in ("#gap-map", "#longest-gaps", "#capture", "#yearly", "#plot"):
        expect(page.locator(section)).to_contain_text(HOSTILE)
    assert (page.locator("img").count(), "<" in page.url) == (0, False)
    expect(page.locator("footer")).to_contain_text("UTC-06:00")
    page.get_by_role("button", name="All", exact=True).click()
    page.press("#plot", "Home")
    page.press("#plot", "ArrowRight")
    expect(page.locator("#readout")).to_have_text("1 Mar 2024, 00:10: measured 0.0309 ppm.")

    with page.expect_download() as numbers:
        page.click("#save-numbers")
    assert re.fullmatch(r"\w[\w.-]+\.csv", numbers.value.suggested_filename)
    saved = pd.read_csv(numbers.value.path())
    assert (len(saved), saved.station[0], saved.value[1]) == (1500, f"'{HOSTILE}", 0.0309)
    assert saved.status.value_counts()["imputed"] == 4
    with page.expect_download() as picture:
        page.click("#save-picture")
    assert picture.value.path().read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["report.html", "table.html"])
def test_nothing_overflows_a_phone(page, folder, name):
    page.set_viewport_size({"width": 320, "height": 700})
    page.goto((folder / name).as_uri())
    expect(page.locator("#readout")).not_to_be_empty()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_lone_estimate_is_a_dot_where_a_ring_would_not_fit(page, folder):
    page.goto((folder / "table.html").as_uri() + "#hours=Infinity")
    expect(page.locator("#plot .dot")).to_have_css("stroke-width", "4px")
    assert drawn(page, "dot").count("M") == 3


def test_a_notebook_shows_the_plot_alone(page, folder):
    frame = aqdr_tasks.read(folder / "data", stations="Central")
    page.set_content(aqdr_tasks.plot(frame, "NO2")._repr_html_())
    inner = page.frame_locator("iframe")
    inner.get_by_role("button", name="3 days").click()
    expect(inner.locator("#readout")).to_contain_text("62 hours measured, 10 estimated")
    expect(inner.locator("#gaps")).to_be_hidden()

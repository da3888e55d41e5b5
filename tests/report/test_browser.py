"""The report in Chromium, offline, and in a zone far from Hong Kong's."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import aqdr_tasks
from aqdr_tasks.pipeline.report import write_report
from tests.products.samples import HOSTILE, NOW, make_store, rename_station

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    settings = make_store(folder)
    rename_station(folder, "Tap Mun", HOSTILE)
    write_report(settings, NOW, folder / "report.html")
    return folder


@pytest.fixture
def page(browser, folder):
    """Any message, error or request for another file fails the test."""
    page = browser.new_page(offline=True, timezone_id="America/New_York", reduced_motion="reduce")
    address, trouble = (folder / "report.html").as_uri(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url == address or trouble.append(request.url))
    page.goto(address)
    expect(page.locator("#readout")).not_to_be_empty()
    yield page
    page.close()
    assert trouble == []


def choose(page, station, pollutant):
    page.select_option("#station", station)
    page.select_option("#pollutant", pollutant)
    expect(page.locator("#plot .title")).to_have_text(f"{pollutant} at {station}, µg/m³")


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
    measured = f"5 Sep 2026, 05:00 to 06:00: measured {rows.value[101]:g} (provisional)."
    expect(page.locator("#readout")).to_have_text(measured)

    page.press("#plot", "ArrowRight")
    value, lower, upper = rows.loc[102, ["value", "lower", "upper"]].astype(float).round(1)
    estimated = f"estimated {value:g} ({lower:g} to {upper:g}) by linear. 10-hour gap"
    expect(page.locator("#readout")).to_contain_text(estimated)


def test_a_station_without_the_pollutant_shows_another(page):
    choose(page, "Central", "CO")
    page.select_option("#station", "Sha Tin")
    expect(page.locator("#plot .title")).to_contain_text("PM2.5 at Sha Tin")
    expect(page.locator("#pollutant option", has_text="CO")).to_be_disabled()


def test_the_controls_lead_to_the_gaps(page):
    readout = page.locator("#readout")
    page.get_by_role("link", name="Central, NO2").click()
    page.get_by_role("button", name="All").click()
    expect(readout).to_contain_text("314 hours measured, 10 estimated, 12 empty")

    strip = page.locator("#gap-map span:text-is('Sha Tin') + svg")
    strip.click(position={"x": strip.bounding_box()["width"] * 3.5 / 14, "y": 5})
    expect(page.locator("#plot .title")).to_contain_text("Sha Tin")
    point_at(page, 75, 168)
    expect(readout).to_contain_text("28 Aug 2026, 03:00 to 04:00: empty. 12-hour gap")

    choose(page, "Central", "NO2")
    page.get_by_label("Later gap").click()
    expect(readout).to_contain_text("10 estimated")


def test_the_map_and_the_scores_follow_their_pollutant(page):
    page.select_option("#gaps-of", "CO")
    expect(page.locator("#gap-map svg:not(.axis)")).to_have_count(2)
    page.select_option("#scores-of", "O3")
    expect(page.locator("#accuracy table:visible")).to_have_attribute("data-pollutant", "O3")


def test_markup_in_a_station_s_name_stays_text(page):
    choose(page, HOSTILE, "NO2")
    for section in ("#freshness", "#gap-map", "#gaps .pair"):
        expect(page.locator(section)).to_contain_text(HOSTILE)
    assert page.locator("img").count() == 0
    assert page.title().startswith("Hong Kong")


def test_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    choose(page, "Central", "O3")
    assert page.evaluate("document.documentElement.scrollWidth") == 340

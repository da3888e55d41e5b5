from datetime import date
from xml.etree import ElementTree

import numpy as np
import pytest

from aqdr_tasks.hongkong.stations import HKO_FEEDS, POLLUTANT_SERIES, SERIES_INDEX, WEATHER_SERIES
from aqdr_tasks.simulator import Network

SPRING = Network(date(2026, 2, 1), date(2026, 4, 30))


def series(station, pollutant):
    return SPRING.pollutants()[:, SERIES_INDEX[station, pollutant]]


def correlation(a, b):
    both = np.isfinite(a + b)
    return np.corrcoef(a[both], b[both])[0, 1]


def epd_cells(body):
    return {
        (record[0].text, record[1].text, cell.tag): cell.text
        for record in ElementTree.fromstring(body).iter("PollutantConcentration")
        for cell in record[2:]
    }


def test_the_full_network_reports_with_a_few_gaps():
    reported = np.isfinite(SPRING.pollutants())
    exists = reported.any(axis=0)
    assert exists.sum() == 101
    assert 0.01 < 1 - reported[:, exists].mean() < 0.06
    assert np.isfinite(SPRING.weather()).any(axis=0).sum() == 39 + 26 + 12 + 3 * 30


def test_gaps_include_night_calibration_and_whole_stations():
    gaps = np.isnan(SPRING.pollutants()).reshape(-1, 24, 18, 6)
    no2_by_hour = gaps[..., 2].mean(axis=(0, 2))
    assert no2_by_hour[1:5].min() > 2 * no2_by_hour[6:].max()
    assert gaps.all(axis=-1).any()


def test_series_follow_each_other_the_clock_and_the_wind():
    assert correlation(series("Sha Tin", "PM2.5"), series("Tuen Mun", "PM2.5")) > 0.8
    ozone = np.nanmean(series("Tap Mun", "O3").reshape(-1, 24), axis=0)
    assert 12 <= ozone.argmax() <= 16
    wind = SPRING.weather()[::6, WEATHER_SERIES.index(("KP", "wind_speed"))]
    assert correlation(wind, series("Mong Kok", "NO2")) < -0.1


def test_a_day_depends_on_the_seed_and_not_on_the_span():
    day = date(2026, 3, 1)
    expected = SPRING.pollutants()[28 * 24 : 29 * 24]
    np.testing.assert_array_equal(Network(day, day).pollutants(), expected)
    assert not np.array_equal(Network(day, day, seed=1).pollutants(), expected, equal_nan=True)


def test_a_document_holds_the_truth_under_hour_ending_stamps():
    cells = epd_cells(SPRING.document("epd", np.datetime64("2026-03-01T05:20")))
    texts = [cells[s, "Sun, 01 Mar 2026 00:00:00 +0800", p] for s, p in POLLUTANT_SERIES]
    numbers = [np.nan if text == "-" else float(text.replace(",", "")) for text in texts]
    assert len(cells) == 24 * 18 * 6
    np.testing.assert_array_equal(numbers, SPRING.pollutants()[28 * 24 - 1])


def test_the_next_document_revises_only_the_newest_hour():
    before, after = map(epd_cells, SPRING.documents("epd", SPRING.stamps("epd")[36:38]))
    revised = {key[1] for key in before.keys() & after.keys() if before[key] != after[key]}
    assert revised == {"Mon, 02 Feb 2026 13:00:00 +0800"}


def test_stations_appear_when_they_open():
    network = Network(date(2020, 7, 1), date(2020, 7, 31))
    assert b"Southern" not in network.document("epd", np.datetime64("2020-07-09T12:20"))
    assert b"Southern" in network.document("epd", np.datetime64("2020-07-10T12:20"))


@pytest.mark.parametrize(
    ("feed", "spellings"),
    [("epd", [b"<CO>1,", b"<SO2>.", b">-<"]), ("wind", [b",Calm,Calm,3,\n", b",N/A,N/A,N/A\n"])],
)
def test_the_odd_spellings_occur(feed, spellings):
    text = b"".join(SPRING.documents(feed, SPRING.stamps(feed)[::24]))
    assert [spelling for spelling in spellings if spelling not in text] == []


@pytest.mark.parametrize("feed", HKO_FEEDS)
def test_weather_files_have_the_headings_and_stations_of_real_ones(feed, real_data):
    real = (real_data / "captures" / f"hko_{feed}_redated.csv").read_text().splitlines()
    ours = SPRING.document(feed, np.datetime64("2026-03-01T05:20")).decode().splitlines()
    assert ours[0] == real[0]
    assert {line.split(",")[1] for line in ours} == {line.split(",")[1] for line in real}

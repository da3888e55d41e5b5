import numpy as np
import pytest

from aqdr_tasks.core.geography import cp_weights, distances_km
from aqdr_tasks.core.panel import Series
from aqdr_tasks.hongkong.alignment import hourly_means, weather_at_epd_stations
from aqdr_tasks.hongkong.observed import WEATHER, ObservedMonth
from aqdr_tasks.hongkong.readings import Origin, make_readings
from aqdr_tasks.hongkong.stations import EPD_STATIONS, HKO_STATIONS, WEATHER_SERIES


def column(code, variable="temperature"):
    return WEATHER_SERIES.index(Series(code, variable))


def test_an_hour_is_the_mean_of_its_possible_readings_up_to_its_end():
    readings = {"00:10": 20, "00:30": 9000, "00:40": np.nan, "01:00": 23, "01:10": 30}
    ends = np.array([f"2026-09-01T{time}" for time in readings], "M8[m]")
    series = WEATHER.offset + column("KP")
    sheet, _ = ObservedMonth.empty(WEATHER, np.datetime64("2026-09")).merge(
        make_readings([series] * 5, ends, list(readings.values()), Origin.FEED)
    )
    np.testing.assert_array_equal(hourly_means(sheet)[:3, column("KP")], [21.5, 30, np.nan])


def test_a_degree_of_latitude_is_111_km_and_of_longitude_half_that_at_60_north():
    distances = distances_km(np.array([[60.0, 10]]), np.array([[61.0, 10], [60, 11]]))
    assert distances[0] == pytest.approx([111.195, 55.597], abs=1e-3)


def test_cp_is_one_over_the_sum_of_squared_distances():
    pollutant_sites = np.array([[0, 0], [0, 0.02]])
    weather_sites = np.array([[0, 0.01], [0, 0.03]])  # squared distances 1 + 1 and 9 + 1
    assert cp_weights(weather_sites, pollutant_sites) == pytest.approx([1, 0.2])


def test_weather_is_the_inverse_square_mean_of_the_low_sites_that_reported():
    weather = np.full((2, len(WEATHER_SERIES)), np.nan)
    weather[0, [column("KP"), column("SHA"), column("VP1")]] = 30, 20, -5
    weather[1, column("VP1")] = 10  # only the Peak
    found = weather_at_epd_stations(weather)
    aligned = found.values

    here = EPD_STATIONS[0]
    weights = [
        1 / ((site.lat - here.lat) ** 2 + ((site.lon - here.lon) * np.cos(np.radians(22.3))) ** 2)
        for site in HKO_STATIONS
        if site.code in ("KP", "SHA")
    ]
    assert aligned[0, 0, 0] == pytest.approx(np.average([30, 20], weights=weights), abs=0.005)
    assert found.sites[:, 0, 0].tolist() == [2, 0]
    assert found.nearest_km[0, 0, 0] == pytest.approx(111.2 / np.sqrt(max(weights)), rel=0.01)
    assert np.isnan(aligned[1]).all()
    assert np.isnan(aligned[0, :, 1:]).all()

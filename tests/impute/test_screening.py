from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from aqdr_tasks.core.flags import REJECTED, Flag
from aqdr_tasks.core.panel import Panel, Series
from aqdr_tasks.hongkong.stations import LOCAL_VARIABLES, POLLUTANT_SERIES, POLLUTANTS
from aqdr_tasks.impute.screening import LOOK_AHEAD_HOURS, LOOK_BACK_HOURS, screen

PM25, PM10, NO2, O3, SO2, CO = range(len(POLLUTANTS))


@pytest.fixture
def air():
    """48 hours × 18 stations × 6 pollutants of made-up air that trips no check."""
    level = np.array([20, 40, 50, 50, 8, 600])
    return level * np.random.default_rng(0).uniform(0.9, 1.1, (48, 18, 6))


def checked(air):
    panel = Panel.of(np.datetime64("2024-03-01T00"), POLLUTANT_SERIES, air.reshape(len(air), -1))
    variables = tuple(LOCAL_VARIABLES[series.variable] for series in POLLUTANT_SERIES)
    screened = screen(replace(panel, variables=variables))
    return screened.measured.reshape(air.shape), screened.flags.reshape(air.shape)


def flagged(air, flag):
    measured, flags = checked(air)
    np.testing.assert_array_equal(measured, air)  # flagged, and kept
    return [tuple(cell) for cell in np.argwhere(flags & flag.value).tolist()]


def test_a_dust_storm_passes_untouched(air):
    air[20:24, :, PM10] *= 25
    air[20:24, :, PM25] *= 6
    assert flagged(air, ~Flag(0)) == []


def test_only_the_impossible_is_rejected(air):
    air[5, 0, NO2], air[5, 1, NO2], air[5, 2, NO2], air[5, 3, NO2] = -50, 91_000, -2, 0
    measured, flags = checked(air)
    np.testing.assert_array_equal(measured[5, :4, NO2], [np.nan, np.nan, -2, 0])
    assert flags[5, :4, NO2].tolist() == [Flag.OUT_OF_RANGE] * 2 + [0, 0]


def test_a_flatline_needs_six_real_hours_above_the_detection_limit(air):
    air[10:16, 0, NO2] = 44
    air[0:5, 1, NO2] = 44
    air[10:17, 2, NO2], air[13, 2, NO2] = 44, np.nan
    air[:, 3, SO2] = 2
    assert flagged(air, Flag.FLATLINE) == [(hour, 0, NO2) for hour in range(10, 16)]


def test_a_spike_is_flagged_only_when_alone_and_between_known_hours(air):
    air[5, 0, SO2] = 380
    air[10, :2, SO2] = 380
    air[15, 0, [SO2, NO2]] = 380
    air[20, 0, SO2], air[21, 0, SO2] = 380, np.nan
    air[-1, 0, SO2] = 380
    assert flagged(air, Flag.SPIKE) == [(5, 0, SO2)]


def test_a_wild_reading_is_a_spike_even_beside_a_gap(air):
    air[19:23, 0, PM10] = np.nan, 4000, 3000, np.nan
    assert flagged(air, Flag.SPIKE) == [(20, 0, PM10), (21, 0, PM10)]


def test_the_pm_tolerance_grows_with_concentration(air):
    air[5, 0, [PM25, PM10]] = 40, 30
    air[9:12, :, PM25], air[9:12, :, PM10] = 320, 300
    assert flagged(air, Flag.PM25_ABOVE_PM10) == [(5, 0, PM25), (5, 0, PM10)]


def test_a_network_of_zeros_is_rejected_and_a_frozen_one_flagged(air):
    air[30] = air[29]
    assert {hour for hour, _, _ in flagged(air, Flag.NETWORK_FROZEN)} == {30}
    air[7] = 0
    measured, flags = checked(air)
    assert np.isnan(measured[7]).all()
    assert (flags[7] == Flag.NETWORK_ZERO).all()


def test_a_flatline_is_followed_across_a_gap(air):
    air[10:20, 0, NO2], air[16, 0, NO2] = 44, np.nan
    assert [hour for hour, _, _ in flagged(air, Flag.FLATLINE)] == [*range(10, 16), 17, 18, 19]


def test_three_equal_readings_suffice_after_a_leap(air):
    air[10:13, 0, NO2] = 800
    assert flagged(air, Flag.FLATLINE) == [(hour, 0, NO2) for hour in (10, 11, 12)]


def test_an_analyser_is_dead_only_if_the_others_say_so(air):
    idle = np.resize([2, 3, 2], 12)
    air[20:32, 0, NO2] = idle
    air[20:32, :, O3] = idle[:, None]  # a night without ozone
    assert flagged(air, Flag.DEAD) == [(hour, 0, NO2) for hour in range(20, 32)]


def test_a_site_that_is_always_clean_is_not_dead():
    rng = np.random.default_rng(0)
    air = 50 * rng.uniform(0.7, 1.3, (400, 18, 6))
    air[:, 0, NO2] /= 6
    air[:20, 0, NO2] = air[300:340, 0, NO2] = 5
    assert flagged(air, Flag.DEAD) == []


def test_flags_do_not_depend_on_the_span_checked():
    rng = np.random.default_rng(1)
    levels = rng.choice([2.0, 20, 500, 999, -99, np.nan], (2000, 18, 6), p=[0.3, 0.5, *[0.05] * 4])
    air = levels.repeat(rng.choice([1, 1, 3, 9, 60], 2000), axis=0)[:1200]
    air[:, :6] *= rng.uniform(0.9, 1.1, (1200, 6, 6))
    for column in range(18):
        air[:, column] = np.roll(air[:, column], 37 * column, axis=0)
    whole = checked(air)[1][1000:1100]
    part = checked(air[1000 - LOOK_BACK_HOURS : 1100 + LOOK_AHEAD_HOURS])[1]
    assert {Flag.DEAD, Flag.FLATLINE, Flag.LOGGER_CODE} <= set(np.unique(whole))
    np.testing.assert_array_equal(whole, part[LOOK_BACK_HOURS:-LOOK_AHEAD_HOURS])


def flags_of(values, variable="NO2"):
    """Hours × stations."""
    series = tuple(Series(str(station), variable) for station in range(values.shape[1]))
    return screen(Panel.of(np.datetime64("2024-03-01T00"), series, values)).flags


def wandering(hours, stations, level, seed=0):
    noise = np.random.default_rng(seed).normal(size=(hours, stations + 1))
    wander = lfilter([0.15], [1, -0.95], noise, axis=0)
    return level * np.exp(wander[:, :1] + 0.3 * wander[:, 1:])


def test_a_run_is_judged_by_its_own_series_resolution():
    fine = wandering(700, 1, 0.9).round(3)
    coarse = (2 * fine).round() / 2
    fine[600:614] = coarse[600:614] = coarse[599]
    assert np.flatnonzero(flags_of(fine, "CO (ppm)")).tolist() == [*range(600, 614)]
    assert not flags_of(coarse, "CO (ppm)")[200:].any()


def test_a_clean_network_may_read_zero_everywhere_but_another_may_not():
    clean = np.floor(wandering(2000, 10, 0.9))
    assert (clean == 0).all(axis=1).mean() > 0.2
    assert not (flags_of(clean, "SO2 (ppb)") & REJECTED).any()
    other = wandering(200, 10, 4).round(1)
    other[100] = 0
    assert (flags_of(other, "PM2.5")[100] == Flag.NETWORK_ZERO).all()


def test_a_saturated_peak_is_real_if_other_stations_share_it():
    air = wandering(300, 4, 50).round(1)
    air[100:116] = np.array([250, *[999.9] * 12, 850, 500, 200])[:, None]
    assert not flags_of(air, "PM10").any()
    assert (flags_of(air[:, :1], "PM10")[101:113] == Flag.SUSPECT).all()
    air[100:116, 1:] = air[84:100, 1:]
    assert (flags_of(air, "PM10")[101:113, 0] == Flag.FLATLINE).all()


def test_an_earlier_peak_does_not_make_a_code_a_reading():
    air = wandering(200, 1, 25).round(1)
    air[50], air[100:150:7] = 340, 999
    assert (flags_of(air, "PM2.5")[100:150:7] == Flag.LOGGER_CODE).all()


@pytest.mark.parametrize("is_stuck", [False, True])
def test_a_clean_station_is_not_dead_because_its_neighbour_is_high(is_stuck):
    air = wandering(900, 2, 4).round(1)
    air[600:720, 0] = 985 if is_stuck else 60 * air[600:720, 0]
    assert not flags_of(air, "PM2.5")[:, 1].any()
    assert not flags_of(air, "PM2.5")[720:].any()


def test_a_lull_that_nobody_can_contradict_is_only_suspect():
    air = wandering(900, 1, 40).round(1)
    air[500:700, 0] = np.resize([1, 1, 2], 200)
    flags = flags_of(air, "SO2")[:, 0]
    assert set(flags[510:700]) == {Flag.SUSPECT}
    assert not flags[:500].any()


def test_a_validated_nation_is_left_nearly_whole(real_data):
    table = pd.read_parquet(
        real_data / "networks/usa_2014.parquet", filters=[("variable", "==", "CO")]
    )
    values = table.pivot(index="time", columns="station", values="value").to_numpy(float)
    flags = flags_of(values, "CO (ppm)")[~np.isnan(values)]
    assert (flags > 0).mean() < 0.003
    assert not (flags & REJECTED).any()

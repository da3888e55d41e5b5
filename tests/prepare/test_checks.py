import numpy as np
import pytest

from aqdr_tasks.model.cells import Flag
from aqdr_tasks.model.stations import POLLUTANTS
from aqdr_tasks.prepare.checks import check

PM25, PM10, NO2, O3, SO2, CO = range(len(POLLUTANTS))


@pytest.fixture
def air():
    """48 hours × 18 stations × 6 pollutants of made-up air that trips no check."""
    level = np.array([20, 40, 50, 50, 8, 600])
    return level * np.random.default_rng(0).uniform(0.9, 1.1, (48, 18, 6))


def checked(air, validated=False):
    flat = air.reshape(len(air), -1)
    measured, flags = check(flat, np.full(flat.shape, validated))
    return measured.reshape(air.shape), flags.reshape(air.shape)


def flagged(air, flag):
    measured, flags = checked(air)
    np.testing.assert_array_equal(measured, air)  # flagged, and kept
    return [tuple(cell) for cell in np.argwhere(flags & flag.value).tolist()]


def test_a_dust_storm_passes_untouched(air):
    air[20:24, :, PM10] *= 25
    air[20:24, :, PM25] *= 6
    assert flagged(air, ~Flag(0)) == []


def test_only_the_impossible_is_rejected_and_never_if_validated(air):
    air[5, 0, NO2], air[5, 1, NO2], air[5, 2, NO2], air[5, 3, NO2] = -50, 90_000, -2, 0
    measured, flags = checked(air)
    np.testing.assert_array_equal(measured[5, :4, NO2], [np.nan, np.nan, -2, 0])
    assert flags[5, :4, NO2].tolist() == [Flag.OUT_OF_RANGE] * 2 + [0, 0]
    np.testing.assert_array_equal(checked(air, validated=True)[0], air)


def test_a_flatline_needs_six_real_hours_above_the_detection_limit(air):
    air[10:16, 0, NO2] = 44
    air[0:5, 1, NO2] = 44
    air[10:17, 2, NO2], air[13, 2, NO2] = 44, np.nan
    air[:, 3, SO2] = 2
    assert flagged(air, Flag.FLATLINE) == [(hour, 0, NO2) for hour in range(10, 16)]


def test_a_spike_is_flagged_only_when_alone_and_between_known_hours(air):
    air[5, 0, SO2] = 467
    air[10, :2, SO2] = 467
    air[15, 0, [SO2, NO2]] = 467
    air[20, 0, SO2], air[21, 0, SO2] = 467, np.nan
    air[-1, 0, SO2] = 467
    assert flagged(air, Flag.SPIKE) == [(5, 0, SO2)]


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


def test_flags_do_not_depend_on_the_span_checked():
    air = np.random.default_rng(1).choice([20.0, 500, np.nan], (96, 18, 6), p=[0.9, 0.02, 0.08])
    np.testing.assert_array_equal(checked(air)[1][36:60], checked(air[24:72])[1][12:36])

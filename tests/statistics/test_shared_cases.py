"""Invented tables with known truths. They are read in place, from beside the real data."""

import pandas as pd
import pytest

import aqdr_tasks


@pytest.fixture
def cases(real_data):
    if not (folder := real_data.parent / "cases" / "statistics").is_dir():
        pytest.skip("the cases are not redistributed; they are read from ../shared/cases")
    return folder


@pytest.mark.parametrize(
    ("name", "limits", "truths", "is_exceeded"),
    [
        ("stuck_985", (), {"annual_mean": 4.2}, False),
        ("dead_zero", "NO2:year:40", {"annual_mean": 50.6}, True),
        ("network_out_in_episode", (), {"annual_mean": 5.1, "days_over": 4}, True),
        ("one_station_winter_out", "PM10:year:40", {"annual_mean": 41.0}, True),
        ("southern_ozone", (), {"peak_season": 65.3}, True),
    ],
)
def test_the_interval_holds_the_truth(cases, name, limits, truths, is_exceeded):
    found = aqdr_tasks.summary(cases / f"{name}.csv.gz", limits=limits)
    for statistic, truth in truths.items():
        row = found[found.statistic == statistic].iloc[0]
        assert round(row.lower, 1) <= truth <= round(row.upper, 1)
        assert abs(row.chance_exceeded - is_exceeded) < 0.95


def test_real_zeros_are_kept(cases):
    found = aqdr_tasks.summary(cases / "so2_clean_network.csv.gz", method="linear")
    means = found.query("statistic == 'annual_mean'")
    assert (set(means.capture), means.filled.mean()) == ({1}, pytest.approx(0.45, abs=0.005))


def test_a_storm_keeps_its_peak(cases):
    days = aqdr_tasks.exposure(cases / "dust_saturates.csv").set_index("date")
    assert days.value[pd.Timestamp("2023-01-11").date()] == pytest.approx(602, abs=1)
    assert aqdr_tasks.fill(cases / "dust_over_ceiling.csv").PM10.max() == 52_000


def test_a_stuck_station_in_the_store(cases, aqdr, tmp_path):
    assert aqdr("import", cases / "store_stuck.csv", "--data-dir", tmp_path).code == 0
    assert aqdr_tasks.exposure(data_dir=tmp_path).value.max() < 30
    days = aqdr_tasks.read(tmp_path, "daily")
    assert days.mean_filled.max() < 40 and days.mean_measured.max() == 985

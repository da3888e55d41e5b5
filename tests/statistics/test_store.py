"""Doubtful readings and late stations, in the published tables and in what is made from them."""

import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from tests.products.samples import make_store, tidy
from tests.statistics.samples import network

ENDS = pd.date_range("2026-05-01T01:00+08:00", periods=24 * 130, freq="h")
STATIONS = ("Tai Po", "Sha Tin", "Tsuen Wan", "Tung Chung")
TRUTH = network(130).filter(like="NO2").to_numpy()
STUCK = {"start": "2026-05-31", "end": "2026-06-02"}  # at Tai Po, from a day before to a day after
SPIKE_DAY, LATE_STUCK_DAY = "2026-06-20", "2026-08-20"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    no2 = TRUTH.copy()
    no2[24 * 29 : 24 * 34, 0] = no2[24 * 111 : 24 * 112, 0] = 985
    no2[24 * 50 + 12, 0] = 1500
    parts = [tidy(no2[:, index], ENDS, name) for index, name in enumerate(STATIONS)]
    parts[3] = parts[3][24 * 100 :]
    others = network(130, seed=1).to_numpy()
    for index, name in enumerate(("O3", "PM10", "SO2")):
        parts.append(tidy(others[:, index] / 2, ENDS, "Tai Po", name))
    folder = tmp_path_factory.mktemp("doubts")
    return make_store(folder, pd.concat(parts), method="statespace").data_dir


def tai_po(store, table, start, end=None, **options):
    options |= {} if table == "aqhi" else {"pollutants": "NO2"}
    return aqdr_tasks.read(
        store, table, start=start, end=end or start, stations="Tai Po", **options
    )


def test_a_stuck_run_stays_measured_and_is_redrawn_in_daily(store):
    hours = tai_po(store, "hourly", **STUCK, draws=1)
    assert (set(hours.value), set(hours.status)) == ({985}, {"measured"})
    assert hours[["lower", "upper", "method"]].isna().all(axis=None)
    days, truth = (
        tai_po(store, "daily", **STUCK),
        TRUTH[24 * 30 : 24 * 33, 0].reshape(3, 24).mean(1),
    )
    assert (
        days[["mean_measured", "capture", "hours_doubtful"]].values.tolist() == [[985, 1, 24]] * 3
    )
    np.testing.assert_allclose(days.mean_filled, truth, rtol=0.35)
    assert (days.mean_lower < days.mean_upper).all()
    assert tai_po(store, "daily", **STUCK, draws=5).mean_filled.max() < 3 * truth.max()


def test_the_aqhi_exposure_and_summary_do_not_take_it(store):
    index = tai_po(store, "aqhi", **STUCK)
    assert index.uses_estimates.all() and index.aqhi.max() < 8
    found = aqdr_tasks.exposure(data_dir=store, **STUCK).query("pollutant == 'NO2'")
    np.testing.assert_allclose(found.value, TRUTH[24 * 30 : 24 * 33].reshape(3, -1).mean(1), 0.25)
    assert found.stations.tolist() == [2] * 3
    row = aqdr_tasks.summary(data_dir=store).query("station == 'Tai Po' and pollutant == 'NO2'")
    assert row.filled.iloc[0] == pytest.approx(TRUTH[:, 0].mean(), rel=0.03)


def test_a_day_s_interval_covers_a_spike_as_real_and_as_a_fault(store):
    (day,) = tai_po(store, "daily", SPIKE_DAY).itertuples()
    assert day.mean_measured == day.mean_filled == day.mean_upper
    assert day.mean_lower == pytest.approx(TRUTH[24 * 50 : 24 * 51, 0].mean(), rel=0.05)


def test_a_redrawn_day_settles_with_the_estimates(store):
    assert tai_po(store, "hourly", LATE_STUCK_DAY).settled.all()
    assert not tai_po(store, "daily", LATE_STUCK_DAY).settled.any()
    assert not tai_po(store, "aqhi", LATE_STUCK_DAY).settled.any()
    assert tai_po(store, "daily", **STUCK).settled.all()


def test_the_territory_s_day_does_not_depend_on_the_range(store):
    whole = aqdr_tasks.exposure(data_dir=store)
    part = aqdr_tasks.exposure(data_dir=store, start="2026-05-10", end="2026-06-01")
    expected = whole[whole.date.astype(str).between("2026-05-10", "2026-06-01")]
    pd.testing.assert_frame_equal(part, expected.reset_index(drop=True))
    no2 = part.query("pollutant == 'NO2'")
    assert (no2.lower < no2.upper).all()

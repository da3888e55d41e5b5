import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.products.samples import tables_of


def daily(*arguments, **options):
    return tables_of(*arguments, **options)["daily"]


@pytest.mark.parametrize(
    ("hours", "threshold", "mean"), [(18, 0.75, 10), (17, 0.75, np.nan), (16, 2 / 3, 10)]
)
def test_a_mean_needs_its_share_of_the_calendar_s_hours(hours, threshold, mean):
    (day,) = daily({"NO2": np.full(24 + hours, 10.0)}, threshold=threshold).itertuples()
    assert day.mean_measured == pytest.approx(mean, nan_ok=True)
    assert (day.hours_measured, day.capture, day.settled) == (hours, hours / 24, False)


def test_estimates_count_towards_the_filled_figures_alone():
    measured = np.r_[np.full(44, 10.0), np.full(4, np.nan)]
    (day,) = daily({"O3": measured}, {"O3": np.where(np.isnan(measured), 70, np.nan)}).itertuples()
    assert (day.mean_measured, day.max_8h_measured, day.hours_measured) == (10, 10, 20)
    assert (day.mean_filled, day.max_8h_filled, day.hours_imputed) == (20, 40, 4)


def test_an_8_hour_mean_belongs_to_the_day_of_its_last_hour():
    ozone = np.r_[np.zeros(16), np.full(8, 80.0), np.zeros(48)]
    days = daily({"O3": ozone, "NO2": ozone}).set_index("pollutant")
    assert days.max_8h_measured["O3"].tolist() == [70, 0]
    assert days.max_8h_measured["NO2"].isna().all()


def test_a_day_is_validated_or_settled_only_if_all_of_it_is():
    all_but_one = np.arange(72) != 71
    days = daily({"NO2": np.ones(72)}, validated=all_but_one, settled=all_but_one)
    assert days.validated.tolist() == days.settled.tolist() == [True, False]


@given(st.integers(0, 2**32), st.floats(0, 0.4), st.integers(25, 120))
def test_the_figures_match_pandas(seed, share, hours):
    rng = np.random.default_rng(seed)
    truth = rng.uniform(0, 200, hours)
    measured = np.where(rng.random(hours) < share, np.nan, truth)
    estimated = np.where(np.isnan(measured) & (rng.random(hours) < 0.5), 500, np.nan)
    days = daily({"O3": measured}, {"O3": estimated})

    index = pd.date_range("2024-02-29", periods=hours, freq="h")
    for kind, values in {"measured": measured, "filled": np.fmax(measured, estimated)}.items():
        series = pd.Series(values, index)
        by_day, running = series.resample("D"), series.rolling(8, 6).mean().resample("D")
        mean = by_day.mean().where(by_day.count() >= 18)
        highest = running.max().where((running.count() >= 18) & mean.notna())
        np.testing.assert_allclose(days[f"mean_{kind}"], mean[1:])
        np.testing.assert_allclose(days[f"max_8h_{kind}"], highest[1:])


def test_a_day_is_validated_by_its_measurements_alone():
    measured = np.r_[np.ones(47), np.full(25, np.nan)]
    days = daily({"NO2": measured}, {"NO2": np.ones(72)}, validated=~np.isnan(measured))
    assert days.validated.tolist() == [True, False]

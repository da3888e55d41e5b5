"""Months are filled with hindsight, and settle on the same rows by any route."""

import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.hongkong.clock import DAY, HOUR, MONTH, day_of
from aqdr_tasks.pipeline.ingest.imports import import_files
from aqdr_tasks.pipeline.publish import estimates
from aqdr_tasks.pipeline.publish.publisher import publish
from aqdr_tasks.pipeline.publish.spans import month_span
from tests.impute.conftest import make_network
from tests.support import assert_same_tables, hkt, published

STATIONS = {"S0": "Central", "S1": "Mong Kok", "S2": "Tai Po"}
GAPS = {  # of each station's ozone: the first and last hour ends
    "Central": ("2024-04-28 01:00", "2024-05-05 01:00"),
    "Mong Kok": ("2024-03-20 01:00", "2024-06-08 00:00"),
}


@pytest.fixture(scope="module")
def table():
    """March to mid-July of simulated air."""
    panel = make_network(days=135, stations=3, variables=("NO2", "O3"))
    names = [(STATIONS[station], variable) for station, variable in panel.series]
    columns = pd.MultiIndex.from_tuples(names, names=["station", "variable"])
    wide = pd.DataFrame(panel.values, pd.DatetimeIndex(panel.times + HOUR, name="time"), columns)
    for station, (first, last) in GAPS.items():
        wide.loc[first:last, (station, "O3")] = np.nan
    return wide.unstack().rename("value").reset_index()


def take_in(folder, rows):
    folder.mkdir(exist_ok=True)
    rows.to_parquet(path := folder / "in.parquet")
    settings = Settings(data_dir=str(folder / "data"))
    import_files(settings, [path], hkt("2025-01-01"), validated=True)
    return settings


@pytest.fixture(scope="module")
def at_once(tmp_path_factory, table):
    return take_in(tmp_path_factory.mktemp("at once"), table)


def test_gaps_are_measured_whole_and_limited_from_both_ends(at_once):
    gaps = published(at_once).query("status != 'measured'").groupby("station")
    assert set(gaps.get_group("Central").gap_hours) == {169}
    long = gaps.get_group("Mong Kok")
    assert long.gap_hours.min() >= 720
    assert long.status.tolist() == ["imputed"] * 720 + ["missing"] * 480 + ["imputed"] * 720
    assert long.settled.equals(long.date.astype(str) < "2024-06")


def test_data_that_comes_bit_by_bit_settles_on_the_same_rows(at_once, table, tmp_path):
    settled, last = {}, table.time.min() - pd.Timedelta(hours=1)
    for newest in pd.date_range(table.time.min(), table.time.max(), periods=17)[1:]:
        settings = take_in(tmp_path, table[(table.time > last) & (table.time <= newest)])
        last = newest
        for name in ("hourly", "daily", "aqhi"):
            rows = published(settings, name)
            assert name not in settled or len(settled[name].merge(rows)) == len(settled[name])
            settled[name] = rows[rows.settled]
    assert (settled["hourly"].status == "imputed").sum() > 800
    assert_same_tables(settings, at_once)


def test_a_month_s_first_8_hour_means_take_the_estimates_that_were_published(at_once):
    ozone = "station == 'Central' and pollutant == 'O3'"
    hourly, daily = (published(at_once, name).query(ozone) for name in ("hourly", "daily"))
    highest = hourly.value.rolling(8).mean().groupby(hourly.date).max()
    np.testing.assert_allclose(daily.max_8h_filled[1:], highest[1:], rtol=1e-12)


def test_a_model_that_cannot_be_fitted_is_reported_and_tried_again(at_once, tmp_path, monkeypatch):
    shutil.copytree(at_once.data_dir, tmp_path / "data", ignore=shutil.ignore_patterns("cache"))
    settings = at_once.model_copy(update={"data_dir": str(tmp_path / "data")})
    june = (pd.Timestamp("2024-06-01").date(),) * 2
    with monkeypatch.context() as patch:
        patch.setattr(estimates, "fit_panel", lambda *_: 1 / 0)
        assert "No model could be fitted" in publish(settings, redo=june, only=True).notes[0]
    assert published(settings).status.equals(published(at_once).status)
    publish(settings, redo=june)
    assert_same_tables(settings, at_once)


@given(st.integers(0, 47), st.integers(0, 24 * 500), st.sampled_from([1, 30, 31, 366]))
def test_a_final_span_sees_past_the_limit_and_never_moves(months, hours, days):
    month = np.datetime64("2023-01") + months * MONTH
    known_until = month + (1 + hours) * HOUR
    span = month_span(month, known_until, days)
    assert span.model_stop + 2 * DAY <= known_until >= span.stop
    if span.is_final:
        assert span.stop >= day_of(month + MONTH) + max(days, 30) * DAY
        assert span == month_span(month, known_until + 999 * DAY, days)

import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.impute.draws import _bridge
from tests.products.samples import make_store, tidy
from tests.statistics.samples import network, with_gaps

TRUTH = network()
GAPPY = with_gaps(TRUTH)
IS_GAP = GAPPY.isna().to_numpy()


@pytest.fixture(scope="module")
def drawn():
    return aqdr_tasks.fill(GAPPY, draws=60)


def planes(drawn):
    return drawn[TRUTH.columns].to_numpy().reshape(-1, *TRUTH.shape)


def test_a_draw_leaves_measurements_alone_and_is_marked(drawn):
    assert drawn.draw.tolist() == np.repeat(np.arange(1, 61), len(TRUTH)).tolist()
    assert (planes(drawn)[:, ~IS_GAP] == TRUTH.to_numpy()[~IS_GAP]).all()
    assert (planes(drawn)[:, IS_GAP].std(axis=0) > 0).all()
    assert planes(drawn).min() >= 0
    statuses = drawn.filter(like="_status").to_numpy().reshape(60, *IS_GAP.shape)
    assert ((statuses == "imputed") == IS_GAP).all()


def test_a_seed_repeats_a_draw_however_many_are_asked_for(drawn):
    np.testing.assert_array_equal(planes(aqdr_tasks.fill(GAPPY, draws=2)), planes(drawn)[:2])
    assert (planes(aqdr_tasks.fill(GAPPY, draws=1, seed=1))[0] != planes(drawn)[0]).any()


def test_draws_are_as_rough_as_the_air_and_cover_its_daily_means(drawn):
    def roughness(values):
        return np.abs(np.diff(np.log1p(values), axis=-2))[..., IS_GAP[1:] | IS_GAP[:-1]].mean()

    assert roughness(planes(drawn)) == pytest.approx(roughness(TRUTH.to_numpy()), rel=0.3)
    is_hidden = IS_GAP.reshape(-1, 24, 8).sum(axis=1) > 12
    truth = TRUTH.to_numpy().reshape(-1, 24, 8).mean(axis=1)
    lower, upper = np.quantile(planes(drawn).reshape(60, -1, 24, 8).mean(axis=2), [0.05, 0.95], 0)
    assert 0.78 < ((lower < truth) & (truth < upper))[is_hidden].mean() < 0.99


def test_a_bridge_is_an_autoregression_conditioned_on_its_ends():
    since, memory = np.arange(1, 6), 0.8
    band, spread, variance = _bridge(memory, since, since[::-1], since > 1)
    mixing = np.linalg.solve(np.eye(5) + np.diag(band[1, :-1], -1), np.diag(spread))
    prior = memory ** np.abs(np.subtract.outer(range(7), range(7)))
    expected = np.linalg.inv(np.linalg.inv(prior)[1:-1, 1:-1])
    np.testing.assert_allclose(mixing @ mixing.T, expected, rtol=1e-5)
    np.testing.assert_allclose(variance, expected.diagonal())


def test_the_command_streams_the_same_draws_and_keeps_a_column_called_draw(aqdr, tmp_path, drawn):
    GAPPY.assign(draw="lots").to_csv(tmp_path / "in.csv")
    assert aqdr("fill", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--draws", 2).code == 0
    written = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_allclose(planes(written), planes(drawn)[:2], rtol=1e-6)
    assert ({*written.input_draw}, {*written.draw}) == ({"lots"}, {1, 2})
    with pytest.raises(InputError, match="from 1 to 1,000"):
        aqdr_tasks.fill(GAPPY, draws=0)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    values = network(50, "2026-07-10T01:00").to_numpy(copy=True)
    values[510:560, :2] = np.nan  # across the end of July
    ends = pd.date_range("2026-07-10T01:00+08:00", periods=len(values), freq="h")
    series = [(s, p) for s in ("Tai Po", "Sha Tin", "Tap Mun", "Central") for p in ("NO2", "O3")]
    rows = pd.concat(tidy(column, ends, *one) for column, one in zip(values.T, series, strict=True))
    return make_store(tmp_path_factory.mktemp("draws"), rows, method="statespace").data_dir


def test_a_store_s_draws_of_a_day_do_not_depend_on_the_range(store):
    whole = aqdr_tasks.read(store, draws=2).query("station == 'Tai Po' and pollutant == 'NO2'")
    day = aqdr_tasks.read(
        store, draws=2, start="2026-08-01", end="2026-08-01", stations="Tai Po", pollutants="NO2"
    )
    assert day.value.tolist() == whole.value[whole.date.astype(str) == "2026-08-01"].tolist()
    assert day.value.nunique() == 48
    daily = aqdr_tasks.read(store, "daily", draws=2, stations="Tai Po", pollutants="NO2")
    np.testing.assert_allclose(daily.mean_filled, whole.groupby(["draw", "date"]).value.mean())


def test_a_daily_interval_has_width_only_where_there_are_estimates(store):
    days = aqdr_tasks.read(store, "daily")
    assert ((days.mean_lower < days.mean_upper) == (days.hours_imputed > 0)).all()
    assert days.mean_filled.between(days.mean_lower, days.mean_upper).all()
    ozone = days.query("pollutant == 'O3' and hours_imputed == 24")
    assert (ozone.max_8h_lower < ozone.max_8h_upper).tolist() == [True]


def test_the_territory_leaves_out_the_roadside(store):
    stations = aqdr_tasks.read(store, "stations").set_index("station")
    assert stations.loc["Central", "type"] == "roadside"
    general = aqdr_tasks.read(store, "daily").query("station != 'Central' and pollutant == 'NO2'")
    found = aqdr_tasks.exposure(data_dir=store).query("pollutant == 'NO2'")
    np.testing.assert_allclose(found.value, general.groupby("date").mean_filled.mean())

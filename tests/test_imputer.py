import io
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline

from aqdr_tasks import Imputer
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.impute import saving
from tests.impute.conftest import make_network


def two_series(seed):
    rng = np.random.default_rng(seed)
    level = 40 + 15 * np.sin(rng.normal(0.2, 0.2, 400).cumsum())
    values = level[:, None] * [1, 1.5] + rng.normal(size=(400, 2))
    return pd.DataFrame(
        values, pd.date_range("2024-01-01", periods=400, freq="h"), ["A NO2", "B NO2"]
    )


@pytest.fixture(scope="module")
def truth():
    panel = make_network(days=40)
    names = [" ".join(series) for series in panel.series]
    return pd.DataFrame(panel.values, pd.DatetimeIndex(panel.times), names)


@pytest.fixture(scope="module")
def gappy(truth):
    return truth.mask(np.random.default_rng(0).random(truth.shape) < 0.1)


@pytest.fixture(scope="module")
def imputer(gappy):
    return Imputer().fit(gappy[:720].drop(columns="S3 O3"))


def test_transform_keeps_the_shape_and_the_measurements(imputer, gappy, truth):
    later = gappy[720:].drop(gappy.index[800:803]).sample(frac=1, random_state=0)
    result = imputer.transform(later)
    assert_frame_equal(result.where(later.notna()), later)
    assert (result / truth - 1).abs().mean().max() < 0.02  # the series that is new to it too
    assert result.notna().all(axis=None)


def test_fill_marks_what_transform_gives(imputer, gappy):
    later = gappy[900:]
    marked = imputer.fill(later)
    assert_frame_equal(marked[later.columns], imputer.transform(later))
    assert (marked["S0 NO2_status"] == "imputed").equals(later["S0 NO2"].isna())


def test_a_series_that_has_just_failed_is_filled_from_the_history(imputer, truth):
    later = truth[730:732].assign(**{"S0 NO2": np.nan})
    np.testing.assert_allclose(imputer.transform(later)["S0 NO2"], truth["S0 NO2"][730:732], 0.3)
    assert imputer.transform(later.shift(100, "D"))["S0 NO2"].isna().all()


def test_polars_in_polars_out(imputer, gappy):
    later = gappy[720:]
    result = imputer.transform(pl.from_pandas(later.reset_index(names="time")))
    assert result.columns == ["time", *later]
    np.testing.assert_array_equal(result.drop("time"), imputer.transform(later))


@pytest.mark.parametrize("method", ["auto", "statespace", "isvt"])
def test_a_loaded_model_gives_the_same_bits(gappy, tmp_path, method):
    table = gappy.assign(temperature=gappy["S0 O3"] / 2).drop(columns="S0 O3")
    saved = Imputer(method, max_gap=1).fit(table[:720])
    saved.save(tmp_path / "model")
    loaded = Imputer.load(tmp_path / "model")
    assert_frame_equal(loaded.fill(table[720:]), saved.fill(table[720:]), check_exact=True)
    assert loaded.get_params() == saved.get_params()


def test_what_is_no_model_is_refused_and_runs_no_code(imputer, tmp_path, monkeypatch):
    path = tmp_path / "model"
    imputer.save(path)
    body, pickled = path.read_bytes(), io.BytesIO()
    middle = len(body) // 2
    flipped = body[:middle] + bytes(byte ^ 1 for byte in body[middle:][:400]) + body[middle + 400 :]
    with zipfile.ZipFile(pickled, "w") as archive, archive.open("format.npy", "w") as member:
        np.save(member, np.array([object()]), allow_pickle=True)
    for damaged in (b"", body[:middle], flipped, pickled.getvalue(), pickle.dumps([1])):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="model is not a usable model"):
            Imputer.load(path)
    with monkeypatch.context() as patch:
        patch.setattr(saving, "FORMAT", 99)
        imputer.save(path)
    with pytest.raises(InputError, match="newer version"):
        Imputer.load(path)


def test_it_is_a_scikit_learn_transformer(imputer, gappy, truth):
    assert clone(imputer).get_params() == imputer.get_params()
    with pytest.raises(InputError, match="learned nothing"):
        clone(imputer).transform(gappy)
    pipeline = make_pipeline(Imputer(), LinearRegression()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"imputer__method": ["linear", "auto"]}, cv=TimeSeriesSplit(2))
    assert search.fit(gappy, truth.sum(axis=1)).best_score_ > 0.99
    assert list(search.best_estimator_[:-1].get_feature_names_out()) == list(gappy)


def test_a_table_on_another_step_is_refused(imputer, gappy):
    with pytest.raises(
        InputError, match="step of 1 day, but the model was fitted on one of 1 hour"
    ):
        imputer.fill(gappy.resample("D").mean())


def test_importing_it_loads_nothing_of_the_pipeline():
    code = "import sys; from aqdr_tasks import Imputer; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    banned = ("hongkong", "store", "pipeline", "config", "requests", "urllib3", "boto3", "sklearn")
    assert [
        name for name in loaded if set(name.split(".")[:2]) & set(banned) and "pandas" not in name
    ] == []


def test_a_model_saved_in_format_1_opens_and_fills():
    """It was fitted on `two_series(0)`, which is simulated."""
    truth = two_series(1)
    gappy = truth.copy()
    gappy.iloc[100:140, 0] = np.nan
    filled = Imputer.load(Path(__file__).with_name("model_format_1.aqdr")).transform(gappy)
    assert (filled - truth).abs().iloc[100:140, 0].mean() < 0.3 * truth.std().iloc[0]

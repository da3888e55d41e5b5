from dataclasses import replace

import numpy as np
import pytest

from aqdr_tasks.impute.autoregression.dynamics import EmSettings
from aqdr_tasks.impute.estimation import estimate, fit

GAP = np.s_[200:210, 0]


@pytest.fixture(scope="module")
def truth(network):
    panel = network(days=60, stations=5)
    return replace(panel, is_target=np.arange(15) < 12)  # the last station plays the weather


@pytest.fixture(scope="module")
def model(truth):
    return fit(truth.rows(0, 1100).columns(np.arange(15) != 9), "auto")


@pytest.fixture
def window(truth):
    panel = truth.rows(1100, 1440)
    panel = replace(panel, values=panel.values.copy())
    panel.values[GAP] = np.nan
    return panel


def assert_close_to_truth(estimates, truth, cells, method):
    actual = truth.values[1100:][cells]
    assert estimates.notes == ()
    assert np.mean(np.abs(estimates.value[cells] / actual - 1)) < 0.15
    assert {estimates.method_names[place] for place in estimates.method[cells]} == {method}


def test_no_model_without_a_learning_method_or_a_history(truth):
    assert fit(truth, "svt") is None
    assert fit(truth.rows(0, 24), "auto") is None
    assert fit(truth.rows(0, 0), "auto") is None


def test_a_monitor_blank_through_the_window_is_filled(model, window, truth):
    window.values[:, 2] = np.nan
    assert_close_to_truth(estimate(window, "auto", model), truth, np.s_[:, 2], "auto")


def test_a_new_monitor_is_learned_from_the_window(model, window, truth):
    window.values[100:110, 9] = np.nan
    estimates = estimate(window, "auto", model)
    assert_close_to_truth(estimates, truth, np.s_[100:110, 9], "auto")
    assert_close_to_truth(estimates, truth, GAP, "auto")


@pytest.mark.parametrize("gone", [[3, 4, 5], [12, 13, 14]], ids=["retired", "no weather"])
def test_series_of_the_model_may_be_absent(model, window, truth, gone):
    estimates = estimate(window.columns(~np.isin(np.arange(15), gone)), "auto", model)
    assert_close_to_truth(estimates, truth, GAP, "auto")


def test_weather_that_the_model_never_saw_changes_nothing(truth, window):
    dry = fit(truth.rows(0, 300).columns(truth.is_target), "statespace")
    panels = (window, window.columns(window.is_target))
    np.testing.assert_array_equal(*(estimate(p, "statespace", dry).value[GAP] for p in panels))


def test_a_failed_fit_leaves_the_window_to_simpler_methods(truth, window, monkeypatch):
    monkeypatch.setattr(EmSettings, "fit", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        fit(truth, "auto")
    estimates = estimate(window, "auto")
    assert np.isfinite(estimates.value[GAP]).all()
    assert estimates.notes[0].startswith("auto failed")

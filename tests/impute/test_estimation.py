from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from aqdr_tasks import solvers
from aqdr_tasks.core.panel import Panel, Series
from aqdr_tasks.core.runs import distance_to_nearest
from aqdr_tasks.impute import masks
from aqdr_tasks.impute.autoregression import groups
from aqdr_tasks.impute.estimation import estimate
from aqdr_tasks.impute.methods import METHOD_NAMES

START = np.datetime64("2024-03-01T00")
every_method = pytest.mark.parametrize("method", METHOD_NAMES)


def without(panel, *cells):
    values = panel.values.copy()
    for index in cells:
        values[index] = np.nan
    return replace(panel, values=values)


def holed(panel, share=0.05):
    return without(panel, np.random.default_rng(1).random(panel.values.shape) < share)


def methods_at(estimates, cells):
    return {estimates.method_names[place] for place in np.ravel(estimates.method[cells])}


def assert_keeps_the_contract(panel, estimates):
    gaps = np.isnan(panel.values)
    fillable = gaps & panel.is_target & ~gaps.all(axis=0)
    count = (~gaps).sum(axis=0)
    fillable &= (count >= 6) | (distance_to_nearest(~gaps) < count)
    assert estimates.notes == ()
    for part in (estimates.lower, estimates.value, estimates.upper):
        np.testing.assert_array_equal(np.isfinite(part), fillable)
    np.testing.assert_array_equal(estimates.method >= 0, fillable)
    assert (estimates.lower <= estimates.value)[fillable].all()
    assert (estimates.value <= estimates.upper)[fillable].all()
    assert not (estimates.lower[:, ~(panel.values < 0).any(axis=0)] < 0).any()


@every_method
def test_fills_only_the_gaps_of_supported_targets(network, method):
    panel = without(holed(network(days=8)), np.s_[:, 4], np.s_[50:53], np.s_[-5:, 0])
    panel = replace(panel, is_target=np.arange(12) < 10)
    panel.values.flags.writeable = False
    assert_keeps_the_contract(panel, estimate(panel, method))


@given(
    method=st.sampled_from(METHOD_NAMES),
    hours=st.sampled_from([1, 2, 3, 6, 7, 25, 80, 170]),
    kinds=st.lists(
        st.sampled_from(["walk", "constant", "rain", "copy", "one"]), min_size=1, max_size=5
    ),
    share=st.sampled_from([0.05, 0.5, 0.95]),
    size=st.sampled_from([1e-200, 1, 1e200]),
    labels=st.sampled_from(["stations", "variables"]),
)
def test_awkward_panels(method, hours, kinds, share, size, labels):
    rng = np.random.default_rng(hours)
    walk = rng.standard_normal(hours).cumsum()
    columns = {
        "walk": walk,
        "copy": walk,
        "constant": np.full(hours, 0.1),
        "rain": rng.exponential(size=hours) * (rng.random(hours) < 0.05),
        "one": np.where(np.arange(hours) == 0, 5, np.nan),
    }
    names = [(str(n), "") if labels == "stations" else ("", str(n)) for n in range(len(kinds))]
    values = size * np.column_stack([columns[kind] for kind in kinds])
    panel = holed(Panel.of(START, tuple(Series(*name) for name in names), values), share)
    assert_keeps_the_contract(panel, estimate(panel, method))


@every_method
def test_a_constant_is_filled_with_itself(network, method):
    panel = network(days=2)
    panel.values[:, 0] = 0.1
    estimates = estimate(without(panel, np.s_[5:9, 0]), method)
    np.testing.assert_allclose(estimates.value[5:9, 0], 0.1, rtol=0.02)


@every_method
def test_only_wanted_cells_are_filled(network, method):
    panel = holed(network(days=3))
    wanted = np.zeros(panel.values.shape, bool)
    wanted[24:48] = True
    filled = np.isfinite(estimate(panel, method, wanted=wanted).value)
    np.testing.assert_array_equal(filled, wanted & np.isnan(panel.values))


def test_the_same_bits_on_any_number_of_threads(network):
    panel = holed(network(days=8))
    with threadpool_limits(1):
        first = estimate(panel, "auto")
    with threadpool_limits(2):
        second = estimate(panel, "auto")
    np.testing.assert_array_equal([first.value, first.upper], [second.value, second.upper])


@every_method
def test_temperature_goes_below_zero_and_a_pollutant_with_a_few_negatives_does_not(network, method):
    panel = network(days=3, variables=("temperature", "SO2"))
    shifts = np.where(np.arange(len(panel.series)) % 2, np.quantile(panel.values, 0.15, axis=0), 45)
    panel = holed(replace(panel, values=panel.values - shifts), 0.1)
    estimates = estimate(panel, method)
    assert np.nanmin(estimates.value[:, ::2]) < -5
    assert np.nanmin(estimates.lower[:, 1::2]) == 0


@every_method
def test_estimates_keep_fine_particles_below_coarse(network, method):
    panel = holed(network(days=4, variables=("pm25", "PM10")), 0.3)  # equal on average
    estimates = estimate(panel, method)
    value = np.where(np.isnan(panel.values), estimates.value, panel.values)
    estimated = np.isnan(panel.values[:, ::2] + panel.values[:, 1::2])
    assert (value[:, ::2] <= value[:, 1::2])[estimated].all()
    assert_keeps_the_contract(panel, estimates)


def test_the_distance_of_a_weather_station_changes_svt(network):
    panel = replace(holed(network(days=7)), is_target=np.arange(12) < 9)
    near = estimate(panel, "svt").value
    far = estimate(replace(panel, weights=np.where(panel.is_target, 1, 0.1)), "svt").value
    assert np.nanmax(np.abs(near - far)) > 0.5


@pytest.mark.parametrize("trouble", ["raises", "stalls"])
def test_a_failing_solver_is_replaced_and_reported(network, monkeypatch, trouble):
    def broken(matrix):
        if trouble == "raises":
            raise np.linalg.LinAlgError("no eigenvalues")
        return solvers.Solution(np.nan_to_num(matrix), 2000, converged=False)

    monkeypatch.setattr(solvers, "svt", broken)
    panel = holed(network(days=2))
    estimates = estimate(panel, "svt")
    assert methods_at(estimates, np.isnan(panel.values)) == {"linear"}
    assert estimates.notes[0].startswith("svt failed")


def test_a_week_that_does_not_converge_costs_only_that_week(network, monkeypatch):
    panel, solve = without(network(days=14), np.s_[10, 0], np.s_[200, 1]), solvers.svt
    panel.values[20, 2] = 1000  # marks the first week

    def choosy(matrix):
        return replace(solve(matrix), converged=np.nanmax(matrix) < 10)

    monkeypatch.setattr(solvers, "svt", choosy)
    estimates = estimate(panel, "svt")
    assert methods_at(estimates, np.s_[10, 0]) == {"linear"}
    assert methods_at(estimates, np.s_[200, 1]) == {"svt"}
    assert "2024-03-01" in estimates.notes[0]


def test_the_method_says_what_was_used(network):
    panel = without(network(days=2), np.s_[10], np.s_[20, 0])
    assert methods_at(estimate(panel, "auto"), np.s_[20, 0]) == {"statespace"}  # too short
    by_svt = estimate(panel, "svt")
    assert methods_at(by_svt, np.s_[20, 0]) == {"svt"}
    assert methods_at(by_svt, np.s_[10]) == {"linear"}  # SVT knows nothing of a blank hour


@pytest.mark.parametrize("fault", ["drift", "none"])
def test_a_long_outage_is_filled_from_the_neighbours_and_from_its_ends(network, fault):
    truth = network(days=120, stations=6)
    if fault == "drift":
        truth.values[:, 0] += np.linspace(0, 60, len(truth.values))
    gap = np.s_[2000:2500, 0]
    found = estimate(without(truth, gap), "auto")
    assert methods_at(found, gap) == {"auto"}
    assert np.mean(found.value[gap] - truth.values[gap]) == pytest.approx(0, abs=3)
    assert np.corrcoef(found.value[gap], truth.values[gap])[0, 1] > 0.8
    assert ((found.lower < truth.values) & (truth.values < found.upper))[gap].mean() > 0.8


def test_the_correction_does_no_harm_to_a_table_that_is_not_air_quality(network):
    truth = network(days=60, variables=("price", "load"), seed=3)
    truth = replace(truth, values=np.log(truth.values) - 3.7)  # Gaussian, and signed
    panel = without(truth, masks.validation_gaps(truth, 0.15, np.random.default_rng(0)))
    auto, plain = (
        np.nanstd(estimate(panel, m).value - truth.values) for m in ("auto", "statespace")
    )
    assert auto < 1.02 * plain


@pytest.mark.parametrize("method", ["statespace", "auto"])
def test_one_wild_reading_does_not_spread(network, method):
    truth = network(days=21)
    panel = without(truth, np.s_[300, 1:4])
    calm = estimate(panel, method)
    panel.values[300, 0] = 50_000
    wild = estimate(panel, method)
    assert (wild.value < 1.6 * calm.value)[300, 1:4].all()


@pytest.mark.parametrize("stations", [np.s_[::3], np.s_[:1]], ids=["shared", "local"])
def test_a_real_episode_is_not_flattened(network, stations):
    truth = network(days=30)
    truth.values[400:412, stations] = 400
    estimates = estimate(without(truth, np.s_[405:407, 0]), "auto")
    np.testing.assert_allclose(estimates.value[405:407, 0], 400, rtol=0.25)


def test_a_long_silence_gets_the_usual_level_and_a_wide_interval(network):
    truth = network(days=40)
    estimates = estimate(without(truth, np.s_[300:700]), "statespace")
    middle = np.s_[400:600]
    assert np.mean(estimates.value[middle]) == pytest.approx(truth.values.mean(), rel=0.15)
    assert (
        np.mean((estimates.lower < truth.values)[middle] & (truth.values < estimates.upper)[middle])
        > 0.75
    )


def test_a_large_network_is_split_into_its_regions(network, monkeypatch):
    monkeypatch.setattr(groups, "LARGEST_GROUP", 12)
    monkeypatch.setattr(groups, "OUTSIDERS", 2)
    regions = np.stack([network(seed=seed).values.reshape(-1, 4, 3) for seed in (1, 2)], axis=2)
    panel = holed(replace(network(stations=8), values=regions.reshape(-1, 24)))  # interleaved
    found = {
        frozenset(series.station for series in part.columns(part.is_target).series)
        for part in groups.split(panel)
    }
    assert found == {frozenset({"S0", "S2", "S4", "S6"}), frozenset({"S1", "S3", "S5", "S7"})}
    assert_keeps_the_contract(panel, estimate(panel, "statespace"))

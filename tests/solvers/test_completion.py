import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from aqdr_tasks.solvers import isvt, linear, svt
from benchmarks.papers.printed import algorithm_2, algorithm_3
from benchmarks.papers.weeks import erase, load_week, normalise

nan = np.nan


def low_rank(shape=(48, 20), missing=0.15, noise=0.2):
    rng = np.random.default_rng(0)
    truth = rng.standard_normal((shape[0], 3)) @ rng.standard_normal((3, shape[1])) / np.sqrt(3)
    truth += noise * rng.standard_normal(shape)
    return truth, np.where(rng.random(shape) < missing, nan, truth)


def apart(estimate, reference, matrix):
    gaps = np.isnan(matrix)
    return np.linalg.norm((estimate - reference)[gaps]) / np.linalg.norm(reference[gaps])


@pytest.mark.parametrize("shape", [(48, 20), (20, 48)])
@pytest.mark.parametrize("scale", [0.2, 1, 4])
def test_svt_reaches_the_solution_of_algorithm_2(shape, scale):
    matrix = scale * low_rank(shape)[1]
    printed = algorithm_2(matrix, epsilon=1e-7)
    assert printed.converged
    assert apart(svt(matrix).estimate, printed.estimate, matrix) < 0.005
    assert apart(svt(matrix, tolerance=1e-8).estimate, printed.estimate, matrix) < 1e-5


def test_svt_reaches_the_solution_of_algorithm_2_on_the_papers_week(real_data):
    week = load_week("Hong Kong", "2016-07-01")
    matrix, _ = normalise(week, erase(week, rate=0.1, seed=0))
    assert apart(svt(matrix).estimate, algorithm_2(matrix).estimate, matrix) < 0.005


@pytest.mark.parametrize("missing", [0.5, 0.8])
def test_svt_converges_where_the_papers_step_size_does_not(missing):
    _, matrix = low_rank((60, 40), missing)
    diverged = algorithm_2(matrix, k_max=100).estimate
    safe_step = algorithm_2(matrix, delta=1.9)
    ours = svt(matrix)
    assert safe_step.converged and ours.converged and isvt(matrix).converged
    assert apart(ours.estimate, safe_step.estimate, matrix) < 0.005
    assert apart(diverged, safe_step.estimate, matrix) > 0.2


@pytest.mark.parametrize("tau", [0.3, 2.4, 50])
def test_one_gap_takes_the_value_that_minimises_the_objective(tau):
    def objective(x):
        return tau * np.linalg.norm([[3, 1], [2, x]], "nuc") + x**2 / 2

    estimate = svt([[3, 1], [2, nan]], tau=tau, tolerance=1e-8).estimate
    assert estimate[1, 1] == pytest.approx(minimize_scalar(objective).x, abs=1e-5)


def test_a_large_tau_recovers_a_low_rank_matrix_exactly():
    truth, matrix = low_rank((60, 40), missing=0.4, noise=0)
    assert apart(svt(matrix, tau=1e4).estimate, truth, matrix) < 0.002


def test_raw_concentrations_are_filled_as_well_as_standardised_ones():
    truth, matrix = low_rank()
    level = np.geomspace(5, 1000, truth.shape[1])
    raw = svt(level * (5 + matrix)).estimate / level - 5
    assert apart(raw, truth, matrix) < 1.2 * apart(svt(matrix).estimate, truth, matrix)


def test_a_given_tau_applies_to_the_matrix_as_it_is():
    matrix = 30 + 10 * low_rank()[1]
    ours = svt(matrix, tau=1.2 * np.sqrt(matrix.size))
    assert ours.converged
    assert apart(ours.estimate, algorithm_2(matrix, epsilon=1e-7).estimate, matrix) < 0.005


def test_repeated_and_constant_series_do_not_slow_it():
    _, matrix = low_rank()
    padded = np.hstack([matrix, matrix[:, :10], np.ones((48, 5)), np.zeros((48, 5))])
    ours = svt(padded)
    assert ours.iterations < 60
    assert apart(ours.estimate, algorithm_2(padded).estimate, padded) < 0.005


def test_series_that_never_overlap_say_nothing_of_each_other():
    matrix = np.array([[1, 2, nan], [2, nan, nan], [nan, nan, 5]])
    unfilled = np.isnan(svt(matrix).estimate)
    assert unfilled.tolist() == [[False, False, True], [False, False, True], [True, True, False]]


def test_an_empty_hour_is_left_by_svt_and_interpolated_by_isvt():
    _, matrix = low_rank()
    matrix[10] = nan
    assert np.isnan(svt(matrix).estimate[10]).all()
    np.testing.assert_array_equal(isvt(matrix).estimate[10], linear(matrix).estimate[10])


def test_running_out_of_iterations_is_reported():
    solution = svt(low_rank()[1], max_iterations=2)
    assert (solution.iterations, solution.converged) == (2, False)


@pytest.mark.parametrize(
    ("missing", "alpha", "expected"), [(0.3, 0.25, 0.25), (0.05, None, 0.01), (0.6, None, 0.5)]
)
def test_isvt_is_algorithm_3_on_a_share_alpha_of_the_gaps(missing, alpha, expected):
    _, matrix = low_rank((60, 40), missing)
    gaps = np.isnan(matrix)
    estimate = isvt(matrix, alpha=alpha).estimate
    subset = gaps & (estimate == linear(matrix).estimate)
    assert subset.sum() == round(expected * gaps.sum())
    assert apart(estimate, algorithm_3(matrix, subset, delta=1.9).estimate, matrix) < 0.005


def test_isvt_draws_its_subset_from_the_seed():
    _, matrix = low_rank(missing=0.3)
    first, again, other = (isvt(matrix, seed=seed).estimate for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize(
    "option", [{"alpha": 1.5}, {"tau": 0}, {"tolerance": nan}, {"max_iterations": -1}]
)
def test_a_senseless_parameter_is_refused_by_name(option):
    with pytest.raises(ValueError, match=f"^{next(iter(option))} must be"):
        isvt(low_rank()[1], **option)

import numpy as np
import pytest

from aqdr_tasks.solvers import dynamic, dynamic_recovery, dynamic_sensing
from benchmarks.papers.printed import dynamic_fista, shrinkage
from benchmarks.papers.simulation import rotating_matrices, sample_cells, sense

PLAIN = {"refit": False, "correct_ends": False, "tolerance": 1e-6}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def simulated():
    rng = np.random.default_rng(1)
    truth = rotating_matrices(rng, steps=40, shape=(40, 30), rank=3)
    return truth, sample_cells(rng, truth, rate=0.4)


def mse(solution, truth):
    return np.mean((solution.estimate - truth) ** 2, axis=(1, 2))


@pytest.mark.parametrize("bandwidth", [1, 2.5, 20])
def test_sampled_cells_give_what_the_papers_algorithm_gives(rng, bandwidth):
    truth = rotating_matrices(rng, steps=6, shape=(6, 5), rank=2)
    cells = np.array([rng.permutation(30)[:22] for _ in truth])
    designs = np.eye(30)[cells].reshape(6, 22, 6, 5)
    responses = np.einsum("tnij,tij->tn", designs, truth) + rng.standard_normal((6, 22))
    samples = np.full((6, 30), np.nan)
    np.put_along_axis(samples, cells, responses, axis=1)

    expected = dynamic_fista(designs, responses, bandwidth, penalty=0.3)
    for solution in (
        dynamic(samples.reshape(truth.shape), bandwidth, 0.3, **PLAIN),
        dynamic_sensing(designs, responses, bandwidth, 0.3, **PLAIN),
    ):
        assert solution.converged
        np.testing.assert_allclose(solution.estimate, expected, atol=0.01)


def test_gaussian_measurements_give_what_the_papers_algorithm_gives(rng):
    designs, responses = sense(rng, rotating_matrices(rng, 6, (5, 7), rank=2), count=20)
    np.testing.assert_allclose(
        dynamic_sensing(designs, responses, 3, 0.1, **PLAIN).estimate,
        dynamic_fista(designs, responses, 3, 0.1),
        atol=0.01,
    )


def test_a_full_matrix_has_its_singular_values_lowered_by_a_known_amount(rng):
    matrix = rng.standard_normal((8, 5))
    estimate = dynamic(matrix[None], 1, penalty=0.1, **PLAIN).estimate[0]
    np.testing.assert_allclose(estimate, shrinkage(matrix, 0.1 * 40 / 2), atol=1e-9)


def test_the_refit_of_a_full_matrix_is_the_garrote():
    # The penalty takes s = 2 off each value; the refit takes s² / σ, and leaves the cut one cut.
    estimate = dynamic(np.diag([10, 4, 1.0])[None], 1, penalty=4 / 9, tolerance=1e-6).estimate[0]
    np.testing.assert_allclose(estimate, np.diag([9.6, 3, 0]), atol=1e-9)


def test_a_steady_trend_is_followed_to_both_ends():
    truth = np.arange(40.0)[:, None, None] * np.ones((3, 2))
    lagging = dynamic(truth, 8, 1e-6, correct_ends=False).estimate - truth
    corrected = dynamic(truth, 8, 1e-6).estimate - truth
    assert lagging[-1] == pytest.approx(-2.66, abs=0.05)
    assert np.abs(corrected).max() < 0.1


def test_a_kernel_wider_than_the_record_extrapolates_no_noise(rng):
    noise = rng.standard_normal((20, 4, 3))
    estimate = dynamic(5 + noise, 1000, 1e-6).estimate
    np.testing.assert_allclose(estimate[-1], 5 + noise.mean(axis=0), atol=0.01)


def test_the_refit_and_the_end_correction_each_lower_the_error(simulated):
    truth, samples = simulated
    ours = dynamic(samples)
    lagging = dynamic(samples, ours.bandwidth, ours.penalty, correct_ends=False)
    assert mse(ours, truth).mean() < 0.8 * mse(dynamic(samples, refit=False), truth).mean()
    assert mse(ours, truth)[[0, -1]].mean() < 0.8 * mse(lagging, truth)[[0, -1]].mean()


def test_cross_validation_does_about_as_well_as_knowing_the_truth(simulated):
    truth, samples = simulated
    grid = [(h, penalty) for h in (3, 6, 12) for penalty in (0.003, 0.006, 0.012, 0.024)]
    best = min(mse(dynamic(samples, *point), truth).mean() for point in grid)
    assert mse(dynamic(samples), truth).mean() < 1.15 * best


def test_the_bandwidth_follows_the_pace_of_change(rng):
    pattern = np.outer(rng.standard_normal(12), rng.standard_normal(6))
    noise = 0.5 * rng.standard_normal((60, 12, 6))
    assert dynamic(pattern + noise).bandwidth >= 16
    assert dynamic(pattern * np.sin(np.arange(60))[:, None, None] + noise).bandwidth <= 2


def test_a_given_parameter_is_kept_while_the_other_is_tuned(simulated):
    _, samples = simulated
    assert dynamic(samples[:10], bandwidth=3.5).bandwidth == 3.5
    assert dynamic(samples[:10], penalty=0.011).penalty == 0.011


def test_sensing_pools_steps_that_are_each_too_sparse(rng):
    truth = rotating_matrices(rng, steps=40, shape=(10, 8), rank=2)
    designs, responses = sense(rng, truth, count=20)  # of 32 degrees of freedom
    responses[5] = np.nan
    assert mse(dynamic_sensing(designs, responses), truth).mean() < 0.05 * np.mean(truth**2)


def test_an_outage_is_filled_only_as_far_as_the_kernel_reaches(rng):
    samples = 1 + 0.1 * rng.standard_normal((20, 4, 3))
    samples[5:12, 2] = np.nan
    samples[15:] = np.nan
    expected = np.zeros(samples.shape, bool)
    expected[7:10, 2] = expected[17:] = True
    assert (np.isnan(dynamic(samples, 3, 0.01).estimate) == expected).all()


def test_batching_does_not_change_the_answer(simulated, monkeypatch):
    _, samples = simulated
    together = dynamic(samples, 4, 0.01).estimate
    monkeypatch.setattr(dynamic_recovery, "BATCH_CELLS", 1)
    np.testing.assert_allclose(dynamic(samples, 4, 0.01).estimate, together, atol=1e-9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dynamic(np.ones((3, 2, 2)), bandwidth=0), "bandwidth must be a positive"),
        (lambda: dynamic(np.ones((3, 2, 2)), penalty=-1), "penalty must be a positive"),
        (lambda: dynamic_sensing(np.ones((3, 4, 2, 2)), np.ones((3, 5))), r"responses \(3, 4\)"),
        (lambda: dynamic_sensing(np.full((1, 1, 2, 2), np.nan), [[1]]), "designs holds NaN"),
    ],
)
def test_a_wrong_call_names_its_fault(call, message):
    with pytest.raises(ValueError, match=message):
        call()

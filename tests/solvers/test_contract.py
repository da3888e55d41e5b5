"""What every solver promises, whatever its method."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from aqdr_tasks import solvers


def dynamic(matrix):
    """Each series as a row of a one-column matrix, so that all methods take the same input."""
    solution = solvers.dynamic(np.asanyarray(matrix)[..., None])
    return replace(solution, estimate=solution.estimate[..., 0])


COMPLETERS = [solvers.linear, solvers.svt, solvers.isvt]
every_method = pytest.mark.parametrize("solve", [*COMPLETERS, dynamic])


@pytest.fixture
def truth():
    hours = np.arange(72)[:, None]
    return 1 + 0.5 * np.sin(hours / 8 + np.linspace(0, 1, 20))


@pytest.fixture
def gappy(truth):
    return np.where(np.random.default_rng(0).random(truth.shape) < 0.1, np.nan, truth)


@every_method
@pytest.mark.parametrize("unit", [1e-9, 1, 60, 1e9])
def test_gaps_are_filled_close_to_the_truth_in_any_unit(solve, unit, truth, gappy):
    solution = solve(unit * gappy)
    gaps = np.isnan(gappy)
    assert solution.converged is True
    assert isinstance(solution.iterations, int)
    assert np.abs(solution.estimate / unit - truth)[gaps].mean() < 0.03


@every_method
def test_the_input_is_neither_changed_nor_shared(solve, truth, gappy):
    for matrix in (truth, gappy):
        matrix.flags.writeable = False
        assert not np.shares_memory(solve(matrix).estimate, matrix)


@every_method
def test_the_same_values_give_the_same_answer_however_they_are_held(solve, gappy):
    expected = solve(gappy).estimate
    masked = np.ma.masked_equal(np.nan_to_num(gappy, nan=-999), -999)
    for matrix in (gappy.tolist(), np.asfortranarray(gappy), masked):
        np.testing.assert_allclose(solve(matrix).estimate, expected, atol=1e-3)


@every_method
def test_an_empty_series_stays_empty(solve, gappy):
    gappy[:, 3] = np.nan
    estimate = solve(gappy).estimate
    assert np.isnan(estimate[:, 3]).all()
    assert np.isfinite(np.delete(estimate, 3, axis=1)).all()


@every_method
@pytest.mark.parametrize("shape", [(5, 3), (1, 1), (0, 3), (3, 0)])
def test_no_data_gives_no_estimate(solve, shape):
    estimate = solve(np.full(shape, np.nan)).estimate
    assert estimate.shape == shape
    assert np.isnan(estimate).all()


@every_method
def test_zero_is_data(solve, gappy):
    assert (solve(0 * gappy).estimate == 0).all()


@every_method
def test_a_wrong_shape_is_refused(solve):
    with pytest.raises(ValueError, match=r"must be time × .* shape is \(4,"):
        solve(np.ones(4))


@every_method
def test_an_infinity_is_refused_with_its_place(solve, gappy):
    gappy[7, 2] = -np.inf
    with pytest.raises(ValueError, match=r"\[7, 2.*infinite"):
        solve(gappy)


@pytest.mark.parametrize("solve", COMPLETERS)
@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=9),
        elements=st.floats(-1e4, 1e4) | st.just(np.nan),
    )
)
def test_observed_cells_come_back_exactly(solve, matrix):
    solution = solve(matrix)
    observed = ~np.isnan(matrix)
    assert solution.converged
    assert (solution.estimate[observed] == matrix[observed]).all()
    assert not np.isinf(solution.estimate).any()

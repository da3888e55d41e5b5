import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from aqdr_tasks.solvers import linear

nan = np.nan


def test_gaps_are_bridged_and_ends_are_held():
    matrix = [[nan, 0], [2, nan], [nan, nan], [4, 9], [nan, nan]]
    assert linear(matrix).estimate.tolist() == [[2, 0], [2, 3], [3, 6], [4, 9], [4, 9]]


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=8),
        elements=st.floats(-100, 100) | st.just(nan),
        fill=st.just(nan),
    )
)
def test_each_column_is_what_numpy_makes_of_it_alone(matrix):
    hours = np.arange(len(matrix))
    for column, estimate in zip(matrix.T, linear(matrix).estimate.T, strict=True):
        known = ~np.isnan(column)
        expected = np.interp(hours, hours[known], column[known]) if known.any() else column
        np.testing.assert_allclose(estimate, expected, atol=1e-10)

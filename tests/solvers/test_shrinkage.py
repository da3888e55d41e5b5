import numpy as np
import pytest

from aqdr_tasks.solvers.shrinkage import shrink, shrink_in_basis, singular_basis
from benchmarks.papers.printed import shrinkage


@pytest.mark.parametrize("shape", [(9, 4), (4, 9), (1, 5)])
@pytest.mark.parametrize("threshold", [0.1, 2.5, 100])
def test_a_stack_shrinks_as_each_matrix_would_by_svd(shape, threshold):
    stack = np.random.default_rng(0).standard_normal((3, *shape))
    shrunk, values = shrink(stack, threshold)
    np.testing.assert_allclose(shrunk, [shrinkage(m, threshold) for m in stack], atol=1e-12)
    np.testing.assert_allclose(values[:, ::-1], np.linalg.svdvals(shrunk), atol=1e-12)


def test_the_error_of_a_stale_basis_is_of_second_order():
    matrix, change = np.random.default_rng(0).standard_normal((2, 30, 8))
    _, basis = singular_basis(matrix)

    def error(size):
        moved = matrix + size * change
        return np.linalg.norm(shrink_in_basis(moved, 5, basis) - shrinkage(moved, 5))

    assert error(0) < 1e-12
    assert error(1e-3) / error(1e-4) == pytest.approx(100, rel=0.1)

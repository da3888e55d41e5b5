import numpy as np
import pytest

from aqdr_tasks.impute.correction.features import _median_of_five
from aqdr_tasks.impute.correction.perceptron import WEIGHTS, as_inputs
from aqdr_tasks.impute.gaps import GapCells, running_totals
from training.examples import Examples
from training.optimiser import train


def test_training_learns_when_to_trust_a_candidate_and_how_far():
    rng = np.random.default_rng(0)
    candidates, context = rng.standard_normal((2, 2, 30_000), np.float32)
    centre, spread = (context[0] > 0) * candidates[0], 0.3 * np.exp(0.5 * context[1])
    errors = centre + spread * rng.standard_normal(30_000)
    examples = Examples(as_inputs(candidates, context).T, errors, np.ones(30_000))
    lower, found, upper = train(examples, candidates=2, steps=1200).predict(candidates, context)
    assert np.std(found - centre) < 0.15
    for cells in (context[1] < -0.5, context[1] > 0.5):
        assert ((lower < errors) & (errors < upper))[cells].mean() == pytest.approx(0.9, abs=0.03)


def test_the_weights_are_small():
    assert len(WEIGHTS.read_bytes()) < 200_000


def test_the_quick_median():
    values = np.random.default_rng(0).integers(6, size=(5, 500))
    np.testing.assert_array_equal(_median_of_five(*values), np.median(values, axis=0))


def test_sums_around_a_gap_equal_plain_ones():
    rng = np.random.default_rng(0)
    seen = rng.random((50, 3)) < 0.6
    plane = rng.integers(9, size=seen.shape) * seen
    cells = GapCells.of(seen, ~seen)
    windows = cells.windows(4)(running_totals(plane))
    phases = cells.same_phase(7, 100)(running_totals(plane, 7))
    for index, (row, column) in enumerate(zip(cells.rows, cells.columns, strict=True)):
        before = np.trim_zeros(seen[:row, column], "b").size
        after = 50 - np.trim_zeros(seen[row:, column], "f").size
        expected = [
            plane[max(before - 4, 0) : before, column].sum(),
            plane[after : after + 4, column].sum(),
        ]
        assert windows[:, index].tolist() == expected
        assert phases[index] == plane[row % 7 :: 7, column].sum()

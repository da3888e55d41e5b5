import numpy as np
import pytest

from aqdr_tasks.impute.autoregression.perceptron import Network, huber_loss


def test_learns_a_product_from_inputs_of_any_scale():
    rng = np.random.default_rng(0)
    standard = rng.standard_normal((40_000, 3))
    inputs, targets = (
        (standard * [1, 50, 1] + [0, 0, 20]).astype("f4"),
        standard[:, :2].prod(axis=1),
    )
    network = Network.train(inputs[1000:], targets[1000:], np.ones(39_000), rng)
    assert np.std(network.predict(inputs[:1000]) - targets[:1000]) < 0.25


def test_huber_loss_is_quadratic_and_then_straight():
    assert huber_loss(np.array([0.2, -10, 11])) == pytest.approx([0.02, 6.755, 7.455])

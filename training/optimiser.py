"""AdamW on a Huber loss for the correction, and on pinball losses for its interval."""

import logging
from itertools import pairwise

import numpy as np

from aqdr_tasks.core.panel import Floats
from aqdr_tasks.impute.correction.perceptron import GATE_SCALE, Layer, Perceptron, read_outputs
from training.examples import Examples

log = logging.getLogger(__name__)

HIDDEN = (160, 80)
BATCH = 1024
LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.1
INPUT_NOISE = 0.07  # standard deviations; cells of one gap are alike, and would be learned by heart
HUBER = 1.2  # posterior deviations; between the best for squared and for absolute error
TAIL = 0.05
INTERVAL_WEIGHT = 0.5
LARGEST_WEIGHT = 1.0


def train(examples: Examples, candidates: int, steps: int) -> Perceptron:
    """`candidates` is how many of the inputs, from the first, are candidates."""
    rng = np.random.default_rng(0)
    sample = examples.inputs[:: 1 + len(examples.errors) // 200_000].astype(np.float32)
    centre, spread = sample.mean(axis=0)[:, None], sample.std(axis=0)[:, None] + np.float32(0.05)
    widths = (len(centre), *HIDDEN, candidates + 3)
    size = sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))
    parameters, gradient, momentum, energy = np.zeros((4, size), np.float32)
    network, slopes = _as_layers(parameters, widths), _as_layers(gradient, widths)
    for layer in network.layers[:-1]:
        layer.matrix[:] = rng.standard_normal(layer.matrix.shape) / np.sqrt(layer.matrix.shape[1])
    weights = examples.weights.clip(max=LARGEST_WEIGHT).astype(np.float32)
    errors, weights = examples.errors.astype(np.float32), weights / weights.mean()
    noise = (
        INPUT_NOISE * rng.standard_normal((len(centre), 16 * BATCH), np.float32) - centre / spread
    )

    for step in range(steps):
        batch, first = rng.integers(len(errors), size=BATCH), rng.integers(15 * BATCH)
        inputs = examples.inputs[batch].astype(np.float32).T
        *outputs, last = network.activations(inputs / spread + noise[:, first : first + BATCH])
        slope = _loss_slope(last, inputs, errors[batch], weights[batch])
        for depth in reversed(range(len(outputs))):
            np.matmul(slope, outputs[depth].T, out=slopes.layers[depth].matrix)
            slope.sum(axis=1, keepdims=True, out=slopes.layers[depth].bias)
            if depth:
                slope = (network.layers[depth].matrix.T @ slope) * (outputs[depth] > 0)
        rate = LEARNING_RATE * min((step + 1) / 300, 1) * (1 - step / steps)
        gradient += 1e-12  # an idle unit's averages would sink into slow subnormal numbers
        momentum += 0.1 * (gradient - momentum)
        energy += 0.01 * (gradient * gradient - energy)
        parameters -= rate * (momentum / (np.sqrt(energy) + 1e-5) + WEIGHT_DECAY * parameters)
        if step % 10_000 == 0:
            log.info("Step %d of %d", step, steps)

    first_layer, *rest = network.layers  # takes in the standardising of its inputs
    matrix = first_layer.matrix / spread.T
    return Perceptron((Layer(matrix, first_layer.bias - matrix @ centre), *rest))


def _loss_slope(outputs: Floats, inputs: Floats, errors: Floats, weights: Floats) -> Floats:
    centre, widths = read_outputs(outputs, inputs)
    miss = errors - centre
    pull = -miss.clip(-HUBER, HUBER) * weights
    is_outside = np.array([-miss, miss]) > widths
    gates = GATE_SCALE * pull * inputs[: len(outputs) - 3]
    return np.vstack([gates, pull, INTERVAL_WEIGHT * (TAIL - is_outside)], dtype=np.float32)


def _as_layers(flat: Floats, widths: tuple[int, ...]) -> Perceptron:
    """Its arrays are views of `flat`."""
    layers = []
    for inputs, outputs in pairwise(widths):
        matrix, bias, flat = np.split(flat, [inputs * outputs, (inputs + 1) * outputs])
        layers.append(Layer(matrix.reshape(outputs, inputs), bias[:, None]))
    return Perceptron(tuple(layers))

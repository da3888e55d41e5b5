"""A small neural network for regression, trained by AdamW on a Huber loss.

On these features it is about as accurate as gradient-boosted trees, trains five times faster,
and is stored as a few arrays.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from aqdr_tasks.core.panel import Floats

HIDDEN = (96, 48)
BATCH = 256
EPOCHS = 3
MOST_STEPS = 3500
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.5
INPUT_NOISE = 0.2  # standard deviations; cells of one gap are alike, and would be learned by heart
HUBER = 0.7  # posterior deviations; between the best for squared and for absolute error


@dataclass(frozen=True)
class Network:
    centre: Floats  # of the inputs
    spread: Floats
    parameters: Floats  # every layer's weights and biases, end to end

    @classmethod
    def train(
        cls, inputs: Floats, targets: Floats, weights: Floats, rng: np.random.Generator
    ) -> Self:
        count, width = inputs.shape
        sample = inputs[:: 1 + count // 20_000]
        centre, spread = sample.mean(axis=0), sample.std(axis=0) + np.float32(0.05)
        targets, weights = targets.astype(np.float32), (weights / weights.mean()).astype(np.float32)
        size = sum((a + 1) * b for a, b in pairwise((width, *HIDDEN, 1)))
        parameters, gradient, momentum, energy = np.zeros((4, size), np.float32)
        layers, slopes = _layers(parameters, width), _layers(gradient, width)
        for matrix, _ in layers[:-1]:
            matrix[:] = rng.standard_normal(matrix.shape) / np.sqrt(len(matrix))
        noise = INPUT_NOISE * rng.standard_normal((16 * BATCH, width), np.float32) - centre / spread
        steps = min(EPOCHS * count // BATCH + 100, MOST_STEPS)
        for step in range(steps):
            batch, first = rng.integers(count, size=BATCH), rng.integers(len(noise) - BATCH)
            *outputs, answer = _forward(
                layers, inputs[batch] / spread + noise[first : first + BATCH]
            )
            error = ((answer[:, 0] - targets[batch]).clip(-HUBER, HUBER) * weights[batch])[:, None]
            for depth in reversed(range(len(layers))):
                np.matmul(outputs[depth].T, error, out=slopes[depth][0])
                error.sum(axis=0, out=slopes[depth][1])
                if depth:
                    error = error.dot(layers[depth][0].T) * (outputs[depth] > 0)
            rate = LEARNING_RATE * min((step + 1) / 100, 1) * (1 - step / steps)
            gradient += 1e-12  # an idle unit's averages would sink into slow subnormal numbers
            momentum += 0.1 * (gradient - momentum)
            energy += 0.01 * (gradient * gradient - energy)
            parameters -= rate * (momentum / (np.sqrt(energy) + 1e-5) + WEIGHT_DECAY * parameters)
        return cls(centre, spread, parameters)

    def predict(self, inputs: Floats) -> Floats:
        layers = _layers(self.parameters, len(self.centre))
        return _forward(layers, (inputs - self.centre) / self.spread)[-1][:, 0]


def huber_loss(errors: Floats) -> Floats:
    near = errors.clip(-HUBER, HUBER)
    return near * (errors - near / 2)


def _layers(flat: Floats, width: int) -> list[tuple[Floats, Floats]]:
    """Each layer's weights and biases, as views of `flat`."""
    layers = []
    for inputs, outputs in pairwise((width, *HIDDEN, 1)):
        own, flat = np.split(flat, [(inputs + 1) * outputs])
        layers.append((own[:-outputs].reshape(inputs, outputs), own[-outputs:]))
    return layers


def _forward(layers: list[tuple[Floats, Floats]], inputs: Floats) -> list[Floats]:
    outputs = [inputs]
    for depth, (matrix, bias) in enumerate(layers, 1):
        output = outputs[-1].dot(matrix)
        output += bias
        outputs.append(np.maximum(output, 0, out=output) if depth < len(layers) else output)
    return outputs

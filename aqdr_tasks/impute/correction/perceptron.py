"""The network that weighs the candidates, and gives the error's 5% and 95% quantiles.

`weights.npz` comes from `python -m training`, which also says what it was trained on.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from aqdr_tasks.core.panel import Floats
from aqdr_tasks.impute import saving

LARGEST_CANDIDATE = 6  # posterior deviations; larger ones are squashed towards this
LARGEST_CORRECTION = 6
LARGEST_LOG_WIDTH = 4
GATE_SCALE = 0.1  # keeps the first steps of training small
WEIGHTS = files(__package__) / "weights.npz"


@dataclass(frozen=True)
class Layer:
    matrix: Floats  # outputs × inputs
    bias: Floats  # outputs × 1


@dataclass(frozen=True)
class Perceptron:
    """Its last layer gives a weight for each candidate, a shift, and two log widths."""

    layers: tuple[Layer, ...]

    def activations(self, inputs: Floats) -> list[Floats]:
        """The inputs (features × cells), and each layer's outputs."""
        outputs = [inputs]
        for layer in self.layers:
            output = layer.matrix @ outputs[-1]
            output += layer.bias
            outputs.append(
                output if layer is self.layers[-1] else np.maximum(output, 0, out=output)
            )
        return outputs

    def predict(self, candidates: Floats, context: Floats) -> Floats:
        """The error's 5% quantile, centre and 95% quantile × cells, in posterior deviations."""
        inputs = as_inputs(candidates, context)
        centre, (below, above) = read_outputs(self.activations(inputs)[-1], inputs)
        centre = centre.clip(-LARGEST_CORRECTION, LARGEST_CORRECTION)
        return np.array([centre - below, centre, centre + above])


def as_inputs(candidates: Floats, context: Floats) -> Floats:
    """The candidates come first. Nothing is left large enough to derail the network."""
    inputs = np.vstack([candidates, context])
    inputs /= np.sqrt(1 + (inputs / LARGEST_CANDIDATE) ** 2)
    return inputs


def read_outputs(outputs: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    """The correction, and the interval's widths below and above it."""
    gates, shift, log_widths = outputs[:-3], outputs[-3], outputs[-2:]
    centre = GATE_SCALE * np.einsum("kc,kc->c", gates, inputs[: len(gates)]) + shift
    return centre, np.exp(log_widths.clip(-LARGEST_LOG_WIDTH, LARGEST_LOG_WIDTH))


@cache
def pretrained() -> Perceptron:
    return saving.from_bytes(Perceptron, WEIGHTS.read_bytes())

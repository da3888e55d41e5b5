"""Dynamic recovery's bandwidth and penalty, by five-fold cross-validation."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from aqdr_tasks.solvers.fista import fit
from aqdr_tasks.solvers.measurements import Measurements, kernel
from aqdr_tasks.solvers.problem import Indices, Mask

FOLDS = 5
ENOUGH_HELD_OUT = 5_000  # measurements; more would hardly change the choice
MAX_TRIALS = 240
MAX_CELLS = 4_000_000  # in all trials together, to bound the memory
MAX_BANDWIDTH = 256  # steps; keeps the work linear in the length of the record
TOLERANCE = 0.05  # enough to rank candidates
PENALTY_OCTAVES = (-12, 0)  # below the penalty that leaves nothing of the estimate


def cross_validate(
    data: Measurements, bandwidth: float | None, penalty: float | None, refit: bool
) -> tuple[float, float]:
    """Choose whichever of the two is None, to best predict held-out measurements.

    A trial hides one fold of one step and estimates that step. The search is in octaves, coarse
    then fine. As in the paper, the penalty follows the bandwidth as 1 / √(steps averaged).
    """
    length = len(data.responses)
    steps, held_out = _trials(data)
    truth = data.responses[steps][held_out]
    own = data.loss(steps, 1, np.zeros_like(held_out)).gradient(np.zeros((len(steps), *data.shape)))
    wipeout = float(np.linalg.norm(own, axis=(1, 2)).mean()) or 1.0

    def candidate(widening: float, octave: float) -> tuple[float, float]:
        width = bandwidth or float(2**widening)
        averaged = kernel(length // 2, length, width)[1].sum()
        return width, penalty or float(wipeout * 2**octave / np.sqrt(averaged))

    @cache
    def error(width: float, weight: float) -> float:
        loss = data.loss(steps, width, held_out)
        estimate = fit(loss, data.shape, weight, refit, TOLERANCE).estimate
        return float(np.mean((data.measure(steps, estimate)[held_out] - truth) ** 2))

    # A bandwidth of 1 would see no neighbour, and leave an empty step empty.
    bounds = np.array([(0.5, np.log2(min(4 * length, MAX_BANDWIDTH))), PENALTY_OCTAVES])
    start = (np.clip(np.round(np.log2(length) / 2), 1, 4), -4)
    return candidate(*_descend(lambda point: error(*candidate(*point)), np.array(start), bounds))


def _trials(data: Measurements) -> tuple[Indices, Mask]:
    """Steps spread evenly over the record, each with the measurements to hide."""
    measured = ~np.isnan(data.responses)
    usable = np.flatnonzero(measured.any(axis=1))
    enough = math.ceil(ENOUGH_HELD_OUT * FOLDS * usable.size / measured.sum())
    affordable = max(MAX_CELLS // math.prod(data.shape), 1)
    count = min(max(enough, FOLDS), affordable, MAX_TRIALS, FOLDS * usable.size)
    steps = usable[((np.arange(count) + 0.5) * usable.size / count).astype(int)]
    held_out = np.zeros_like(measured[steps])
    for trial, step in enumerate(steps):
        shuffled = np.random.default_rng(step).permutation(np.flatnonzero(measured[step]))
        held_out[trial, shuffled[trial % FOLDS :: FOLDS]] = True
    return steps, held_out


def _descend(
    error: Callable[[np.ndarray], float], point: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """Compass search: walk along each axis while the error falls, then halve the stride."""
    for stride in (1, 0.5):
        settled = False
        while not settled:
            settled = True
            for move in stride * np.array([(0, -1), (0, 1), (-1, 0), (1, 0)]):
                while error(moved := np.clip(point + move, *bounds.T)) < error(point):
                    point, settled = moved, False
    return point

"""The two kinds of measurement that dynamic recovery takes, and their kernel-weighted losses.

A step's loss is the mean of (Y − ⟨X, M⟩)² over the measurements near it in time, each weighted by
the kernel. A `Loss` holds those of several steps, which are solved side by side.
"""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from aqdr_tasks.solvers.problem import Floats, Indices, Mask, linked_cells


def kernel(step: int, steps: int, bandwidth: float) -> tuple[slice, Floats]:
    """The steps less than `bandwidth` from `step`, and their Epanechnikov weights (1 at `step`)."""
    reach = int(np.ceil(bandwidth)) - 1
    near = slice(max(step - reach, 0), min(step + reach + 1, steps))
    return near, 1 - ((np.arange(near.start, near.stop) - step) / bandwidth) ** 2


class Loss(Protocol):
    def gradient(self, matrices: Floats) -> Floats: ...

    def curvature(self) -> tuple[Floats, Floats]:
        """Per step, the mean and the largest eigenvalue of the Hessian."""

    def supported(self) -> Mask:
        """The cells that the measurements say something about."""

    def take(self, keep: Mask) -> Self: ...


class Measurements(Protocol):
    @property
    def responses(self) -> Floats:
        """Y: time × measurements, NaN where there is none."""

    @property
    def shape(self) -> tuple[int, int]: ...

    def loss(self, steps: Indices, bandwidth: float, held_out: Mask) -> Loss:
        """The losses of `steps`, each without those of its own measurements in `held_out`."""

    def measure(self, steps: Indices, matrices: Floats) -> Floats:
        """⟨X, M⟩ for every measurement of `steps`."""


@dataclass(frozen=True)
class CellLoss:
    """For sampled cells the whole window reduces to a weight and a weighted sum per cell."""

    weights: Floats
    sums: Floats

    def gradient(self, matrices: Floats) -> Floats:
        return 2 * (self.weights * matrices - self.sums)

    def curvature(self) -> tuple[Floats, Floats]:
        return 2 * self.weights.mean(axis=(1, 2)), 2 * self.weights.max(axis=(1, 2))

    def supported(self) -> Mask:
        return linked_cells(self.weights > 0)

    def take(self, keep: Mask) -> Self:
        return type(self)(self.weights[keep], self.sums[keep])


@dataclass(frozen=True)
class SampledCells:
    """Matrix completion: each X picks one cell."""

    responses: Floats
    shape: tuple[int, int]

    def loss(self, steps: Indices, bandwidth: float, held_out: Mask) -> CellLoss:
        weights, sums = np.empty((2, *held_out.shape))
        for index, step in enumerate(steps):
            near, closeness = kernel(step, len(self.responses), bandwidth)
            used = _in_use(self.responses, near, step, held_out[index])
            weights[index] = closeness @ used
            sums[index] = closeness @ np.where(used, self.responses[near], 0)
        total = weights.sum(axis=1, keepdims=True)
        total[total == 0] = 1
        stack = (len(steps), *self.shape)
        return CellLoss((weights / total).reshape(stack), (sums / total).reshape(stack))

    def measure(self, steps: Indices, matrices: Floats) -> Floats:
        return matrices.reshape(len(steps), -1)


@dataclass(frozen=True)
class Window:
    """The linear measurements near one step. Those not in use have no weight."""

    designs: Floats  # measurements × cells
    responses: Floats
    weights: Floats

    def gradient(self, cells: Floats) -> Floats:
        return 2 * (self.weights * (self.designs @ cells - self.responses)) @ self.designs

    def diagonal(self) -> Floats:
        return 2 * np.einsum("i,ij,ij->j", self.weights, self.designs, self.designs)

    def largest_curvature(self) -> float:
        """By power iteration, which approaches from below; hence the margin."""
        direction: Floats = np.random.default_rng(0).standard_normal(self.designs.shape[1:])
        for _ in range(20):
            direction = direction / (np.linalg.norm(direction) or 1)
            direction = 2 * (self.weights * (self.designs @ direction)) @ self.designs
        return 1.1 * float(np.linalg.norm(direction))


@dataclass(frozen=True)
class SensingLoss:
    windows: list[Window]
    shape: tuple[int, int]

    def gradient(self, matrices: Floats) -> Floats:
        pairs = zip(self.windows, matrices, strict=True)
        return np.reshape([window.gradient(m.ravel()) for window, m in pairs], matrices.shape)

    def curvature(self) -> tuple[Floats, Floats]:
        mean = [window.diagonal().mean() for window in self.windows]
        return np.array(mean), np.array([window.largest_curvature() for window in self.windows])

    def supported(self) -> Mask:
        touched = [window.diagonal() > 0 for window in self.windows]
        return linked_cells(np.reshape(touched, (-1, *self.shape)))

    def take(self, keep: Mask) -> Self:
        return type(self)([self.windows[index] for index in np.flatnonzero(keep)], self.shape)


@dataclass(frozen=True)
class LinearMeasurements:
    """Compressed sensing: each X is any matrix."""

    responses: Floats
    shape: tuple[int, int]
    designs: Floats  # time × measurements × cells

    def loss(self, steps: Indices, bandwidth: float, held_out: Mask) -> SensingLoss:
        windows = []
        for step, hidden in zip(steps, held_out, strict=True):
            near, closeness = kernel(step, len(self.responses), bandwidth)
            weights = (closeness[:, None] * _in_use(self.responses, near, step, hidden)).ravel()
            designs = self.designs[near].reshape(weights.size, -1)
            responses = np.nan_to_num(self.responses[near]).ravel()
            windows.append(Window(designs, responses, weights / (weights.sum() or 1)))
        return SensingLoss(windows, self.shape)

    def measure(self, steps: Indices, matrices: Floats) -> Floats:
        return np.array([self.designs[t] @ m.ravel() for t, m in zip(steps, matrices, strict=True)])


def _in_use(responses: Floats, near: slice, step: int, held_out: Mask) -> Mask:
    used = ~np.isnan(responses[near])
    used[step - near.start] &= ~held_out
    return used

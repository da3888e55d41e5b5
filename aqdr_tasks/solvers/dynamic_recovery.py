"""Recovery of a low-rank matrix that changes smoothly with time.

Chen, Yang and Yao, "Dynamic Matrix Recovery", Journal of the American Statistical Association
(2024).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from aqdr_tasks.solvers.fista import fit
from aqdr_tasks.solvers.measurements import LinearMeasurements, Measurements, SampledCells, kernel
from aqdr_tasks.solvers.problem import Floats, Indices, Solution, checked, require_positive
from aqdr_tasks.solvers.threads import one_thread
from aqdr_tasks.solvers.tuning import cross_validate

BATCH_CELLS = 150_000  # solved side by side; about what a core's cache holds
# Up to this bandwidth the lag is under half a step, and the data too rough to extrapolate.
NEAREST_ONLY = 2


@dataclass(frozen=True)
class DynamicSolution(Solution):
    """`iterations` is that of the slowest step. With no measurement, nothing is tuned: NaN."""

    bandwidth: float
    penalty: float


@one_thread()
def dynamic(
    matrices: ArrayLike,
    bandwidth: float | None = None,
    penalty: float | None = None,
    *,
    refit: bool = True,
    correct_ends: bool = True,
    tolerance: float = 0.01,
) -> DynamicSolution:
    """Estimate every cell of a time × rows × columns array from noisy samples of it.

    Step t minimises the paper's objective (3),

        Σ_j K((j − t) / h) Σ_i (Y_ji − M_i)² / Σ_j K((j − t) / h) n_j  +  λ‖M‖*

    over the n_j observed cells i of each step j, with the Epanechnikov kernel K. The `bandwidth` h
    is in steps: 1 sees a step alone, and 2 its neighbours too. It and the `penalty` λ are
    cross-validated unless given. Observed cells are smoothed like the rest. A cell is NaN if its
    row or its column has no observation within the bandwidth.

    Departures from the paper: measurements weigh alike, where it divides each step's by n_j;
    `refit` undoes the shrinkage of strong components; `correct_ends` removes the lag of the
    one-sided kernel at both ends. FISTA stops at a gradient mapping of `tolerance` × λ.
    """
    values = checked(matrices, "matrices", ("time", "rows", "columns"))
    steps, rows, columns = values.shape
    data = SampledCells(values.reshape(steps, rows * columns), (rows, columns))
    return _recover(data, bandwidth, penalty, refit, correct_ends, tolerance)


@one_thread()
def dynamic_sensing(
    designs: ArrayLike,
    responses: ArrayLike,
    bandwidth: float | None = None,
    penalty: float | None = None,
    *,
    refit: bool = True,
    correct_ends: bool = True,
    tolerance: float = 0.01,
) -> DynamicSolution:
    """`dynamic` for any linear measurements: responses[t, i] = ⟨designs[t, i], M_t⟩ + noise.

    `designs` is time × measurements × rows × columns. A NaN response is a measurement not taken.
    """
    x = checked(designs, "designs", ("time", "measurements", "rows", "columns"))
    y = checked(responses, "responses", ("time", "measurements"))
    if x.shape[:2] != y.shape:
        raise ValueError(f"designs of shape {x.shape} need responses {x.shape[:2]}, not {y.shape}")
    if np.isnan(x).any():
        raise ValueError("designs holds NaN; mark a missing measurement in responses instead")
    rows, columns = x.shape[2:]
    flat = np.ascontiguousarray(x).reshape(*y.shape, rows * columns)
    data = LinearMeasurements(y, (rows, columns), flat)
    return _recover(data, bandwidth, penalty, refit, correct_ends, tolerance)


def _recover(
    data: Measurements,
    bandwidth: float | None,
    penalty: float | None,
    refit: bool,
    correct_ends: bool,
    tolerance: float,
) -> DynamicSolution:
    require_positive(bandwidth=bandwidth, penalty=penalty, tolerance=tolerance)
    length, width = data.responses.shape
    estimate = np.full((length, *data.shape), np.nan)
    counts = np.count_nonzero(~np.isnan(data.responses), axis=1)
    if not counts.any():
        return DynamicSolution(estimate, 0, True, bandwidth or np.nan, penalty or np.nan)
    if bandwidth is None or penalty is None:
        bandwidth, penalty = cross_validate(data, bandwidth, penalty, refit)

    iterations, converged = 0, True
    batches = min(length, -(-estimate.size // BATCH_CELLS))
    for steps in np.array_split(np.arange(length), batches):
        loss = data.loss(steps, bandwidth, held_out=np.zeros((len(steps), width), bool))
        batch = fit(loss, data.shape, penalty, refit, tolerance)
        estimate[steps] = np.where(loss.supported(), batch.estimate, np.nan)
        iterations, converged = max(iterations, batch.iterations), converged and batch.converged
    if correct_ends and bandwidth > NEAREST_ONLY:
        estimate = _without_lag(estimate, counts, bandwidth)
    return DynamicSolution(estimate, iterations, converged, bandwidth, penalty)


def _without_lag(estimate: Floats, counts: Indices, bandwidth: float) -> Floats:
    """Carry the estimates near either end along their local trend, to the time they are for.

    A one-sided kernel estimates the matrix at its centre of mass, up to 3h/8 from the step. A
    local-linear kernel would mend that too, but its negative weights make the loss non-convex.
    """
    times = np.arange(len(estimate))
    centres = times.astype(float)
    for step in range(len(times)):
        near, closeness = kernel(step, len(times), bandwidth)
        if counts[near].any():
            centres[step] = np.average(times[near], weights=closeness * counts[near])

    corrected = estimate.copy()
    for step in times[np.minimum(times, times[::-1]) < bandwidth - 1]:
        near, closeness = kernel(step, len(times), 2 * bandwidth)
        weights = closeness / closeness.sum()
        offsets = centres[near] - weights @ centres[near]
        # Under a kernel wider than the record the centres coincide, and no trend can be told.
        spread = weights @ offsets**2 + (0.05 * bandwidth) ** 2
        trend = np.tensordot(weights * offsets / spread, estimate[near], axes=1)
        corrected[step] += (step - centres[step]) * np.nan_to_num(trend)
    return corrected

"""FISTA for a stack of nuclear-norm regressions, one per time step."""

import numpy as np

from aqdr_tasks.solvers.measurements import Loss
from aqdr_tasks.solvers.problem import Floats, Solution
from aqdr_tasks.solvers.shrinkage import shrink

MAX_ITERATIONS = 2000
COOLING = 0.7  # per iteration, of a penalty that starts high


def fit(
    loss: Loss, shape: tuple[int, int], penalty: float, refit: bool, tolerance: float
) -> Solution:
    """Minimise loss(M) + λ‖M‖* for each step, and refit if asked. Unsupported cells come out 0.

    The penalty takes about s = λ / (mean curvature) off every singular value. The refit solves
    again with λ·s / (s + σ) on a value that came out as σ: strong components are left nearly
    whole, and those that were cut stay cut. This is the non-negative garrote on singular values.
    """
    mean, largest = (np.where(c > 0, c, 1)[:, None] for c in loss.curvature())
    zero = np.zeros((len(mean), *shape))
    penalties = np.full((len(mean), min(shape)), penalty)
    # From zero, a small penalty moves the unobserved cells slowly. A falling one finds them early.
    opening = 0.25 * np.linalg.norm(loss.gradient(zero), axis=(1, 2))[:, None]
    first, values = _fista(loss, zero, penalties, opening, largest, tolerance)
    if not refit:
        return first
    bias = penalty / mean
    penalties = penalty * bias / (bias + values)
    second, _ = _fista(loss, first.estimate, penalties, np.zeros_like(opening), largest, tolerance)
    iterations = first.iterations + second.iterations
    return Solution(second.estimate, iterations, first.converged and second.converged)


def _fista(
    loss: Loss,
    start: Floats,
    penalties: Floats,
    opening: Floats,
    lipschitz: Floats,
    tolerance: float,
) -> tuple[Solution, Floats]:
    """Returns the singular values too. A step leaves the stack when it has converged.

    That is when its gradient mapping, which is zero at the optimum, is below `tolerance` × λ.
    """
    estimate, singular_values = np.empty_like(start), np.empty_like(penalties)
    limit = (tolerance * penalties.max(axis=1) / lipschitz[:, 0]) ** 2
    active, age = np.arange(len(start)), np.zeros(len(start))
    current = ahead = start
    for iteration in range(1, MAX_ITERATIONS + 1):
        wanted, floor = penalties[active], opening[active] * COOLING**iteration
        descended = ahead - loss.gradient(ahead) / lipschitz[active, :, None]
        latest, values = shrink(descended, np.maximum(wanted, floor) / lipschitz[active])
        step, travel = latest - ahead, latest - current
        # Momentum starts afresh once it points uphill (O'Donoghue and Candès, 2015).
        age = np.where(_inner(step, travel) < 0, 0, age + 1)
        current, ahead = latest, latest + (age / (age + 3))[:, None, None] * travel
        done = (_inner(step, step) <= limit[active]) & (floor <= wanted).all(axis=1)
        if done.any():
            estimate[active[done]], singular_values[active[done]] = latest[done], values[done]
            active, age, current, ahead, values = (
                array[~done] for array in (active, age, current, ahead, values)
            )
            loss = loss.take(~done)
        if not active.size:
            break
    estimate[active], singular_values[active] = current, values
    return Solution(estimate, iteration, converged=not active.size), singular_values


def _inner(left: Floats, right: Floats) -> Floats:
    return np.einsum("tij,tij->t", left, right)

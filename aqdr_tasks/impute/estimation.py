"""Run a method on a panel of trusted measurements, and keep its estimates within bounds."""

import numpy as np

from aqdr_tasks.core.filled import Estimates
from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.core.runs import distance_to_nearest
from aqdr_tasks.impute.autoregression.model import Model
from aqdr_tasks.impute.bounds import constrain, goes_below_zero
from aqdr_tasks.impute.methods import METHOD_NAMES, find_method
from aqdr_tasks.solvers.threads import one_thread

FALLBACK = "linear"
FEW_MEASUREMENTS = 6  # fewer say nothing of a series' level or spread
NUMERICAL_FAILURES = (ArithmeticError, np.linalg.LinAlgError)


def fit(history: Panel, method: str) -> Model | None:
    """What `estimate` needs to fill later panels. None if there is nothing to learn."""
    learn = find_method(method).fit
    with one_thread():
        return learn(history) if learn else None


def estimate(
    panel: Panel, method: str, model: Model | None = None, wanted: Mask | None = None
) -> Estimates:
    """Estimate the gaps of the target series.

    Cells that the method cannot fill get a straight line, and stay NaN if that too has nothing to
    go on.

    Args:
        panel: The measurements.
        method: One of `METHOD_NAMES`.
        model: From `fit`. Without one, a method learns from the panel itself.
        wanted: The gaps to estimate; by default, all.
    """
    left = np.isnan(panel.values) & panel.is_target & (True if wanted is None else wanted)
    is_known, is_signed = np.zeros(len(panel.series), bool), goes_below_zero(panel)
    for group in model.groups if model else ():
        columns = panel.columns_of(group.encoder.targets)
        is_known[columns[columns >= 0]] = True
        is_signed[columns[(columns >= 0) & group.encoder.scale.is_signed]] = True
    left &= _is_supported(panel, is_known)

    band = np.full((3, *left.shape), np.nan)
    used = np.full(left.shape, -1, np.int8)
    notes = []
    for name in dict.fromkeys([method, FALLBACK]):
        try:
            with one_thread():
                batches = (
                    find_method(name).estimate(panel, left.copy(), model) if left.any() else ()
                )
                for source, rows, columns, values in batches:
                    if not np.isfinite(values).all():
                        raise ArithmeticError("an estimate is not finite")
                    band[:, rows, columns] = values
                    used[rows, columns], left[rows, columns] = METHOD_NAMES.index(source), False
        except NUMERICAL_FAILURES as error:
            notes.append(f"{name} failed ({error!r}); a simpler method stood in where it could.")
    lower, value, upper = constrain(panel, band, is_signed)
    return Estimates(value, lower, upper, used, METHOD_NAMES, tuple(notes))


def _is_supported(panel: Panel, is_known: Mask) -> Mask:
    """A series of few measurements supports only the cells close by, unless a model knows it."""
    is_measured = ~np.isnan(panel.values)
    count = is_measured.sum(axis=0)
    is_supported, few = np.ones_like(is_measured), (count < FEW_MEASUREMENTS) & ~is_known
    is_supported[:, few] = distance_to_nearest(is_measured[:, few]) < count[few]
    return is_supported

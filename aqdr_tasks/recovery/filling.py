"""The two entry points: `fit` a model on a history, and `recover` a panel's gaps."""

from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from aqdr_tasks.model.methods import Method
from aqdr_tasks.model.panel import Estimates, Mask, Panel
from aqdr_tasks.recovery import masks, papers
from aqdr_tasks.recovery.bounds import constrain
from aqdr_tasks.recovery.calendar import LEARNING_METHODS
from aqdr_tasks.recovery.scaling import centre_and_spread


@dataclass(frozen=True)
class Model:
    def to_bytes(self) -> bytes:
        return b""

    @classmethod
    def from_bytes(cls, body: bytes) -> "Model":
        raise ValueError("not a model")


def fit(history: Panel, method: Method) -> Model | None:
    return None


def recover(
    panel: Panel, method: Method, model: Model | None = None, wanted: Mask | None = None
) -> Estimates:
    gaps = np.isnan(panel.values) & panel.is_target
    gaps = gaps if wanted is None else gaps & wanted
    band = np.full((3, *gaps.shape), np.nan)
    used = np.full(gaps.shape, -1, np.int8)
    names = tuple(str(name) for name in Method)
    notes = []
    hidden = masks.measured_targets(panel) & (np.random.default_rng(0).random(gaps.shape) < 0.1)
    shown = replace(panel, values=np.where(hidden, np.nan, panel.values))
    spread = centre_and_spread(panel.values)[1]
    for name in (Method.ISVT if method in LEARNING_METHODS else method, Method.LINEAR):
        todo = gaps & (used < 0)
        if not todo.any():
            break
        try:
            with threadpool_limits(1):
                value = papers.estimate(panel, name, todo)
                error = np.abs(papers.estimate(shown, name, hidden) - panel.values) / spread
        except (ArithmeticError, ValueError) as trouble:
            notes.append(f"{name} failed ({trouble}); linear stood in")
            continue
        error = error[hidden & ~np.isnan(error)]
        width = spread * (np.quantile(error, 0.9) if len(error) else 1.645)
        todo &= ~np.isnan(value)
        band[:, todo] = np.stack([value - width, value, value + width])[:, todo]
        used[todo] = names.index(name)
    lower, value, upper = constrain(panel, band, (panel.values < 0).any(axis=0))
    return Estimates(value, lower, upper, used, names, tuple(notes))

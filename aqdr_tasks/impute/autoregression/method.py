"""The state-space model as a `Method`."""

from collections.abc import Iterator

import numpy as np

from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.impute.autoregression import groups
from aqdr_tasks.impute.autoregression.dynamics import Encoded
from aqdr_tasks.impute.autoregression.model import GroupModel, Model
from aqdr_tasks.impute.autoregression.prediction import smooth_gaps
from aqdr_tasks.impute.correction.features import Features
from aqdr_tasks.impute.correction.perceptron import pretrained
from aqdr_tasks.impute.interface import Batch, Method

LEAST_MEASUREMENTS = 6  # a series with fewer has no motion to learn
LEAST_HISTORY = 72  # measurements; a series with fewer is left out of a model for later
# In the first steps after a series' last measurement, the tuning years bore out only this share of
# the correction.
NEWEST_STEPS, NEWEST_TRUST = 12, 0.65


def learning_method(is_corrected: bool) -> Method:
    def fit(history: Panel) -> Model | None:
        parts = _groups(history, LEAST_HISTORY)
        return Model(tuple(GroupModel.fit(p, is_corrected)[0] for p in parts)) if parts else None

    def estimate(panel: Panel, wanted: Mask, model: Model | None) -> Iterator[Batch]:
        """Series that the model does not know are learned from the panel itself."""
        left = wanted.copy()
        for group in model.groups if model else ():
            for batch in _by_group(panel, group, wanted):
                left[batch.rows, batch.columns] = False
                yield batch
        for part in _groups(panel, LEAST_MEASUREMENTS) if left.any() else ():
            if left[:, panel.columns_of(part.series)[part.is_target]].any():
                group, encoded = GroupModel.fit(part, is_corrected)
                yield from _by_group(panel, group, left, encoded)

    return Method(estimate, fit)


def _groups(panel: Panel, least: int) -> list[Panel]:
    return groups.split(panel.columns((~np.isnan(panel.values)).sum(axis=0) >= least))


def _by_group(
    panel: Panel, group: GroupModel, wanted: Mask, encoded: Encoded | None = None
) -> Iterator[Batch]:
    columns = panel.columns_of(group.encoder.targets)
    if not (wanted := wanted[:, columns] & (columns >= 0)).any():
        return
    encoded = encoded or group.dynamics.e_step(Encoded.of(panel, group.encoder))
    smoothed = smooth_gaps(group.encoder, group.dynamics, encoded, wanted)
    rows, columns = smoothed.cells.rows, columns[smoothed.cells.columns]
    if group.calibration:
        band = group.calibration.band(smoothed.prediction(group.encoder))
        yield Batch("statespace", rows, columns, band)
        return
    cells = smoothed.cells
    is_newest = (cells.after < cells.rows) & (cells.rows - cells.before <= NEWEST_STEPS)
    for part, candidates, context in Features(panel, group, smoothed).chunks():
        errors = pretrained().predict(candidates, context)
        errors -= (1 - NEWEST_TRUST) * errors[1] * is_newest[part]
        yield Batch(
            "auto", rows[part], columns[part], smoothed.value[part] + smoothed.scale[part] * errors
        )

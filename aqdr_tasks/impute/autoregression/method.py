"""The state-space model as a `Method`."""

from collections.abc import Iterator

import numpy as np

from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.impute.autoregression import groups
from aqdr_tasks.impute.autoregression.dynamics import Encoded
from aqdr_tasks.impute.autoregression.encoding import columns_of
from aqdr_tasks.impute.autoregression.model import GroupModel, Model
from aqdr_tasks.impute.autoregression.training import train
from aqdr_tasks.impute.interface import Batch, Method

LEAST_STEPS = 6  # below this there is no motion to learn
LEAST_HISTORY = 72  # measurements; a series with fewer is left out of a model


def learning_method(name: str, is_corrected: bool) -> Method:
    def fit(history: Panel) -> Model | None:
        known = history.columns((~np.isnan(history.values)).sum(axis=0) >= LEAST_HISTORY)
        fitted = tuple(train(part, is_corrected, for_later=True)[0] for part in groups.split(known))
        return Model(name, fitted) if fitted else None

    def estimate(panel: Panel, wanted: Mask, model: Model | None) -> Iterator[Batch]:
        """Series that the model does not know are learned from the panel itself."""
        left = wanted.copy()
        for group in model.groups if model else ():
            for batch in _by_group(panel, group, wanted):
                left[batch.rows, batch.columns] = False
                yield batch
        for part in groups.split(panel) if len(left) >= LEAST_STEPS and left.any() else ():
            if left[:, columns_of(part.series, panel)[part.is_target]].any():
                group, encoded = train(part, is_corrected and not model, for_later=False)
                yield from _by_group(panel, group, left, encoded)

    return Method(estimate, fit)


def _by_group(
    panel: Panel, group: GroupModel, wanted: Mask, encoded: Encoded | None = None
) -> Iterator[Batch]:
    columns = columns_of(group.encoder.targets, panel)
    wanted = wanted[:, columns] & (columns >= 0)
    if wanted.any():
        encoded = encoded or group.dynamics.follow(Encoded.of(panel, group.encoder))
        for found, band in group.bands(encoded, wanted):
            yield Batch(group.method, found.rows, columns[found.columns], band)

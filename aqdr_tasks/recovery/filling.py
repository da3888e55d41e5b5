"""The two entry points: `fit` a model on a history, and `recover` a panel's gaps."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from aqdr_tasks.model.methods import Method
from aqdr_tasks.model.panel import Estimates, Floats, Mask, Panel
from aqdr_tasks.model.runs import distance_to_nearest
from aqdr_tasks.recovery import groups, papers
from aqdr_tasks.recovery.bounds import constrain, goes_below_zero
from aqdr_tasks.recovery.calendar import LEARNING_METHODS
from aqdr_tasks.recovery.dynamics import Track
from aqdr_tasks.recovery.encoding import places_of
from aqdr_tasks.recovery.fitted import GroupModel, Model
from aqdr_tasks.recovery.training import train
from aqdr_tasks.solvers.problem import Indices
from aqdr_tasks.solvers.threads import one_thread

METHOD_NAMES = tuple(str(method) for method in Method)
LEAST_HOURS = 6  # below this there is no motion to learn
LEAST_HISTORY_HOURS = 72  # of measurements; a series with fewer is left out of a model

FEW_MEASUREMENTS = 6  # fewer say nothing of a series' level or spread
NUMERICAL_FAILURES = (ArithmeticError, np.linalg.LinAlgError)

# The method that was used, and the cells' rows, columns, and bounds and values.
Filled = tuple[Method, Indices, Indices, Floats]
Filler = Callable[[Mask], Iterator[Filled]]


def fit(history: Panel, method: Method) -> Model | None:
    """What `recover` needs to fill later windows. None if there is nothing to learn."""
    if method not in LEARNING_METHODS:
        return None
    known = history.columns((~np.isnan(history.values)).sum(axis=0) >= LEAST_HISTORY_HOURS)
    with one_thread():
        parts = groups.split(known)
        fitted = tuple(train(part, method is Method.AUTO, for_later=True)[0] for part in parts)
    return Model(method, fitted) if fitted else None


def recover(
    panel: Panel, method: Method, model: Model | None = None, wanted: Mask | None = None
) -> Estimates:
    """Estimate the gaps of the target series, or those of them that are `wanted`.

    Without a `model` from `fit`, a learning method learns from the panel itself. Cells that a
    method cannot fill pass to a simpler one, and stay NaN if none has anything to go on.
    """
    left = np.isnan(panel.values) & panel.is_target
    if wanted is not None:
        left &= wanted
    left &= _is_supported(panel, model)
    band = np.full((3, *left.shape), np.nan)
    used = np.full(left.shape, -1, np.int8)
    notes: list[str] = []
    for name, filler in _fillers(panel, method, model):
        try:
            with one_thread():
                for source, rows, columns, values in filler(left.copy()) if left.any() else ():
                    if not np.isfinite(values).all():
                        raise ArithmeticError("an estimate is not finite")
                    band[:, rows, columns] = values
                    used[rows, columns], left[rows, columns] = METHOD_NAMES.index(source), False
        except NUMERICAL_FAILURES as error:
            notes.append(f"{name} failed ({error!r}); a simpler method stood in where it could.")
    is_signed = goes_below_zero(panel)
    for group in model.groups if model else ():
        places = places_of(group.encoder.targets, panel)
        is_signed[places[(places >= 0) & group.encoder.scale.is_signed]] = True
    lower, value, upper = constrain(panel, band, is_signed)
    return Estimates(value, lower, upper, used, METHOD_NAMES, tuple(notes))


def _is_supported(panel: Panel, model: Model | None) -> Mask:
    """A series of few measurements supports only the cells close by, unless a model knows it."""
    is_measured = ~np.isnan(panel.values)
    count = is_measured.sum(axis=0)
    for group in model.groups if model else ():
        places = places_of(group.encoder.targets, panel)
        count[places[places >= 0]] = FEW_MEASUREMENTS
    is_supported, few = np.ones_like(is_measured), count < FEW_MEASUREMENTS
    is_supported[:, few] = distance_to_nearest(is_measured[:, few]) < count[few]
    return is_supported


def _fillers(panel: Panel, method: Method, model: Model | None) -> Iterator[tuple[Method, Filler]]:
    """The ways to fill, best first."""
    if method not in LEARNING_METHODS:
        yield method, partial(_by_paper, panel, method)
    elif model is None or model.method != method:
        yield method, partial(_by_learning, panel, method)
    else:
        yield method, partial(_by_model, panel, model)
        yield Method.STATESPACE, partial(_by_learning, panel, Method.STATESPACE)  # new monitors
    if method is not Method.LINEAR:
        yield Method.LINEAR, partial(_by_paper, panel, Method.LINEAR)


def _by_model(panel: Panel, model: Model, wanted: Mask) -> Iterator[Filled]:
    for group in model.groups:
        yield from _by_group(panel, group, wanted)


def _by_learning(panel: Panel, method: Method, wanted: Mask) -> Iterator[Filled]:
    for part in groups.split(panel) if len(wanted) >= LEAST_HOURS else ():
        if wanted[:, places_of(part.series, panel)[part.is_target]].any():
            group, track = train(part, method is Method.AUTO, for_later=False)
            yield from _by_group(panel, group, wanted, track)


def _by_group(
    panel: Panel, group: GroupModel, wanted: Mask, track: Track | None = None
) -> Iterator[Filled]:
    places = places_of(group.encoder.targets, panel)
    wanted = wanted[:, places] & (places >= 0)
    if wanted.any():
        track = track or group.dynamics.follow(Track.of(panel, group.encoder))
        for draft, band in group.bands(track, wanted):
            yield group.method, draft.rows, places[draft.columns], band


def _by_paper(panel: Panel, method: Method, wanted: Mask) -> Iterator[Filled]:
    if (wanted & ~np.isnan(panel.values).all(axis=0)).any():
        for draft, band in papers.bands(panel, method, wanted):
            yield method, draft.rows, draft.columns, band

"""Training examples: measurements hidden in random parts of real networks, and their features.

The reported benchmarks use none of these years, and AQI-36's months are left out of Beijing's.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from aqdr_tasks.core.panel import Floats, Mask, Panel, Series
from aqdr_tasks.core.variables import UNKNOWN
from aqdr_tasks.impute import masks
from aqdr_tasks.impute.autoregression import groups
from aqdr_tasks.impute.autoregression.dynamics import Encoded
from aqdr_tasks.impute.autoregression.model import CORRECTED_FROM_STEPS, GroupModel
from aqdr_tasks.impute.autoregression.prediction import smooth_gaps
from aqdr_tasks.impute.correction.features import Features
from aqdr_tasks.impute.correction.perceptron import as_inputs
from aqdr_tasks.impute.scaling import centre_and_spread
from aqdr_tasks.impute.screening import screen
from aqdr_tasks.solvers.threads import one_thread
from benchmarks.datasets import averaged, beijing, every_ten_minutes, hong_kong, network, period

MOST_SERIES = 80
CELLS_PER_EXAMPLE = 14_000


class Examples(NamedTuple):
    inputs: Floats  # cells × features
    errors: Floats  # of the state-space estimate, in posterior deviations
    weights: Floats  # a posterior deviation, in the series' standard deviations


@cache
def sources() -> list[tuple[Panel, float]]:
    """Each with its share of the examples."""
    spans = [
        (hong_kong(), "2015-01-02", "2016-01-01", 0.24),
        (beijing(rain=True), "2013-03-01", "2014-05-01", 0.28),
        (beijing(rain=True), "2015-05-01", "2016-01-01", 0.1),
        (network("mexico_city"), "2017-01-01", "2018-01-01", 0.24),
        (network("istanbul"), "2019-01-02", "2020-01-01", 0.09),
        (network("hk_lampposts"), "2024-03-20", "2025-02-28", 0.05),
    ]
    panels = [(period(panel, first, stop), share) for panel, first, stop, share in spans]
    return [(replace(panel, values=screen(panel).trusted), share) for panel, share in panels]


def make_examples(seed: int) -> list[Examples]:
    rng = np.random.default_rng(seed)
    truth = _draw_panel(rng)
    is_later = rng.random() < 0.3 and len(truth.values) >= 2 * CORRECTED_FROM_STEPS
    split = int(len(truth.values) * rng.uniform(0.5, 0.85)) if is_later else len(truth.values)
    shown = replace(truth, values=np.where(_draw_gaps(truth, rng), np.nan, truth.values))
    history = shown.rows(0, split)
    parts = groups.split(history.columns((~np.isnan(history.values)).sum(axis=0) >= 24))
    if not parts:
        return []
    with one_thread():
        model, encoded = GroupModel.fit(parts[0], is_corrected=True)
        if model.regression is None:  # too short a record
            return []
        spread = np.nanstd(truth.values[:, truth.columns_of(model.encoder.targets)], axis=0)
        if is_later:
            found = [
                _describe(truth.rows(first, stop), window, model, None, spread)
                for first, stop, window in _later_windows(shown, split, rng)
            ]
        else:
            found = [_describe(truth, shown, model, encoded, spread)]
    if not (kept := [one for one in found if one]):
        return []
    joined = Examples(*map(np.concatenate, zip(*kept, strict=True)))
    chosen = rng.permutation(len(joined.errors))[:CELLS_PER_EXAMPLE]
    return [Examples(*(part[chosen] for part in joined))]


def _draw_panel(rng: np.random.Generator) -> Panel:
    if rng.random() < 0.1:
        return _simulated(rng)
    panels, shares = zip(*sources(), strict=True)
    panel = panels[rng.choice(len(panels), p=shares)]
    if not panel.is_target.all() and rng.random() < 0.2:  # weather has gaps too
        panel = replace(
            panel,
            is_target=np.ones_like(panel.is_target) if rng.random() < 0.6 else ~panel.is_target,
        )
    stations, variables = panel.station_numbers, panel.variable_numbers
    keep = panel.is_target.copy()
    if rng.random() < 0.35:
        kinds = rng.permutation(np.unique(variables[keep]))
        keep &= np.isin(variables, kinds[: rng.integers(1, 4)])
    order = rng.permutation(np.unique(stations[keep]))
    count = len(order) if rng.random() < 0.6 else round(np.exp(rng.uniform(0, np.log(len(order)))))
    sizes = np.bincount(stations[keep])[order].cumsum()
    keep &= np.isin(stations, order[: min(count, np.searchsorted(sizes, MOST_SERIES) + 1)])
    panel = panel.columns(keep | (~panel.is_target & (rng.random() < 0.6)))
    if rng.random() < 0.15:  # a table whose names say nothing
        panel = replace(panel, variables=(UNKNOWN,) * len(panel.series))

    if (hours := rng.choice([1, 3, 24], p=[0.8, 0.03, 0.17])) > 1:
        return averaged(panel, hours)
    length = len(panel.values)
    if rng.random() < 0.4:
        length = round(np.exp(rng.uniform(np.log(CORRECTED_FROM_STEPS), np.log(length))))
    first = rng.integers(len(panel.values) - length + 1)
    panel = panel.rows(first, first + length)
    if rng.random() < 0.04:
        return every_ten_minutes(panel.rows(0, 1200), rng)
    return _drifting(panel, rng) if rng.random() < 0.15 else panel


def _drifting(panel: Panel, rng: np.random.Generator) -> Panel:
    """Some instruments' zeros wander or creep."""
    steps, count = panel.values.shape
    wander = rng.standard_normal((steps, count)).cumsum(axis=0) / np.sqrt(2000)
    drift = wander + np.outer(np.arange(steps) / 2000, rng.normal(size=count))
    size = (
        rng.uniform(0, 0.5, count) * (rng.random(count) < 0.3) * centre_and_spread(panel.values)[1]
    )
    return replace(panel, values=panel.values + size * (drift - drift.min(axis=0)))


def _simulated(rng: np.random.Generator) -> Panel:
    """Gaussian series, in which there is nothing to correct, which the network must learn too."""
    steps, stations, kinds = rng.integers(300, 4000), rng.integers(1, 9), rng.integers(1, 4)

    def wander(count: int) -> Floats:
        memory = 1 - np.exp(rng.uniform(-5, 0))
        noise = rng.standard_normal((steps, count)) * np.sqrt(1 - memory**2)
        return rng.uniform(0.1, 1) * lfilter([1], [1, -memory], noise, axis=0)

    count = stations * kinds
    values = np.tile(wander(kinds), stations) + wander(stations).repeat(kinds, axis=1) / 2
    values += wander(count) / 2 + wander(2) @ rng.normal(size=(2, count)) * rng.random()
    values += rng.random() * np.sin(np.arange(steps) * np.pi / 12)[:, None]
    series = tuple(Series(str(column // kinds), f"x{column % kinds}") for column in range(count))
    return Panel.of(np.datetime64("2020-01-01T00"), series, values + rng.choice([0, 20]))


def _draw_gaps(panel: Panel, rng: np.random.Generator) -> Mask:
    if (kind := rng.random()) < 0.08:
        return (rng.random(panel.values.shape) < rng.uniform(0.05, 0.5)) & panel.is_target
    if kind < 0.5:
        return np.any(list(masks.standard_gaps(panel, rng).values()), axis=0)
    return masks.validation_gaps(panel, rng.uniform(0.08, 0.35), rng)


def _later_windows(
    shown: Panel, split: int, rng: np.random.Generator
) -> Iterator[tuple[int, int, Panel]]:
    """Windows that end after the history, some with their newest rows hidden as in a live run."""
    length = rng.choice([24, 24, 100, 500, 500, 1500])
    for _ in range(min(6000 // length, 40)):
        stop = rng.integers(split + 6, len(shown.values) + 1)
        window = shown.rows(first := max(stop - length, 0), stop)
        values = window.values.copy()
        for column in np.flatnonzero(window.is_target & (rng.random(len(window.series)) < 0.15)):
            values[-rng.integers(1, 13) :, column] = np.nan
        yield first, stop, replace(window, values=values)


def _describe(
    truth: Panel, shown: Panel, model: GroupModel, encoded: Encoded | None, spread: Floats
) -> Examples | None:
    columns = shown.columns_of(model.encoder.targets)
    wanted = (np.isnan(shown.values) & ~np.isnan(truth.values))[:, columns]
    if not wanted.any():
        return None
    encoded = encoded or model.dynamics.e_step(Encoded.of(shown, model.encoder))
    smoothed = smooth_gaps(model.encoder, model.dynamics, encoded, wanted)
    inputs = np.hstack(
        [as_inputs(*found) for _, *found in Features(shown, model, smoothed).chunks()]
    )
    errors = (smoothed.cells.at(truth.values[:, columns]) - smoothed.value) / smoothed.scale
    return Examples(
        inputs.T.astype(np.float16), errors, smoothed.scale / spread[smoothed.cells.columns]
    )

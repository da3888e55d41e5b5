"""State-space estimates of a window's cells, in the series' own units."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.impute.autoregression.dynamics import Encoded, stretches
from aqdr_tasks.impute.autoregression.features import Relations, Scene
from aqdr_tasks.impute.gaps import GapCells
from aqdr_tasks.impute.intervals import Prediction, describe
from aqdr_tasks.solvers.statespace import Autoregression

ADAPT_HOURS = 20 * 24  # on either side of a stretch, the hours that its dynamics are drawn towards
CONTEXT_HOURS = 7 * 24  # those that the blend and the intervals look at
MARGIN_HOURS = 36  # those that are smoothed with it
EPISODE_HOURS = 12  # how fast a series' own episode fades into its gap


def predict_track(
    relations: Relations, track: Encoded, wanted: Mask, blend: bool
) -> Iterator[Prediction]:
    """Drafts of the `wanted` cells (hours × targets), a stretch at a time."""
    for rows in stretches(len(wanted)):
        if wanted[rows].any():
            processes = relations.dynamics.adapted(track[widened(rows, ADAPT_HOURS)])
            context = widened(rows, CONTEXT_HOURS)
            yield predict_rows(relations, processes, track, context, rows, wanted, blend)


def predict_rows(
    relations: Relations,
    processes: list[Autoregression],
    track: Encoded,
    context: slice,
    rows: slice,
    wanted: Mask,
    blend: bool,
) -> Prediction:
    """The `wanted` cells of `rows`, from the hours of `context` alone."""
    encoder, track = relations.encoder, track[context]
    count = len(encoder.targets)
    here = np.zeros((len(track.hours), count), bool)
    here[rows.start - context.start : rows.stop - context.start] = wanted[rows]
    cells = GapCells.of(~np.isnan(track.raw[:, :count]), here)

    span = widened(slice(cells.rows[0], cells.rows[-1] + 1), MARGIN_HOURS)
    regimes = relations.dynamics.regimes.of(track.filled[span], track.hours[span])
    posterior, filled = track[span].posterior(processes, regimes), track.filled.copy()
    filled[span] = posterior.mean
    track = replace(track, filled=filled)
    mean = cells.at(filled) + _own_episode(track, cells)
    deviation = np.sqrt(posterior.variance[cells.rows - span.start, cells.columns])

    # The mean of these two is the posterior mean of a square, and half their distance its spread.
    hours = track.hours[cells.rows]
    low, high = (
        encoder.scale.restore(mean + way * deviation, hours, cells.columns) for way in (-1, 1)
    )
    stations, variables = encoder.stations, encoder.variables
    kind, covariates = describe(
        cells, track.winsorised[:, :count], mean, deviation, stations, variables
    )
    features = covariates[:, :0]
    if blend:
        features = Scene(relations, track, cells, mean, deviation).features()
    value, scale = low / 2 + high / 2, high / 2 - low / 2
    return Prediction(
        cells.rows + context.start, cells.columns, value, scale, kind, covariates, features
    )


def widened(rows: slice, margin: int) -> slice:
    return slice(max(rows.start - margin, 0), rows.stop + margin)


def _own_episode(track: Encoded, cells: GapCells) -> Floats:
    """What taming took from a series, given back to its own gap if two readings agree on it.

    They are the gap's ends or, if it has one end only, the two readings there.
    """
    inward = np.sign(cells.after - cells.rows) * (cells.before == cells.after)
    rows = np.array([cells.before, (cells.after + inward).clip(0, len(track.raw) - 1)])
    first, second = np.nan_to_num(
        track.raw[rows, cells.columns] - track.filled[rows, cells.columns]
    )
    agreed = np.where(first * second > 0, np.sign(first) * np.minimum(abs(first), abs(second)), 0)
    return agreed * np.exp((1 - np.minimum(cells.since, cells.until)) / EPISODE_HOURS)

"""The state-space model's predictions of a panel's gaps."""

from dataclasses import dataclass, replace

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask
from aqdr_tasks.impute.autoregression.dynamics import Dynamics, Encoded, stretches
from aqdr_tasks.impute.autoregression.encoding import Encoder
from aqdr_tasks.impute.gaps import GapCells
from aqdr_tasks.impute.intervals import Prediction, describe

SMOOTHED_STEPS = 28 * 24  # at most this many share one adaptation of the dynamics
ADAPT_STEPS = 21 * 24  # on either side of those, the rows that the dynamics are drawn towards
MARGIN_STEPS = 24  # on either side, the rows that are smoothed with them
EPISODE_STEPS = 12  # how fast a series' own episode fades into its gap


@dataclass(frozen=True)
class Smoothed:
    """The posterior of some cells."""

    encoded: Encoded  # filled with the posterior mean
    cells: GapCells
    mean: Floats  # per cell, standardised
    deviation: Floats
    value: Floats  # per cell, in the series' own unit
    scale: Floats

    def prediction(self, encoder: Encoder) -> Prediction:
        """With the covariates that `Calibration` takes."""
        standard, cells = self.encoded.winsorised[:, : len(encoder.targets)], self.cells
        labels = encoder.stations, encoder.variables
        kind, covariates = describe(cells, standard, self.mean, self.deviation, *labels)
        return Prediction(cells.rows, cells.columns, self.value, self.scale, kind, covariates)


def smooth_gaps(encoder: Encoder, dynamics: Dynamics, encoded: Encoded, wanted: Mask) -> Smoothed:
    """The `wanted` cells (time × targets), with the dynamics adapted to the weeks around each."""
    filled, variance = encoded.filled.copy(), np.zeros(encoded.filled.shape)
    for rows in stretches(len(wanted), SMOOTHED_STEPS):
        if not len(needed := rows.start + np.flatnonzero(wanted[rows].any(axis=1))):
            continue
        processes = dynamics.adapted(encoded[_widened(rows, ADAPT_STEPS)])
        own = slice(needed[0], needed[-1] + 1)
        part = encoded[span := _widened(own, MARGIN_STEPS)]
        posterior = part.posterior(processes, dynamics.regimes.of(part.filled, part.turns))
        inner = slice(own.start - span.start, own.stop - span.start)
        filled[own], variance[own] = posterior.mean[inner], posterior.variance[inner]
    encoded = replace(encoded, filled=filled)

    cells = GapCells.of(~np.isnan(encoded.raw[:, : len(encoder.targets)]), wanted)
    mean, deviation = cells.at(filled) + _own_episode(encoded, cells), np.sqrt(cells.at(variance))
    # The mean of these two is the posterior mean of a square, and half their distance its spread.
    cycle = cells.at(encoded.cycle)
    low, high = (
        encoder.scale.restore(mean + way * deviation, cycle, cells.columns) for way in (-1, 1)
    )
    return Smoothed(encoded, cells, mean, deviation, low / 2 + high / 2, high / 2 - low / 2)


def _widened(rows: slice, margin: int) -> slice:
    return slice(max(rows.start - margin, 0), rows.stop + margin)


def _own_episode(encoded: Encoded, cells: GapCells) -> Floats:
    """Undo winsorising inside a series' own gap, when the readings at both ends are extreme.

    A gap with one end only is judged by the two readings there.
    """
    inward = np.sign(cells.after - cells.rows) * (cells.before == cells.after)
    rows = np.array([cells.before, (cells.after + inward).clip(0, len(encoded.raw) - 1)])
    first, second = np.nan_to_num(
        encoded.raw[rows, cells.columns] - encoded.filled[rows, cells.columns]
    )
    agreed = np.where(first * second > 0, np.sign(first) * np.minimum(abs(first), abs(second)), 0)
    return agreed * np.exp((1 - np.minimum(cells.since, cells.until)) / EPISODE_STEPS)

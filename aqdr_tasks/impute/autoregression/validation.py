"""Masked validation: hide measurements, predict them, and calibrate intervals on the errors."""

from dataclasses import replace

import numpy as np

from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.impute import masks
from aqdr_tasks.impute.autoregression.dynamics import Dynamics, EmSettings, Encoded, stretches
from aqdr_tasks.impute.autoregression.encoding import Encoder
from aqdr_tasks.impute.autoregression.prediction import smooth_gaps
from aqdr_tasks.impute.intervals import Calibration, Prediction
from aqdr_tasks.impute.scaling import varies

HIDDEN_SHARE = 0.15  # of the measurements, in each round
CELLS_SOUGHT = 20_000
MOST_ROUNDS = 8
SAMPLED_STEPS = 28 * 24  # a long record is sampled in stretches that can hold a long outage
# With this many rows for each coefficient of an equation, dynamics that were fitted with the
# hidden cells flatter their errors by under 3%, and are not fitted again.
AMPLE_ROWS = 30


def calibrate(
    panel: Panel, encoder: Encoder, settings: EmSettings, dynamics: Dynamics, encoded: Encoded
) -> Calibration:
    """The arguments are a panel, and what was fitted to the whole of it."""
    rng, measured = np.random.default_rng(0), masks.measured_targets(panel)
    rounds, predictions = CELLS_SOUGHT / (HIDDEN_SHARE * measured.sum()), []
    for _ in range(min(round(rounds) or 1, MOST_ROUNDS)):
        hidden = masks.validation_gaps(panel, HIDDEN_SHARE, rng)
        is_sampled = _sample_rows(len(hidden), rounds, rng)
        hidden &= is_sampled[:, None]
        hidden[:, ~varies(np.where(hidden, np.nan, panel.values))] = False
        if not hidden.any():
            continue
        shown = replace(panel, values=np.where(hidden, np.nan, panel.values))
        if dynamics.rows_seen < AMPLE_ROWS * dynamics.moments.shape[1]:
            own_encoder = encoder.rescaled(shown)
            own_dynamics, refilled = settings.fit(Encoded.of(shown, own_encoder))
        else:
            own_encoder, own_dynamics = encoder, dynamics
            refilled = dynamics.e_step(Encoded.of(shown, encoder).only(is_sampled))
            refilled.filled[~is_sampled] = encoded.filled[~is_sampled]
            refilled.weights[~is_sampled] = encoded.weights[~is_sampled]
        smoothed = smooth_gaps(own_encoder, own_dynamics, refilled, hidden[:, panel.is_target])
        predictions.append(smoothed.prediction(own_encoder))
    if not predictions:
        return Calibration.untried()
    joined = Prediction.joined(predictions)
    return Calibration.fit(joined, panel.values[:, panel.is_target][joined.rows, joined.columns])


def _sample_rows(count: int, share: float, rng: np.random.Generator) -> Mask:
    """About `share` of the rows, spread evenly over the record."""
    chosen, offset = np.zeros(count, bool), share * rng.random()
    for index, rows in enumerate(stretches(count, SAMPLED_STEPS)):
        chosen[rows] = (index * share + offset) % 1 < share
    return chosen

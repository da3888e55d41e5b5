"""Fit one group's model: its dynamics, then a blend and intervals from its errors in practice."""

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.impute.autoregression.dynamics import EmSettings, Encoded
from aqdr_tasks.impute.autoregression.encoding import Encoder
from aqdr_tasks.impute.autoregression.model import Correction, GroupModel
from aqdr_tasks.impute.autoregression.perceptron import Network, huber_loss
from aqdr_tasks.impute.autoregression.validation import MaskedValidation
from aqdr_tasks.impute.intervals import Calibration, Prediction
from aqdr_tasks.impute.scaling import centre_and_spread

BLEND_FROM_HOURS = 7 * 24  # a shorter record holds too few gaps to learn from
LATER_WIDENING = 1.06  # on the tuning years, errors after a history outgrew those within it
TRUSTS = (0, 0.25, 0.5, 0.75, 1)
HELD_OUT_SHARE = 0.15  # of the practice cells; they judge the blend, and calibrate it


def train(panel: Panel, blend: bool, for_later: bool) -> tuple[GroupModel, Encoded]:
    """A model of `panel`, whose series all vary, and the panel's own track.

    A model `for_later` windows practises with little or nothing after each gap.
    """
    rng = np.random.default_rng(0)
    blend = blend and len(panel.values) >= BLEND_FROM_HOURS
    encoder = Encoder.fit(panel)
    track = Encoded.of(panel, encoder)
    recipe = EmSettings.choose(track, encoder, switching=blend)
    dynamics, track = recipe.learn(track)

    drafts = list(
        MaskedValidation(panel, encoder, recipe, dynamics, track, rng).drafts(blend, for_later)
    )
    if not drafts:
        return GroupModel(encoder, dynamics, None, Calibration.untried()), track
    practice = Prediction.joined(drafts)
    targets = panel.values[:, panel.is_target]
    truth = targets[practice.rows, practice.columns]
    learned = None
    if blend:
        # Whole days of a series are held out together, since neighbouring cells are near copies.
        lots = rng.random((len(targets) // 48 + 1, targets.shape[1])) < HELD_OUT_SHARE
        held_out = lots[practice.rows // 48, practice.columns]
        learned = _learn_blend(practice, truth, centre_and_spread(targets)[1], held_out, rng)
        if learned:
            practice, truth = learned.corrected(practice[held_out]), truth[held_out]
    calibration = Calibration.fit(practice, truth, LATER_WIDENING if for_later else 1)
    return GroupModel(encoder, dynamics, learned, calibration), track


def _learn_blend(
    practice: Prediction, truth: Floats, spread: Floats, held_out: Mask, rng: np.random.Generator
) -> Correction | None:
    """None unless the cells held out bear the network out."""
    if min(held_out.sum(), (~held_out).sum()) < 100:
        return None
    errors = (truth - practice.value) / practice.scale
    weights = practice.scale / spread[practice.columns]
    taught = ~held_out
    network = Network.train(practice.features[taught], errors[taught], weights[taught], rng)
    said = network.predict(practice.features[held_out])
    losses = [huber_loss(errors[held_out] - trust * said) @ weights[held_out] for trust in TRUSTS]
    trust = TRUSTS[int(np.argmin(losses))]
    return Correction(network, trust) if trust else None

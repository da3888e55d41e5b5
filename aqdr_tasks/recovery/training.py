"""Fitting: hide measurements, fill them as if they were lost, and learn from the errors."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from aqdr_tasks.model.panel import Mask, Panel
from aqdr_tasks.recovery import masks
from aqdr_tasks.recovery.calendar import WINDOW_DAYS
from aqdr_tasks.recovery.drafting import draft_rows, draft_track
from aqdr_tasks.recovery.dynamics import EARLY_STEP_HOURS, Dynamics, Recipe, Track
from aqdr_tasks.recovery.encoding import Encoder
from aqdr_tasks.recovery.features import Relations
from aqdr_tasks.recovery.fitted import Blend, GroupModel
from aqdr_tasks.recovery.intervals import Calibration, Draft
from aqdr_tasks.recovery.network import Network
from aqdr_tasks.recovery.scaling import centre_and_spread

REGIMES = 4  # of six hours each, for the blend; the plain state-space method has one
BLEND_FROM_HOURS = 7 * 24  # a shorter record holds too few gaps to learn from
# With and without a blend: the share hidden in a round, the cells sought, and the most rounds.
BLEND_PRACTICE = (0.24, 300_000, 6)
PLAIN_PRACTICE = (0.12, 20_000, 3)
HELD_OUT_SHARE = 0.15  # of the practice cells; they judge the blend, and calibrate it
CUT_HOURS = (24, 120)  # the least and most between two simulated ends of the data
CUTS_PER_ADAPTATION = 3
TAIL_SHARE = 0.15  # of the series go missing before each cut
LONGEST_TAIL_HOURS = 12


def train(panel: Panel, blend: bool, for_later: bool) -> tuple[GroupModel, Track]:
    """A model of `panel`, whose series all vary, and the panel's own track.

    A model `for_later` windows practises with little or nothing after each gap.
    """
    rng = np.random.default_rng(0)
    blend = blend and len(panel.values) >= BLEND_FROM_HOURS
    encoder = Encoder.fit(panel)
    track = Track.of(panel, encoder)
    recipe = Recipe.choose(track, encoder, REGIMES if blend else 1)
    dynamics, track = recipe.learn(track)

    # Where EM is slow and the record long, practice starts from what has seen the hidden cells.
    start = dynamics if recipe.steps > 1 and dynamics.hours_seen > EARLY_STEP_HOURS else None
    learn = partial(recipe.learn, start=start)
    practice = Draft.joined(list(_practise(panel, encoder, learn, blend, for_later, rng)))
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
    return GroupModel(encoder, dynamics, learned, Calibration.fit(practice, truth)), track


def _learn_blend(
    practice: Draft, truth: np.ndarray, spread: np.ndarray, held_out: Mask, rng: np.random.Generator
) -> Blend | None:
    """None unless the cells held out bear the network out."""
    if min(held_out.sum(), (~held_out).sum()) < 100:
        return None
    errors = (truth - practice.value) / practice.scale
    weights = practice.scale / spread[practice.columns]
    taught = ~held_out
    network = Network.train(practice.features[taught], errors[taught], weights[taught], rng)
    said, weights = network.predict(practice.features[held_out]), weights[held_out]
    found = said + (errors[held_out] - said).clip(-3, 3)
    trust = (weights * said) @ found / ((weights * said) @ said or 1)
    return Blend(network, min(float(trust), 1)) if trust > 0.2 else None


def _practise(
    panel: Panel,
    encoder: Encoder,
    learn: Callable[[Track], tuple[Dynamics, Track]],
    blend: bool,
    for_later: bool,
    rng: np.random.Generator,
) -> Iterator[Draft]:
    """Drafts of hidden measurements. Each round learns its dynamics afresh, without them."""
    share, sought, most_rounds = BLEND_PRACTICE if blend else PLAIN_PRACTICE
    hours = len(panel.values)
    measured = masks.measured_targets(panel)
    for _ in range(min(int(np.ceil(sought / (share * measured.sum()) - 0.2)) or 1, most_rounds)):
        hidden = masks.practice_gaps(panel, share, rng)
        cuts = _cuts(hours, rng) if for_later else []
        for cut in cuts:
            tails = rng.integers(1, LONGEST_TAIL_HOURS + 1, hidden.shape[1]).clip(max=hours // 4)
            tails *= rng.random(len(tails)) < TAIL_SHARE
            hidden[:cut][-LONGEST_TAIL_HOURS:] |= (
                np.arange(min(cut, LONGEST_TAIL_HOURS))[::-1, None] < tails
            )
        hidden &= measured
        hidden.flat[rng.choice(np.flatnonzero(measured))] = True  # a tiny panel needs a cell too
        shown = replace(panel, values=np.where(hidden, np.nan, panel.values))
        dynamics, track = learn(Track.of(shown, encoder))
        relations = Relations(encoder, dynamics)
        wanted = _thinned(hidden[:, panel.is_target], sought, rng)
        if for_later:
            yield from _draft_to_cuts(relations, track, wanted, cuts, blend, rng)
        else:
            yield from draft_track(relations, track, wanted, blend)


def _cuts(hours: int, rng: np.random.Generator) -> list[int]:
    ends = np.cumsum(rng.integers(*CUT_HOURS, size=hours // CUT_HOURS[0]))
    return [*ends[ends < hours].tolist(), hours]


def _thinned(hidden: Mask, sought: int, rng: np.random.Generator) -> Mask:
    """About `sought` cells, in whole weeks spread evenly over the record."""
    share = sought / hidden.sum()
    week = np.arange(len(hidden)) // 168
    kept = hidden & ((week * share + rng.random()) % 1 < share)[:, None]
    return kept if kept.any() else hidden


def _draft_to_cuts(
    relations: Relations,
    track: Track,
    wanted: Mask,
    cuts: list[int],
    blend: bool,
    rng: np.random.Generator,
) -> Iterator[Draft]:
    """Draft the rows between two cuts as if the data ended at the second."""
    pieces = [slice(*edges) for edges in pairwise([0, *cuts]) if wanted[slice(*edges)].any()]
    for place, piece in enumerate(pieces):
        window = slice(max(piece.stop - WINDOW_DAYS * 24, 0), piece.stop)
        if place % CUTS_PER_ADAPTATION == 0:
            processes = relations.dynamics.adapted(track[window])
        context = piece if rng.random() < 0.25 else window  # some windows are short
        yield draft_rows(relations, processes, track, context, piece, wanted, blend)

"""Hide measurements, and fill them as if they were lost."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.impute import masks
from aqdr_tasks.impute.autoregression.dynamics import (
    STRETCH_HOURS,
    Dynamics,
    EmSettings,
    Encoded,
    stretches,
)
from aqdr_tasks.impute.autoregression.encoding import Encoder
from aqdr_tasks.impute.autoregression.features import Relations
from aqdr_tasks.impute.autoregression.prediction import predict_rows, predict_track
from aqdr_tasks.impute.intervals import Prediction
from aqdr_tasks.impute.scaling import varies

# With and without a blend: the share hidden in a round, the cells sought, and the most rounds.
BLEND_PRACTICE = (0.24, 300_000, 6)
PLAIN_PRACTICE = (0.15, 20_000, 8)
WINDOW_DAYS = 21
CUT_HOURS = (24, 120)  # the least and most between two simulated ends of the data
CUTS_PER_ADAPTATION = 4
TAIL_SHARE = 0.15  # of the series go missing before each cut
LONGEST_TAIL_HOURS = 12
SHORT_WINDOW_SHARE = 0.25
# With this many hours for each coefficient of an equation, dynamics that were learned with the
# hidden cells flatter their errors by under 3%, and are not learned again.
AMPLE_HOURS = 30


@dataclass(frozen=True)
class MaskedValidation:
    """A panel, and what was learned from the whole of it."""

    panel: Panel
    encoder: Encoder
    recipe: EmSettings
    dynamics: Dynamics
    track: Encoded
    rng: np.random.Generator

    def drafts(self, blend: bool, for_later: bool) -> Iterator[Prediction]:
        """Drafts of hidden cells. Those `for_later` have little or nothing after their gaps."""
        share, sought, most_rounds = BLEND_PRACTICE if blend else PLAIN_PRACTICE
        measured = masks.measured_targets(self.panel)
        needed = sought / (share * measured.sum())
        for _ in range(min(round(needed) or 1, most_rounds)):
            hidden = masks.validation_gaps(self.panel, share, self.rng)
            cuts = self._cut(hidden) if for_later else []
            hidden &= measured & self._some_stretches(needed)[:, None]
            hidden[:, ~varies(np.where(hidden, np.nan, self.panel.values))] = False
            if not hidden.any():
                continue
            relations, track = self._learn_without(hidden)
            wanted = hidden[:, self.panel.is_target]
            if for_later:
                yield from self._draft_to_cuts(relations, track, wanted, cuts, blend)
            else:
                yield from predict_track(relations, track, wanted, blend)

    def _cut(self, hidden: Mask) -> list[int]:
        """Choose rows at which the data is to end, and hide the last hours of a few series."""
        hours, count = hidden.shape
        ends = np.cumsum(self.rng.integers(*CUT_HOURS, size=hours // CUT_HOURS[0]))
        cuts = [*ends[ends < hours].tolist(), hours]
        for cut in cuts:
            for column in np.flatnonzero(self.rng.random(count) < TAIL_SHARE):
                hidden[:cut, column][-self.rng.integers(1, LONGEST_TAIL_HOURS + 1) :] = True
        return cuts

    def _some_stretches(self, share: float) -> Mask:
        """About `share` of the rows, spread evenly over the record."""
        chosen, offset = np.zeros(len(self.panel.values), bool), self.rng.random()
        for place, rows in enumerate(stretches(len(chosen))):
            chosen[rows] = (place * share + offset) % 1 < share
        return chosen

    def _learn_without(self, hidden: Mask) -> tuple[Relations, Encoded]:
        shown = replace(self.panel, values=np.where(hidden, np.nan, self.panel.values))
        encoder, dynamics = self.encoder, self.dynamics
        if dynamics.hours_seen < AMPLE_HOURS * dynamics.moments.shape[1]:
            encoder = encoder.rescaled(shown)
            dynamics, track = self.recipe.learn(Encoded.of(shown, encoder))
        else:
            changed = np.zeros(len(hidden), bool)
            for rows in stretches(len(hidden)):
                changed[rows] = hidden[rows].any()
            track = dynamics.follow(Encoded.of(shown, encoder).only(changed))
            track.filled[~changed] = self.track.filled[~changed]
            track.weights[~changed] = self.track.weights[~changed]
        return Relations(encoder, dynamics), track

    def _draft_to_cuts(
        self, relations: Relations, track: Encoded, wanted: Mask, cuts: list[int], blend: bool
    ) -> Iterator[Prediction]:
        """Prediction the rows between two cuts as if the data ended at the second."""
        pieces = [slice(*edges) for edges in pairwise([0, *cuts]) if wanted[slice(*edges)].any()]
        for place, piece in enumerate(pieces):
            window = slice(max(piece.stop - WINDOW_DAYS * 24, 0), piece.stop)
            if place % CUTS_PER_ADAPTATION == 0:
                processes = relations.dynamics.adapted(track[window])
            is_short = self.rng.random() < SHORT_WINDOW_SHARE
            context = piece if is_short else slice(max(piece.stop - STRETCH_HOURS, 0), piece.stop)
            yield predict_rows(relations, processes, track, context, piece, wanted, blend)

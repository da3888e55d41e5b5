"""A drawn daily mean, spread over the day's steps.

A day takes the shape that the peers had, times the series' own departure from them on a measured
day of about the same level. So its peaks are as sharp as real ones, which a count depends on.
"""

import numpy as np

from aqdr_tasks.core.panel import Floats, Indices, Mask

SHAPE_SHIFT = 0.1  # of a series' mean; keeps a ratio of two clean hours modest
# The days of an unseen season may be flatter or more peaked. This is the log of how much.
SHARPNESS_MEAN, SHARPNESS_SPREAD = -0.05, 0.26
DONOR_SHARE = 0.1  # of the measured days, on either side by level: those that may lend a shape


def log_shapes(steps: Floats) -> Floats:
    """Of days × steps: each step's log ratio to its day's mean. The last axis may be series."""
    is_known = ~np.isnan(steps)
    totals, counts = np.nansum(steps, axis=1, keepdims=True), is_known.sum(axis=1, keepdims=True)
    shift = SHAPE_SHIFT * totals.sum(axis=0) / np.maximum(counts.sum(axis=0), 1) + 1e-12
    return np.log((steps + shift) / (totals / np.maximum(counts, 1) + shift))


class Shapes:
    """The shapes of one series' days.

    Args:
        own: Days × steps, none below zero.
        is_donor: The days that may lend their shape.
        peers: Days × steps, from `log_shapes`.
        wanted: The days to shape.
    """

    def __init__(self, own: Floats, is_donor: Mask, peers: Floats, wanted: Indices) -> None:
        donors = np.flatnonzero(is_donor)
        levels = np.nanmean(own[donors], axis=1)
        donors, self._levels = donors[np.argsort(levels, kind="stable")], np.sort(levels)
        self._shift = SHAPE_SHIFT * levels.mean() + 1e-12
        shapes, theirs = np.nan_to_num(log_shapes(own[donors])), np.nan_to_num(peers[donors])
        cycle, their_cycle = shapes.mean(axis=0), theirs.mean(axis=0)
        unusual = theirs - their_cycle
        slope = np.clip(((shapes - cycle) * unusual).sum() / ((unusual**2).sum() + 1e-9), 0, 1.2)

        self._has_peers = ~np.isnan(peers[wanted]).all(axis=1)
        self._followed = (slope * np.nan_to_num(peers[wanted])).astype(np.float32)
        self._lent = np.array([shapes, shapes - slope * theirs], np.float32)

    def spread(self, means: Floats, rng: np.random.Generator | None) -> Floats:
        """Wanted days × steps, with these means. With no generator, of the usual shape."""
        kinds, count = self._has_peers.astype(int), len(self._levels)
        if rng:
            reach = max(round(DONOR_SHARE * count), 1)
            nearest = np.searchsorted(self._levels, means)
            picks = rng.integers(np.maximum(nearest - reach, 0), np.minimum(nearest + reach, count))
            sharpness = np.float32(rng.lognormal(SHARPNESS_MEAN, SHARPNESS_SPREAD))
            shapes = np.exp(sharpness * (self._followed + self._lent[kinds, picks]))
        else:
            shapes = np.exp(self._followed + self._lent.mean(axis=1)[kinds])
        shifted = (means + self._shift)[:, None] * shapes / shapes.mean(axis=1, keepdims=True)
        steps = np.maximum(shifted - self._shift, 0)
        return steps * (means / np.maximum(steps.mean(axis=1), 1e-300))[:, None]

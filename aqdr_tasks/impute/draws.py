"""Draws: completed copies of a filled panel, for multiple imputation.

An estimate is a conditional mean, and so is smoother than the air. A draw adds an error to it,
through a Gaussian copula. The error's size comes from the estimate's own interval. In time it is a
sum of autoregressions that are pinned to zero at the gap's ends, and across series it has the
correlation that the measurements show. So draws need nothing but the published rows.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from numbers import Integral

import numpy as np
from scipy.linalg.lapack import stbtrs

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.flags import DOUBTFUL
from aqdr_tasks.core.panel import Floats, Indices
from aqdr_tasks.core.runs import NEVER, since_last
from aqdr_tasks.impute.bounds import estimate_bounds, order_particles, ordered_pairs
from aqdr_tasks.impute.error_structure import MEMORY_HOURS, error_correlations, memory_shares
from aqdr_tasks.solvers.threads import one_thread

# An error as a multiple of its interval's half on that side, at each of these normal scores. From
# the standard test on the tuning years: `python -m benchmarks.accuracy.draws --tuning`.
SCORES = np.array([-5, -3.09, -2.33, -1.645, -1, -0.5, 0, 0.5, 1, 1.645, 2.33, 3.09, 5])
ERRORS = np.array([-5, -2.3, -1.54, -1.02, -0.63, -0.32, -0.02, 0.24, 0.53, 1, 1.74, 3.56, 9])
MOST_DRAWS = 1000
INTERVAL_DRAWS = 99  # the 5th and the 95th of them are then a 90% interval
SHOCKS = 4096
BLACKOUT_SHARE = 0.8  # of the series unmeasured; their errors then move with the whole network


def check_draws(count: int | None, seed: int) -> None:
    if count is not None and not (isinstance(count, Integral) and 1 <= count <= MOST_DRAWS):
        raise InputError(f"The number of draws must be from 1 to {MOST_DRAWS:,}, not {count!r}.")
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.")


def numbered_draws(
    plane: Callable[[int, int], Floats], seed: int, count: int = INTERVAL_DRAWS
) -> Iterator[Floats]:
    """A seed's first draws, from `Sampler.plane` or its like."""
    return (plane(seed, draw) for draw in range(1, count + 1))


class Sampler:
    """Draws of one panel's estimates. Its cells are ordered by series, and then by time.

    Args:
        filled: The panel and its estimates.
        rows: Those that a plane holds; by default, all. The others only set the scene.
    """

    def __init__(self, filled: Filled, rows: slice = slice(None)) -> None:
        self.filled, self._own = filled, rows
        self._shocks: dict[int, Floats] = {}  # of the newest seed
        is_estimate = np.isnan(filled.measured) & ~np.isnan(filled.estimates.value)
        is_own = np.zeros((len(is_estimate), 1), bool)
        is_own[rows] = True
        if not is_own.all():  # earlier estimates matter only where their gap runs on into these
            to_own, to_end = (since_last(mask[::-1])[::-1] for mask in (is_own, ~is_estimate))
            is_estimate &= to_own < np.minimum(to_end, len(is_own))
        self.columns, self.rows = is_estimate.T.nonzero()
        cells = self.rows, self.columns
        self.value = filled.estimates.value[cells]
        self._below = self.value - filled.estimates.lower[cells]
        self._above = filled.estimates.upper[cells] - self.value
        self._lowest, self._highest = (one[self.columns] for one in estimate_bounds(filled))

        is_measured = ~np.isnan(filled.measured)
        since, until = since_last(is_measured)[cells], since_last(is_measured[::-1])[::-1][cells]
        follows = np.diff(self.columns * (len(is_measured) + 1) + self.rows, prepend=-2) == 1
        shares = memory_shares(filled)[:, self.columns]
        *quick, slow = np.exp(-filled.panel.step_hours / np.array(MEMORY_HOURS))
        bridges = [_bridge(memory, since, until, follows) for memory in quick]
        # The slowest is an offset of the whole gap. Pinned, it could never grow, so it fades in.
        far = np.full(len(since), NEVER)
        bridges.append(_bridge(slow, far, far, follows))
        shares[-1] *= bridges[1][2]
        variances = shares * [variance for *_, variance in bridges]
        self._loadings = np.sqrt(shares / variances.sum(axis=0)).astype(np.float32)
        self._bridges = [(band, spread) for band, spread, _ in bridges]

    def plane(self, seed: int, draw: int) -> Floats:
        """One completed copy, time × series. It depends on the seed and on its number alone."""
        picks = np.empty((len(MEMORY_HOURS), len(self._is_blackout)), np.intp)
        for month, rows in self._months:
            # Seeded by the month, so that the noise of a day is the same in any span.
            rng = np.random.default_rng([seed, draw, month + 1970 * 12])
            picks[:, rows] = rng.integers(2 * SHOCKS, size=picks[:, rows].shape)
        picks += 2 * SHOCKS * self._is_blackout
        if seed not in self._shocks:
            self._shocks = {seed: self._make_shocks(seed)}
        shocks = self._shocks[seed]
        noise = shocks.take(picks.take(self.rows, axis=1) + self.columns * shocks.shape[1])
        drawn = np.full(self.filled.measured.shape, np.nan)
        drawn[self.rows, self.columns] = self._to_values(self._scores(noise[..., None]))[:, 0]
        drawn = drawn[self._own]
        pairs, trusted = self._particles
        order_particles(*(particles := [drawn[:, one] for one in pairs]), *trusted)
        drawn[:, pairs[0]], drawn[:, pairs[1]] = particles
        return np.where(np.isnan(drawn), self.filled.measured[self._own], drawn)

    def within_series(self, count: int) -> Floats:
        """Cells × `count` draws that are right for any one series, though not across series.

        They cost far less than as many planes, and come in mirrored pairs.
        """
        shape = (len(MEMORY_HOURS), count // 2, len(self.rows))
        noise = np.random.default_rng(0).standard_normal(shape, np.float32).transpose(0, 2, 1)
        scores = self._scores(noise)
        return self._to_values(np.hstack([scores, -scores]))

    def _scores(self, noise: Floats) -> Floats:
        """From white noise (memories × cells × draws) to standard normal scores (cells × draws)."""
        scores = np.zeros(noise.shape[1:], np.float32)
        for white, loading, (band, spread) in zip(
            noise, self._loadings, self._bridges, strict=True
        ):
            if len(white):
                scores += loading[:, None] * stbtrs(band, white * spread[:, None], "L", "N", "U")[0]
        return scores

    def _to_values(self, scores: Floats) -> Floats:
        errors = np.interp(scores, SCORES, ERRORS)
        errors *= np.where(errors < 0, self._below[:, None], self._above[:, None])
        return (self.value[:, None] + errors).clip(self._lowest[:, None], self._highest[:, None])

    @cached_property
    def _months(self) -> list[tuple[int, slice]]:
        """Each month's number and rows."""
        months, firsts = np.unique(self.filled.panel.times.astype("M8[M]"), return_index=True)
        rows = map(slice, firsts, [*firsts[1:], None])
        return list(zip(months.astype(int).tolist(), rows, strict=True))

    @one_thread()
    def _make_shocks(self, seed: int) -> Floats:
        """Series × shocks: correlated normal vectors and their mirror images, then a blackout's.

        Picking among them costs far less than making new ones for every step of every draw.
        """
        count, shocks = len(self.filled.panel.series), []
        white = np.random.default_rng(seed).standard_normal((count, SHOCKS), np.float32)
        for correlation in error_correlations(self.filled):
            strengths, shapes = np.linalg.eigh(correlation)
            root = (shapes * np.sqrt(strengths.clip(0.01))) @ shapes.T
            mixed = root.astype(np.float32) @ white
            mixed /= np.sqrt(np.mean(mixed**2, axis=1, keepdims=True))
            shocks += [mixed, -mixed]
        return np.hstack(shocks)

    @cached_property
    def _is_blackout(self) -> np.ndarray:
        is_counted = self.filled.panel.is_target & self.filled.panel.has_data
        unmeasured = np.isnan(self.filled.measured[:, is_counted]).sum(axis=1)
        return unmeasured > BLACKOUT_SHARE * is_counted.sum()

    @cached_property
    def _particles(self) -> tuple[Indices, list[Floats]]:
        """The columns of each station's PM2.5, those of its PM10, and their trusted values."""
        trusted = np.where(self.filled.flags & DOUBTFUL.value, np.nan, self.filled.measured)
        ordered = ordered_pairs(self.filled.panel, estimate_bounds(self.filled)[0] < 0)
        pairs = np.array(ordered, np.intp).reshape(-1, 2).T
        return pairs, [trusted[self._own, one] for one in pairs]


def _bridge(
    memory: float, since: np.ndarray, until: np.ndarray, follows: np.ndarray
) -> tuple[Floats, Floats, Floats]:
    """An autoregression of unit variance, given that it is zero at the ends of each gap.

    It is x[t] = carried × x[t − 1] + spread × noise. Returns that recursion as LAPACK's lower band
    matrix, the spread, and the variance that results.
    """

    def forgotten(steps: np.ndarray) -> Floats:
        return -np.expm1(2 * np.log(memory) * np.minimum(steps, NEVER))

    variance = forgotten(since) * forgotten(until) / forgotten(since.astype(int) + until)
    pinned = forgotten(until) / forgotten(until + 1)
    band = np.ones((2, len(since)), np.float32, order="F")
    band[1, :-1] = -(memory * pinned * follows)[1:]
    spread = np.sqrt(np.where(follows, (1 - memory**2) * pinned, variance))
    return band, spread.astype(np.float32), variance

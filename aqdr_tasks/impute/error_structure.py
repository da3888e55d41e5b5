"""How the errors of estimates hang together, in time and across series."""

import numpy as np

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Floats
from aqdr_tasks.impute.scaling import centre_and_spread
from aqdr_tasks.solvers.threads import one_thread

# An error is a sum of autoregressions with these memories. Their shares of its variance depend on
# the series' persistence, and were chosen on the tuning years.
MEMORY_HOURS = (1.0, 6, 60, 2000)
SHARES_IF_FLEETING = np.array([0.72, 0.25, 0.03, 0])
SHARES_IF_LASTING = np.array([0, 0.35, 0.3, 0.35])
USUAL_PERSISTENCE, USUAL_WORTH_DAYS = 0.3, 20  # where a short record is pulled to, and how hard
RIDGE_STEPS = 50  # keeps the correlations of a short record modest


@one_thread()
def memory_shares(filled: Filled) -> Floats:
    """Memories × series. A drifting analyser's errors last longer than a busy street's.

    Persistence is the share of a series' misfit to the other series that survives a daily mean.
    """
    standard, is_measured = _standardised(filled), ~np.isnan(filled.measured)
    misfits = np.where(is_measured, standard @ _precision(standard), 0)
    starts = np.arange(0, len(misfits), max(filled.panel.steps_in(24), 7))
    sums, counts = (np.add.reduceat(one, starts, dtype=float) for one in (misfits, is_measured))
    own = (sums**2 / np.maximum(counts, 1)).sum(axis=0) / ((misfits**2).sum(axis=0) + 1e-12)
    days = (counts > 0).sum(axis=0)
    persistence = (days * own + USUAL_WORTH_DAYS * USUAL_PERSISTENCE) / (days + USUAL_WORTH_DAYS)
    return np.outer(SHARES_IF_FLEETING, 1 - persistence) + np.outer(SHARES_IF_LASTING, persistence)


@one_thread()
def error_correlations(filled: Filled) -> tuple[Floats, Floats]:
    """Series × series: given the rest of the network, and given nothing but the step before."""
    standard = _standardised(filled)
    precision = _precision(standard)
    given_the_rest = -_as_correlation(precision)
    stations = filled.panel.station_numbers
    for station in np.unique(stations):  # a station's series often fail together
        own = np.ix_(*[(stations == station) & filled.panel.is_target] * 2)
        given_the_rest[own] = _as_correlation(np.linalg.inv(precision[own]))
    np.fill_diagonal(given_the_rest, 1)
    changes = np.diff(standard, axis=0)
    return given_the_rest, _as_correlation(
        changes.T @ changes + RIDGE_STEPS / 10 * np.eye(len(precision))
    )


def _precision(standard: Floats) -> Floats:
    return np.linalg.inv(standard.T @ standard + RIDGE_STEPS * np.eye(standard.shape[1]))


def _standardised(filled: Filled) -> Floats:
    """Roots of the measurements and the estimates, with 0 where there is neither."""
    roots = np.sign(filled.value) * np.sqrt(np.abs(filled.value))
    centre, spread = centre_and_spread(roots)
    return np.nan_to_num((roots - centre) / spread).clip(-4, 4)


def _as_correlation(matrix: Floats) -> Floats:
    root = np.sqrt(matrix.diagonal())
    return matrix / np.outer(root, root)

"""Tell the user what a fill did."""

import logging

import numpy as np

from aqdr_tasks.core.filled import Filled, Unfilled
from aqdr_tasks.core.flags import DOUBTFUL, REJECTED

log = logging.getLogger(__name__)

_LIFTED_BY_NO_LIMITS = (Unfilled.NO_RECENT_MEASUREMENT, Unfilled.NETWORK_SILENT)


def log_screening(filled: Filled) -> None:
    """What was set aside or doubted, and any trouble from a solver."""
    flags = filled.flags[filled.flags > 0]
    for verb, kinds in (("Set aside", REJECTED), ("Kept, but did not learn from,", DOUBTFUL)):
        counts = {flag.name: np.count_nonzero(flags & flag.value) for flag in kinds}
        if found := [f"{count:,} {str(name).lower()}" for name, count in counts.items() if count]:
            log.info("%s these readings: %s.", verb, ", ".join(found))
    for note in filled.estimates.notes:
        log.warning("%s", note)


def log_outcome(filled: Filled) -> None:
    """The same, and what was filled. It is for `fill`, whose option it names."""
    log_screening(filled)
    _, imputed, missing = np.bincount(filled.status.ravel(), minlength=3)
    log.info("Filled %s of %s empty cells.", f"{imputed:,}", f"{imputed + missing:,}")
    for reason in Unfilled:
        if count := np.count_nonzero(filled.unfilled == reason.value):
            remedy = " --no-limits lifts this limit." if reason in _LIFTED_BY_NO_LIMITS else ""
            log.info("Left %s empty: %s.%s", f"{count:,}", reason.name.lower(), remedy)

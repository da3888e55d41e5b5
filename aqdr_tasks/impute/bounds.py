"""What physics allows an estimate to be."""

import numpy as np

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.core.variables import Role

SIGNED_SHARE = 0.25  # of a pollutant's readings. If more are negative, that is not just noise


def goes_below_zero(panel: Panel) -> Mask:
    """Per series. A pollutant does only if its zero has drifted, or it was standardised."""
    may = np.array([variable.bounds[0] < 0 for variable in panel.variables], bool)
    negative, known = (panel.values < 0).sum(axis=0), (~np.isnan(panel.values)).sum(axis=0)
    is_shifted = panel.has_role(Role.POLLUTANT) & (negative > SIGNED_SHARE * known)
    return (may & (negative > 0)) | is_shifted


def constrain(panel: Panel, band: Floats, is_signed: Mask) -> Floats:
    """Hold `band` (lower, value and upper × time × series) to its bounds and to PM2.5 ≤ PM10.

    The order of the particles moves no interval: monitors do report PM2.5 above PM10.
    """
    band = band.clip(*_bounds(panel, is_signed))
    for fine, coarse in ordered_pairs(panel, is_signed):
        order_particles(band[1, :, fine], band[1, :, coarse], *panel.values[:, [fine, coarse]].T)
    band[0], band[2] = np.minimum(band[0], band[1]), np.maximum(band[2], band[1])
    return band


def ordered_pairs(panel: Panel, is_signed: Mask) -> list[tuple[int, int]]:
    """The columns of PM2.5 and PM10 that can be compared, as neither has a shifted zero."""
    return [pair for pair in panel.particle_pairs if not is_signed[list(pair)].any()]


def estimate_bounds(filled: Filled) -> tuple[Floats, Floats]:
    """The lowest and the highest that each series' estimates were allowed to be."""
    return _bounds(
        filled.panel, goes_below_zero(filled.panel) | (filled.estimates.lower < 0).any(axis=0)
    )


def order_particles(
    fine: Floats, coarse: Floats, measured_fine: Floats, measured_coarse: Floats
) -> None:
    """Move estimates, in place, so that PM2.5 is not above PM10."""
    crossed = fine > coarse
    fine[crossed] = coarse[crossed] = (fine[crossed] + coarse[crossed]) / 2
    ceiling = np.maximum(measured_coarse, 0)
    fine[:] = np.where(fine > ceiling, ceiling, fine)
    coarse[:] = np.where(coarse < measured_fine, measured_fine, coarse)


def _bounds(panel: Panel, is_signed: Mask) -> tuple[Floats, Floats]:
    """A temperature can fall below zero for the first time. An unknown variable is taken not to."""
    lowest, highest = np.reshape([variable.bounds for variable in panel.variables], (-1, 2)).T
    lowest = np.where(is_signed & panel.has_role(Role.POLLUTANT), -np.inf, lowest)
    return np.where(is_signed | np.isfinite(lowest), lowest, 0), highest

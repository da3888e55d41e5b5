"""What physics allows an estimate to be."""

import numpy as np

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Floats, Mask, Panel


def goes_below_zero(panel: Panel) -> Mask:
    """Per series. A pollutant never does: its negative readings are a monitor's noise."""
    may = np.array([variable.bounds[0] < 0 for variable in panel.variables], bool)
    return may & (panel.values < 0).any(axis=0)


def constrain(panel: Panel, band: Floats, is_signed: Mask) -> Floats:
    """Hold `band` (lower, value and upper × time × series) to its bounds and to PM2.5 ≤ PM10.

    The order of the particles moves no interval: monitors do report PM2.5 above PM10.
    """
    band = band.clip(*_bounds(panel, is_signed))
    for fine, coarse in panel.particle_pairs:
        order_particles(band[1, :, fine], band[1, :, coarse], *panel.values[:, [fine, coarse]].T)
    band[0], band[2] = np.minimum(band[0], band[1]), np.maximum(band[2], band[1])
    return band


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
    return np.where(is_signed | np.isfinite(lowest), lowest, 0), highest

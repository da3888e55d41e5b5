"""What physics allows an estimate to be."""

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Panel


def goes_below_zero(panel: Panel) -> Mask:
    """Per series. A pollutant never does: its negative readings are a monitor's noise."""
    may = np.array([variable.bounds[0] < 0 for variable in panel.variables], bool)
    return may & (panel.values < 0).any(axis=0)


def constrain(panel: Panel, band: Floats, is_signed: Mask) -> Floats:
    """Hold `band` (lower, value and upper × hours × series) to its bounds and to PM2.5 ≤ PM10."""
    lowest, highest = np.reshape([variable.bounds for variable in panel.variables], (-1, 2)).T
    # A temperature can fall below zero for the first time; an unknown variable is not taken to.
    band = band.clip(np.where(is_signed | np.isfinite(lowest), lowest, 0), highest)
    for fine, coarse in panel.particle_pairs:
        _order(band[:, :, fine], band[:, :, coarse], *panel.values[:, [fine, coarse]].T)
    band[0], band[2] = np.minimum(band[0], band[1]), np.maximum(band[2], band[1])
    return band


def _order(fine: Floats, coarse: Floats, measured_fine: Floats, measured_coarse: Floats) -> None:
    """Move estimates in place. Intervals stay: monitors do report PM2.5 above PM10."""
    crossed = fine[1] > coarse[1]
    fine[1, crossed] = coarse[1, crossed] = (fine[1, crossed] + coarse[1, crossed]) / 2
    ceiling = np.maximum(measured_coarse, 0)
    fine[1] = np.where(fine[1] > ceiling, ceiling, fine[1])
    coarse[1] = np.where(coarse[1] < measured_fine, measured_fine, coarse[1])

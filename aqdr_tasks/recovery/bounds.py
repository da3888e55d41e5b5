"""What physics allows an estimate to be."""

import numpy as np

from aqdr_tasks.model.panel import Floats, Mask, Panel
from aqdr_tasks.model.stations import find_pollutant


def constrain(panel: Panel, band: Floats, is_signed: Mask) -> Floats:
    """Hold `band` (lower, value and upper × hours × series) to zero and to PM2.5 ≤ PM10."""
    pollutants = [find_pollutant(series.variable or series.station) for series in panel.series]
    may_be_negative = is_signed & np.array([name is None for name in pollutants], bool)
    band = np.maximum(band, np.where(may_be_negative, -np.inf, 0))
    places = {
        (series.station if series.variable else "", name): column
        for column, (series, name) in enumerate(zip(panel.series, pollutants, strict=True))
    }
    for (station, name), fine in places.items():
        if name == "PM2.5" and (coarse := places.get((station, "PM10"))) is not None:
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

"""What physics allows an estimate to be."""

import numpy as np

from aqdr_tasks.model.panel import Floats, Mask, Panel
from aqdr_tasks.model.stations import Series, find_pollutant


def goes_below_zero(panel: Panel) -> Mask:
    """Per series. A pollutant never does: its negative readings are a monitor's noise."""
    is_other = np.array([_pollutant(series) is None for series in panel.series], bool)
    return is_other & (panel.values < 0).any(axis=0)


def constrain(panel: Panel, band: Floats, is_signed: Mask) -> Floats:
    """Hold `band` (lower, value and upper × hours × series) to zero and to PM2.5 ≤ PM10."""
    band = np.maximum(band, np.where(is_signed, -np.inf, 0))
    places = {
        (series.station if series.variable else "", _pollutant(series)): column
        for column, series in enumerate(panel.series)
    }
    for (station, name), fine in places.items():
        if name == "PM2.5" and (coarse := places.get((station, "PM10"))) is not None:
            _order(band[:, :, fine], band[:, :, coarse], *panel.values[:, [fine, coarse]].T)
    band[0], band[2] = np.minimum(band[0], band[1]), np.maximum(band[2], band[1])
    return band


def _pollutant(series: Series) -> str | None:
    return find_pollutant(series.variable or series.station)  # a wide table's column is either


def _order(fine: Floats, coarse: Floats, measured_fine: Floats, measured_coarse: Floats) -> None:
    """Move estimates in place. Intervals stay: monitors do report PM2.5 above PM10."""
    crossed = fine[1] > coarse[1]
    fine[1, crossed] = coarse[1, crossed] = (fine[1, crossed] + coarse[1, crossed]) / 2
    ceiling = np.maximum(measured_coarse, 0)
    fine[1] = np.where(fine[1] > ceiling, ceiling, fine[1])
    coarse[1] = np.where(coarse[1] < measured_fine, measured_fine, coarse[1])

"""Give intervals to a method that makes only point estimates, by masked validation."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.impute.gaps import GapCells
from aqdr_tasks.impute.interface import Batch, Method
from aqdr_tasks.impute.intervals import Calibration, Prediction, describe
from aqdr_tasks.impute.masks import validation_gaps
from aqdr_tasks.impute.scaling import centre_and_spread

WEEK_STEPS = 168  # the ISVT paper's week of hours
VALIDATION_SHARE = 0.12  # of the measurements
VALIDATION_WEEKS = 16  # at most about this many are used

# From a panel and the cells wanted: the completed matrix, and what did not converge, if anything.
Completer = Callable[[Panel, Mask], tuple[Floats, str]]


class NotConvergedError(ArithmeticError):
    pass


def calibrated_method(name: str, complete: Completer) -> Method:
    """If a part does not converge, the rest is given first, and then the error is raised."""

    def estimate(panel: Panel, wanted: Mask, _: object) -> Iterator[Batch]:
        if not (wanted & ~np.isnan(panel.values).all(axis=0)).any():
            return
        week = np.arange(len(wanted)) // WEEK_STEPS
        hidden = validation_gaps(panel, VALIDATION_SHARE, np.random.default_rng(0))
        hidden &= (week % (1 + week[-1] // VALIDATION_WEEKS) == 0)[:, None]
        shown = replace(panel, values=np.where(hidden, np.nan, panel.values))
        tried = _predict(shown, complete(shown, hidden)[0], hidden)
        calibration = Calibration.fit(tried, panel.values[tried.rows, tried.columns])
        completed, trouble = complete(panel, wanted)
        found = _predict(panel, completed, wanted)
        yield Batch(name, found.rows, found.columns, calibration.band(found))
        if trouble:
            raise NotConvergedError(trouble)

    return Method(estimate)


def _predict(panel: Panel, completed: Floats, wanted: Mask) -> Prediction:
    centre, spread = centre_and_spread(panel.values)
    standard = (panel.values - centre) / spread
    cells = GapCells.of(~np.isnan(standard), wanted & ~np.isnan(completed))
    value, scale = cells.at(completed), spread[cells.columns]
    estimate = (value - centre[cells.columns]) / scale
    stations, variables = panel.station_numbers, panel.variable_numbers
    kind, covariates = describe(cells, standard, estimate, np.ones(len(value)), stations, variables)
    return Prediction(cells.rows, cells.columns, value, scale, kind, covariates)

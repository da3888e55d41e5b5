"""Other libraries' imputers. Each takes standardised hours × series, and returns them filled."""

import warnings

import cafe
import numpy as np
import pandas as pd
from datafiller import FastRidge, TimeSeriesImputer
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from threadpoolctl import threadpool_limits

from aqdr_tasks.core.filled import Estimates
from aqdr_tasks.core.panel import Floats, Panel
from aqdr_tasks.impute.scaling import centre_and_spread


def iterative_imputer(standard: Floats, panel: Panel, live: bool) -> Floats:
    return IterativeImputer(random_state=0).fit_transform(standard)


def cafe_impute(standard: Floats, panel: Panel, live: bool) -> Floats:
    return cafe.impute(standard)


def datafiller(standard: Floats, panel: Panel, live: bool) -> Floats:
    """With the best of ten settings tried on Hong Kong 2016. A live run has no later hours."""
    frame = pd.DataFrame(standard, pd.DatetimeIndex(panel.times.astype("M8[s]"), freq="h"))
    frame.columns = frame.columns.map("series {}".format)
    lags = [1, 2] if live else [1, 2, -1, -2]
    imputer = TimeSeriesImputer(lags=lags, regressor=FastRidge(alpha=30), rng=0)
    targets = list(frame.columns[panel.is_target])
    return imputer(frame, cols_to_impute=targets, n_nearest_features=40).to_numpy()


PEERS = {
    "IterativeImputer": iterative_imputer,
    "cafe-impute": cafe_impute,
    "datafiller": datafiller,
}


def fill(name: str, panel: Panel, live: bool) -> Estimates:
    """A peer's estimates, held at zero as ours are. Its intervals are not scored."""
    centre, spread = centre_and_spread(panel.values)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        filled = PEERS[name]((panel.values - centre) / spread, panel, live)
    value = np.maximum(centre + spread * filled, 0)
    unknown = np.full_like(value, np.nan)
    return Estimates(value, unknown, unknown, np.zeros(value.shape, np.int8), (name,))

"""Hide measurements, fill them, and score each method."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from aqdr_tasks.core.filled import Estimates
from aqdr_tasks.core.panel import Floats, Mask, Panel
from aqdr_tasks.impute import masks
from aqdr_tasks.impute.estimation import NUMERICAL_FAILURES, estimate, fit
from aqdr_tasks.impute.methods import find_method

log = logging.getLogger(__name__)

SCORES = (
    "cells",  # hidden and then filled; the other scores are over these
    "unfilled",  # hidden and left empty
    "relative_error",  # ‖error‖ / ‖truth‖: the ISVT paper's equation 16
    "rmse",
    "scaled_rmse",  # in each series' standard deviations
    "mae",
    "top_bias",  # Σ error / Σ truth, over cells in the top 5% of their series
    "coverage",  # of the 90% interval
    "top_coverage",
    "fallback",  # the share of the cells that a simpler method filled
)
OWN_OUTAGE_SHARE = 0.1
LIVE_RUNS = 40
LIVE_DAYS = 21  # that a live run of a fitted model sees


@dataclass(frozen=True)
class Trial:
    """A panel with some measurements hidden."""

    shown: Panel
    truth: Floats
    hidden: dict[str, Mask]  # by kind of gap

    @classmethod
    def of(cls, panel: Panel, hidden: dict[str, Mask]) -> "Trial":
        shown = panel.values.copy()
        for cells in hidden.values():
            shown[cells] = np.nan
        return cls(replace(panel, values=shown), panel.values, hidden)

    @property
    def wanted(self) -> Mask:
        return np.isnan(self.shown.values) & ~np.isnan(self.truth)


def evaluate(panel: Panel, methods: Iterable[str], seed: int = 0) -> pd.DataFrame:
    """One row for each method, kind of gap and variable (and "all"), with the columns `SCORES`.

    A kind that the panel cannot hold, such as 48-hour gaps in one day, has no rows.
    """
    rng = np.random.default_rng(seed)
    trials = [
        Trial.of(panel, masks.standard_gaps(panel, rng)),
        Trial.of(panel, {"own outages": masks.own_outages(panel, OWN_OUTAGE_SHARE, rng)}),
    ]
    tables = []
    for method in methods:
        log.info("Scoring %s", method)
        results = [(trial, estimate(trial.shown, method, wanted=trial.wanted)) for trial in trials]
        history, runs = live_trials(panel, method, seed)
        try:
            model = fit(history, method)
        except NUMERICAL_FAILURES as error:
            log.warning("No model could be fitted (%r); one of each window stood in.", error)
            model = None
        results += [(run, estimate(run.shown, method, model, run.wanted)) for run in runs]
        for note in dict.fromkeys(note for _, estimates in results for note in estimates.notes):
            log.warning("%s", note)
        tables.append(score(panel, results, method).assign(method=str(method)))
    return pd.concat(tables, ignore_index=True)[["method", "kind", "variable", *SCORES]]


def live_trials(
    panel: Panel, method: str, seed: int, count: int = LIVE_RUNS
) -> tuple[Panel, list[Trial]]:
    """A history to fit on, and windows that end in the panel's last quarter with nothing after."""
    rng = np.random.default_rng(seed)
    hours, newest = len(panel.values), panel.steps_in(masks.NEWEST_HOURS)
    known = hours - hours // 4
    days = LIVE_DAYS if find_method(method).fit else 7
    stops = np.linspace(hours, min(known + newest, hours), count).round().astype(int)
    trials = []
    for stop in np.unique(stops):
        first = max(stop - panel.readings_in(24 * days), 0)
        window = panel.rows(first, stop)
        trials.append(Trial.of(window, {"newest": masks.newest_hours(window, rng)}))
    return panel.rows(0, max(min(known, stops.min() - newest), 0)), trials


def score(
    panel: Panel, results: Iterable[tuple[Trial, Estimates]], method: str | None = None
) -> pd.DataFrame:
    """`SCORES` by kind of gap and variable, for trials cut from `panel` and given to `method`."""
    parts = [cells for result in results for cells in _hidden_cells(*result, method)]
    if not parts:
        return pd.DataFrame(columns=["kind", "variable", *SCORES])
    cells = pd.concat(parts, ignore_index=True)
    truth = pd.DataFrame(panel.values)
    cells["spread"] = truth.std(ddof=0).replace(0, 1).to_numpy()[cells["series"]]
    cells["is_top"] = cells["truth"] >= truth.quantile(0.95).to_numpy()[cells["series"]]
    cells["variable"] = np.array([series.variable for series in panel.series])[cells["series"]]
    rows = []
    for kind, of_kind in cells.groupby("kind", sort=False):
        for variable, part in [("all", of_kind), *of_kind.groupby("variable")]:
            if variable:
                rows.append({"kind": kind, "variable": variable, **_scores(part)})
    return pd.DataFrame(rows)


def _hidden_cells(trial: Trial, estimates: Estimates, method: str | None) -> Iterator[pd.DataFrame]:
    for kind, hidden in trial.hidden.items():
        if hidden.any():
            columns = {
                name: getattr(estimates, name)[hidden] for name in ("value", "lower", "upper")
            }
            is_other = np.array([method not in (None, name) for name in estimates.method_names])
            columns["fallback"] = is_other[estimates.method[hidden]]
            series = hidden.nonzero()[1]
            yield pd.DataFrame(
                {"kind": kind, "series": series, "truth": trial.truth[hidden]} | columns
            )


def _scores(hidden: pd.DataFrame) -> dict[str, float]:
    cells = hidden[hidden["value"].notna()]
    truth, top = cells["truth"], cells["is_top"]
    error = cells["value"] - truth
    covered = truth.between(cells["lower"], cells["upper"])
    return {
        "cells": len(cells),
        "unfilled": len(hidden) - len(cells),
        "relative_error": _ratio(_root_mean_square(error), _root_mean_square(truth)),
        "rmse": _root_mean_square(error),
        "scaled_rmse": _root_mean_square(error / cells["spread"]),
        "mae": error.abs().mean(),
        "top_bias": _ratio(error[top].sum(), truth[top].abs().sum()),
        "coverage": covered.mean(),
        "top_coverage": covered[top].mean(),
        "fallback": cells["fallback"].mean(),
    }


def _root_mean_square(values: pd.Series) -> float:
    return float(np.sqrt((values**2).mean()))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else np.nan

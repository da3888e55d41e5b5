"""The standard test, on the newest year of a page's own measurements."""

import logging
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np

from aqdr_tasks.core.panel import Panel
from aqdr_tasks.impute import masks
from aqdr_tasks.impute.estimation import estimate
from aqdr_tasks.impute.evaluation import Trial, score
from aqdr_tasks.report.plots import describe_columns

log = logging.getLogger(__name__)

TESTED_MONTHS = 12
LEAST_GAPS = 10  # fewer give a figure that is mostly luck


@dataclass(frozen=True)
class Accuracy:
    first_day: date
    last_day: date
    method: str
    scores: dict[str, list[dict[str, Any]]]  # by variable, a row for each kind of gap


def tested_days(first: np.datetime64, last: np.datetime64) -> tuple[date, date]:
    """Whole months where there are three, so that a day more or less does not move the figures."""
    day, month = np.timedelta64(1, "D"), np.timedelta64(1, "M")
    first, last = first.astype("M8[D]"), last.astype("M8[D]")
    stop = (last + day).astype("M8[M]")
    start = max((first - day).astype("M8[M]") + month, stop - TESTED_MONTHS * month)
    if stop - start < 3 * month:
        return first.item(), last.item()
    return start.astype("M8[D]").item(), (stop - day).item()


def measure_accuracy(panel: Panel, method: str) -> Accuracy:
    """`panel` holds trusted measurements. A straight line is the yardstick."""
    days = panel.times[[0, -1]].astype("M8[D]").tolist()
    log.info("Testing the estimates on %s to %s", *days)
    labels = describe_columns(panel)
    # Series are scored together only if they share a unit.
    names = np.array([", ".join(filter(None, (one["variable"], one["unit"]))) for one in labels])
    trial = Trial.of(panel, masks.standard_gaps(panel, np.random.default_rng(0)))
    if not trial.wanted.any():
        return Accuracy(days[0], days[1], method, {})
    renamed = tuple(
        one._replace(variable=name) for one, name in zip(panel.series, names.tolist(), strict=True)
    )
    own, line = (
        score(
            replace(panel, series=renamed),
            [(trial, estimate(trial.shown, one, wanted=trial.wanted))],
            one,
        )
        for one in (method, "linear")
    )
    own = own.assign(linear_mae=line["mae"]).query("cells > 0 and variable != 'all'")
    starts = {
        kind: (np.diff(cells.astype(np.int8), axis=0, prepend=0) == 1).sum(axis=0)
        for kind, cells in trial.hidden.items()
    }
    scores: dict[str, list[dict[str, Any]]] = {name: [] for name in names.tolist()}
    for row in own.astype(object).where(own.notna(), None).to_dict("records"):
        if (gaps := int(starts[row["kind"]][names == row["variable"]].sum())) >= LEAST_GAPS:
            scores[row["variable"]].append(row | {"gaps": gaps})
    return Accuracy(days[0], days[1], method, {name: rows for name, rows in scores.items() if rows})

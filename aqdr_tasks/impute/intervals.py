"""90% intervals, calibrated on measurements that were hidden from the method."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from aqdr_tasks.core.panel import Floats
from aqdr_tasks.impute.autoregression.encoding import MOST_VARIABLES
from aqdr_tasks.impute.gaps import NO_END_STEPS, GapCells
from aqdr_tasks.solvers.problem import Indices

TAILS = (0.05, 0.95)
NORMAL_TAILS = np.array([-1.645, 1.645])
GAP_CLASSES = (2, 12, 36)  # hours; then come longer gaps, and the kinds below
STATION_OUT, OPEN_END, FAR = range(len(GAP_CLASSES) + 1, len(GAP_CLASSES) + 4)
FAR_HOURS = 72  # from the series' nearest measurement
DRIFT = 1.4  # how much wider the errors were out there, which practice seldom reaches
LEAST_CELLS = 10
PRIOR_CELLS = 200  # of the pooled quantiles, in each kind's
RIDGE_CELLS = 30
SCORING_STEPS = 6
LARGEST_RATIO = 6  # of an error to its expected size; a wild one counts for no more
LOG_STRETCH = 3  # the covariates can widen or narrow an interval about 20 times


@dataclass(frozen=True)
class Prediction:
    """Estimates of a list of cells, still without their intervals."""

    rows: Indices
    columns: Indices
    value: Floats
    scale: Floats  # the method's own idea of its error
    kind: Indices  # of gap
    covariates: Floats  # cells × what else tells how large the error may be

    @classmethod
    def joined(cls, drafts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(d, f.name) for d in drafts]) for f in fields(cls)))

    def __getitem__(self, cells: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[cells] for field in fields(self)))


def describe(
    cells: GapCells,
    standard: Floats,
    estimate: Floats,
    deviation: Floats,
    stations: Indices,
    variables: Indices,
) -> tuple[Indices, np.ndarray]:
    """Each cell's kind of gap, and its covariates.

    `standard` is the standardised window, and `estimate` and `deviation` are in its units.
    """
    standard = np.ascontiguousarray(standard)
    order, sizes = np.argsort(stations, kind="stable"), np.bincount(stations)
    reporting = np.logical_or.reduceat(cells.seen[:, order], sizes.cumsum() - sizes, axis=1)
    own_station = stations[cells.columns]
    station_out = ~reporting[cells.rows, own_station] & (sizes[own_station] > 1)
    open_end = np.maximum(cells.since, cells.until) == NO_END_STEPS
    by_length = np.searchsorted(GAP_CLASSES, cells.since + cells.until - 1)
    far = np.minimum(cells.since, cells.until) > FAR_HOURS
    kind = np.select([far, open_end, station_out], [FAR, OPEN_END, STATION_OUT], by_length)

    change = np.abs(np.diff(standard, axis=0, prepend=np.nan))
    changes = replace(cells, seen=~np.isnan(change))
    network = (np.nansum(change, axis=1) + 0.3) / (changes.seen.sum(axis=1) + 1)
    line = np.nan_to_num(cells.line(standard))
    first, last = np.nan_to_num(cells.ends(standard))
    reach = np.log(cells.since * cells.until / (cells.since + cells.until))
    near = np.exp(-reach.clip(0))
    own = [np.log(mean + 0.02) for mean in changes.means(change, 3, 24, 168, usual=0.3)]
    covariates = [
        np.log(deviation),
        reach,
        near,
        np.arcsinh(estimate),
        np.abs(np.arcsinh(estimate)),
        np.log(np.abs(estimate - line) + 0.1) * near,
        np.log(np.abs(last - first) + 0.1) * near,
        np.log(network[cells.rows] + 0.02),
        *own,
        *(mean * near for mean in own),
        1 - cells.seen.mean(axis=1)[cells.rows],
        6 / (6 + cells.seen.sum(axis=0))[cells.columns],  # few measurements give a poor mean
        station_out,
        open_end,
    ]
    if variables.max() < MOST_VARIABLES:
        covariates += [
            variables[cells.columns] == variable for variable in range(variables.max() + 1)
        ]
    return kind, np.array(covariates, np.float32).T


@dataclass(frozen=True)
class Calibration:
    """A log-linear model of the size of an error, and its quantiles in each kind of gap."""

    centre: Floats  # of the covariates
    slopes: Floats
    quantiles: Floats  # kinds × (lower, upper)

    @classmethod
    def untried(cls) -> Self:
        """Takes the method's own scale at its word."""
        return cls(np.zeros(1), np.zeros(1), np.tile(NORMAL_TAILS, (FAR + 1, 1)))

    @classmethod
    def fit(cls, draft: Prediction, truth: Floats, widening: float = 1) -> Self:
        if len(truth) < LEAST_CELLS:
            return cls.untried()
        errors, quantiles = (truth - draft.value) / draft.scale, np.empty((FAR + 1, 2))
        centre = draft.covariates.mean(axis=0, dtype=float)
        slopes = _gamma_regression(draft.covariates - centre, np.abs(errors))
        errors = errors / cls(centre, slopes, quantiles)._stretch(draft)
        pooled = np.quantile(errors, TAILS, method="weibull")
        for kind in range(len(quantiles)):
            own = errors[draft.kind == kind]
            trust = len(own) / (len(own) + PRIOR_CELLS)
            found = np.quantile(own, TAILS, method="weibull") if len(own) else pooled
            quantiles[kind] = trust * found + (1 - trust) * pooled * (DRIFT if kind == FAR else 1)
        return cls(centre, slopes, widening * quantiles)

    def band(self, draft: Prediction) -> Floats:
        """Lower bound, value and upper bound × cells."""
        below, above = self.quantiles[draft.kind].T * draft.scale * self._stretch(draft)
        return np.array([draft.value + below, draft.value, draft.value + above])

    def _stretch(self, draft: Prediction) -> Floats:
        return np.exp(
            ((draft.covariates - self.centre) * self.slopes)
            .sum(axis=1)
            .clip(-LOG_STRETCH, LOG_STRETCH)
        )


def _gamma_regression(covariates: Floats, sizes: Floats) -> Floats:
    """The slopes of log E[size] on centred covariates, by Fisher scoring with a ridge."""
    gram = covariates.T @ covariates + RIDGE_CELLS * np.eye(covariates.shape[1])
    slopes = np.zeros(covariates.shape[1])
    for _ in range(SCORING_STEPS):
        ratios = sizes / np.exp((covariates @ slopes).clip(-LOG_STRETCH, LOG_STRETCH))
        ratios = np.minimum(ratios / (ratios.mean() or 1), LARGEST_RATIO)
        slopes += np.linalg.solve(gram, covariates.T @ ratios - RIDGE_CELLS * slopes)
    return slopes

"""What the blend is told about a cell: all that a linear Gaussian model cannot use.

Most features are another estimate of the cell, less the state-space one, in posterior deviations.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aqdr_tasks.core.panel import Floats
from aqdr_tasks.impute.autoregression.dynamics import Dynamics, Encoded
from aqdr_tasks.impute.autoregression.encoding import MOST_VARIABLES, Encoder
from aqdr_tasks.impute.gaps import GapCells
from aqdr_tasks.solvers.problem import Indices
from aqdr_tasks.solvers.statespace import LAGS, lagged

NEIGHBOURS = 8
CLOSE_NEIGHBOURS = 3  # are described one by one, and the rest only together
MOST_STATIONS = 40  # that the blend is told apart


@dataclass(frozen=True)
class Relations:
    """Which series say most about which, within one hour."""

    encoder: Encoder
    dynamics: Dynamics

    @cached_property
    def precision(self) -> np.ndarray:
        columns = len(self.dynamics.overall.whitener)
        return np.linalg.inv(self.dynamics.overall.moments[-columns:, -columns:])

    @cached_property
    def partial_correlation(self) -> Floats:
        count = len(self.encoder.targets)
        root = np.sqrt(self.precision.diagonal()[:count])
        return -self.precision[:count, :count] / np.outer(root, root)

    @cached_property
    def neighbours(self) -> Indices:
        """Targets × the same variable at the most telling other stations."""
        return self._closest(self.encoder.variables, NEIGHBOURS)

    @cached_property
    def partner(self) -> Indices:
        """The most telling other series of each target's station, such as PM10 for PM2.5."""
        return self._closest(self.encoder.stations, 1)[:, 0]

    def _closest(self, labels: Indices, count: int) -> Indices:
        closeness = self.partial_correlation + (labels[:, None] == labels)
        np.fill_diagonal(closeness, -np.inf)
        return np.argsort(-closeness, axis=1, kind="stable")[:, :count]


@dataclass(frozen=True)
class Scene:
    """Cells of a window that the state-space model has filled."""

    relations: Relations
    track: Encoded
    cells: GapCells
    mean: Floats  # per cell, standardised
    deviation: Floats

    def features(self) -> Floats:
        parts = (
            self._own,
            self._residuals,
            self._neighbours,
            self._station,
            self._network,
            self._labels,
        )
        columns = np.array([column for part in parts for column in part()], np.float32)
        return np.arcsinh(columns.T, order="C")

    def _against(self, estimate: Floats) -> Floats:
        return (estimate - self.mean) / self.deviation

    def _own(self) -> Iterator[Floats]:
        """The gap's shape, its ends as measured, and the straight line between them."""
        cells, filled, scale = self.cells, self.track.filled, self.relations.encoder.scale
        yield from (self.mean, np.log(self.deviation), scale.spread[cells.columns])
        yield from cells.ends(self._surprise)
        yield cells.at(self._amounts)
        raw = np.where(np.isnan(self.track.raw), filled, self.track.raw)
        yield self._against(cells.line(raw))
        for distance, end, way in ((cells.since, cells.before, -1), (cells.until, cells.after, 1)):
            beyond = (end + way).clip(0, len(filled) - 1)
            slope = filled[beyond, cells.columns] - filled[end, cells.columns]
            yield from (np.log(distance), 1 / distance, slope / self.deviation / distance)
            yield self._against(raw[end, cells.columns]) / np.sqrt(distance)
            yield self._against(self._as_own(end, cells.columns)) / np.sqrt(distance)
            yield from (self._against(cells.at(filled, way * step)) for step in (1, 2))

    def _residuals(self) -> Iterator[Floats]:
        """How far the series has lately stood from what the others imply: drift and habit."""
        cells, precision = self.cells, self.relations.precision
        count = cells.seen.shape[1]
        residual = self.track.filled @ (precision / precision.diagonal())[:, :count]
        nearby = (cells.at(residual), *cells.ends(residual), *cells.means(residual, 6, 24, 84, 250))
        yield from (value / self.deviation for value in nearby)
        measured = np.stack([residual * cells.seen, cells.seen])
        for days in ((1,), (2, 3, 4, 5, 6), (7, 14)):
            total = np.zeros_like(measured)
            for shift in 24 * np.array(days):
                total[:, shift:] += measured[:, :-shift]
                total[:, :-shift] += measured[:, shift:]
            yield cells.at(total[0]) / (cells.at(total[1]) + 1) / self.deviation
        for column in self.relations.neighbours[cells.columns, :2].T:
            yield cells.at(residual, 0, column) / self.deviation

    def _neighbours(self) -> Iterator[Floats]:
        """The neighbours' values, their course through the gap, and how well they have agreed."""
        cells, filled = self.cells, self.track.filled
        neighbours, own_line = self.relations.neighbours, cells.line(filled)
        values, courses = [], []
        for rank, column in enumerate(neighbours[cells.columns].T):
            value = cells.at(filled, 0, column)
            values.append(self._against(self._as_own(cells.rows, column)))
            courses.append(self._against(own_line + value - cells.line(filled, column)))
            if rank < CLOSE_NEIGHBOURS:
                yield from (values[-1], courses[-1], self._against(value))
                yield from (cells.at(cells.seen, 0, column), cells.at(self._surprise, 0, column))
                yield self.relations.partial_correlation[cells.columns, column]
                for way in (-1, 1):
                    yield (cells.at(filled, way, column) - value) / self.deviation
        for ordered in np.sort([values, courses], axis=1):
            yield from (ordered[0], ordered[len(ordered) // 2], ordered[-1])
        own = filled[:, : len(neighbours)]
        apart = own - filled[:, neighbours[:, :CLOSE_NEIGHBOURS]].mean(axis=2)
        for plane in (apart, np.diff(own, axis=0, prepend=own[:1])):
            for size in cells.means(np.abs(plane), 3, 24, usual=0.2):
                yield np.log((size + 0.02) / self.deviation)

    def _network(self) -> Iterator[Floats]:
        """The main patterns of the whole network, their motion, and how much of it reported."""
        cells, own = self.cells, self.track.filled[:, : self.cells.seen.shape[1]]
        patterns = own @ self.relations.encoder.patterns
        reported, calm = cells.seen.mean(axis=1), np.log(self.track.weights + 0.1)
        yield from (*patterns[cells.rows].T, reported[cells.rows], calm[cells.rows])
        yield np.log(own.std(axis=1) + 0.02)[cells.rows]
        for way in (-1, 1):
            near, far = ((cells.rows + way * step).clip(0, len(own) - 1) for step in (1, 2))
            yield from (patterns[near] - patterns[cells.rows]).T / self.deviation
            yield from (reported[near], calm[far])

    def _station(self) -> Iterator[Floats]:
        """The station's other series, and the network's level of each variable."""
        cells, encoder = self.cells, self.relations.encoder
        filled, stations, variables = self.track.filled, encoder.stations, encoder.variables
        partner = self.relations.partner[cells.columns]
        amounts = np.abs(self._amounts) + 0.01
        ratios = np.log(np.divide(cells.ends(amounts), cells.ends(amounts, partner)))
        ratio = np.exp(ratios[0] + cells.progress * (ratios[1] - ratios[0]))
        in_ratio = cells.at(amounts, 0, partner) * ratio * encoder.scale.unit[cells.columns]
        yield from (*ratios, cells.at(cells.seen, 0, partner))
        yield self._against(self._standardised(in_ratio))
        yield self._against(self._as_own(cells.rows, partner))
        if variables.max() < MOST_VARIABLES:
            grid = np.full((stations.max() + 1, variables.max() + 1), -1)
            grid[stations, variables] = np.arange(len(stations))
            for variable, column in enumerate(grid[stations[cells.columns]].T):
                level = filled[:, np.flatnonzero(variables == variable)].mean(axis=1)[cells.rows]
                exists = (column >= 0) & (column != cells.columns)
                value = cells.at(filled, 0, column)
                yield from (level, exists * (value - level))
                yield exists * cells.at(cells.seen, 0, column)
                yield exists * (value - cells.line(filled, column))

    def _labels(self) -> Iterator[Floats]:
        """The time, the weather and the station."""
        cells, encoder = self.cells, self.relations.encoder
        angle = self.track.hours[cells.rows] * (2 * np.pi / 24)
        yield from (wave(turns * angle) for turns in (1, 2) for wave in (np.sin, np.cos))
        day = (self.track.start.astype("M8[h]").astype(int) + cells.rows) // 24
        yield from (day % 7 == 2, day % 7 == 3)  # Saturday and Sunday: day 0 was a Thursday
        yield from self.track.filled[cells.rows, len(encoder.targets) : -1].T
        if encoder.stations.max() < MOST_STATIONS:
            yield from np.eye(encoder.stations.max() + 1)[:, encoder.stations[cells.columns]]

    @cached_property
    def _surprise(self) -> Floats:
        """How far each cell is from what all other cells imply, in that prediction's deviations."""
        whitener, filled = self.relations.dynamics.overall.whitener, self.track.filled
        innovations = lagged(filled) @ whitener.T * np.sqrt(self.track.weights[LAGS:, None])
        pull = np.zeros_like(filled)
        for lag, part in enumerate(np.hsplit(whitener, LAGS + 1)):
            pull[lag : lag + len(innovations)] += innovations @ part
        return pull / np.sqrt((whitener**2).reshape(-1, len(whitener)).sum(axis=0))

    @cached_property
    def _amounts(self) -> Floats:
        """The filled targets, each as a multiple of its usual magnitude."""
        scale = self.relations.encoder.scale
        return scale.restore(self.track.filled[:, : len(scale.unit)], self.track.hours) / scale.unit

    def _as_own(self, rows: Indices, columns: Indices) -> Floats:
        """What each cell would be if it read just what another cell does."""
        unit = self.relations.encoder.scale.unit
        return self._standardised(self._amounts[rows, columns] * unit[columns])

    def _standardised(self, values: Floats) -> Floats:
        hours = self.track.hours[self.cells.rows]
        standard = self.relations.encoder.scale.standardise(values, hours, self.cells.columns)
        return standard.clip(-20, 20)  # another variable's value can be absurd for this one

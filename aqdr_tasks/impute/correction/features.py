"""What the correction is told about a cell. Nothing here has a unit, or names a station.

A *candidate* is another guess at the state-space estimate's error, in posterior deviations. The
network weighs the candidates, according to the *context*. The weights that ship depend on the
order and meaning of both, so train them again after any change.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from aqdr_tasks.core.panel import Floats, Indices, Panel
from aqdr_tasks.impute.autoregression.model import GroupModel
from aqdr_tasks.impute.autoregression.prediction import Smoothed
from aqdr_tasks.impute.gaps import GapCells, running_totals
from aqdr_tasks.impute.scaling import harmonics
from aqdr_tasks.solvers.statespace import LAGS, lagged

NEIGHBOURS = 5  # the same variable at the most telling other stations
CLOSE_NEIGHBOURS = 2  # are described one by one, and the rest only together
# A residual is averaged over so many steps beyond each end of a gap, and fades over as many.
RESIDUAL_STEPS = (4, 48, 400)
CYCLES_AROUND = 10  # days on either side of a gap, for the residual at the same time of day
NOISE = 0.02  # standard deviations; keeps the logarithm of a size finite
POLLUTANT_CLASSES = (
    ("PM2.5", "PM1"),
    ("PM10",),
    ("NO2",),
    ("NO", "NOX"),
    ("O3",),
    ("SO2",),
    ("CO",),
)
CANDIDATES = 42
CHUNK_CELLS = 16_384  # few enough to stay in the processor's cache


class Features:
    """Holds what all cells of a panel share: arrays of time × targets, in standard deviations."""

    def __init__(self, panel: Panel, model: GroupModel, smoothed: Smoothed) -> None:
        assert model.regression is not None
        encoder, encoded, count = model.encoder, smoothed.encoded, len(model.encoder.targets)
        self.smoothed, self.scale, self.seen = smoothed, encoder.scale, smoothed.cells.seen
        self.cycle_steps = 7 if panel.step_hours == 24 else panel.steps_in(24)
        self.cycle = _single(encoded.cycle)
        self.filled = _single(encoded.filled[:, :count])
        self.raw = _single(np.where(self.seen, encoded.raw[:, :count], self.filled))
        self.amounts = _single(self.scale.restore(self.filled, self.cycle))  # in their own units
        self.regressed = model.regression.predict(encoded)
        self.surprise = _single(_leave_one_out(model, smoothed)[:, :count])

        stations, variables = (labels[:count] for labels in encoder.labels)
        self.correlation = model.dynamics.partial_correlation[:count, :count]
        self.neighbours = _closest(self.correlation, variables, NEIGHBOURS)
        self.partner = _closest(self.correlation, stations, 1)[:, 0]
        at_station = _single(stations[:, None] == stations)
        self.station_reporting = _single(self.seen) @ at_station / at_station.sum(axis=0)

        names = [
            panel.variables[c].name if c >= 0 else "" for c in panel.columns_of(encoder.targets)
        ]
        self.per_series = _single(
            [
                self.scale.spread,
                self.scale.is_signed,
                np.log(at_station.sum(axis=0)),
                np.log((variables[:, None] == variables).sum(axis=0)),
                np.log(model.regression.rows / 2000),
                np.full(count, np.log(max(panel.step_hours, 1))),
                *(
                    self.correlation[np.arange(count), n]
                    for n in self.neighbours.T[:CLOSE_NEIGHBOURS]
                ),
                self.correlation[np.arange(count), self.partner],
                variables[self.neighbours[:, 0]] == variables,
                np.isin(names, ["rain"]),
                *(np.isin(names, members) for members in POLLUTANT_CLASSES),
            ]
        )
        self.regression_spread = _single(model.regression.spread)
        calm, reporting = np.log(encoded.weights + 0.1), self.seen.mean(axis=1)
        self.per_row = _single(
            [
                *harmonics(encoded.turns).T[:2],
                encoded.weekday >= 5,
                np.log(self.filled.std(axis=1) + NOISE),
                *(np.roll(one, shift) for one in (calm, reporting) for shift in (0, 1, -1)),
            ]
        )

    @cached_property
    def totals(self) -> dict[str, Floats]:
        """Running totals over the measured cells, by which any window's mean is two look-ups."""
        seen, filled = self.seen, self.filled
        near, far = (filled - self.regressed[:2]) * seen
        copied = self.scale.standardise(self.amounts[:, self.neighbours[:, 0]], self.cycle)
        planes = {
            "count": seen,
            "near": near,  # the residual of the regression on all other series
            "far": far,  # and of that on the other stations
            "near size": np.abs(near),
            "far size": np.abs(far),
            "surprise size": np.abs(self.surprise) * seen,
            "copy size": np.abs(filled - copied).clip(max=3) * seen,
            "level": self.regressed[1] * seen,
            "level²": self.regressed[1] ** 2 * seen,
            "level × far": self.regressed[1] * far,
        }
        totals = {name: running_totals(plane) for name, plane in planes.items()}
        by_phase = {
            name: running_totals(planes[name], self.cycle_steps)
            for name in ("count", "near", "far")
        }
        return totals | {f"{name} by phase": total for name, total in by_phase.items()}

    def chunks(self) -> Iterator[tuple[slice, Floats, Floats]]:
        """Some of the cells, with their candidates and their context: features × cells."""
        for first in range(0, len(self.smoothed.mean), CHUNK_CELLS):
            part = slice(first, first + CHUNK_CELLS)
            mean, deviation = (
                _single(self.smoothed.mean[part]),
                _single(self.smoothed.deviation[part]),
            )
            described = _Described(self, self.smoothed.cells[part], mean, deviation)
            yield part, _single(described.candidates) / deviation, _single(described.context)


class _Described:
    """The features of some cells. Candidates are still in standard deviations here."""

    def __init__(self, shared: Features, cells: GapCells, mean: Floats, deviation: Floats) -> None:
        self.shared, self.cells, self.mean, self.deviation = shared, cells, mean, deviation
        self.cycle = cells.at(shared.cycle)
        self.candidates: list[Floats] = []
        self.context: list[Floats] = [
            mean,
            np.log(deviation),
            cells.at(shared.station_reporting),
            *shared.per_series.take(cells.columns, axis=1),
            *shared.per_row.take(cells.rows, axis=1),
        ]
        self._own_series()
        self._regressions()
        self._neighbours()
        self._partner()

    def _own_series(self) -> None:
        """The gap's ends, the slopes there, and the straight line between them."""
        shared, cells = self.shared, self.cells
        self.candidates += [cells.line(shared.raw) - self.mean]
        self.candidates += [self._as_own(cells.line(shared.amounts))]
        for distance, end, way in ((cells.since, cells.before, -1), (cells.until, cells.after, 1)):
            nearness = 1 / _single(distance)
            at_end, beyond = (cells.in_rows(shared.raw, end + way * step) for step in (0, 1))
            self.context += [np.log(nearness), nearness]
            self.candidates += [
                (at_end - self.mean) * np.sqrt(nearness),
                (beyond - at_end) * nearness,
                cells.in_rows(shared.surprise, end) * self.deviation * np.sqrt(nearness),
                cells.at(shared.filled, way) - self.mean,
            ]

    def _regressions(self) -> None:
        """The direct regressions, and how the series stood against them on either side."""
        shared, cells, totals = self.shared, self.cells, self.shared.totals
        near, far, nonlinear = (cells.at(plane) for plane in shared.regressed)
        self.candidates += [near - self.mean, far - self.mean, nonlinear]
        self.context += [
            self._size(spread.take(cells.columns)) for spread in shared.regression_spread
        ]
        for steps in RESIDUAL_STEPS:
            window = cells.windows(steps)
            counts = window(totals["count"])
            fade = np.exp(_single([cells.since, cells.until]) / -steps)
            weight = fade / ((fade * counts).sum(axis=0) + steps / 8)
            lever = np.array([1 - cells.progress, cells.progress]) / (counts + steps / 8)
            for name in ("near", "far"):
                sums = window(totals[name])
                self.candidates += [(weight * sums).sum(axis=0)]
                if steps > RESIDUAL_STEPS[0]:  # a steady drift does not fade
                    self.candidates += [(lever * sums).sum(axis=0)]
            count = counts.sum(axis=0) + 1
            self.context += [np.log(count / steps)]
            self.context += [self._size(np.abs(np.diff(sums / (counts + 1), axis=0)[0]))]  # drift
            for name in ("near size", "far size", "surprise size", "copy size")[
                : 4 if steps < 100 else 2
            ]:
                size = (window(totals[name]).sum(axis=0) + 0.3) / count
                self.context += [np.log(size) if name == "surprise size" else self._size(size)]

        # In the widest window: a change of gain, as when an instrument's span drifts.
        level, square, product, offset = (
            window(totals[name]).sum(axis=0) / count
            for name in ("level", "level²", "level × far", "far")
        )
        gain = (product - level * offset) / (square - level**2 + 0.1 + 30 / count)
        self.candidates += [offset, gain * (far - level)]
        self.context += [far - level]
        same_phase = cells.same_phase(shared.cycle_steps, CYCLES_AROUND)
        days = same_phase(totals["count by phase"]) + 4
        self.candidates += [
            same_phase(totals[f"{name} by phase"]) / days for name in ("near", "far")
        ]

    def _neighbours(self) -> None:
        """The neighbours' values, their course through the gap, and their own surprises."""
        shared, cells = self.shared, self.cells
        own_line, values, courses = cells.line(shared.filled), [], []
        for rank, columns in enumerate(shared.neighbours.T.take(cells.columns, axis=1)):
            theirs = cells.in_columns(columns)
            value = theirs.at(shared.filled)
            values.append(self._as_own(theirs.at(shared.amounts)))
            courses.append(own_line + value - theirs.line(shared.filled) - self.mean)
            if rank < CLOSE_NEIGHBOURS:
                self.context += [theirs.at(shared.seen)]
                self.candidates += [
                    values[-1],
                    courses[-1],
                    value - self.mean,
                    theirs.at(shared.surprise) * self.deviation,
                    (theirs.at(shared.filled, -1) + theirs.at(shared.filled, 1)) / 2 - value,
                ]
        for guesses in (values, courses):
            self.candidates += [_median_of_five(*guesses)]
            self.context += [self._size(np.ptp(guesses, axis=0))]

    def _partner(self) -> None:
        """The station's most telling other series, such as PM10 for PM2.5, at their usual ratio."""
        shared, cells = self.shared, self.cells
        partner = shared.partner.take(cells.columns)
        theirs = cells.in_columns(partner)
        small, their_small = (
            _single(0.01 * shared.scale.unit).take(c) for c in (cells.columns, partner)
        )
        ratios = np.log(
            (np.abs(cells.ends(shared.amounts)) + small)
            / (np.abs(theirs.ends(shared.amounts)) + their_small)
        )
        ratio = np.exp(ratios[0] + cells.progress * (ratios[1] - ratios[0]))
        amount = theirs.at(shared.amounts)
        self.context += [
            theirs.at(shared.seen),
            np.abs(ratios[1] - ratios[0]),
            theirs.at(shared.filled),
        ]
        self.candidates += [
            self._as_own(amount * ratio),
            self._as_own(amount),
            theirs.at(shared.surprise) * self.deviation,
        ]

    def _as_own(self, amounts: Floats) -> Floats:
        """The error that the estimate would have if the cell held these amounts."""
        return self.shared.scale.standardise(amounts, self.cycle, self.cells.columns) - self.mean

    def _size(self, size: Floats) -> Floats:
        return np.log((size + NOISE) / self.deviation)


def _single(values: object) -> Floats:
    return np.ascontiguousarray(values, np.float32)


def _closest(correlation: Floats, labels: Indices, count: int) -> Indices:
    """For each target, the most telling others, those with its label first. They may repeat."""
    closeness = correlation + (labels[:, None] == labels)
    np.fill_diagonal(closeness, -np.inf)
    ranked = np.argsort(-closeness, axis=1, kind="stable")
    available = np.maximum((labels[:, None] == labels).sum(axis=1, keepdims=True) - 1, 1)
    return np.take_along_axis(ranked, np.arange(count) % available, axis=1)


def _median_of_five(a: Floats, b: Floats, c: Floats, d: Floats, e: Floats) -> Floats:
    """Ten times quicker than `np.median` along a short axis."""
    low = np.maximum(np.minimum(a, b), np.minimum(c, d))
    high = np.minimum(np.maximum(a, b), np.maximum(c, d))
    return np.maximum(np.minimum(low, high), np.minimum(np.maximum(low, high), e))


def _leave_one_out(model: GroupModel, smoothed: Smoothed) -> Floats:
    """How far each cell is from what all other cells imply, in that prediction's deviations."""
    whitener, encoded = _single(model.dynamics.overall.whitener), smoothed.encoded
    innovations = lagged(_single(encoded.filled)) @ whitener.T
    innovations *= np.sqrt(_single(encoded.weights[LAGS:, None]))
    pull = np.zeros(encoded.filled.shape, np.float32)
    for lag, part in enumerate(np.hsplit(whitener, LAGS + 1)):
        pull[lag : lag + len(innovations)] += innovations @ part
    return pull / np.sqrt((whitener**2).reshape(-1, len(whitener)).sum(axis=0))

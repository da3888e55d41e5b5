"""A panel to the state-space model's columns: targets, a summary of the weather, and a constant."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from aqdr_tasks.core.panel import Floats, Panel, Series, label_numbers
from aqdr_tasks.impute.bounds import goes_below_zero
from aqdr_tasks.impute.scaling import Scale, turns_of
from aqdr_tasks.solvers.problem import Indices

COMPONENTS = 2  # of each weather variable: the region's mean, and its main contrast
LEAST_LOADING = 0.3  # of a component's squared loadings must be observed for it to be known
PEERS = 6
MOST_VARIABLES = 12  # that one station measures
WILD = 3.5  # standard deviations
HEADROOM = 2  # how far past its limit a reading on its own can pull the other series
UNHEARD = 4  # this far past its limit, the other series do not hear of it at all


@dataclass(frozen=True)
class Encoder:
    targets: tuple[Series, ...]
    weather: tuple[Series, ...]
    scale: Scale  # of the targets
    weather_scale: Scale
    loadings: Floats  # components × weather
    peers: Indices  # targets × the targets most like each

    @classmethod
    def fit(cls, panel: Panel) -> Self:
        """No series of `panel` may be empty or constant."""
        targets, weather = panel.columns(panel.is_target), panel.columns(~panel.is_target)
        turns = turns_of(panel)
        scale = Scale.fit(targets.values, turns, goes_below_zero(targets))
        weather_scale = Scale.fit(weather.values, turns, np.ones(len(weather.series), bool))
        loadings = _loadings(
            weather_scale.standardise(weather.values, weather_scale.cycle(turns)), weather.series
        )
        standard = np.nan_to_num(scale.standardise(targets.values, scale.cycle(turns))).clip(
            -WILD, WILD
        )
        likeness = standard.T @ standard
        np.fill_diagonal(likeness, -np.inf)
        peers = np.argsort(-likeness, axis=1, kind="stable")[:, : min(PEERS, len(likeness) - 1)]
        return cls(targets.series, weather.series, scale, weather_scale, loadings, peers)

    def rescaled(self, panel: Panel) -> Self:
        """With the targets' scale taken from `panel` alone."""
        scale = Scale.fit(_select(panel, self.targets), turns_of(panel), self.scale.is_signed)
        return replace(self, scale=scale)

    @cached_property
    def stations(self) -> Indices:
        return label_numbers([series.station for series in self.targets])

    @cached_property
    def variables(self) -> Indices:
        return label_numbers([series.variable for series in self.targets])

    @property
    def labels(self) -> tuple[Indices, Indices]:
        """The station and variable of every column, as `Prior` takes them."""
        stations, variables = self.stations, self.variables
        if not stations.any() and len(variables) > MOST_VARIABLES:  # columns that name places
            stations, variables = variables, stations
        others = np.arange(len(self.loadings) + 1)
        return np.append(stations, np.full_like(others, -1)), np.append(
            variables, variables.max() + 1 + others
        )

    def encode(self, panel: Panel, cycle: Floats) -> Floats:
        """Time × columns. A series that the panel lacks is missing throughout."""
        turns = turns_of(panel)
        targets = self.scale.standardise(_select(panel, self.targets), cycle)
        weather = self.weather_scale.standardise(
            _select(panel, self.weather), self.weather_scale.cycle(turns)
        )
        summary = _components(weather.clip(-2 * WILD, 2 * WILD), self.loadings)
        return np.column_stack([targets, *summary, np.ones(len(turns))])

    def winsorise(self, encoded: Floats) -> Floats:
        """Pull in an extreme reading, unless two similar series share it as an episode."""
        rows, columns = np.nonzero(np.abs(encoded[:, : len(self.targets)]) > WILD)
        far = encoded[rows, columns]
        peers = np.nan_to_num(encoded[rows[:, None], self.peers[columns]]) * np.sign(far)[:, None]
        limit = np.sort(np.pad(peers, ((0, 0), (2, 0))), axis=1)[:, -2].clip(WILD)
        excess = np.maximum(np.abs(far) - limit, 0)
        pulled = far - np.sign(far) * (excess - HEADROOM * np.tanh(excess / HEADROOM))
        winsorised = encoded.copy()
        winsorised[rows, columns] = np.where(excess > UNHEARD, np.nan, pulled)
        return winsorised


def _select(panel: Panel, series: tuple[Series, ...]) -> Floats:
    columns = panel.columns_of(series)
    return np.where(columns >= 0, panel.values.take(columns, axis=1), np.nan)


def _loadings(standard: Floats, series: tuple[Series, ...]) -> Floats:
    """The leading principal components of each variable's stations."""
    variables = label_numbers([one.variable for one in series])
    loadings = []
    for variable in np.unique(variables):
        members = variables == variable
        known = np.nan_to_num(standard[:, members])
        strengths, shapes = np.linalg.eigh(known.T @ known / len(known))
        for strength, shape in list(zip(strengths, shapes.T, strict=True))[
            -1 : -COMPONENTS - 1 : -1
        ]:
            if strength > 0.01:  # else the stations only repeat each other
                loadings.append(np.zeros(len(series)))
                loadings[-1][members] = shape * np.sqrt(strength)
    return np.reshape(loadings, (len(loadings), len(series)))


def _components(standard: Floats, loadings: Floats) -> list[Floats]:
    """Each component by least squares on the stations that reported, strongest first."""
    seen = ~np.isnan(standard)
    left = np.where(seen, standard, 0)
    components = []
    for loading in loadings:
        members = np.flatnonzero(loading)
        reported = seen[:, members] * loading[members]
        mass, least = reported @ loading[members], LEAST_LOADING * loading @ loading
        component = left[:, members] @ loading[members] / np.maximum(mass, least)
        left[:, members] -= component[:, None] * reported
        components.append(np.where(mass >= least, component, np.nan))
    return components

"""The panel that recovery takes, and the estimates that it gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.variables import Role, Variable, describe_series

Floats = NDArray[Any]  # in double precision, or in single where speed matters
Mask = NDArray[np.bool_]
Indices = NDArray[np.signedinteger[Any]]

SECONDS_PER_HOUR = 3600


class Series(NamedTuple):
    """One variable at one station. Either is "" where a table does not say."""

    station: str
    variable: str


@dataclass(frozen=True)
class Panel:
    """Series side by side on a regular grid of times. NaN means missing, and zero is data."""

    start: np.datetime64  # the first time, on the local clock
    series: tuple[Series, ...]
    values: Floats  # time × series
    variables: tuple[Variable, ...]  # per series, in its own unit
    is_target: Mask  # per series; the others, such as weather, only inform the estimates
    weights: Floats  # per series, in the ISVT paper's matrix: Cp for weather, otherwise 1
    positions: Floats  # series × (latitude, longitude); NaN where unknown
    step_seconds: int = SECONDS_PER_HOUR  # from a minute to a day
    # For a station that is one of several instruments at a site, that site.
    sites: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        start: np.datetime64,
        series: tuple[Series, ...],
        values: Floats,
        step_seconds: int = SECONDS_PER_HOUR,
    ) -> Self:
        """A panel of equally weighted targets at unknown places."""
        count = len(series)
        variables = tuple(
            describe_series(one.variable, column)
            for one, column in zip(series, values.T, strict=True)
        )
        nowhere = np.full((count, 2), np.nan)
        return cls(
            start,
            series,
            values,
            variables,
            np.ones(count, bool),
            np.ones(count),
            nowhere,
            step_seconds,
        )

    @property
    def step(self) -> np.timedelta64:
        return np.timedelta64(self.step_seconds, "s")

    @property
    def step_hours(self) -> float:
        return self.step_seconds / SECONDS_PER_HOUR

    @property
    def times(self) -> NDArray[np.datetime64]:
        return self.start + np.arange(len(self.values)) * self.step

    def steps_in(self, hours: float) -> int:
        """The steps that span so many hours; at least one."""
        return max(round(hours / self.step_hours), 1)

    def readings_in(self, hours: int) -> int:
        """The same, but no fewer than an hourly table has: for rules that need a count too."""
        return max(round(hours / self.step_hours), hours)

    def columns_of(self, series: tuple[Series, ...]) -> Indices:
        """The column of each of these series, or −1.

        A heading such as `CO2` matches whether it was taken for a station or for a variable.
        """
        columns = {" ".join(one).strip(): column for column, one in enumerate(self.series)}
        return np.array([columns.get(" ".join(one).strip(), -1) for one in series], np.intp)

    @cached_property
    def station_numbers(self) -> NDArray[np.intp]:
        return label_numbers([series.station for series in self.series])

    @cached_property
    def site_numbers(self) -> NDArray[np.intp]:
        """Like `station_numbers`, but the same for twin instruments."""
        return label_numbers([self.sites.get(station, station) for station, _ in self.series])

    @cached_property
    def variable_numbers(self) -> NDArray[np.intp]:
        return label_numbers([series.variable for series in self.series])

    @property
    def particle_pairs(self) -> list[tuple[int, int]]:
        """The columns of PM2.5 and PM10, at each station that has both in one unit."""
        columns = {
            (series.station, variable.name, variable.low_level): column
            for column, (series, variable) in enumerate(
                zip(self.series, self.variables, strict=True)
            )
            if variable.role is Role.POLLUTANT
        }
        return [
            (fine, columns[station, "PM10", level])
            for (station, name, level), fine in columns.items()
            if name == "PM2.5" and (station, "PM10", level) in columns
        ]

    @property
    def has_data(self) -> Mask:
        return np.asarray(~np.isnan(self.values).all(axis=0))

    def has_role(self, role: Role) -> Mask:
        return np.array([variable.role is role for variable in self.variables], bool)

    def rows(self, first: int, stop: int) -> Self:
        return replace(self, start=self.start + first * self.step, values=self.values[first:stop])

    def columns(self, keep: Mask) -> Self:
        kept = np.flatnonzero(keep)
        return replace(
            self,
            series=tuple(self.series[column] for column in kept),
            values=self.values[:, keep],
            variables=tuple(self.variables[column] for column in kept),
            is_target=self.is_target[keep],
            weights=self.weights[keep],
            positions=self.positions[keep],
        )


def spell_step(seconds: int) -> str:
    units = {"day": 24 * SECONDS_PER_HOUR, "hour": SECONDS_PER_HOUR, "minute": 60, "second": 1}
    name = next(name for name, size in units.items() if seconds % size == 0)
    return f"{seconds // units[name]} {name}{'' if seconds == units[name] else 's'}"


def label_numbers(labels: list[str]) -> NDArray[np.intp]:
    """0, 1, 2 …, the same for equal labels."""
    return np.unique(np.array(labels, dtype=str), return_inverse=True)[1]

"""The variables that aqdr knows: their names, units and physical bounds.

The bounds and thresholds are our own. They are set for any network on Earth, and so are generous.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto
from math import inf
from typing import Self

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.vocabulary import read_label, read_unit

# If more than this share of a series' different values is impossible, its name misleads: it may
# be an anomaly or a difference.
MISNAMED_SHARE = 0.25


class Role(Enum):
    POLLUTANT = auto()
    WEATHER = auto()  # informs the estimates of the others
    DIRECTION = auto()  # is never filled: between 350° and 10° lies 0°, not 180°
    UNKNOWN = auto()


@dataclass(frozen=True)
class Unit:
    name: str
    factor: float = 1  # value × factor + offset is in the variable's first unit
    offset: float = 0
    is_usual: bool = True  # any other is never guessed


@dataclass(frozen=True)
class Variable:
    """What a series measures. Every number is in the unit of the series."""

    name: str
    role: Role = Role.UNKNOWN
    units: tuple[Unit, ...] = ()  # those that the series may be in
    usual: tuple[float, float] = (-inf, inf)  # where a series' median lies; reveals its unit
    bounds: tuple[float, float] = (-inf, inf)  # of the true value, and so of an estimate
    possible: tuple[float, float] = (-inf, inf)  # of a reading, which has noise
    # For pollutants
    low_level: float = 0  # near the detection limit, where equal readings are normal
    spike_margin: float = 0
    flatline_hours: int = 6
    unit: str = ""  # as it was stated, even if it is none of `units`; never a guess

    def find_unit(self, text: str) -> Unit | None:
        return next((unit for unit in self.units if unit.name == read_unit(text)), None)

    def likely_units(self, values: NDArray[np.float64]) -> list[Unit]:
        """The units in which these readings would be usual."""
        values = values[values > (-inf if self.bounds[0] < 0 else 0)]
        if not len(values):
            return []
        median, (low, high) = np.median(values), self.usual
        usual = (unit for unit in self.units if unit.is_usual)
        return [unit for unit in usual if low <= median * unit.factor + unit.offset <= high]

    def expressed_in(self, units: list[Unit]) -> Self:
        """With its numbers converted. Given several units, each is the most lenient of them."""

        def widest(limits: tuple[float, float]) -> tuple[float, float]:
            ends = [(end - unit.offset) / unit.factor for unit in units for end in limits]
            return min(ends), max(ends)

        factor = min(unit.factor for unit in units)
        return replace(
            self,
            units=tuple(units),
            bounds=widest(self.bounds),
            possible=widest(self.possible),
            low_level=self.low_level / factor,
            spike_margin=self.spike_margin / factor,
        )


def _pollutant(
    name: str,
    per_ppb: float | None,
    possible: tuple[float, float],
    spike_margin: float,
    flatline_hours: int = 6,
) -> Variable:
    """Numbers are in µg/m³. `per_ppb` is the µg/m³ in one ppb of a gas, at 20 °C."""
    units = [
        Unit("µg/m³"),
        Unit("mg/m³", 1000),
        Unit("10 µg/m³", 10, is_usual=False),
        Unit("ng/m³", 0.001, is_usual=False),
    ]
    if per_ppb:
        units += [
            Unit("ppb", per_ppb),
            Unit("pphm", 10 * per_ppb, is_usual=False),
            Unit("ppm", 1000 * per_ppb),
        ]
    return Variable(
        name,
        Role.POLLUTANT,
        tuple(units),
        usual=(0.1, 1500),
        bounds=(0, possible[1]),
        possible=possible,
        low_level=10,
        spike_margin=spike_margin,
        flatline_hours=flatline_hours,
    )


def _weather(
    name: str,
    units: tuple[Unit, ...] = (),
    bounds: tuple[float, float] = (-inf, inf),
    usual: tuple[float, float] | None = None,
    noise: float = 0,
) -> Variable:
    possible = bounds[0] - noise, bounds[1] + noise
    return Variable(name, Role.WEATHER, units, usual or bounds, bounds, possible)


_DEGREES = (
    Unit("°C"),
    Unit("°F", 5 / 9, -160 / 9),
    Unit("K", 1, -273.15),
)
_PRESSURES = (
    Unit("hPa"),
    Unit("Pa", 0.01),
    Unit("kPa", 10),
    Unit("mmHg", 1.33322),
    Unit("inHg", 33.8639),
)
_SPEEDS = (
    Unit("m/s"),
    Unit("km/h", 1 / 3.6),
    Unit("knots", 0.514444),
    Unit("mph", 0.44704),
)
_SHARES = (Unit("%"), Unit("a fraction", 100))

DIRECTION = Variable("wind_direction", Role.DIRECTION, possible=(-180, 360))
VARIABLES = (
    _pollutant("PM1", None, (-15, 10_000), 40),
    _pollutant("PM2.5", None, (-15, 10_000), 40),
    _pollutant("PM10", None, (-15, 30_000), 60),  # dust storms pass 10,000
    _pollutant("NO", 1.25, (-10, 10_000), 150),
    _pollutant("NO2", 1.91, (-10, 4_000), 80),
    _pollutant("NOX", 1.91, (-10, 15_000), 250),
    _pollutant("O3", 2.00, (-10, 2_000), 80),
    # SO2 and CO move in coarse steps, so they repeat for longer.
    _pollutant("SO2", 2.66, (-10, 30_000), 40, flatline_hours=12),
    replace(
        _pollutant("CO", 1.16, (-250, 120_000), 1_000, flatline_hours=12),
        usual=(15, 15_000),
        low_level=200,
    ),
    DIRECTION,
    _weather("temperature", _DEGREES, (-95, 65)),
    _weather("dew_point", _DEGREES, (-100, 40)),
    _weather("pressure", _PRESSURES, (450, 1090)),
    _weather("humidity", _SHARES, (0, 100), (2, 105), noise=5),
    _weather("wind_u", _SPEEDS, (-110, 110)),
    _weather("wind_v", _SPEEDS, (-110, 110)),
    _weather("wind_speed", _SPEEDS, (0, 110)),
    _weather("rain", bounds=(0, inf)),
    _weather("weather"),
)
UNKNOWN = Variable("")
_BY_NAME = {variable.name: variable for variable in VARIABLES}


def find_variable(label: str) -> tuple[Variable, str]:
    """The variable that a label names, or `UNKNOWN`, and the unit that it states, or "".

    The unit may be in brackets or follow the name: `NO2 (ppb)`, `temperature_c`.
    """
    name, unit = read_label(label)
    return _BY_NAME.get(name, UNKNOWN), unit


def describe_series(label: str, values: NDArray[np.float64], unit: str = "") -> Variable:
    """The variable of a series, in the series' own unit.

    Args:
        label: The name of its variable, as a person gave it.
        values: Its readings, without logger codes. They reveal a unit that is not stated.
        unit: The unit, if it is stated apart from the label.
    """
    variable, labelled_unit = find_variable(label)
    unit = read_unit(unit or labelled_unit) or unit
    return replace(_in_own_unit(variable, values[~np.isnan(values)], unit), unit=unit)


def _in_own_unit(variable: Variable, values: NDArray[np.float64], unit: str) -> Variable:
    if variable is UNKNOWN:
        return DIRECTION if _wraps_round(values) else UNKNOWN
    if stated := variable.find_unit(unit):
        return variable.expressed_in([stated])
    units = variable.likely_units(values)
    if not units and variable.role is Role.POLLUTANT:
        units = [variable.units[0]]
    found = variable.expressed_in(units) if units else variable
    is_impossible = (values < found.possible[0]) | (values > found.possible[1])
    if is_impossible.any():
        different = len(np.unique(values[is_impossible]))
        if different > max(MISNAMED_SHARE * len(np.unique(values)), 3):
            return Variable(variable.name, role=_without_thresholds(variable.role))
    return found


def _without_thresholds(role: Role) -> Role:
    return Role.UNKNOWN if role is Role.POLLUTANT else role


def _wraps_round(values: NDArray[np.float64]) -> bool:
    """Whether readings from 0 to 360 keep jumping between the two ends, as a bearing does."""
    if not len(values) or values.min() < 0 or not 330 < values.max() <= 360:
        return False
    steps = np.abs(np.diff(values))
    return bool((steps > 300).sum() >= 2 and (steps > 300).sum() > (abs(steps - 180) < 30).sum())

"""Concentrations from one unit to another. Only a stated unit is ever converted."""

from aqdr_tasks.core.variables import Variable, find_variable

MICROGRAMS = "µg/m³"
GAS_CONSTANT = 8.314462618  # J/(mol K)
PRESSURE_KPA = 101.325
ROOM_KELVIN = 293.15
_PPB_IN = {"ppb": 1, "pphm": 10, "ppm": 1000}
# g/mol. NOx is reported as NO2.
_MOLAR_MASSES = {
    "NO": 30.0061,
    "NO2": 46.0055,
    "NOX": 46.0055,
    "O3": 47.9982,
    "SO2": 64.0638,
    "CO": 28.0101,
}


def micrograms_in(unit: str, pollutant: str, kelvin: float = ROOM_KELVIN) -> float | None:
    """The µg/m³ in one of this unit, or None if it is no unit of the pollutant."""
    found = find_variable(pollutant)[0].find_unit(unit)
    if found is None or found.name not in _PPB_IN:
        return found.factor if found else None
    litres_per_mole = GAS_CONSTANT * kelvin / PRESSURE_KPA
    return _PPB_IN[found.name] * _MOLAR_MASSES[pollutant] / litres_per_mole


def known_unit(variable: Variable) -> str:
    """The stated unit. Particles have no ppb, so they are in µg/m³ if their numbers fit that."""
    is_plain = variable.name.startswith("PM") and variable.find_unit(MICROGRAMS)
    return variable.unit or (MICROGRAMS if is_plain else "")

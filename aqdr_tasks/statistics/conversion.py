"""Concentrations from one unit to another. Only a stated unit is ever converted."""

from aqdr_tasks.core.variables import Variable

MICROGRAMS = "µg/m³"
GAS_CONSTANT = 8.314462618  # J/(mol K)
PRESSURE_KPA = 101.325
ZERO_CELSIUS = 273.15
ROOM_KELVIN = ZERO_CELSIUS + 20
_MICROGRAMS_IN = {"ng/m³": 0.001, MICROGRAMS: 1, "10 µg/m³": 10, "mg/m³": 1000}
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


def conversion_factor(source: str, target: str, pollutant: str, kelvin: float) -> float | None:
    """How many of the target unit make one of the source, or None if that is not known."""
    if source == target:
        return 1
    sizes: dict[str, float] = dict(_PPB_IN if {source, target} <= {*_PPB_IN} else _MICROGRAMS_IN)
    if pollutant in _MOLAR_MASSES:
        litres_per_mole = GAS_CONSTANT * kelvin / PRESSURE_KPA
        per_ppb = _MOLAR_MASSES[pollutant] / litres_per_mole
        sizes |= {unit: size * per_ppb for unit, size in _PPB_IN.items()}
    return sizes[source] / sizes[target] if {source, target} <= {*sizes} else None


def known_unit(variable: Variable) -> str:
    """The stated unit. Particles have no ppb, so they are in µg/m³ if their numbers fit that."""
    is_plain = variable.name.startswith("PM") and variable.find_unit(MICROGRAMS)
    return variable.unit or (MICROGRAMS if is_plain else "")

"""How people spell variables and units. Each pattern is matched against a `plain` name."""

import re
from functools import lru_cache

from aqdr_tasks.core.names import plain, split_unit

UNITS = {
    "µg/m³": r"[uμ]gm3.*|microgram.*",
    "mg/m³": r"mgm3.*|milligram.*",
    "10 µg/m³": r"10[uμ]gm3",
    "ng/m³": r"ngm3|nanogram.*",
    "ppb": r"ppbv?|partsperbillion|nmolmol1?",
    "pphm": r"pphm",
    "ppm": r"ppmv?|partspermillion|[uμ]molmol1?",
    "°C": r"(deg(rees?)?)?(c|celsius|centigrade)|oc",
    "°F": r"(deg(rees?)?)?(f|fahrenheit)|of",
    "K": r"k|kelvin",
    "hPa": r"hpa|mb|mbar|millibars?",
    "Pa": r"pa",
    "kPa": r"kpa",
    "mmHg": r"mmhg",
    "inHg": r"inhg",
    "m/s": r"ms1?|mps|met(er|re)s(per)?second",
    "km/h": r"kmh(r|our|1)?|kph",
    "knots": r"kn|kts?|knots",
    "mph": r"mph",
    "%": r"percent.*|pct|rh",
    "a fraction": r"a?fraction",
}
VARIABLES = {
    "PM1": r"pm1",
    "PM2.5": r"pm(sub)?25(sub)?(localconditions|particulatematter)?|fsp",
    "PM10": r"pm(sub)?10(sub)?(particulatematter)?|rsp",
    "NO": r"no|nitricoxide",
    "NO2": r"no2|nitrogendioxide",
    "NOX": r"nox|nitrogenoxides(asnitrogendioxide)?",
    "O3": r"o3|ozone",
    "SO2": r"so2|sul(ph|f)urdioxide",
    "CO": r"co|carbonmonoxide",
    "wind_direction": r"(.*wind|w)(dir.*|deg.*|bearing|angle|from.*)"
    r"|wd(\d+m?|hr|avg|mean|vec.*|deg.*)?|dir(ection)?|.*[風风]向",
    "temperature": r"(air|ambient)?temp(erature)?|t|ta|t2m",
    "dew_point": r"dewp(oint)?",
    "pressure": r"pres|(air|barometric)?pressure|m?slp|bp",
    "humidity": r"(rel(ative)?)?hum(id(ity)?)?|rh",
    "wind_u": r"windu|u(10)?",
    "wind_v": r"windv|v(10)?",
    "wind_speed": r"windspeed|ws|wspm|wspd|(wind)?gust",
    "rain": r"rain(fall)?(mm)?|precip(itation)?(mm)?|prcp",
    "weather": r"wind.*|solar.*|.*radiation|cloud.*|visibility",
}


@lru_cache(maxsize=1 << 12)
def read_unit(text: str) -> str:
    """The usual name of a unit, or ""."""
    name = plain(text.replace("%", "percent"))
    return next((unit for unit, pattern in UNITS.items() if re.fullmatch(pattern, name)), "")


@lru_cache(maxsize=1 << 12)
def read_label(label: str) -> tuple[str, str]:
    """The usual name of the variable that a label names, and the unit that it states, or ""."""
    name, unit = split_unit(label)
    for variable, pattern in VARIABLES.items():
        if re.fullmatch(pattern, name):
            return variable, unit
        for known, spellings in UNITS.items():
            if len(name) > 3 and re.fullmatch(f"(?:{pattern})(?:{spellings})", name):
                return variable, known
    return "", unit

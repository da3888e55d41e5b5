"""How people spell variables and units, and what a label such as `Elm NO2_Avg (ppb)` says.

Spellings are parted by spaces, and match whatever their case, accents and punctuation.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from aqdr_tasks.core.names import BRACKETED, plain, word_set

_UNITS = {
    "µg/m³": "ugm3 µgm3 ugm µgm mcgm3 ugpm3 ugnm3 µgnm3 microgm3 мкгм3 微克立方米 微克每立方米",
    "mg/m³": "mgm3 mgnm3 мгм3 毫克立方米 毫克每立方米",
    "10 µg/m³": "10ugm3 10µgm3",
    "ng/m³": "ngm3",
    "ppb": "ppbv partsperbillion nmolmol nmolmol1",
    "pphm": "partsperhundredmillion",
    "ppm": "ppmv partspermillion umolmol µmolmol umolmol1 µmolmol1",
    "ppmC": "",
    "0.1 ppm": "",
    "°C": "oc degc degreec degreesc celsius centigrade degreecelsius degreescelsius "
    "degreescentigrade",
    "°F": "degf degreef degreesf fahrenheit degreefahrenheit degreesfahrenheit",
    "K": "kelvin",
    "hPa": "mb mbar millibar millibars",
    "Pa": "",
    "kPa": "",
    "mmHg": "",
    "inHg": "",
    "m/s": "ms1 msec mps meterssecond metressecond meterspersecond metrespersecond",
    "km/h": "kmhr kmhour kmh1 kph",
    "knots": "kn kt kts",
    "mph": "",
    "%": "pct percentrh percentrelativehumidity percenthr",
    "a fraction": "fraction",
    "degrees": "deg degree degreescompass grados graus gradi grad degrés",
    "mm": "",
    "W/m²": "wattm2",
    "dB": "dba",
    "Bq/m³": "",
    "1/cm³": "cm3 particlescm3",
    "mV": "",
}
_UNIT_OPENINGS = {
    "µg/m³": ("microgram", "mikrogram", "ugm3", "μgm3"),
    "mg/m³": ("milligram", "mgm3"),
    "ng/m³": ("nanogram",),
}
_POLLUTANTS = {
    "PM1": "",
    "PM2.5": "fsp mp25 particulatematter25 fineparticulatematter finesuspendedparticulates "
    "fineparticles pienhiukkaset 초미세먼지 초미세먼지농도 细颗粒物 細懸浮微粒 微細懸浮粒子 "
    "微小粒子状物質 partículas-2.5-µm",
    "PM10": "rsp mp10 particulatematter10 respirablesuspendedparticulates 미세먼지 미세먼지농도 "
    "可吸入颗粒物 可吸入懸浮粒子 hengitettävät-hiukkaset partículas-10-µm",
    "NO": "nitricoxide nitrogenmonoxide monoxyde-d'azote Stickstoffmonoxid monóxido-de-nitrógeno "
    "óxido-nítrico monossido-di-azoto stikstofmonoxide typpimonoksidi 一氧化氮 一酸化窒素",
    "NO2": "nitrogendioxide dioxyde-d'azote Stickstoffdioxid dióxido-de-nitrógeno "
    "dióxido-de-nitrogênio dióxido-de-azoto biossido-di-azoto stikstofdioxide dwutlenek-azotu "
    "oxid-dusičitý kvävedioxid typpidioksidi диоксид-азота 二氧化氮 二酸化窒素 "
    "이산화질소 이산화질소농도",
    "NOX": "nitrogenoxides nitrogen-oxides-as-nitrogen-dioxide oxidesofnitrogen nox-as-no2 no+no2 "
    "kväveoxider stikstofoxiden oxidy-dusíku tlenki-azotu "
    "oxydes-d'azote Stickoxide óxidos-de-nitrógeno ossidi-di-azoto 氮氧化物 窒素酸化物",
    "O3": "ozone ozon ozono ozônio otsoni озон 臭氧 오존 오존농도",
    "SO2": "sulphurdioxide sulfurdioxide dioxyde-de-soufre Schwefeldioxid dióxido-de-azufre "
    "dióxido-de-enxofre biossido-di-zolfo dwutlenek-siarki rikkidioksidi диоксид-серы 二氧化硫 "
    "oxid-siřičitý svaveldioxid zwaveldioxide 二酸化硫黄 아황산가스 아황산가스농도",
    "CO": "carbonmonoxide monoxyde-de-carbone Kohlenmonoxid monóxido-de-carbono "
    "monossido-di-carbonio koolmonoxide hiilimonoksidi tlenek-węgla 一氧化碳 一酸化炭素 "
    "일산화탄소 일산화탄소농도",
}
_WEATHER = {
    "wind_direction": "wd wdir winddir winddirec winddeg winddegrees windbearing windangle "
    "windfrom wdirection dir direction wdr dv Windrichtung direction-du-vent "
    "dirección-del-viento 風向 风向",
    "temperature": "temp t ta t2m tmp airtemp airtemperature temperatur temperatura "
    "Lufttemperatur 温度 溫度 気温 기온",
    "dew_point": "dewp dewpt dewpointtemperature Taupunkt",
    "pressure": "pres press airpressure barometricpressure slp mslp bp Luftdruck pression presión "
    "pressione pressão 气压 氣壓",
    "humidity": "rh hum humid rhum relhum relhumidity relativehumidity Luftfeuchte Feuchte "
    "humidité humedad humedad-relativa umidità umidade 湿度 濕度 습도",
    "wind_u": "u u10",
    "wind_v": "v v10",
    "wind_speed": "ws wsp wspm wspd wspeed vv gust windgust Windgeschwindigkeit "
    "vitesse-du-vent velocidad-del-viento 風速 风速",
    "rain": "rainfall precip precipitation prcp prec Niederschlag precipitación pioggia 雨量",
    "weather": "wind rad solar solarradiation radiation globalradiation cloud cloudcover "
    "visibility",
}
# aqdr has no thresholds for these. It knows them so as not to take them for stations.
_OTHERS = {
    "CO2": "carbondioxide",
    "NH3": "ammonia",
    "H2S": "hydrogensulphide hydrogensulfide",
    "CH4": "methane",
    "HCHO": "formaldehyde",
    "benzene": "c6h6 benzol benceno benzen",
    "toluene": "c7h8 toluol tolueno",
    "xylene": "xylenes xylol xileno",
    "black carbon": "bc ebc",
    "VOC": "tvoc vocs",
    **dict.fromkeys(("NMHC", "THC", "NOy", "Ox", "TSP", "SPM", "PM4", "radon", "noise"), ""),
}
POLLUTANT_NAMES, WEATHER_NAMES = frozenset(_POLLUTANTS), frozenset(_WEATHER)

# Words beside a variable's name that leave it the same variable,
_FILLERS = word_set(
    """avg average mean value values conc concentration hourly hour hr 1h 1hr h measured reading
    level mass ambient amb air outdoor current modelled modeled particulate particulates particle
    particles matter local conditions lc stp total tot acceptable in of as and raw corrected
    principal primary calibrated atm cf1 alt scalar resultant vec vector 2m 10m daily valeur valor
    valore wert Feinstaub particules partículas one ein Stunden Mittelwert Stundenmittel
    Stundenmittelwert moyenne horaire media horaria promedio pył zawieszony partiklar fijnstof
    částice jemné svevestøv polveri"""
)
# those that make it another,
_QUALIFIERS = word_set(
    """volatile nonvolatile nv std stdev stddev sd sigma min max minimum maximum anomaly ratio diff
    difference error uncertainty uncorrected panel internal indoor box soil water count flow
    forecast coarse chill limit index índice pb lead bap bc"""
)
# and those of what an agency works out from its readings.
_INDEX = re.compile(
    r"(?<![a-z])(i?aqi|aqhi|caqi|daqi|imeca|now ?cast|air.quality.index)(?![a-z])|\(index\)",
    re.IGNORECASE,
)
_RUNNING_MEAN = re.compile(
    r"(?<![a-z\d.])([348]|12|24)[ _-]?(h|hrs?|hours?)(?![a-z\d])"
    r"|rolling|running|moving|floating|gleitend|glissant|m[oó]v[ie]l",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[^\W_]+|%|°")
_LONGEST_NAME = 5  # tokens
_EDGES = " _-/|:.,;'\""


def _by_spelling(names: Mapping[str, str]) -> dict[str, str]:
    return {
        plain(spelling.replace("%", "percent")): name
        for name, spellings in names.items()
        for spelling in (name, *spellings.split())
    }


_UNIT_NAMES = _by_spelling(_UNITS)
_VARIABLE_NAMES = _by_spelling(_POLLUTANTS | _WEATHER | _OTHERS)


@dataclass(frozen=True)
class Label:
    variable: str = ""  # its usual name
    spelled: str = ""  # and as the label has it
    unit: str = ""
    rest: str = ""  # what is left over, which may name a station
    is_qualified: bool = False  # it is something of the variable, such as its volatile part
    is_index: bool = False
    is_running_mean: bool = False

    @property
    def is_bare(self) -> bool:
        """Whether it names a variable and nothing else."""
        return bool(self.variable) and not (self.rest or self.is_qualified)


@lru_cache(maxsize=1 << 12)
def read_unit(text: str) -> str:
    """The usual name of a unit, or "". A remark in brackets, or a second spelling, is ignored."""
    for part in (BRACKETED.sub("", text), *BRACKETED.findall(text)):
        name = plain(part.replace("%", "percent")) or "degrees" * (part.strip() in ("°", "º"))
        opened = (unit for unit, starts in _UNIT_OPENINGS.items() if name.startswith(starts))
        if unit := _UNIT_NAMES.get(name) or next(opened, ""):
            return unit
    return ""


def find_units(text: str) -> list[str]:
    """The concentration units in a sentence."""
    found = (read_unit(span[0]) for span in _longest_spans(_normalised(text), _is_concentration))
    return list(dict.fromkeys(found))


def find_variables(text: str) -> list[str]:
    """The usual names of the variables in a sentence or in a file's name."""
    text = _normalised(text)
    found = (_VARIABLE_NAMES[plain(span[0])] for span in _variable_spans(text))
    return list(dict.fromkeys(found))


def read_label(label: str) -> tuple[str, str]:
    """The variable that a label names with nothing else, and the unit that it states, or ""."""
    found = parse_label(label)
    return found.variable if found.is_bare else "", found.unit


@lru_cache(maxsize=1 << 14)
def parse_label(label: str) -> Label:
    text = _normalised(label)
    asides, outside = BRACKETED.findall(text), BRACKETED.sub("", text).strip()
    unit = next(filter(None, map(read_unit, asides[::-1])), "")
    unit = unit or next((aside for aside in asides if re.fullmatch(r"pp\w+|\S+/\S+", aside)), "")
    kinds = bool(_INDEX.search(text)), bool(_RUNNING_MEAN.search(text))
    words = {plain(token) for token in _TOKEN.findall(text)}
    is_qualified = any(kinds) or not words.isdisjoint(_QUALIFIERS)

    spans = list(_variable_spans(outside))
    if not spans:  # it may be in brackets, or run into its unit as in `NO2ppb`
        inside = [name for name, _ in map(read_label, asides) if name in _POLLUTANTS]
        name = plain(outside)
        cuts = (c for c in range(2, min(len(name), 20)) if name[:c] in _VARIABLE_NAMES)
        if cut := next((c for c in cuts if name[c:] in _UNIT_NAMES and len(name) > 3), 0):
            inside, unit = [_VARIABLE_NAMES[name[:cut]]], _UNIT_NAMES[name[cut:]]
        unit = unit or "".join(find_units(outside)[:1])
        if inside and asides and re.search(r"\d", re.sub(r"\S+/\S+", "", outside)):
            # `S5 (O3)` is a sensor or a site, and not another name for ozone.
            return Label(inside[0], inside[0], unit, outside, is_qualified, *kinds)
        return Label("".join(inside[:1]), outside, unit, "", is_qualified, *kinds)

    names = [_VARIABLE_NAMES[plain(span[0])] for span in spans]
    # In `Denver CO PM2.5` and `Solar Park NO2`, the name that is least like a word wins.
    variable = max(names, key=lambda name: (name not in ("CO", "NO"), name in _POLLUTANTS))
    own = [span for span, name in zip(spans, names, strict=True) if name == variable]
    is_qualified |= len(POLLUTANT_NAMES.intersection(names) - {"CO", "NO"}) > 1
    left, right = outside[: own[0][1]], outside[own[-1][2] :]
    if variable == "PM10" and re.match(r"\W*2\W?5(?!\d)", right):  # PM10-2.5, the coarse part
        is_qualified = True
    for spelled, start, stop in _longest_spans(right, _is_unit):
        if variable in _WEATHER or _is_concentration(spelled):
            unit, right = unit or read_unit(spelled), right[:start] + right[stop:]
            break
    rest = " ".join(filter(None, map(_without_fillers, (left, right))))
    return Label(variable, own[0][0], unit, rest, is_qualified, *kinds)


def _normalised(text: str) -> str:
    return re.sub(r"</?su[bp]>", "", unicodedata.normalize("NFKC", text[:500]), flags=re.IGNORECASE)


def _is_unit(text: str) -> bool:
    """Whether it is a unit with nothing after it."""
    name = plain(text.replace("%", "percent"))
    return name in _UNIT_NAMES or (name.startswith(("microgram", "milligram")) and name.isalpha())


def _is_concentration(text: str) -> bool:
    unit = read_unit(text) if _is_unit(text) else ""
    return unit.endswith("g/m³") or "pp" in unit


def _variable_spans(text: str) -> Iterator[tuple[str, int, int]]:
    """`T` and `No` are variables alone, but are hardly so among other words."""
    for span in _longest_spans(text, lambda part: plain(part) in _VARIABLE_NAMES):
        spelled, others = span[0], (text[: span[1]] + text[span[2] :]).strip(_EDGES)
        is_word = plain(spelled) in ("no", "co", "dir", "ta") and not spelled.isupper()
        is_doubtful = len(spelled) == 1 or (is_word and not (text.islower() and " " not in text))
        if not (is_doubtful and _without_fillers(others) and not read_unit(others)):
            yield span


def _longest_spans(text: str, is_wanted: Callable[[str], object]) -> Iterator[tuple[str, int, int]]:
    """Runs of tokens that pass a test, from the left, each with its start and its stop."""
    tokens, first = list(_TOKEN.finditer(text)), 0
    while first < len(tokens):
        start, width = tokens[first].start(), 1
        for count in range(min(_LONGEST_NAME, len(tokens) - first), 0, -1):
            stop = tokens[first + count - 1].end()
            if is_wanted(text[start:stop]):
                yield text[start:stop], start, stop
                width = count
                break
        first += width


def _without_fillers(text: str) -> str:
    for _, start, stop in list(_longest_spans(text, lambda part: plain(part) in _FILLERS))[::-1]:
        if not text[stop:].strip(_EDGES):
            text = text[:start]
    return text.strip(_EDGES)

"""The formats that are read with no options. docs/formats.md lists them."""

from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.formats import Format

_MASS = {"": "µg/m³", "CO": "mg/m³"}
_EEA_CODES = {"1": "SO2", "5": "PM10", "7": "O3", "8": "NO2", "9": "NOX", "10": "CO", "38": "NO"}
_SPANISH_CODES = {"0?1": "SO2", "0?6": "CO", "0?7": "NO", "0?8": "NO2", "0?9": "PM2.5"}
_SPANISH_CODES |= {"10": "PM10", "12": "NOX", "14": "O3"}

FORMATS = (
    Format(
        "Hong Kong EPIC",
        has=("fsp|rsp", "date|日期", "hour|小時|小时"),
        units={"": "µg/m³", "CO": "10 µg/m³"},
        stamps_ends=True,
    ),
    Format(
        "Hong Kong AQHI history",
        has=("date|日期", "hour|小時|小时|時間|时间", "causewaybay|銅鑼灣|铜锣湾"),
        invalid_mark=r"\*",  # borrowed from another station
        words=(("10+", "11"),),
    ),
    Format(
        "US EPA AQS",
        has=("statecode", "countycode", "sitenum(ber)?", "samplemeasurement|arithmeticmean"),
        station=("statecode", "countycode", "sitenum(ber)?"),
        series="samplemeasurement|arithmeticmean",
        meanings={r"PM10 Total 0-10um STP": "PM10", r"Acceptable PM2\.5.*": "PM2.5"},
        day_first=False,
    ),
    Format(
        "AirNow-Tech",
        has=("site", "siteaqs", "param", "value"),
        station=("site",),
        meanings={r"PM2\.5-88\d+": "PM2.5", r"PM10-8\d+": "PM10", "RHUM": "humidity"},
        day_first=False,
    ),
    Format(
        "UK-AIR",
        has=("(end)?date", ".*(status|unit)"),
        has_cell=r"(\w\*? +)?[um]gm-3\b",
        day_first=True,
        is_utc=True,
        stamps_ends=True,
        invalid_flag=r"s\b.*",  # suspect. N is only "not verified"
    ),
    Format(
        "EEA",
        has=("samplingpoint", "pollutant", "start", "value"),
        station=("samplingpoint",),
        meanings=_EEA_CODES | {"6001": "PM2.5"},
    ),
    Format(
        "OpenAQ archive",
        has=("locationid", "sensorsid", "location", "datetime", "parameter", "value"),
        stamps_ends=True,
    ),
    Format(
        "China national hourly",
        has=("date", "hour", "type", r"\d{4}a|北京|东四"),
        variable="type",
        units=_MASS,
        stamps_ends=True,
    ),
    Format(
        "PurpleAir",
        has=(
            "timestamp|utcdatetime|createdat",
            r"pm(1|25|10)(atm|cf1|alt)[ab]?(ugm3)?|sensorindex",
        ),
        series=r"pm\d+(atm|cf1|alt)?[ab]?(ugm3)?|(current)?(temp|humidity|pressure).*",
        meanings={r"pm2[._]5_.*": "PM2.5", r"pm10[._]0_.*": "PM10", r"pm1[._]0_.*": "PM1"}
        | {f"{name}_[ab]": name for name in ("temperature", "humidity", "pressure")},
        units={"": "µg/m³", "temperature": "°F", "humidity": "%", "pressure": "hPa"},
    ),
    Format(
        "Sensor.Community",
        has=("sensorid", "sensortype", "lat", "timestamp"),
        series=r"(sds)?p[012]|.*(temperature|humidity|pressure)|noise.*",
        meanings={"(SDS_)?P0": "PM1", "(SDS_)?P1": "PM10", "(SDS_)?P2": "PM2.5"},
        units={"": "µg/m³", "temperature": "°C", "humidity": "%", "pressure": "Pa"},
        is_utc=True,
    ),
    Format(
        "Taiwan",
        has=("日期", "測站", "測項"),
        meanings={"WS_HR": "wind, hourly mean"},
        units={"": "ppb", "CO": "ppm", "PM2.5": "µg/m³", "PM10": "µg/m³"}
        | dict.fromkeys(("CO2", "CH4", "NMHC", "THC"), "ppm"),
        invalid_mark="[#*xA]",
        words=(("NR", "0"),),  # no rain
    ),
    Format(
        "Madrid",
        has=("estacion", "magnitud", "ano", "mes", "dia"),
        station=("municipio", "estacion"),
        meanings=_SPANISH_CODES,
        units=_MASS,
        invalid_flag="n",
    ),
    Format(
        "Barcelona",
        has=("estacio", "codicontaminant", "any", "mes", "dia"),
        variable="codicontaminant",
        meanings=_SPANISH_CODES,
        units=_MASS,
        invalid_flag="n",
    ),
    Format("Poland's GIOŚ", has=("kodstacji",), units=_MASS, stamps_ends=True),
)


def find_format(table: Table) -> Format:
    """The first that describes the table, or one that says nothing."""
    return next((one for one in FORMATS if one.describes(table)), Format())

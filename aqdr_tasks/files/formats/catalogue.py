"""The formats that are read with no options. docs/formats.md lists them."""

from aqdr_tasks.files.formats.description import Format
from aqdr_tasks.files.table import Table

_EEA_POLLUTANTS = {
    "1": "SO2",
    "5": "PM10",
    "7": "O3",
    "8": "NO2",
    "9": "NOX",
    "10": "CO",
    "38": "NO",
    "6001": "PM2.5",
}
_MADRID_MAGNITUDES = {
    "0?1": "SO2",
    "0?6": "CO (mg/m³)",
    "0?7": "NO",
    "0?8": "NO2",
    "0?9": "PM2.5",
    "10": "PM10",
    "12": "NOX",
    "14": "O3",
}

FORMATS = (
    Format(
        "Hong Kong EPIC",
        has=("fsp|rsp", "date|日期", "hour|小時|小时"),
        meanings={"CO": "CO (10 µg/m³)"},
        stamps_ends=True,
    ),
    Format(
        "Hong Kong AQHI history",
        has=("date|日期", "hour|小時|小时|時間|时间", "causewaybay|銅鑼灣|铜锣湾"),
        invalid_mark=r"\*",  # borrowed from another station
        words={"10+": "11"},
        summary_hour="daily max|.*最高.*",
    ),
    Format(
        "US EPA AQS",
        has=("statecode", "countycode", "sitenum(ber)?", "samplemeasurement"),
        station=("statecode", "countycode", "sitenum(ber)?"),
        instrument="poc",
        variable="parameter(name)?",
        value="samplemeasurement",
        meanings={
            r"PM10 (?:Total 0-10um STP|- LC)": "PM10",
            r"Acceptable PM2\.5.*": "PM2.5",
            r"Oxides of nitrogen.*": "NOX",
            "Outdoor Temperature": "temperature",
        },
        times=(("datelocal", "timelocal"), ("dategmt", "timegmt")),
        day_first=False,
        duration="sampleduration",
    ),
    Format(
        "AirNow-Tech",
        has=("site", "siteaqs", "param", "value"),
        station=("site",),
        instrument="poc",
        variable="param",
        value="value",
        meanings={r"PM2\.5-88\d+": "PM2.5", r"PM10-8\d+": "PM10", "RHUM": "humidity"},
        times=(("date.*lst", "time.*lst"), ("date.*utc", "time.*utc")),
        day_first=False,
        duration="duration",
    ),
    Format(
        "UK-AIR",
        has=("(end)?date", ".*status"),
        has_cell=r"(\w\*? +)?[um]gm-3\b.*",
        day_first=True,
        stamps_ends=True,
        invalid_flag=r"s\b.*",  # suspect. N is only "not verified"
    ),
    Format(
        "EEA",
        has=("samplingpoint", "pollutant", "start", "value"),
        station=("samplingpoint",),
        variable="pollutant",
        value="value",
        meanings=_EEA_POLLUTANTS,
        times=(("start",), ("end",)),
        duration="aggtype",
    ),
    Format(
        "OpenAQ archive",
        has=("locationid", "sensorsid", "location", "datetime", "parameter", "value"),
        station=("location",),
        instrument="sensorsid",
        stamps_ends=True,
    ),
    Format("China national hourly", has=("date", "hour", "type", r"\d{4}a|北京"), variable="type"),
    Format(
        "PurpleAir",
        has=(
            "timestamp|utcdatetime|createdat",
            r"pm25(atm|cf1|alt)?[ab]?(ugm3)?",
            "sensorindex|macaddress|entryid",
        ),
        station=("sensorindex|macaddress",),
        series=r"pm\d+(atm|cf1|alt)?[ab]?(ugm3)?|(current)?(temp|humidity|pressure).*",
        meanings={
            r"pm1[._]0(?:_(.*?))?(?:_ug/m3)?": "PM1 (µg/m³)",
            r"pm2[._]5(?:_(.*?))?(?:_ug/m3)?": "PM2.5 (µg/m³)",
            r"pm10[._]0(?:_(.*?))?(?:_ug/m3)?": "PM10 (µg/m³)",
            r"(?:current_temp|temperature)(?:_f|_([ab]))?": "temperature (°F)",
            r"(?:current_)?humidity(?:_%|_([ab]))?": "humidity (%)",
            r"pressure(?:_hpa|_([ab]))?": "pressure (hPa)",
        },
        times=(("timestamp|utcdatetime|createdat",),),
    ),
    Format(
        "Taiwan",
        has=("日期", "測站", "測項"),
        station=("測站",),
        variable="測項",
        meanings={
            **{gas: f"{gas} (ppb)" for gas in ("NO", "NO2", "NOX", "O3", "SO2")},
            "CO": "CO (ppm)",
            "AMB_TEMP": "temperature",
            "WS_HR": "wind, hourly mean",
        },
        invalid_mark="[#*xA]",
        words={"NR": "0"},  # no rain
    ),
    Format(
        "Madrid",
        has=("estacion", "magnitud", "ano|año", "mes", "dia"),
        station=("municipio", "estacion"),
        variable="magnitud",
        meanings=_MADRID_MAGNITUDES,
        times=(("ano|año", "mes", "dia", "hour"),),
        stamps_ends=True,
        invalid_flag="n",
    ),
)


def find_format(table: Table) -> Format:
    """The first that describes the table, or one that says nothing."""
    return next((one for one in FORMATS if one.describes(table)), Format())

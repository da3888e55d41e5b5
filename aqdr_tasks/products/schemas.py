"""The published tables' columns. The data dictionary in docs/data.md is generated from these."""

import pyarrow as pa

_TEXT, _NUMBER, _COUNT, _YES_NO = pa.string(), pa.float64(), pa.int32(), pa.bool_()
_MOMENT = pa.timestamp("us", "UTC")


def _field(name: str, kind: pa.DataType, description: str, *, nullable: bool = False) -> pa.Field:
    return pa.field(name, kind, nullable, {"description": description})


def _optional(name: str, kind: pa.DataType, description: str) -> pa.Field:
    return _field(name, kind, description, nullable=True)


_STATION = _field("station", _TEXT, "EPD's name, as in the live feed: `Central/Western`, `Sha Tin`")
_POLLUTANT = _field("pollutant", _TEXT, "`PM2.5`, `PM10`, `NO2`, `O3`, `SO2` or `CO`")
_HOUR = (
    _field("hour_start", _MOMENT, "Start of the averaging hour"),
    _field("hour_end", _MOMENT, "End of the averaging hour, which is what EPD stamps"),
    _field("date", pa.date32(), "Hong Kong day of `hour_start`"),
)
_SETTLED = _field("settled", _YES_NO, "Routine runs will no longer revise the row")

HOURLY = pa.schema(
    [
        _STATION,
        _POLLUTANT,
        *_HOUR,
        _optional("value", _NUMBER, "µg/m³: the accepted measurement, else the estimate"),
        _field("status", _TEXT, "`measured`, `imputed` or `missing`"),
        _optional("reported", _NUMBER, "EPD's number in µg/m³, kept even when rejected"),
        _optional("reason", _TEXT, "Why it is not measured and, if missing, why it was not filled"),
        _optional("flags", _TEXT, "The quality checks that fired, joined by commas"),
        _optional("lower", _NUMBER, "µg/m³: lower end of an estimate's 90% interval"),
        _optional("upper", _NUMBER, "µg/m³: upper end of an estimate's 90% interval"),
        _optional("method", _TEXT, "What made the estimate"),
        _optional(
            "gap_hours",
            _COUNT,
            "The gap's length, or at least 720 if over 30 days. Until settled, its length so far",
        ),
        _field(
            "validated", _YES_NO, "A measurement from EPD's validated archive, not from the feed"
        ),
        _SETTLED,
    ]
)

WEATHER_SUPPORT = {
    "temperature": "the temperature",
    "pressure": "the pressure",
    "humidity": "the humidity",
    "wind": "the wind's components and direction",
    "wind_speed": "its speed",
}
WEATHER = pa.schema(
    [
        _STATION,
        *_HOUR,
        _optional("temperature_c", _NUMBER, "Air temperature, °C"),
        _optional("pressure_hpa", _NUMBER, "Pressure at mean sea level, hPa"),
        _optional("humidity_pct", _NUMBER, "Relative humidity, percent"),
        _optional("wind_u_ms", _NUMBER, "Mean wind towards the east, m/s"),
        _optional("wind_v_ms", _NUMBER, "Mean wind towards the north, m/s"),
        _optional(
            "wind_speed_ms",
            _NUMBER,
            "Mean wind speed, m/s; the mean vector's length where only that is known",
        ),
        _optional(
            "wind_direction_deg",
            _NUMBER,
            "Where the mean wind comes from, in degrees clockwise from north; null when calm",
        ),
        *(
            field
            for name, what in WEATHER_SUPPORT.items()
            for field in (
                _optional(f"{name}_stations", _COUNT, f"HKO stations behind {what}"),
                _optional(f"{name}_nearest_km", _NUMBER, "The distance to the nearest of them"),
            )
        ),
    ]
)

DAILY = pa.schema(
    [
        _STATION,
        _POLLUTANT,
        _field("date", pa.date32(), "Hong Kong day"),
        _optional("mean_measured", _NUMBER, "µg/m³: mean of the measured hours alone"),
        _optional(
            "mean_filled", _NUMBER, "µg/m³: mean with gaps, and stuck or dead runs, estimated"
        ),
        _optional("max_8h_measured", _NUMBER, "µg/m³, O3 only: highest 8-hour mean, measured"),
        _optional("max_8h_filled", _NUMBER, "µg/m³, O3 only: highest 8-hour mean, with estimates"),
        _field("hours_measured", _COUNT, "Measured hours, of the day's 24"),
        _field("hours_imputed", _COUNT, "Estimated hours, of the day's 24"),
        _field("capture", _NUMBER, "`hours_measured` divided by 24"),
        _field("validated", _YES_NO, "The day has measurements, and all are validated"),
        _SETTLED,
        _optional("mean_lower", _NUMBER, "µg/m³: lower end of the 90% interval of `mean_filled`"),
        _optional("mean_upper", _NUMBER, "µg/m³: its upper end"),
        _optional("max_8h_lower", _NUMBER, "µg/m³: lower end of that of `max_8h_filled`"),
        _optional("max_8h_upper", _NUMBER, "µg/m³: its upper end"),
        _optional("hours_doubtful", _COUNT, "Measured hours that are, or may be, faults"),
    ]
)

AQHI = pa.schema(
    [
        _STATION,
        *_HOUR,
        _optional("aqhi", _COUNT, 'The recomputed index, 1 to 11, where 11 is "10+"'),
        _optional("category", _TEXT, "`Low`, `Moderate`, `High`, `Very High` or `Serious`"),
        _field("uses_estimates", _YES_NO, "An estimate went into the index"),
        _optional("added_risk_pct", _NUMBER, "The summed added health risk behind it, percent"),
        _optional("reason", _TEXT, "Why there is no index, such as `lacks PM10,SO2`"),
        _SETTLED,
    ]
)

STATIONS = pa.schema(
    [
        _STATION,
        _field("name_zh", _TEXT, "Its name in traditional Chinese"),
        _field("type", _TEXT, "`general` or `roadside`"),
        _field("lat", _NUMBER, "Latitude, WGS84"),
        _field("lon", _NUMBER, "Longitude, WGS84"),
        _field("pollutants", _TEXT, "Those that it measures, joined by commas"),
        _optional("opened", pa.date32(), "Its first day, for the stations opened since 2016"),
    ]
)

SCHEMAS = {"hourly": HOURLY, "weather": WEATHER, "daily": DAILY, "aqhi": AQHI, "stations": STATIONS}

"""Published rows as pandas frames: long as they are stored, or wide in openair's shape."""

import pandas as pd
import pyarrow as pa

from aqdr_tasks.hongkong.stations import POLLUTANTS

ZONE = "Asia/Hong_Kong"
OPENAIR_WEATHER = {
    "wind_speed_ms": "ws",
    "wind_direction_deg": "wd",
    "temperature_c": "air_temp",
    "humidity_pct": "rh",
    "pressure_hpa": "pressure",
}

_KEYS = ["date", "site"]
_DAILY_ESTIMATES = [
    "mean_filled",
    "max_8h_filled",
    "hours_imputed",
    "mean_lower",
    "mean_upper",
    "max_8h_lower",
    "max_8h_upper",
]


def to_frame(rows: pa.Table) -> pd.DataFrame:
    """Each series in one piece, with its times in Hong Kong's zone."""
    keys = [name for name in ("station", "pollutant") if name in rows.column_names]
    rows = rows.sort_by([(name, "ascending") for name in keys])  # stable, so time keeps its order
    frame = rows.to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)
    times = frame.select_dtypes("datetimetz")
    return frame.assign(**{name: column.dt.tz_convert(ZONE) for name, column in times.items()})


def long_frame(table: str, frame: pd.DataFrame, measured_only: bool) -> pd.DataFrame:
    if not measured_only or table == "weather":
        return frame
    if table == "daily":
        return frame.drop(columns=_DAILY_ESTIMATES)
    return frame[_is_measured(table, frame)].reset_index(drop=True)


def wide_frame(table: str, frame: pd.DataFrame, measured_only: bool) -> pd.DataFrame:
    """A row per `date` and `site`. `measured_only` blanks the estimates, and keeps their rows."""
    if table == "daily":
        frame = long_frame(table, frame, measured_only).rename(columns={"station": "site"})
        return _by_pollutant(frame, frame.columns.drop([*_KEYS, "pollutant", "capture"]))

    frame = frame.drop(columns=["date", "hour_end"])
    frame = frame.rename(columns={"hour_start": "date", "station": "site"})
    if table == "weather":
        return frame.rename(columns=OPENAIR_WEATHER)[[*_KEYS, *OPENAIR_WEATHER.values()]]
    values = ["value"] if table == "hourly" else ["aqhi", "category"]
    marks = ["status"] if table == "hourly" else ["uses_estimates"]
    if measured_only:
        frame[values] = frame[values].where(_is_measured(table, frame), axis=0)
        marks = []
    if table == "hourly":
        return _by_pollutant(frame, pd.Index([*values, *marks, "validated"]))
    return frame[[*_KEYS, *values, *marks]]


def with_weather(hourly: pd.DataFrame, weather: pd.DataFrame) -> pd.DataFrame:
    """Join two wide frames, with all the numbers ahead of their marks."""
    joined = hourly.merge(weather, on=_KEYS, how="left")
    is_mark = joined.columns.str.endswith(("_status", "_validated"))
    return joined[[*joined.columns[~is_mark], *joined.columns[is_mark]]]


def _is_measured(table: str, frame: pd.DataFrame) -> pd.Series:
    if table == "hourly":
        return frame["status"] == "measured"
    return frame["aqhi"].notna() & ~frame["uses_estimates"]


def _by_pollutant(frame: pd.DataFrame, columns: pd.Index) -> pd.DataFrame:
    rows = frame.groupby(["site", "date"])
    wide = rows.size().index.to_frame(index=False)[_KEYS]
    # "boolean" can be empty, as it must be where a station lacks the monitor.
    cells = frame[columns].astype(dict.fromkeys(frame[columns].select_dtypes(bool), "boolean"))
    cells = cells.set_axis(rows.ngroup())
    for pollutant in POLLUTANTS:
        part = cells[(frame["pollutant"] == pollutant).to_numpy()]
        for name in columns if len(part) else ():
            if pollutant == "O3" or not name.startswith("max_8h"):
                wide[f"{pollutant.lower()}_{name}".removesuffix("_value")] = part[name]
    return wide

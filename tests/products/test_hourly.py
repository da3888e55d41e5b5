from datetime import date

import numpy as np
import pandas as pd
import pytest

from aqdr_tasks.core.filled import Unfilled
from aqdr_tasks.core.flags import Flag
from aqdr_tasks.hongkong.alignment import StationWeather
from aqdr_tasks.products.cells import Cause
from aqdr_tasks.products.schemas import SCHEMAS
from aqdr_tasks.products.station_weather import weather_table
from tests.products.samples import tables_of

NAN = np.nan


def first_day(*values, before=0):
    return [before] * 24 + list(values)


def cells(rows, *columns):
    chosen = rows[list(columns)].astype(object)
    return [tuple(row) for row in chosen.where(chosen.notna(), None).to_numpy()]


def test_each_kind_of_row_says_what_it_is_and_why():
    rows = tables_of(
        {"NO2": first_day(0, NAN, NAN, NAN, NAN, NAN)},
        {"NO2": first_day(NAN, 7, 8, 9, NAN, NAN, before=NAN)},
        reported=first_day(0, NAN, 5000, NAN, NAN, -50),
        causes=first_day(0, 0, Cause.REJECTED, Cause.VALIDATED_BLANK, 0, Cause.REJECTED),
        unfilled=first_day(0, 0, 0, 0, Unfilled.NETWORK_SILENT, Unfilled.NO_RECENT_MEASUREMENT),
        gap_hours=first_day(0, 5, 5, 5, 5, 5),
    )["hourly"]
    assert cells(rows, "status", "value", "reported", "reason") == [
        ("measured", 0, 0, None),
        ("imputed", 7, None, "not_reported"),
        ("imputed", 8, 5000, "rejected"),
        ("imputed", 9, None, "validated_blank"),
        ("missing", None, None, "not_reported; network_silent"),
        ("missing", None, -50, "rejected; no_recent_measurement"),
    ]
    assert cells(rows.iloc[[0, 1, 4]], "lower", "upper", "method", "gap_hours") == [
        (None, None, None, None),
        (6, 9, "linear", 5),
        (None, None, None, 5),
    ]


def test_an_estimate_never_displaces_a_measurement():
    rows = tables_of({"NO2": first_day(40)}, {"NO2": first_day(99)})["hourly"]
    assert cells(rows, "status", "value", "lower", "method") == [("measured", 40, None, None)]


def test_flags_are_named():
    flags = first_day(0, Flag.SPIKE, Flag.FLATLINE | Flag.PM25_ABOVE_PM10)
    rows = tables_of({"PM10": first_day(1, 2, 3)}, flags=flags)["hourly"]
    assert cells(rows, "flags") == [(None,), ("spike",), ("flatline,pm25_above_pm10",)]


def test_only_the_month_s_hours_in_operation_are_published():
    rows = tables_of({"NO2": np.arange(48.0)})["hourly"]
    assert set(cells(rows, "station", "pollutant", "date")) == {
        ("Central", "NO2", date(2024, 3, 1))
    }
    assert rows.value.tolist() == list(range(24, 48))
    assert rows.hour_start[0] == pd.Timestamp("2024-02-29T16:00Z")
    assert rows.hour_end[23] == pd.Timestamp("2024-03-01T16:00Z")


@pytest.mark.parametrize("hours", [0, 1, 24])
def test_empty_tables_keep_their_columns(hours):
    for name, rows in tables_of({"O3": np.ones(hours)}).items():
        assert rows.empty
        assert list(rows) == SCHEMAS[name].names


def test_wind_is_named_by_where_it_comes_from():
    values = np.full((7, 18, 6), NAN)
    winds = [(0, -2, 2), (-2, 0, 2), (0, 2, 2), (3, 3, 5), (0, 0, 1), (3, -4, NAN)]
    values[:6, 1, 3:] = winds
    sites, nearest = np.isfinite(values) * np.arange(1, 7), values * 0 + np.arange(6)
    table = weather_table(np.datetime64("2024-03"), StationWeather(values, sites, nearest))
    assert table.schema == SCHEMAS["weather"]
    rows = table.to_pandas()
    assert rows.station.tolist() == ["Southern"] * 6
    directions = [0, 90, 180, 225, NAN, 323.130102]
    assert rows.wind_direction_deg.tolist() == pytest.approx(directions, nan_ok=True)
    assert rows.wind_speed_ms.tolist() == [2, 2, 2, 5, 1, 5]
    assert table["temperature_c"].null_count == 6

"""Records that must not get a sure verdict, or a narrow interval. All are simulated."""

import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from tests.statistics.samples import network

NO2 = "A NO2 (µg/m³)"


@pytest.fixture
def year():
    return network(365, "2025-01-01").filter(like="NO2")


def first_row(frame, limit, **options):
    found = aqdr_tasks.summary(frame, limits=limit, method="linear", **options)
    return found.query("limit.notna()").iloc[0]


@pytest.mark.parametrize("stations", [1, 4])
@pytest.mark.parametrize(
    ("days", "level", "noise"), [(60, 0, 0), (80, 12.3, 0.05), (60, 3, 0.7), (270, -4, 1)]
)
def test_months_of_stillness_from_the_first_hour_pass_nothing(year, stations, days, level, noise):
    truth = year[NO2].mean()
    readings = np.random.default_rng(0).normal(level, noise, 24 * days).round(1)
    year.iloc[: 24 * days, 0] = readings
    row = first_row(year.iloc[:, :stations], f"NO2:year:{0.9 * truth}")
    assert row.doubtful_hours >= 23 * days
    assert not row.chance_exceeded <= 0.05


def test_a_year_of_zeros_has_no_verdict(year):
    row = first_row(year[[NO2]] * 0, "NO2:year:40")
    assert (row.measured, np.isnan(row.chance_exceeded)) == (0, True)
    assert "average zero or less" in row.note


@pytest.mark.parametrize("part", ["day", "week"])
def test_times_that_are_never_measured_withhold_the_verdict(year, part):
    times = year.index
    is_hidden = (times.hour >= 8) & (times.hour < 20) if part == "day" else times.day_of_week < 5
    year.loc[is_hidden, NO2] = np.nan
    row = first_row(year, "NO2:year:40")
    assert np.isnan([row.filled, row.chance_exceeded]).all()
    assert f"part of every {part} is unmeasured" in row.note


def test_daily_means_that_are_given_each_hour_are_not_stuck(year):
    daily = year[[NO2]].resample("D").transform("mean").round()
    found = aqdr_tasks.summary(daily, limits=["NO2:year:40", "NO2:1h:200"], method="linear")
    mean, hours = found.itertuples()
    assert (mean.doubtful_hours, mean.filled) == (0, pytest.approx(daily[NO2].mean()))
    assert (np.isnan(hours.chance_exceeded), hours.note) == (True, "needs hourly data")


@pytest.mark.parametrize(("level", "chance"), [("0.070", 1), ("0.07", 0)])
def test_a_limit_is_rounded_to_the_decimals_that_it_is_written_with(year, tmp_path, level, chance):
    limit = f'{{ pollutant = "NO2", period = "year", level = {level}, unit = "ppm" }}'
    (tmp_path / "own.toml").write_text(f"rounded = true\nlimits = [{limit}]")
    frame = (0.073 * year[NO2] / year[NO2].mean()).to_frame("NO2 (ppm)")
    row = first_row(frame, (), standard=tmp_path / "own.toml")
    assert row.chance_exceeded == chance
    assert ("once it is rounded" in str(row.note)) == (chance == 0)


def test_stations_share_the_unknown_weather_of_a_frozen_network(year):
    def width(frame):
        frame = frame.copy()
        frame.loc["2025-03-01":"2025-03-09"] = frame.loc["2025-02-28 23:00"].to_numpy()
        days = aqdr_tasks.exposure(frame, method="linear", start="2025-03-03", end="2025-03-07")
        return ((days.upper - days.lower) / days.value).mean()

    assert width(year) > 0.75 * width(year[[NO2]])


def test_a_station_that_was_seen_for_one_month_widens_the_interval(year):
    def width(kept):
        frame = year.copy()
        frame.iloc[24 * kept :, 3] = np.nan
        days = aqdr_tasks.exposure(frame, method="linear", start="2025-12-01")
        return (days.upper - days.lower).mean()

    assert width(30) > 1.1 * width(300)


def test_a_table_that_names_no_variable_says_so(year):
    found = aqdr_tasks.summary(pd.DataFrame({"Elm": year[NO2]}), method="linear")
    assert "--variable" in found.note[0]

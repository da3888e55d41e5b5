"""Real downloads, and files in their shape. The figures were worked out independently."""

import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.core.errors import InputError

TWO_SERIES = """header_rows_sites.csv header_rows_logger.dat header_rows_labelled.csv
footer_statistics.csv footer_note.csv stacked_blocks.csv time_by_content_hora.csv
time_by_content_korean.csv time_in_quotes.csv bilingual_headings.csv"""
# Series, measurements, their sum, and the first one's variable and unit
READ = {f"../cases/reading/{name}": (2, 143, 3035.3) for name in TWO_SERIES.split()} | {
    "../cases/reading/renamed_station.csv": (1, 238, 9763.2),
    "../cases/reading/flag_by_content.csv": (1, 92, 1835.6),
    "../cases/reading/flag_by_content_french.csv": (1, 71, 2102.2),
    "../cases/reading/pollutant_by_content.csv": (1, 94, 5835.8, "PM10"),
    "../cases/reading/time_by_content_yymmdd.csv": (1, 71, 2102.2),
    "../cases/reading/keys_by_content_french.csv": (3, 215, 3968.4),
    "../cases/reading/advice_two_keys.csv": (8, 1597),
    "../cases/reading/too_many_series.csv": (1206, 9648),
    "../cases/reading/ids": (3,),
    "../cases/reading/months": (2,),
    "../cases/reading/site_folders.zip": (2,),
    "agency_files/airnowtech.csv": (5, 3848),
    "agency_files/aqs_api.csv": (1, 1234),
    "agency_files/madrid.csv": (151, 3164),
    "agency_files/ukair3.csv": (9, 2348),
    "agency_files/purpleair.csv": (4, 1596),
    "agency_files/ontario_no2.csv": (1, 5971, 52594.4, "NO2", "ppb"),
    "agency_files/gios_2015.csv": (42, 38481, 1183844.0, "PM2.5"),
    "agency_files/china_cities.csv": (2250, 53058, 1270214.5),
    "agency_files/toa5.dat": (19, 25669),
}


def source(real_data, name):
    path = real_data / name
    return sorted(path.iterdir()) if path.is_dir() else path


def figures(series):
    total = round((series["mean"] * series["measurements"]).sum(), 1)
    return len(series), series["measurements"].sum(), total, *series.loc[0, ["variable", "unit"]]


@pytest.mark.parametrize("name", READ)
def test_it_is_read_and_so_is_its_saved_description(real_data, name):
    found = aqdr_tasks.inspect(source(real_data, name))
    assert figures(found.series)[: len(READ[name])] == READ[name]
    found.save("network.toml")
    again = aqdr_tasks.inspect(source(real_data, name), network="network.toml")
    pd.testing.assert_frame_equal(
        *(one.series.drop(columns="unit_source") for one in (found, again))
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("step_monthly.csv", "a month"),
        ("step_uneven_periods.csv", "3 days to 7 days"),
        ("step_daily_then_hourly.csv", "1 hour to 1 day"),
        ("step_irregular_times.csv", "no regular step"),
        ("mixed_steps", "1 day apart"),
        ("unit_by_file", "one unit"),
        ("two_sites", "--files"),
    ],
)
def test_it_is_refused(real_data, name, message):
    with pytest.raises(InputError, match=message):
        aqdr_tasks.inspect(source(real_data, f"../cases/reading/{name}"))

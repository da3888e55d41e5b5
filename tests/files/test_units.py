"""Where a unit is stated, and whose word counts."""

import pytest

import aqdr_tasks
from aqdr_tasks.core.errors import InputError
from tests.files.agency_samples import HOURS, NO2, lines
from tests.files.support import accepted, read, save, series_of, table


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("time,O3 (ppb)", "{}"),
        ("time,o3_ppb", "{}"),
        ("Ozone in parts per billion\ntime,value", "{}"),
        ("Unit: ppb\ntime,O3", "{}"),
        ("time,O3\n,ppb", "{}"),
        ("TS,O3\nTS,ppb\n,Avg", "{}"),
        ("time,O3,O3 unit", "{},ppb"),
        ("time,O3,k", "{},PPB"),
        ("time,gas,value,units_of_measure,units_of_measure_code", "Ozone,{},Parts per billion,8"),
    ],
)
def test_a_unit_is_found_wherever_it_is_stated(header, cells):
    path = table(header, lambda t, v: f"{t},{cells.format(v)}")
    assert series_of(path) == [("", "O3", "ppb")]
    assert series_of(aqdr_tasks.fill(path, "linear")) == [("", "O3", "ppb")]


def test_a_title_s_unit_for_all_is_not_that_of_co_or_of_the_weather():
    path = table("All in µg/m3\ntime,NO2,CO,temp", lambda t, v: f"{t},{v},{v / 50},{v}")
    assert [unit for *_, unit in series_of(path)] == ["µg/m³", None, None]


def test_a_person_s_unit_overrules_only_when_it_names_the_variable():
    path = table("time,NO2 (ug/m3),O3", lambda t, v: f"{t},{v},{v}")
    assert [unit for *_, unit in series_of(path, unit="ppb")] == ["µg/m³", "ppb"]
    assert [unit for *_, unit in series_of(path, unit={"no2": "ppb"})] == ["ppb", None]
    assert series_of(aqdr_tasks.fill(path, unit="NO2=ppb"))[0] == ("", "NO2", "ppb")
    for unit, message in (("SO2=ppb", "no SO2"), ("NO2=m/s", "not a known unit"), ("x", "known")):
        with pytest.raises(InputError, match=message):
            read(path, unit=unit)


def test_files_of_one_series_in_two_units_are_refused():
    paths = [
        table(
            f"time,NO2\n,{unit}", lambda t, v, y=year: f"{t.replace(year=y)},{v}", f"a_{year}.csv"
        )
        for year, unit in ((2022, "ppb"), (2023, "ug/m3"))
    ]
    with pytest.raises(InputError, match=r"a_2023.csv, line 3: .*'µg/m³', but in 'ppb'"):
        read(paths)


def test_a_unit_may_follow_each_number():
    path = table("time,O3", lambda t, v: f"{t},{v} ppb")
    assert series_of(path) == [("", "O3", "ppb")]
    assert accepted(read(path)).iloc[:, 0].tolist() == NO2
    with pytest.raises(InputError, match="'20 ppm' in O3"):
        read(table("time,O3", lambda t, v: f"{t},{v} {'ppb' if t > HOURS[0] else 'ppm'}"))


def test_a_western_file_is_not_taken_for_chinese():
    header = "Station: Lausanne-César\ntime,O3 [µg/m³],NO2 [µg/m³],PM10 [µg/m³],T [°C]"
    path = save("in.csv", lines(header, lambda t, v, _: f"{t},{v},{v},{v},{v}"), "cp1252")
    assert series_of(path)[0] == ("Lausanne-César", "O3", "µg/m³")

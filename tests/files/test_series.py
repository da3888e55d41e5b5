"""Which station and variable each of a table's series is."""

import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.core.errors import InputError
from tests.files.agency_samples import HOURS, NO2
from tests.files.support import read, save, series_of, table


def test_a_renamed_station_is_one_series_under_its_last_name():
    path = table(
        "time,site_id,site,NO2", lambda t, v: f"{t},7,{'Old' if t < HOURS[30] else 'New'},{v}"
    )
    assert series_of(path) == [("New", "NO2", None)]


def test_two_stations_of_one_name_stay_apart():
    path = table("time,site_id,site,NO2", lambda t, v: f"{t},1,Park,{v}\n{t},2,Park,{v + 1}")
    assert [station for station, *_ in series_of(path)] == ["Park (1)", "Park (2)"]


@pytest.mark.parametrize(
    ("header", "labels", "expected"),
    [
        ("gas", ("NO2", "O3"), [("", "NO2"), ("", "O3")]),
        ("box", ("A", "B"), [("A", ""), ("B", "")]),
        ("site,poc", ("A,1", "A,2"), [("A #1", ""), ("A #2", "")]),
    ],
)
def test_the_keys_are_the_columns_that_tell_rows_apart(header, labels, expected):
    path = table(
        f"time,{header},value", lambda t, v: f"{t},{labels[0]},{v}\n{t},{labels[1]},{v + 1}"
    )
    assert list(read(path).panel.series) == expected


def test_a_key_of_unknown_meaning_is_asked_about_and_the_advice_works(aqdr):
    path = table("time,site,mast,NO2", lambda t, v: f"{t},A,1,{v}\n{t},A,2,{v + 1}")
    advice = "--station-column site --station-column mast"
    assert advice in aqdr("inspect", path).err
    assert "A-2" in aqdr("inspect", path, *advice.split()).out


def test_a_time_is_never_a_key():
    path = table("date,slot,NO2", lambda t, v: f"{t:%F},from {t:%H:%M},{v}")
    with pytest.raises(InputError, match=r"slot .* seems to hold times"):
        read(path)


def test_one_site_s_variables_are_not_stations():
    header = "time,benzene,Noise (dB),Volatile PM10,pm10,Panel_Temp"
    facts = read(table(header, lambda t, v: f"{t},{v},{v},{v},{v},{v}")).records.facts
    assert {one.station for one in facts} == {""}
    assert [one.variable.value for one in facts] == ["benzene", "noise", "", "PM10", ""]


def test_an_unknown_variable_goes_with_the_station_that_its_heading_names():
    path = table("time,Elm NO2,Elm soot,Oak NO2", lambda t, v: f"{t},{v},{v},{v}")
    assert read(path).panel.series == (("Elm", "NO2"), ("Elm", "soot"), ("Oak", "NO2"))


def test_a_person_names_a_variable():
    path = table("time,Elm,Oak", lambda t, v: f"{t},{v},{v + 1}")
    assert series_of(path, variable="no2") == [("Elm", "NO2", None), ("Oak", "NO2", None)]
    assert series_of(path, variable=["Elm=O3", "Oak=soot"]) == [
        ("", "O3", None),
        ("", "soot", None),
    ]


def test_what_an_agency_derives_is_no_series_and_passes_through():
    path = table("time,PM2.5,AQI,NowCast Conc.,PM2.5_24h", lambda t, v: f"{t},{v},{v},{v},{v}")
    assert series_of(path) == [("", "PM2.5", None)]
    assert len(series_of(path, columns=["PM2.5", "AQI"])) == 2
    path = table("time,type,Elm", lambda t, v: f"{t},O3,{v}\n{t},O3_8h,{v + 1}")
    result = aqdr_tasks.fill(path, "linear").query("type == 'O3_8h'")
    assert result["Elm"].tolist() == [value + 1 for value in NO2]
    assert result["Elm_status"].isna().all()


def test_files_are_stations_by_their_names_less_dates_and_variables():
    names = ["north_NO2_2024.csv", "north_O3_2024.csv", "south/NO2.csv"]
    paths = [table("time,value", lambda t, v: f"{t},{v}", name) for name in names]
    assert [one[:2] for one in series_of(paths[:2])] == [("", "NO2"), ("", "O3")]
    paths = [table("time,NO2", lambda t, v: f"{t},{v}", f"{site}/2024.csv") for site in "ab"]
    assert [station for station, *_ in series_of(paths)] == ["a", "b"]


def test_files_that_follow_one_another_under_two_names_are_asked_about():
    later = pd.Timedelta(hours=len(HOURS))
    paths = [
        table("time,NO2", lambda t, v: f"{t},{v}", "road.csv"),
        table("time,NO2", lambda t, v: f"{t + later},{v}", "farm.csv"),
    ]
    with pytest.raises(InputError, match=r"--files stations .* --files parts"):
        read(paths)
    assert read(paths, files="stations").panel.values.shape == (144, 2)
    assert read(paths, files="parts").panel.values.shape == (144, 1)


def test_a_sheet_saved_with_numbered_lines_and_columns_is_the_sheet():
    rows = [["Kod stacji", "A", "B"], ["Wskaźnik", "NO2", "NO2"]]
    rows += [[time, value, value + 1] for time, value in zip(HOURS, NO2, strict=True)]
    path = save("in.csv", pd.DataFrame(rows).to_csv())
    assert series_of(path) == [("A", "NO2", "µg/m³"), ("B", "NO2", "µg/m³")]


def test_a_calendar_s_word_over_other_numbers_is_a_series():
    path = table("time,MON,HR,day", lambda t, v: f"{t},{v},{v + 40},{t.day}")
    assert [column.name for column in read(path).records.columns] == ["MON", "HR"]


def test_degrees_round_the_compass_are_a_direction_by_any_name():
    path = table("time,viento (grados),calor (grados)", lambda t, v: f"{t},{v * 9},{v}")
    assert [one.variable.value for one in read(path).records.facts] == ["wind_direction", ""]


def test_a_heading_may_describe_its_pollutant_or_only_mention_it():
    header = "time,Ozone (O₃) One hour average in µg/m³,PM10 Daily average (floating),S3 (NO2)"
    facts = read(table(header, lambda t, v: f"{t},{v},{v},{v}")).records.facts
    assert [(one.label, one.variable.value) for one in facts] == [("O3", "O3"), ("S3 (NO2)", "")]


def test_a_label_that_is_not_there_cannot_be_renamed():
    with pytest.raises(InputError, match=r"no label 'Ozon' to rename. It has NO2"):
        read(table("time,NO2", lambda t, v: f"{t},{v}"), variable="Ozon=O3")


def test_a_title_s_station_ends_where_its_next_field_starts():
    path = table("Station: Elm Park  Periodically: 2023  Type: AVG\ntime,NO2", "{},{}".format)
    assert series_of(path) == [("Elm Park", "NO2", None)]


@pytest.mark.parametrize(
    ("names", "header", "expected"),
    [
        (["2023CO", "2023PMCO"], "A,B", {("A", "CO"), ("B", "CO"), ("A", "PMCO"), ("B", "PMCO")}),
        (["Elm_NO2", "Elm_BEN", "Oak_BEN", "Oak_NO2"], "value", {("Elm", "BEN"), ("Oak", "NO2")}),
        (["TOL", "XYL"], "A,B,C,D,E,F,G,H", {("A", "TOL"), ("H", "XYL")}),
        (["2023CO"], "A,B", {("A", "CO")}),
    ],
)
def test_a_file_may_be_named_for_a_variable_that_is_not_known(names, header, expected):
    cells = "{0}" + ",{1}" * (header.count(",") + 1)
    paths = [table(f"time,{header}", cells.format, f"{name}.csv") for name in names]
    assert expected <= set(read(paths).panel.series)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("time,state,O3", "{0},CO,{1}"),
        ("time,pollutant,O3", "{0},PM10,{1}"),
        ("Ozone\ntime,state,value", "{0},CO,{1}"),
        ("Ozone\ntime,value,holiday", "{0},{1},no"),
    ],
)
def test_a_word_that_spells_a_pollutant_is_not_the_variable(header, cells):
    assert series_of(table(header, cells.format)) == [("", "O3", None)]


def test_a_fill_keeps_the_variables_that_a_person_named():
    path = table("time,ID_PARAM,value", lambda t, v: f"{t},8,{v}\n{t},7,{v + 1}")
    result = aqdr_tasks.fill(path, variable_column="ID_PARAM", variable={"8": "NO2", "7": "O3"})
    assert series_of(result) == [("", "NO2", None), ("", "O3", None)]


@pytest.mark.parametrize(
    ("header", "cells", "message"),
    [
        ("time,param,ConcRT,ConcHr", "{0},PM10,{1},{1}", "ConcRT and ConcHr. Choose with"),
        ("time,SO2", "{0},< {1}", "half that limit"),
    ],
)
def test_what_needs_a_person_s_choice_is_refused(header, cells, message):
    with pytest.raises(InputError, match=message):
        read(table(header, cells.format))

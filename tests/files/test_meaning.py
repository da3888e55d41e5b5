"""What a table's series, units, flags and periods are taken to be."""

import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.core.errors import InputError
from tests.files.agency_samples import HOURS, NO2, lines
from tests.files.support import accepted, read, save


def series_of(source, **hints):
    """Each one's station, variable and unit."""
    facts = read(source, **hints).records.facts
    return [(one.station, one.label, one.unit and one.unit.value) for one in facts]


def table(header, row, name="in.csv"):
    return save(name, lines(header, lambda time, value, _: row(time, value)))


def first_start(source, **hints):
    return pd.Timestamp(read(source, **hints).local_times[0, 0])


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


@pytest.mark.parametrize(
    ("title", "heading", "good", "bad"),
    [
        ("", "kontroll", "Valid", "Invalid"),
        ("", "x", "V", "N"),
        ("", "validité", "1", "0"),
        ("G = Good  K = Calibration\n", "Status", "G", "K"),
    ],
)
def test_a_column_of_flags_is_known_by_its_values(title, heading, good, bad):
    path = table(
        f"{title}time,NO2,{heading}", lambda t, v: f"{t},{v},{bad if t == HOURS[5] else good}"
    )
    values = accepted(read(path))
    assert (values.shape[1], np.flatnonzero(values.isna()).tolist()) == (1, [5])


@pytest.mark.parametrize("words", [("No data", "No data"), ("Down", "Calib"), ("", "NoData")])
def test_a_dead_station_s_words_are_no_flags_for_the_others(words):
    network = read(table("time,Elm,Oak", lambda t, v: f"{t},{v},{words[t.hour % 2]}"))
    assert accepted(network).count().tolist() == [72, 0]


def test_a_legend_can_say_that_n_is_valid():
    header = "V = Verified  N = Not Verified\ntime,NO2,Status"
    path = table(header, lambda t, v: f"{t},{v},{'V' if t.hour else 'N'}")
    for source in (path, aqdr_tasks.fill(path)):
        assert accepted(read(source)).iloc[:, 0].tolist() == NO2


def test_a_code_that_the_title_names_is_set_aside():
    header = "999 marks invalid data\ntime,CO"
    path = table(header, lambda t, v: f"{t},{999 if t == HOURS[5] else 40 * v + 1}")
    assert np.flatnonzero(accepted(read(path)).isna()).tolist() == [5]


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


@pytest.mark.parametrize(
    ("header", "hints", "hours"),
    [
        ("time,NO2", {}, 0),
        ("Hour Ending,NO2", {}, -1),
        ("All data hour ending\ntime,NO2", {}, -1),
        ("time,NO2", {"period": "end"}, -1),
        ("Hour Ending,NO2", {"period": "start"}, 0),
    ],
)
def test_a_time_starts_or_ends_its_period_in_a_fill_too(header, hints, hours):
    path, expected = table(header, lambda t, v: f"{t},{v}"), HOURS[0] + pd.Timedelta(hours=hours)
    assert first_start(path, **hints) == expected
    assert first_start(aqdr_tasks.fill(path, "linear", **hints)) == expected


def test_each_file_keeps_its_own_way_of_counting_hours():
    paths = [
        table("date,hour,NO2", lambda t, v, n=first: f"{t:%F},{t.hour + n},{v}", f"{name}.csv")
        for name, first in (("a", 0), ("b", 1))
    ]
    assert accepted(read(paths)).to_numpy().T.tolist() == [NO2, NO2]
    assert first_start(paths) == HOURS[0]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("time,NO2", "{0:%FT%RZ},{1}"),
        ("time (UTC),NO2", "{0},{1}"),
        ("Vuosi,Kk,Pv,Klo,Vyöhyke,NO2", "{0.year},{0.month},{0.day},{0:%R},UTC,{1}"),
        ("Data,Hora UTC,NO2", "{0:%Y/%m/%d},{0:%H%M} UTC,{1}"),
    ],
)
def test_a_zone_sets_the_day_of_times_in_utc_in_its_standard_time(header, cells):
    path = table(header, cells.format)
    assert first_start(path) == HOURS[0]
    assert first_start(path, timezone="America/Los_Angeles") == HOURS[0] - pd.Timedelta(hours=8)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (pd.date_range("2020-01-01", periods=24, freq="MS"), "a step of a month"),
        (HOURS[0] + pd.to_timedelta(np.cumsum([47, 81, 62, 55, 73, 94] * 5), "min"), "no regular"),
        (pd.date_range(end=HOURS[0], periods=20)[:-1].union(HOURS), "readings 1 day apart"),
    ],
    ids=["monthly", "irregular", "daily, then hourly"],
)
def test_a_table_without_one_regular_step_is_refused(times, message):
    with pytest.raises(InputError, match=message):
        read(pd.DataFrame({"time": times, "NO2": np.arange(len(times)) + 20.5}))


def test_a_fortnight_of_one_reading_a_night_is_still_hourly():
    times = pd.date_range(end=HOURS[3], periods=15)[:-1].union(HOURS)
    frame = pd.DataFrame({"time": times, "NO2": np.arange(len(times)) + 20.5})
    assert read(frame).panel.step_seconds == 3600


def test_rows_that_state_different_periods_are_refused():
    path = table(
        "start,end,NO2", lambda t, v: f"{t},{t + pd.Timedelta(hours=1 + 23 * (v == 25))},{v}"
    )
    with pytest.raises(InputError, match="means over 1 hour to 1 day"):
        read(path)


def test_the_time_of_a_daily_extreme_is_not_the_table_s_time():
    days = pd.date_range("2024-01-01", periods=30)
    peaks = days + pd.to_timedelta(np.arange(30) * 37, "min")
    network = read(pd.DataFrame({"at": peaks, "date": days, "NO2": np.arange(30) + 20.5}))
    assert (network.panel.start, network.panel.step_seconds) == (days[0], 86_400)


@pytest.mark.parametrize("form", ["%y/%m/%d", "YY/MM/DD", "%y/%m/%d %H:%M"])
def test_a_date_format_settles_a_doubt(form):
    path = table("time,NO2", lambda t, v: f"{t:%y/%m/%d %H:%M},{v}")
    assert first_start(path, date_format=form) == HOURS[0]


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


def test_a_unit_may_follow_each_number():
    path = table("time,O3", lambda t, v: f"{t},{v} ppb")
    assert series_of(path) == [("", "O3", "ppb")]
    assert accepted(read(path)).iloc[:, 0].tolist() == NO2
    with pytest.raises(InputError, match="'20 ppm' in O3"):
        read(table("time,O3", lambda t, v: f"{t},{v} {'ppb' if t > HOURS[0] else 'ppm'}"))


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


def test_hour_ends_that_change_clocks_an_hour_late_follow_the_zone():
    starts = pd.date_range("2020-03-28", "2020-10-27", freq="h", tz="Europe/Berlin")[5:]
    ends = starts.tz_localize(None) + pd.Timedelta(hours=1)
    frame = pd.DataFrame({"time": ends, "O3": np.arange(len(ends)) % 50 + 10.5})
    network = read(frame, timezone="Europe/Berlin")
    np.testing.assert_array_equal(network.panel.values[:, 0], frame["O3"])
    assert network.local_times[0, 0] == starts[0].tz_localize(None)
    result = aqdr_tasks.fill(frame.drop([21, 22, 3000]), "linear", timezone="Europe/Berlin")
    assert result["time"].tolist() == ends.tolist()


@pytest.mark.parametrize("hints", [{}, {"period": "end"}])
def test_a_daily_file_keeps_its_days_beside_one_of_hour_ends(hints):
    hourly = table("time,Elm NO2", lambda t, v: f"{t + pd.Timedelta(hours=1)},{t.day}")
    daily = save("days.csv", "time,Elm PM10\n2023-05-04,4\n2023-05-05,5\n2023-05-06,6")
    panel = read([hourly, daily], average="1d", **hints).panel
    assert (panel.start, panel.values.T.tolist()) == (HOURS[0], [[4, 5, 6]] * 2)


def test_a_fill_keeps_the_zone_of_the_title():
    result = aqdr_tasks.fill(table("Times are UTC+2\ntime,NO2", "{},{}".format))
    assert first_start(result, timezone="UTC") == HOURS[0] - pd.Timedelta(hours=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start,end,NO2\n2019-01-01 00:00,2019-12-31 23:59:59,30", "means over 365 days"),
        (lines("time a b c", lambda t, v, _: f"{t:%Y%m%d%H} {v} {v} -"), "line 2: .* by spaces"),
        (
            "\n".join(["time,a", *(f"{1742650096 + 148 * n + n % 2},1" for n in range(6))]),
            "no regular",
        ),
    ],
    ids=["a year's mean", "spaces", "a few readings off the grid"],
)
def test_what_would_pass_for_another_table_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(save("in.csv", text))


def test_a_western_file_is_not_taken_for_chinese():
    header = "Station: Lausanne-César\ntime,O3 [µg/m³],NO2 [µg/m³],PM10 [µg/m³],T [°C]"
    path = save("in.csv", lines(header, lambda t, v, _: f"{t},{v},{v},{v},{v}"), "cp1252")
    assert series_of(path)[0] == ("Lausanne-César", "O3", "µg/m³")


def test_a_sheet_s_dates_and_hours_can_be_read_from_its_fill(aqdr):
    days, hours = [t.replace(hour=0) for t in HOURS], [t.hour + 1 for t in HOURS]
    pd.DataFrame({"FECHA": days, "HORA": hours, "NO2": NO2}).to_excel("in.xlsx", index=False)
    assert aqdr("fill", "in.xlsx", "-o", "out.csv").code == 0
    assert pd.read_csv("out.csv", dtype=str)["HORA"][0] == "1"
    pd.testing.assert_frame_equal(accepted(read("out.csv")), accepted(read("in.xlsx")))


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


@pytest.mark.parametrize(
    ("heading", "good", "bad"),
    [("F_NO2", "V", "N"), ("Gültig", "ja", "nein"), ("Stato", "VA", "NA"), ("Excluded", "0", "1")],
)
def test_flags_in_other_words(heading, good, bad):
    path = table(f"time,NO2,{heading}", lambda t, v: f"{t},{v},{bad if t == HOURS[5] else good}")
    assert np.flatnonzero(accepted(read(path)).isna()).tolist() == [5]


@pytest.mark.parametrize(("heading", "form"), [("zone", "{:%Z}"), ("utc_offset", "{:%z}")])
def test_a_column_may_give_each_row_s_offset(heading, form):
    times = pd.date_range("2023-10-28", periods=72, freq="h", tz="Europe/Berlin")
    rows = (f"{t:%F %R},{form.format(t)},{v}" for t, v in zip(times, NO2, strict=True))
    path = save("in.csv", "\n".join([f"time,{heading},NO2", *rows]))
    assert accepted(read(path)).iloc[:, 0].tolist() == NO2


def test_a_zone_that_the_table_names_sets_the_day_in_standard_time():
    times = pd.date_range("2023-07-01", periods=72, freq="h", tz="America/Toronto")
    frame, expected = pd.DataFrame({"time": times, "NO2": NO2}), pd.Timestamp("2023-06-30 23:00")
    assert first_start(frame) == expected
    assert first_start(frame.astype({"time": str}).assign(timezone="America/Toronto")) == expected


def test_files_whose_titles_differ_in_zone_are_refused():
    paths = [table(f"Zone UTC+{n}\ntime,NO2", "{},{}".format, f"s{n}.csv") for n in (0, 8)]
    with pytest.raises(InputError, match="different time zones"):
        read(paths)


@pytest.mark.parametrize(
    "spell",
    [
        lambda t: f"{t:%F %R}-{(t.hour + 1) % 24:02}:00",
        lambda t: f"{t:%F} {(t.hour + 1) % 24:02}:00",
    ],
    ids=["a range is no offset", "a last 00:00 is 24:00"],
)
def test_hours_that_could_pass_for_others(spell):
    path = save("in.csv", lines("time,NO2", lambda t, v, _: f"{spell(t)},{v}", skip=[47]))
    for source in (path, aqdr_tasks.fill(path, "linear")):
        assert first_start(source) == HOURS[0]
        assert accepted(read(source)).iloc[:, 0].dropna().tolist() == NO2[:47] + NO2[48:]


def test_a_footer_may_state_what_a_title_would():
    text = lines("time,NO2", lambda t, v, _: f"{t},{v}") + "\nAll are hour ending. Units: ppb"
    assert series_of(save("in.csv", text)) == [("", "NO2", "ppb")]
    assert first_start("in.csv") == HOURS[0] - pd.Timedelta(hours=1)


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


def test_a_year_of_the_buddhist_era_is_refused():
    with pytest.raises(InputError, match="Take 543"):
        read(table("time,NO2", "2566-{0:%m-%d %R},{1}".format), time_column="time")

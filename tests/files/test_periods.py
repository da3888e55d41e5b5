"""The step, the zone, and which end of its period a time is."""

import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.core.errors import InputError
from tests.files.agency_samples import HOURS, NO2, lines
from tests.files.support import accepted, first_start, read, save, series_of, table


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


def test_a_sheet_s_dates_and_hours_can_be_read_from_its_fill(aqdr):
    days, hours = [t.replace(hour=0) for t in HOURS], [t.hour + 1 for t in HOURS]
    pd.DataFrame({"FECHA": days, "HORA": hours, "NO2": NO2}).to_excel("in.xlsx", index=False)
    assert aqdr("fill", "in.xlsx", "-o", "out.csv").code == 0
    assert pd.read_csv("out.csv", dtype=str)["HORA"][0] == "1"
    pd.testing.assert_frame_equal(accepted(read("out.csv")), accepted(read("in.xlsx")))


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


def test_a_year_of_the_buddhist_era_is_refused():
    with pytest.raises(InputError, match="Take 543"):
        read(table("time,NO2", "2566-{0:%m-%d %R},{1}".format), time_column="time")

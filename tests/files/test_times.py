import numpy as np
import pytest

from aqdr_tasks.core.errors import InputError
from tests.files.support import records_of


def times_of(cells, header="time", **hints):
    lines = [f"{header};a", *(f"{cell};7" for cell in cells)]
    return records_of("\n".join(lines), **hints).times


# 23:00 on 31 January 2024, then midnight, 01:00 and 02:00.
SPELLINGS = [
    ("time", "2024-01-31 23:00:00|2024-02-01 00:00:00|2024-02-01 01:00:00|2024-02-01 02:00:00"),
    ("time", "2024-01-31T23:00Z|2024-02-01T00:00Z|2024-02-01T01:00Z|2024-02-01T02:00Z"),
    ("time", "2024/1/31 23:00|2024/2/1 0:00|2024/2/1 1:00|2024/2/1 2:00"),
    ("time", "31.01.2024 23:00|31.01.2024 24:00|01.02.2024 01:00|01.02.2024 02:00"),
    ("time", "1/31/24 11:00 PM|2/1/24 12:00 AM|2/1/24 1:00 AM|2/1/24 2:00 AM"),
    ("time", "31-Jan-2024 23:00|01-Feb-2024 00:00|01-Feb-2024 01:00|01-Feb-2024 02:00"),
    (
        "time",
        "Wed, 31 Jan 2024 23:00 +0800|Thu, 01 Feb 2024 00:00 +0800|"
        "Thu, 01 Feb 2024 01:00 +0800|Thu, 01 Feb 2024 02:00 +0800",
    ),
    ("time", "2024013123|2024020100|2024020101|2024020102"),
    ("time", "202401312300|202402010000|202402010100|202402010200"),
    ("time", "45322.9583333333|45323|45323.0416666667|45323.0833333333"),
    ("time", "1706742000|1706745600|1706749200|1706752800"),
    ("when", "2024-01-31 23:00|2024-02-01 00:00|2024-02-01 01:00|2024-02-01 02:00"),
    ("DATE;HOUR", "31/1/2024;23|31/1/2024;24|1/2/2024;01|1/2/2024;02"),
    ("Date;Time", "2024-01-31;23:00|2024-02-01;00:00|2024-02-01;01:00|2024-02-01;02:00"),
    ("date;hour", "20240131;2300|20240201;0000|20240201;0100|20240201;0200"),
    ("year;month;day;hour", "2024;1;31;23|2024;2;1;0|2024;2;1;1|2024;2;1;2"),
]


@pytest.mark.parametrize(("header", "cells"), SPELLINGS)
def test_a_spelling_is_read_and_continued(header, cells):
    *before, absent, after = cells.split("|")
    times = times_of([*before, after], header)
    assert times.start == np.datetime64("2024-01-31T23")
    assert times.index.tolist() == [0, 1, 3]
    assert (
        ";".join(cells[0] for cells in times.spell(np.array([2]), np.array([1])).values()) == absent
    )


def test_midnight_may_lack_its_time():
    assert times_of(["2024-01-31 23:00", "2024-02-01", "2024-02-01 01:00"]).count == 3


@pytest.mark.parametrize(("day_first", "day"), [(True, "2024-02-01"), (False, "2024-01-02")])
def test_the_order_of_day_and_month_is_asked_for(day_first, day):
    cells = ["01/02/2024 00:00", "01/02/2024 01:00"]
    with pytest.raises(InputError, match=r"line 2: .* 01 February or 02 January"):
        times_of(cells)
    assert times_of(cells, day_first=day_first).start == np.datetime64(day)


def test_offsets_that_change_make_an_unbroken_run():
    cells = ["2024-10-27T01:00+01:00", "2024-10-27T01:00+00:00", "2024-10-27T02:00+00:00"]
    assert times_of(cells).index.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-10-27 00:00", "2024-10-27 01:00", "2024-10-27 01:00", "2024-10-27 02:00"],
        ["2024-03-30 23:00", "2024-03-31 00:00", "2024-03-31 02:00", "2024-03-31 03:00"],
    ],
)
def test_a_zone_accounts_for_daylight_saving(cells):
    assert times_of(cells, timezone="Europe/London").index.tolist() == [0, 1, 2, 3]


def test_a_zone_in_the_heading_counts():
    assert times_of(["2024-01-13 00:00"], "Time (UTC+8)").offset == np.timedelta64(8, "h")


HOURS = [f"2024-01-13 {hour:02}:00" for hour in range(4)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*HOURS, "2204-01-13 04:00"], "line 6: .* 50 years"),
        (["0224-01-13 04:00", *HOURS], "line 2: .* 50 years"),
        ([*HOURS[:2], "2042-01-13 04:00", *HOURS[2:]], "line 4: .* year mistyped"),
        ([*HOURS, "2024-01-13 03:30"], "line 6: .* off the table's step of 1 hour"),
        ([*HOURS, "2024-02-30 00:00"], "line 6: .* not a date"),
        ([*HOURS, "2024-01-13 25:00"], "line 6: .* impossible time"),
        ([*HOURS[:2], "noon", *HOURS[2:]], "line 4: 'noon'"),
        ([*HOURS, ""], "line 6: time is empty"),
        (["2024-01-13 05:00Z", *HOURS], "line 3: .* no time zone"),
        ([f"2024-01-{day}" for day in range(10, 30, 3)], "step of 3 days. The longest"),
        ([f"2024-01-13 00:00:{second}0" for second in range(6)], "every 10 seconds"),
        (["13/01/2024 01:00", "14/01/2024 01:00", "01/15/2024 02:00"], "line 4: .* not a date"),
        (["1/1/2024 1:00", "2/1/2024 2:00", "3/1/2024 3:00", "1/13/2024 4:00"], "line 5: .* order"),
        (["24/01/13 23:00", "24/01/14 00:00"], "start or end with its year"),
    ],
)
def test_a_doubtful_time_is_named(cells, message):
    with pytest.raises(InputError, match=message):
        times_of(cells)


@pytest.mark.parametrize(
    ("header", "cells", "step"),
    [
        ("time", [f"2024-01-13 00:0{minute}" for minute in range(7)], 60),
        ("time", [f"1/13/24 9:{minute}5:00 PM" for minute in range(6)], 600),
        ("date;hour;minute", [f"2024-01-13;{m // 60};{m % 60}" for m in range(0, 90, 15)], 900),
        ("time", [f"2024-01-13 {hour:02}:00" for hour in range(1, 24, 3)], 3 * 3600),
        ("date", [f"{day}/01/2024" for day in range(13, 20)], 86400),
        ("year;month;day", [f"2024;1;{day}" for day in range(1, 8)], 86400),
    ],
)
def test_any_regular_step_is_inferred_and_continued(header, cells, step):
    times = times_of([*cells[:3], *cells[4:]], header)
    assert times.step_seconds == step
    assert times.index.tolist() == [0, 1, 2, *range(4, len(cells))]
    assert (
        ";".join(str(one[0]) for one in times.spell(np.array([3]), np.array([2])).values())
        == cells[3]
    )


@pytest.mark.parametrize("step", [60, 120, 600, 3600, 86400])
def test_stamps_that_jitter_are_read_as_their_step(step):
    index = np.delete(np.arange(300), [7, 100, 101])
    seconds = index * step + np.random.default_rng(0).integers(-8, 9, len(index))
    times = times_of((np.datetime64("2024-01-13T00:00:00") + seconds.astype("m8[s]")).astype(str))
    assert (times.step_seconds, times.start) == (step, np.datetime64("2024-01-13T00"))
    assert times.index.tolist() == index.tolist()


def test_a_table_for_the_store_must_have_hours():
    with pytest.raises(InputError, match="no hours"):
        times_of(["2024-01-13", "2024-01-14", "2024-01-15"], step_seconds=3600)

import codecs
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.hongkong.sources.hko import is_ended, parse_hko, split_feed
from tests.support import by_name, hko_csv

WIND = hko_csv("wind", "202610050800,Kai Tak,East,18,27", "202610050800,Sha Tin,Calm,Calm,5,")


def parse(body):
    return parse_hko("hko.csv", split_feed("hko.csv", body), is_ended(body))


@pytest.mark.parametrize(
    ("fields", "east_north_speed"),
    [
        ("East,18,27", [-5, 0, 5]),
        ("North,18,27", [0, -5, 5]),
        ("Southwest,18,27", [5 / 2**0.5, 5 / 2**0.5, 5]),
        ("Calm,Calm,5,", [0, 0, 0]),
        ("Calm,Calm,0", [0, 0, 0]),
        ("Variable,18,27", [None, None, 5]),
        ("N/A,18,27", [None, None, 5]),
        ("Southeast,N/A,N/A", [None, None, None]),
    ],
)
def test_wind_rows(fields, east_north_speed):
    parsed = parse(hko_csv("wind", f"202610050800,Kai Tak,{fields}"))
    assert not parsed.problems
    assert list(by_name(parsed).values()) == pytest.approx(east_north_speed)


def test_a_bom_crlf_and_empty_lines_change_nothing():
    parsed = parse(codecs.BOM_UTF8 + WIND.replace(b"\n", b"\r\n\r\n"))
    assert (by_name(parsed), parsed.problems) == (by_name(parse(WIND)), ())


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("202610050800,Sha Tin,warm", "'warm' is not a number"),
        ("202613050800,Sha Tin,20.1", "not a time"),
        ("2.0261E+11,Sha Tin,20.1", "not a time"),
        ("202610050800,Sha Tin,20,1", "4 fields"),
        ("202610050800,,20.1", "no station"),
    ],
)
def test_a_bad_row_is_named_and_costs_only_itself(row, cause):
    parsed = parse(hko_csv("temperature", row, "202610050800,Tai Po,26.6*"))
    assert by_name(parsed) == {("YCT", "temperature", "2026-10-05T08:00"): 26.6}
    assert "hko.csv, line 2" in parsed.problems[0]
    assert cause in parsed.problems[0]


@pytest.mark.parametrize(
    ("feed", "fields", "values"),
    [
        ("temperature", "26.6", {26.6}),
        ("pressure", "1018.2", {1018.2}),
        ("humidity", "100", {100}),
        ("wind", "North,18,27", {0, -5, 5}),
    ],
)
def test_a_file_cut_anywhere_never_gives_a_wrong_number(feed, fields, values):
    body = hko_csv(feed, f"202610050800,Sha Tin,{fields}")
    assert set(by_name(parse(body.rstrip())).values()) == values
    for length in range(len(body)):
        with suppress(InputError):
            assert set(by_name(parse(body[:length])).values()) <= {*values, None}


@pytest.mark.parametrize("stamp", ["202610050800.0", "2.02610050800E+11", '"202,610,050,800"'])
def test_a_stamp_that_a_spreadsheet_took_for_a_number(stamp):
    parsed = parse(hko_csv("humidity", f"{stamp},Tai Po,80"))
    assert by_name(parsed) == {("YCT", "humidity", "2026-10-05T08:00"): 80}


def test_an_html_page_is_refused():
    with pytest.raises(InputError, match=r"hko\.csv lacks the header"):
        parse(b"<html><body>Busy</body></html>")


@settings(max_examples=300)
@given(st.integers(0, len(WIND)), st.integers(0, 9), st.binary(max_size=6))
def test_any_damage_gives_readings_or_a_clear_error(place, length, junk):
    with suppress(InputError):
        parsed = parse(WIND[:place] + junk + WIND[place + length :])
        assert not np.isinf(parsed.readings["value"]).any()


def test_every_real_station_is_known(real_data):
    counts = {"temperature": 39, "humidity": 26, "pressure": 12, "wind": 90}
    for feed, count in counts.items():
        parsed = parse((real_data / f"captures/hko_{feed}_redated.csv").read_bytes())
        assert (len(by_name(parsed)), parsed.unknown_stations, parsed.problems) == (
            count,
            set(),
            (),
        )

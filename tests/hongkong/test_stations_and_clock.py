from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aqdr_tasks.config.addresses import below, redact
from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.runs import run_lengths
from aqdr_tasks.hongkong.stations import EPD_STATIONS, find_epd_station, find_hko_station


@given(st.lists(st.booleans(), max_size=30))
def test_run_lengths_match_groupby(mask):
    runs = [list(run) for _, run in groupby(mask)]
    assert run_lengths(np.array(mask, bool)).tolist() == [len(r) * on for r in runs for on in r]


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("SHATIN", "Sha Tin"),
        ("銅鑼灣", "Causeway Bay"),
        ("铜锣湾", "Causeway Bay"),
        (" central ", "Central"),
        ("Central & Western", "Central/Western"),
    ],
)
def test_epd_stations_are_found_however_spelled(spelling, name):
    assert find_epd_station(spelling).name == name


def test_the_network_has_101_monitors():
    assert sum(len(station.pollutants) for station in EPD_STATIONS) == 101


@pytest.mark.parametrize(
    ("name", "variable", "code"),
    [
        ("Tsing Yi", "wind_u", "SHL"),
        ("Tsing Yi", "temperature", "TY1"),
        ("Tuen Mun", "wind_speed", "TUN"),
        ("King’s Park", "humidity", "KP"),
        ("HKO TC", "pressure", "TC"),
    ],
)
def test_the_variable_decides_between_hko_namesakes(name, variable, code):
    assert find_hko_station(name, variable).code == code


@pytest.mark.parametrize(
    "address",
    [
        "https://me:secret@host/feed",
        "https://me:se/c?r@t@host/feed",
        "https://host/feed?token=secret",
        "https://me:secret@host/feed?user=secret@mail",
    ],
)
def test_redact_leaves_no_secret(address):
    assert redact(address) == "https://host/feed"


def test_a_file_name_goes_before_the_query():
    assert below("http://host/hko/?key=1", "a.csv") == "http://host/hko/a.csv?key=1"


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("AQDR_METHOD", "magic")
    with pytest.raises(InputError, match=r"AQDR_METHOD is 'magic'.*auto"):
        load_settings()
    assert load_settings(method="svt").method == "svt"

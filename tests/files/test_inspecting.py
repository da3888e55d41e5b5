"""`aqdr inspect`, the file that it saves, and a range of days."""

import json
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import aqdr_tasks
from tests.files.agency_samples import GAP, HOURS, NO2, lines
from tests.files.support import save

TEXT = lines(
    "Ozone, in ppb\nwhen,box,value,note",
    lambda time, value, is_gap: f"{time},Elm,{-999 if is_gap else value},x",
)


@pytest.fixture
def path():
    return save("in.csv", f"{TEXT}\nMaximum,,32,\n")


def test_each_fact_has_its_source(aqdr, path):
    found = json.loads(aqdr("inspect", path, "--json", "--station-column", "box").out)
    sources = {name: (fact["value"], fact["source"]) for name, fact in found["facts"].items()}
    assert sources["station_column"] == (["box"], "stated")
    assert sources["variable"] == (["O3"], "stated")
    assert sources["step"] == ("1 hour", "inferred")
    assert sources["period"] == ("start", "assumed")
    (series,) = found["series"]
    assert (series["station"], series["variable"], series["unit"]) == ("Elm", "O3", "ppb")
    assert (series["measurements"], series["set_aside"]) == (71, 1)
    assert series["mean"] == pytest.approx((sum(NO2) - NO2[GAP]) / 71)
    assert found["not_series"] == ["note"]
    assert [TEXT.count("\n") + 2] == found["files"][0]["skipped_lines"]


def test_the_text_is_the_same_in_python(aqdr, path):
    text = aqdr("inspect", path).out
    assert "ppb, stated in the title" in text
    assert text.strip() == repr(aqdr_tasks.inspect(path))


def test_a_saved_description_can_be_corrected_and_an_option_overrides_it(aqdr, path):
    assert aqdr("inspect", path, "-o", "network.toml").code == 0
    text = Path("network.toml").read_text("utf-8")
    assert tomllib.loads(text)["units"] == {"O3": "ppb"}
    assert "period" not in tomllib.loads(text)["table"]
    save("network.toml", text.replace('# period = "start"', 'period = "end"').replace("ppb", "ppm"))

    found = aqdr_tasks.inspect(path, network="network.toml")
    assert (found.facts["period"].value, found.series["unit"][0]) == ("end", "ppm")
    found = aqdr_tasks.inspect(path, network="network.toml", period="start", unit="O3=pphm")
    assert (found.facts["period"].value, found.series["unit"][0]) == ("start", "pphm")


def test_what_a_person_said_is_saved_with_paths_from_the_file(aqdr, path):
    save("stations.csv", "station,lat,lon\nElm,51,0")
    save("kept/old.toml", 'name = "Town"\n[table]\nmissing = ["a\\n#b", 7]')
    options = [
        "--station-column",
        "box",
        "--timezone",
        "Asia/Tokyo",
        "--variable",
        "O3=NO2",
        "--month-first",
    ]
    options += ["--stations", "stations.csv", "--network", "kept/old.toml"]
    assert aqdr("inspect", path, "-o", "kept/new.toml", *options).code == 0
    saved = tomllib.loads(Path("kept/new.toml").read_text("utf-8"))
    assert (saved["name"], saved["stations"]) == ("Town", "../stations.csv")
    assert saved["table"]["missing"] == ["a\n#b", "7"]
    again = aqdr_tasks.inspect(path, network="kept/new.toml")
    assert (again.series["variable"][0], again.facts["timezone"].value) == ("NO2", "Asia/Tokyo")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[table", "Cannot read network.toml"),
        ('zone = "UTC"', "no use for 'zone'. Use name, timezone"),
        ('[table]\nperiod = "middle"', "network.toml: The option period is 'start' or 'end'"),
        ('[table]\nday_first = "yes"', "day_first cannot be 'yes'"),
        ('timezone = "Mars"', "'Mars' is not a time zone"),
    ],
)
def test_a_mistake_in_the_file_is_named(aqdr, path, text, message):
    result = aqdr("inspect", path, "--network", save("network.toml", text))
    assert result.code == 2
    assert message in result.err


def test_it_never_overwrites_a_table(aqdr, path):
    assert "is an input" in aqdr("inspect", path, "-o", path).err


def test_a_range_of_days_has_the_rows_and_estimates_of_the_whole(aqdr, path):
    day = str(HOURS[GAP].date())
    assert aqdr("fill", path, "-o", "all.csv").code == 0
    assert aqdr("fill", path, "-o", "day.csv", "--start", day, "--end", day).code == 0
    whole = pd.read_csv("all.csv")
    expected = whole[whole["when"].str.startswith(day)].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_csv("day.csv"), expected)
    assert len(aqdr_tasks.fill(path, start=day, end=day, draws=2)) == 48
    for command in (["fill", path, "-o", "none.csv"], ["evaluate", path]):
        assert "The table runs from" in aqdr(*command, "--end", "1999-01-01").err


def test_the_version(aqdr):
    assert aqdr("--version").out == f"aqdr {aqdr_tasks.__version__}\n"

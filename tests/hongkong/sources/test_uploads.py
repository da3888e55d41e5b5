import csv
import io
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.hongkong.documents import Document, Source
from aqdr_tasks.hongkong.readings import RANKS_PER_ORIGIN, Origin
from aqdr_tasks.hongkong.sources.uploads import is_simulated, parse_table
from aqdr_tasks.hongkong.stations import SERIES

REMARKS = "\ufeffRemarks:\n1. All Pollutant unit in μg/m3 except CO which is in 10μg/m3\n\n"
EPIC = f"""{REMARKS}DATE,HOUR,STATION,NOX,FSP,CO
1/2/2024,23,SHATIN,70,N.A.,56
1/2/2024,24,SHATIN,71,12,-999
2/2/2024,02,SHATIN,72,14,50
"""
TIDY = """time,station,variable,value
2024-02-01 01:00,沙田,pm25,10
2024-02-01 03:00,沙田,pm25,
2024-02-01 04:00,HKO KP,temperature,15.5
2024-02-01 06:00,King's Park,Temperature,16
"""


def parse(body, validated=False, hour_start=False):
    body = body.encode() if isinstance(body, str) else body
    issued = np.datetime64("2025-01-01")
    options = {"validated": validated, "hour_start": hour_start, "issued": issued}
    return parse_table(Document(Source.IMPORT, "in.csv", body, issued, **options))


def readings(body, **options):
    """{(station, variable, end): (value or None, origin)}"""
    rows = parse(body, **options).readings.tolist()
    found = {
        (*SERIES[series], f"{end:%Y-%m-%d %H}"): (
            None if np.isnan(value) else value,
            rank // RANKS_PER_ORIGIN,
        )
        for series, end, value, rank, _ in rows
    }
    assert len(found) == len(rows)
    return found


def epic_of(*days, hours=("1", "2")):
    rows = "".join(f"{day},{hour},CENTRAL,5\n" for day in days for hour in hours)
    return "DATE,HOUR,STATION,NO2\n" + rows


def excel_of(text, **options):
    file = io.BytesIO()
    pd.read_csv(io.StringIO(text), **options).to_excel(file, index=False, startrow=11)
    return file.getvalue()


@pytest.mark.parametrize(
    "body",
    [EPIC, EPIC.removeprefix(REMARKS), excel_of(EPIC, skiprows=3, parse_dates=[0], dayfirst=True)],
    ids=["downloaded", "no remarks", "excel"],
)
def test_epic(body):
    assert readings(body, hour_start=True) == {
        ("Sha Tin", "PM2.5", "2024-02-01 23"): (None, Origin.VALIDATED),
        ("Sha Tin", "PM2.5", "2024-02-02 00"): (12, Origin.VALIDATED),
        ("Sha Tin", "PM2.5", "2024-02-02 01"): (None, Origin.TABLE_BLANK),
        ("Sha Tin", "PM2.5", "2024-02-02 02"): (14, Origin.VALIDATED),
        ("Sha Tin", "CO", "2024-02-01 23"): (560, Origin.VALIDATED),
        ("Sha Tin", "CO", "2024-02-02 00"): (-999, Origin.VALIDATED),
        ("Sha Tin", "CO", "2024-02-02 01"): (None, Origin.TABLE_BLANK),
        ("Sha Tin", "CO", "2024-02-02 02"): (500, Origin.VALIDATED),
    }


@pytest.mark.parametrize(
    ("body", "first"),
    [
        (epic_of("05/02/19", "06/02/19"), "2019-02-05 01"),
        (epic_of("2/12/2019", "2/13/2019"), "2019-02-12 01"),
        (epic_of("5/2/2019", hours=("01", "02")), "2019-02-05 01"),
    ],
)
def test_epic_dates_are_read_where_they_are_sure(body, first):
    assert min(readings(body))[2] == first


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (epic_of("2/5/2019", "2/6/2019"), "swapped"),
        (excel_of(epic_of("5/2/2019", "6/2/2019"), parse_dates=[0]), "swapped"),
        (epic_of("5/2/2019"), "05 February or 02 May"),
        (epic_of("13/2/2019", hours=("0", "1")), "line 2: .* 1 to 24"),
        (REMARKS + "DATE,STATION,FSP\n1/2/2024,SHATIN,3\n", "daily export"),
        ("YEAR,POLLUTANT,STATION,Month 01\n2023,Ozone,SHATIN,3\n", "monthly export"),
        ("date,hour,station,FSP,CO\n2024-02-01,1,Central,3,500\n", "CO seems to be in µg"),
        ("date,hour,station,FSP,PM10\n2024-02-01,1,Central,3,5\n", "units and hours"),
        ("time,station,CO\n2024-02-01 01:00,Central,0.3\n", "seems to be in mg/m³"),
        ("time,station,CO_ppm\n2024-02-01 01:00,Central,300\n", "CO is in 'ppm'"),
        ("time,station,O3\n2024-02-01 01:00,Central,0.03\n", "O3 is about 0.03"),
        ("time,station,pressure\n2024-02-01 01:00,KP,101300\n", "seems to be in Pa"),
        ("time,station,temperature\n2024-02-01 01:00,KP,301\n", "seems to be in K"),
        (EPIC + "1/2/2024,24,沙田,71,13,1\n", "line 8: .* line 6 gives 12"),
        (EPIC.replace(",14,", ",l4,"), "line 7: 'l4' in FSP"),
        (TIDY.replace("pm25", "CO (mg/m3)"), "line 2: CO is in 'mg/m³'"),
        ("time,site,variable,value,unit\n2024-02-01 01:00,Central,O3,4,ppb\n", "O3 is in 'ppb'"),
        (TIDY.replace(":00", ":30"), "not on the hour"),
        (TIDY.replace("2024", "1924"), "before EPD"),
        ("time,station,variable,value\n2024-02-01 01:00,Central,radon,4\n", "It has 'radon'"),
        ("time,NO2\n2024-02-01 01:00,4\n", "neither an EPIC export nor"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_could_be_misread_is_refused(body, message):
    with pytest.raises(InputError, match=message):
        parse(body)


@pytest.mark.parametrize(
    ("validated", "number", "blank"),
    [(False, Origin.TABLE, Origin.TABLE), (True, Origin.VALIDATED, Origin.VALIDATED)],
)
def test_tidy(validated, number, blank):
    assert readings(TIDY, validated=validated) == {
        ("Sha Tin", "PM2.5", "2024-02-01 01"): (10, number),
        ("Sha Tin", "PM2.5", "2024-02-01 02"): (None, Origin.TABLE_BLANK),
        ("Sha Tin", "PM2.5", "2024-02-01 03"): (None, blank),
        ("KP", "temperature", "2024-02-01 04"): (15.5, Origin.TABLE),
        ("KP", "temperature", "2024-02-01 06"): (16, Origin.TABLE),
    }


@pytest.mark.parametrize(
    ("header", "time", "hour_start", "end"),
    [
        ("time,station", "2024-02-01 01:00", True, "02"),
        ("hour_start,station", "2024-02-01 01:00", False, "02"),
        ("hour_end,station", "2024-02-01 01:00", True, "01"),
        ("date,site", "2024-02-01 01:00", False, "02"),
        ("time,station", "2024-02-01T01:00Z", False, "09"),
        ("time (UTC),station", "2024-02-01 01:00", False, "09"),
    ],
)
def test_times_become_hong_kong_hour_ends(header, time, hour_start, end):
    found = readings(f"{header},NO2\n{time},Central,4\n", hour_start=hour_start)
    assert list(found) == [("Central", "NO2", f"2024-02-01 {end}")]


@pytest.mark.parametrize(
    ("header", "mark"),
    [("variable,value,status", "NO2,4,imputed"), ("NO2,NO2_status", "4,imputed")],
)
def test_an_estimate_is_no_measurement_and_withdraws_none(header, mark):
    found = readings(f"time,station,{header}\n2024-02-01 01:00,Central,{mark}\n", validated=True)
    assert list(found.values()) == [(None, Origin.TABLE_BLANK)]


def test_an_exports_weather_is_not_taken_for_hkos():
    found = readings("date,site,no2,pressure\n2024-02-01 01:00,Sha Tin,4,1012\n")
    assert list(found) == [("Sha Tin", "NO2", "2024-02-01 02")]


@pytest.mark.parametrize("note", ["aqdr simulated data", "no"])
def test_the_mark_of_simulated_data_is_found_in_every_format(note):
    frame = pd.read_csv(io.StringIO(TIDY)).assign(simulated=note)
    text = frame.to_csv(index=False)
    packed = frame.to_parquet(compression="zstd", write_statistics=False)
    for body in (text.encode(), excel_of(text), packed):
        assert is_simulated("in", body) == (note != "no")


def test_an_unknown_station_fails_nothing_else():
    parsed = parse(TIDY + "2024-02-01 01:00,Atlantis,NO2,4\n")
    assert parsed.unknown_stations == {"Atlantis"}
    assert parsed.readings.tobytes() == parse(TIDY).readings.tobytes()


@pytest.mark.parametrize("text", [EPIC, TIDY], ids=["epic", "tidy"])
@settings(max_examples=150)
@given(data=st.data())
def test_a_mistyped_file_gives_readings_or_an_input_error(text, data):
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        patch = data.draw(st.text('01239,;.:-/"\n e(', max_size=3) | st.characters(codec="utf-8"))
        text = text[:start] + patch + text[start + data.draw(st.integers(0, 3)) :]
    try:
        found = parse(text).readings
    except InputError as error:
        assert "in.csv" in str(error)
    else:
        assert (found["end"] == found["end"].astype("M8[h]")).all()
        assert not np.isinf(found["value"]).any()


@pytest.mark.parametrize(("name", "station"), [("central", "Central"), ("tungchung", "Tung Chung")])
def test_every_value_of_a_real_export(real_data, name, station):
    body = (real_data / "captures" / f"epic_hourly_{name}_2017.csv").read_bytes()
    pollutants = {"FSP": "PM2.5", "RSP": "PM10", "NO2": "NO2", "O3": "O3", "SO2": "SO2", "CO": "CO"}
    expected = {}
    for row in csv.DictReader(body.decode().splitlines()[11:]):
        end = datetime.strptime(row["DATE"], "%d/%m/%Y") + timedelta(hours=int(row["HOUR"]))
        for column, pollutant in pollutants.items():
            cell = row[column]
            value = None if cell == "N.A." else int(cell) * (10 if column == "CO" else 1)
            expected[station, pollutant, f"{end:%Y-%m-%d %H}"] = (value, Origin.VALIDATED)
    assert readings(body) == expected


def test_three_real_years(real_data):
    path = real_data / "hongkong" / "hourly_2015_2017.parquet"
    parsed = parse(path.read_bytes())
    values = parsed.readings["value"]
    assert not parsed.unknown_stations
    assert len(np.unique(parsed.readings["series"])) == 48 + 15
    expected = pd.read_parquet(path)["value"].dropna()
    np.testing.assert_array_equal(np.sort(values[~np.isnan(values)]), np.sort(expected))


def test_a_real_feed_document_flattened(real_data):
    found = readings((real_data / "captures" / "epd_24pc_20220225_flattened.csv").read_bytes())
    assert len(found) == 432 * 6
    assert sum(value >= 1000 for value, _ in found.values() if value) == 36

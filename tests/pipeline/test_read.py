import csv
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.core.errors import DamagedError, InputError
from aqdr_tasks.products.schemas import SCHEMAS
from tests.products.samples import HOSTILE, OUTAGE, fortnight, make_store, rename_station
from tests.support import files_under

OUTAGE_DAY = {"start": "2026-09-05", "end": "2026-09-05"}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return make_store(tmp_path_factory.mktemp("read")).data_dir


def test_everything_comes_back_with_each_series_in_order(data):
    rows = aqdr_tasks.read(data)
    assert list(rows) == SCHEMAS["hourly"].names
    assert len(rows) == 17 * 14 * 24
    assert rows.set_index(["station", "pollutant", "hour_start"]).index.is_monotonic_increasing
    assert str(rows.hour_start[0]) == "2026-08-25 00:00:00+08:00"


@pytest.mark.parametrize(
    "day",
    [
        "2026-09-01",
        date(2026, 9, 1),
        datetime(2026, 9, 1),
        np.datetime64("2026-09-01"),
        pd.Timestamp("2026-08-31T16:00Z"),
    ],
)
def test_a_day_and_names_in_any_spelling(data, day):
    rows = aqdr_tasks.read(data, start=day, end=day, stations="沙田, TAPMUN", pollutants=["pm25"])
    assert rows.groupby(["station", "pollutant", "date"]).size().to_dict() == {
        ("Sha Tin", "PM2.5", date(2026, 9, 1)): 24,
        ("Tap Mun", "PM2.5", date(2026, 9, 1)): 24,
    }


def test_only_the_months_asked_for_are_read(tmp_path):
    data = make_store(tmp_path).data_dir
    for path in tmp_path.glob("data/published/*/month=2026-08/data.parquet"):
        path.write_bytes(b"damaged")
    assert len(aqdr_tasks.read(data, start="2026-09-01", wide=True)) == 3 * 7 * 24
    with pytest.raises(DamagedError):
        aqdr_tasks.read(data, start="2026-08-31")


def test_wide_holds_the_same_numbers_and_marks_each_estimate(data):
    wide = aqdr_tasks.read(data, wide=True).set_index(["site", "date"])
    for pollutant, rows in aqdr_tasks.read(data).groupby("pollutant"):
        same = wide.loc[list(zip(rows.station, rows.hour_start, strict=True))]
        np.testing.assert_array_equal(same[pollutant.lower()], rows.value)
        assert same[f"{pollutant.lower()}_status"].tolist() == rows.status.tolist()
    assert wide.loc["Sha Tin", ["co", "co_status", "co_validated"]].isna().all(axis=None)
    assert wide[["ws", "wd", "air_temp"]].mean().tolist() == pytest.approx([3.5, 90, 28])


def test_measured_only_holds_no_estimate_in_any_table_or_shape(data):
    def read(table, **options):
        return aqdr_tasks.read(
            data, table, **OUTAGE_DAY, stations="Central", measured_only=True, **options
        )

    assert read("hourly", pollutants="NO2").status.tolist() == ["measured"] * 14
    wide = read("hourly", wide=True)
    assert (wide.date[wide.no2.isna()] + pd.Timedelta("1h")).tolist() == OUTAGE.tolist()
    assert read("aqhi").uses_estimates.tolist() == [False] * 14
    assert read("aqhi", wide=True).aqhi.isna().sum() == 10
    for days in (read("daily"), read("daily", wide=True)):
        assert days.filter(regex="filled|imputed").columns.empty
    assert np.isnan(read("daily", wide=True).no2_mean_measured[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": "annual"}, "no table 'annual'. Choose from hourly"),
        ({"stations": ["Central", "Atlantis"]}, "no station 'Atlantis'. Choose from Central/W"),
        ({"stations": []}, "No station is named"),
        ({"pollutants": "NOX"}, "no pollutant 'NOX'"),
        ({"table": "aqhi", "pollutants": "O3"}, "aqhi table has no pollutants"),
        ({"start": "01/09/2026"}, "not a date like"),
        ({"end": "2026-09-01T12:00"}, "whole day"),
        ({"start": "2026-09-02", "end": "2026-09-01"}, "is after the end"),
        ({"start": "2026-09-20"}, "no hourly rows from 2026-09-20.*2026-08 to 2026-09"),
        ({"end": "2020-01-01"}, "no hourly rows up to 2020-01-01"),
        ({"stations": "Sha Tin", "pollutants": "CO"}, "no hourly rows of CO at Sha Tin"),
    ],
)
def test_a_wrong_selection_says_why(data, options, message):
    with pytest.raises(InputError, match=message):
        aqdr_tasks.read(data, **options)


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("table", SCHEMAS)
def test_an_export_holds_what_read_gives(data, aqdr, tmp_path, table, wide):
    expected = aqdr_tasks.read(data, table, **OUTAGE_DAY, wide=wide)
    options = ["--data-dir", data, "--table", table, "--wide" if wide else "--long"]
    options += ["--start", "2026-09-05", "--end", "2026-09-05"]
    for name, load in {"a.csv": pd.read_csv, "a.parquet": pd.read_parquet}.items():
        assert f"{len(expected)} rows" in aqdr("export", "-o", tmp_path / name, *options).out
        found = load(tmp_path / name)
        assert list(found) == list(expected)
        numbers = expected.select_dtypes("number").astype(float)
        pd.testing.assert_frame_equal(found[list(numbers)].astype(float), numbers)


def test_a_wide_csv_is_in_openair_s_shape(data, aqdr, tmp_path):
    options = ["--station", "central", "--pollutant", "no2", "--pollutant", "o3", "--wide"]
    aqdr("export", "-o", tmp_path / "a.csv", "--data-dir", data, *options)
    header, first = (tmp_path / "a.csv").read_text().splitlines()[:2]
    assert header.startswith("date,site,no2,o3,ws,wd,air_temp,rh,pressure,no2_status,")
    assert first.startswith(f"2026-08-25 00:00:00,Central,{fortnight().value[2 * 336]},")


@pytest.mark.parametrize("shape", ["--long", "--wide"])
def test_estimates_do_not_come_back_from_an_export_as_measurements(data, aqdr, tmp_path, shape):
    aqdr("export", "-o", tmp_path / "a.csv", "--data-dir", data, shape)
    again = aqdr("import", tmp_path / "a.csv", "--data-dir", tmp_path, "--method", "linear")
    assert again.code == 0, again.err
    columns = ["station", "pollutant", "hour_start", "value", "status"]
    pd.testing.assert_frame_equal(
        aqdr_tasks.read(tmp_path)[columns], aqdr_tasks.read(data)[columns]
    )


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_simulated_rows_say_so_and_stay_out_of_a_real_store(data, aqdr, tmp_path, caplog, name):
    simulated = make_store(tmp_path, simulated=True).data_dir
    assert set(aqdr_tasks.read(simulated, "daily").simulated) == {"aqdr simulated data"}
    aqdr("export", "-o", tmp_path / name, "--data-dir", simulated)
    assert "SIMULATED" in caplog.text
    assert "The two never mix" in aqdr("import", tmp_path / name, "--data-dir", data).err


@pytest.mark.parametrize(("shape", "column"), [("--long", "station"), ("--wide", "site")])
def test_a_formula_in_a_station_s_name_stays_text(aqdr, tmp_path, shape, column):
    data = make_store(tmp_path).data_dir
    rename_station(tmp_path, "Tap Mun", HOSTILE)
    for name in ("a.csv", "a.parquet"):
        aqdr("export", "-o", tmp_path / name, "--data-dir", data, shape)
    rows = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert {row[column] for row in rows} == {"Central", "Sha Tin", f"'{HOSTILE}"}
    assert HOSTILE in set(pd.read_parquet(tmp_path / "a.parquet")[column])


def test_a_failed_export_exits_2_and_writes_nothing(data, aqdr, tmp_path):
    for name, options, message in [
        ("a.csv", ["--data-dir", tmp_path / "none"], "holds no hourly table"),
        ("a.csv", ["--data-dir", data, "--start", "2030-01-01"], "no hourly rows"),
        ("a.json", ["--data-dir", data], "Cannot tell the format"),
    ]:
        result = aqdr("export", "-o", tmp_path / name, *options)
        assert (result.code, message in result.err) == (2, True)
    assert not files_under(tmp_path)


def test_a_bucket_reads_like_a_folder(data, any_data_dir, aqdr):
    aqdr("import", f"{data}/../readings.csv", "--data-dir", any_data_dir, "--method", "linear")
    pd.testing.assert_frame_equal(aqdr_tasks.read(any_data_dir), aqdr_tasks.read(data))

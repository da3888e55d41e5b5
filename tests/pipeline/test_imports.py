import csv
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.store import open_store
from tests.support import HOUR, epd_day, hko_csv, hkt, made_up_no2, published, row_at, zipped

MIDNIGHT = hkt("2026-09-17T00:00")


@pytest.fixture
def take_in(aqdr, tmp_path, monkeypatch):
    monkeypatch.setenv("AQDR_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("AQDR_METHOD", "linear")
    monkeypatch.setattr("aqdr_tasks.cli.store.clock", lambda: hkt("2026-12-01"))

    def call(files, *options):
        for name, body in files.items():
            (tmp_path / name).write_bytes(body)
            os.utime(tmp_path / name, (MIDNIGHT.timestamp(),) * 2)
        return aqdr("import", *(tmp_path / name for name in files), *options)

    return call


def epic(changes=None, station="CENTRAL"):
    """16 September, validated at 50 and 51 in turn but for `changes`, by hour."""
    cells = {hour: 50 + hour % 2 for hour in range(1, 25)} | (changes or {})
    lines = [f"16/9/2026,{hour:02},{station},{cell}" for hour, cell in cells.items()]
    return "\n".join(["DATE,HOUR,STATION,NO2", *lines]).encode()


def test_validated_data_replaces_and_withdraws_and_estimates_follow(take_in):
    ten = MIDNIGHT - 14 * HOUR
    take_in({"feed.xml": epd_day(MIDNIGHT, {("Central", ten): "-"})})
    assert row_at(published(load_settings()), "Central", ten).status == "imputed"

    assert take_in({"epic.csv": epic({9: 100, 10: "N.A.", 11: 120, 15: "N.A."})}).code == 0
    rows = published(load_settings())
    assert row_at(rows, "Central", ten).value == pytest.approx(110)
    withdrawn = row_at(rows, "Central", ten + 5 * HOUR)
    assert (withdrawn.status, withdrawn.reason) == ("imputed", "validated_blank")
    assert np.isnan(withdrawn.reported)
    assert rows.groupby("station").validated.mean().to_dict() == {
        "Central": 22 / 24,
        "Mong Kok": 0,
        "Tap Mun": 0,
    }
    assert row_at(rows, "Mong Kok", ten).value == made_up_no2("Mong Kok", ten)


def test_the_later_of_two_validated_files_wins_whichever_comes_first(take_in):
    take_in({"new.csv": epic({24: 40})}, "--issued", "2026-11-01")
    take_in({"old.csv": epic({24: 60})})
    assert row_at(published(load_settings()), "Central", MIDNIGHT).value == 40


def test_a_file_s_stations_and_hours_are_not_extended(take_in):
    take_in({"a.csv": epic(), "b.csv": epic(station="SHATIN").replace(b"16/9", b"18/9")})
    rows = published(load_settings())
    assert rows.groupby(["station", "pollutant"]).size().to_dict() == {
        ("Central", "NO2"): 24,
        ("Sha Tin", "NO2"): 24,
    }


def test_a_bad_file_among_good_ones_is_named_and_loses_nothing(take_in):
    files = {
        "good.csv": epic(),
        "bad.csv": epic({3: "oops"}, "NORTH"),
        "good.zip": zipped({"20260917-0011-24pc_Eng.xml": epd_day(MIDNIGHT)}),
    }
    result = take_in(files)
    assert result.code == 2
    assert "bad.csv" in result.err
    assert "line 4" in result.err
    assert set(published(load_settings()).station) == {"Central", "Mong Kok", "Tap Mun"}


def test_a_table_imported_the_wrong_way_can_be_taken_back(aqdr, take_in, tmp_path):
    table = {"t.csv": b"time,station,variable,value\n2026-09-17 00:00,Central,NO2,5\n"}
    take_in(table)
    refusal = take_in(table, "--hour-start")
    assert refusal.code == 2
    (place,) = (word for word in refusal.err.split() if word.endswith(".zip"))
    Path(place).unlink()
    aqdr("rebuild")
    assert published(load_settings()).hour_end.tolist() == [MIDNIGHT]
    aqdr("rebuild", "--prune")
    assert take_in(table, "--hour-start").code == 0
    assert published(load_settings()).hour_start.tolist() == [MIDNIGHT]


def test_no_member_of_a_zip_is_passed_over_in_silence(take_in, caplog):
    members = {"a.txt": epic(), "inner.zip": zipped({"b.csv": epic()}), "guide.pdf": b"%PDF"}
    assert take_in({"all.zip": zipped(members)}).code == 0
    assert len(published(load_settings())) == 24
    assert "all.zip/inner.zip" in caplog.text
    result = take_in({"bad.zip": zipped({"b.csv": epic({3: "oops"})})})
    assert (result.code, "bad.zip/b.csv, line 4" in result.err) == (2, True)


def test_an_hko_file_cut_inside_a_number_is_refused(take_in):
    result = take_in({"cut.csv": hko_csv("temperature", "202609170000,Sha Tin,26.6")[:-4]})
    assert (result.code, "cut.csv, line 2: it seems to be cut short" in result.err) == (2, True)


def test_a_saved_simulated_document_cannot_enter_a_real_store(take_in):
    take_in({"real.csv": epic()})
    result = take_in({"sim.xml": epd_day(MIDNIGHT) + b"<!-- aqdr simulated data -->"})
    assert (result.code, "never mix" in result.err) == (2, True)
    assert len(published(load_settings())) == 24


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_an_export_of_simulated_data_is_still_simulated(aqdr, take_in, tmp_path, suffix):
    take_in({"sim.xml": epd_day(MIDNIGHT) + b"<!-- aqdr simulated data -->"})
    export, other = tmp_path / f"export.{suffix}", tmp_path / "other"
    assert (
        aqdr("export", "-o", export).code == aqdr("import", export, "--data-dir", other).code == 0
    )
    assert open_store(load_settings(data_dir=str(other))).is_simulated


def test_the_real_2017_exports_are_published_exactly(aqdr, take_in, real_data):
    paths = [
        real_data / f"captures/epic_hourly_{name}_2017.csv" for name in ("central", "tungchung")
    ]
    assert aqdr("import", *paths).code == 0
    expected = {}
    for path in paths:
        for row in csv.DictReader(path.read_text("utf-8-sig").splitlines()[11:]):
            day, month, year = map(int, row["DATE"].split("/"))
            end = hkt(f"{year}-{month:02}-{day:02}") + int(row["HOUR"]) * HOUR
            for column in ("CO", "FSP", "NO2", "O3", "RSP", "SO2"):
                name = {"FSP": "PM2.5", "RSP": "PM10"}.get(column, column)
                if row[column] != "N.A.":
                    scale = 10 if column == "CO" else 1
                    expected[row["STATION"].title(), name, end] = int(row[column]) * scale
    measured = published(load_settings()).query("status == 'measured' and validated")
    assert measured.set_index(["station", "pollutant", "hour_end"]).value.to_dict() == expected


def test_three_real_years_have_no_estimate_outside_the_limits(aqdr, take_in, real_data):
    path = real_data / "hongkong/hourly_2015_2017.parquet"
    assert aqdr("import", path).code == 0
    rows, source = published(load_settings()), pd.read_parquet(path)
    source = source[~source.station.str.startswith("HKO")]
    assert (rows.status == "measured").sum() == source.value.count()

    monitors = ["station", "pollutant"]
    lives = source.groupby(["station", "variable"]).time.agg(["min", "max"])
    assert (rows.groupby(monitors).hour_end.agg(["min", "max"]).values == lives.values).all()
    last = rows.hour_end.where(rows.status == "measured").groupby([rows.station, rows.pollutant])
    nearest = np.fmin(rows.hour_end - last.ffill(), last.bfill() - rows.hour_end)
    assert nearest[rows.status == "imputed"].max() == pd.Timedelta(days=30)


def table_of(*cells, heading="value"):
    rows = (f"2026-09-16 {hour:02}:00,Central,NO2,{cell}" for hour, cell in enumerate(cells, 1))
    return "\n".join([f"time,station,variable,{heading}", *rows]).encode()


def test_a_correction_counts_and_a_fresh_copy_of_the_old_file_does_not(
    aqdr, take_in, tmp_path, caplog
):
    take_in({"old.csv": table_of(30, 90, 34, 95, 38)})
    for seconds, body in ((1, table_of(30, 32, 34, "", 38)), (2, table_of(30, 90, 34, 95, 38))):
        (path := tmp_path / f"{seconds}.csv").write_bytes(body)
        os.utime(path, (MIDNIGHT.timestamp() + seconds,) * 2)
        assert aqdr("import", path).code == 0
        rows = published(load_settings())
        assert rows.value.tolist() == pytest.approx([30, 32, 34, 36, 38])
        assert rows.status[3] == "imputed"
    assert "1.csv: 5 readings; replaced 2." in caplog.text
    assert "2.csv: 5 readings; replaced 0." in caplog.text


@pytest.mark.parametrize("options", [(), ("--validated",)])
def test_codes_and_invalid_readings_are_gaps_that_keep_their_number(aqdr, take_in, options):
    cells = ["30,", "-99,", "34,", "480,invalid", "38,ok", "99999,", "42,", "999,", "46,"]
    take_in({"t.csv": table_of(*cells, heading="value,flag")}, *options)
    aqdr("rebuild")
    rows = published(load_settings())
    assert rows.value.tolist() == pytest.approx(range(30, 48, 2))
    assert rows.reported[1::2].tolist() == [-99, 480, 99999, 999]
    assert rows["flags"][1::2].tolist() == ["logger_code", "invalid", "logger_code", "logger_code"]
    assert set(rows.reason[1::2]) == {"rejected"}
    assert rows.validated.tolist() == [bool(options), False] * 4 + [bool(options)]


def test_flags_of_one_s_own_are_explained_once_and_for_all(aqdr, take_in):
    table = {"t.csv": table_of("30,A", "480,K", "34,A", heading="value,qc")}
    assert "--valid" in take_in(table).err
    take_in(table, "--valid", "A")
    aqdr("rebuild", "--prune")
    assert published(load_settings()).value.tolist() == pytest.approx([30, 32, 34])


@pytest.mark.parametrize("header", ["date,hour,station,no2,co", "DATE,HOUR,STATION,NO2,CO"])
def test_a_person_s_own_table_is_not_taken_for_an_epic_export(take_in, header):
    take_in({"feed.xml": epd_day(MIDNIGHT)})
    take_in(
        {"own.csv": f"{header}\n2026-09-16,9,Central,,510\n2026-09-16,10,Central,7,520".encode()}
    )
    rows, nine = published(load_settings()), MIDNIGHT - 15 * HOUR
    assert row_at(rows, "Central", nine, "CO")[["value", "validated"]].tolist() == [510, False]
    assert row_at(rows, "Central", nine).value == made_up_no2("Central", nine)


def test_columns_that_are_left_out_are_named(take_in, caplog):
    take_in({"t.csv": b"time,station,PM1.0,NOX,NO2\n2026-09-16 09:00,Central,4,90,50\n"})
    assert published(load_settings()).pollutant.tolist() == ["NO2"]
    assert "left out the variables 'NOX', 'PM1.0'" in caplog.text


def test_a_stuck_monitor_informs_no_published_estimate(take_in):
    take_in({"t.csv": table_of(55, 57, 59, *[3000] * 8, "", "", 57, 58)})
    rows = published(load_settings())
    assert rows["flags"].dropna().tolist() == ["flatline"] * 8
    assert rows.value[3:11].tolist() == [3000] * 8
    assert rows.upper[11:13].max() < 100

"""Files as agencies publish them, and several files as one network."""

import gzip
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files import size_limits
from tests.files.agency_samples import GAP, HOURS, NO2, SAMPLES, lines
from tests.files.support import accepted, read, save


@pytest.mark.parametrize("name", SAMPLES)
def test_a_format_needs_no_options_and_its_output_can_be_filled_again(aqdr, name):
    text, station = SAMPLES[name]
    network = read(save("in.csv", text))
    assert name.startswith(network.description.format or "?")
    expected = np.where(np.arange(72) == GAP, np.nan, NO2)
    np.testing.assert_array_equal(accepted(network)[station, "NO2"], expected)

    assert aqdr("fill", "in.csv", "-o", "once.csv", "--method", "linear").code == 0
    assert aqdr("fill", "once.csv", "-o", "twice.csv", "--method", "linear").code == 0
    once, twice = (pd.read_csv(f, sep=None, engine="python") for f in ("once.csv", "twice.csv"))
    assert (once == "imputed").sum().sum() == 1
    pd.testing.assert_frame_equal(once, twice)
    pd.testing.assert_frame_equal(accepted(read("once.csv")), accepted(network))


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "UK-AIR"])
@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "tsv"])
def test_a_format_saved_again_gives_the_same_numbers(name, suffix):
    frame = pd.read_csv(save("in.csv", SAMPLES[name][0]), sep=None, engine="python")
    writers = {"xlsx": frame.to_excel, "parquet": frame.to_parquet}
    writers.get(suffix, lambda path, **_: frame.to_csv(path, sep="\t", index=False))(
        f"again.{suffix}", index=False
    )
    np.testing.assert_array_equal(accepted(read(f"again.{suffix}")), accepted(read("in.csv")))


def test_an_added_row_has_its_codes_and_both_its_times():
    row = aqdr_tasks.fill(save("in.csv", SAMPLES["US EPA AQS"][0]), "linear").iloc[GAP]
    assert row[["State Code", "MDL", "Time Local", "Time GMT"]].tolist() == [
        "06",
        "0.1",
        "06:00",
        "14:00",
    ]


def test_aqs_sites_in_two_zones_are_aligned_by_gmt():
    text = SAMPLES["US EPA AQS"][0]
    east = pd.read_csv(save("west.csv", text), dtype=str).assign(**{"State Code": "36"})
    local = pd.to_datetime(east["Date Local"] + " " + east["Time Local"]) + pd.Timedelta(hours=3)
    east["Date Local"], east["Time Local"] = local.dt.strftime("%F"), local.dt.strftime("%R")
    east.to_csv("east.csv", index=False)
    values = read(["west.csv", "east.csv"]).panel.values
    np.testing.assert_array_equal(values[:, 0], values[:, 1])


def test_twin_instruments_are_two_series_and_mixed_durations_are_refused():
    text = SAMPLES["US EPA AQS, API"][0]
    twin = text.split("\n", 1)[1].replace("42602,1,", "42602,2,")
    stations = [series.station for series in read(save("in.csv", text + twin)).panel.series]
    assert stations == ["06-001-0021 #1", "06-001-0021 #2"]
    with pytest.raises(InputError, match="line 74: sample_duration is '24 HOUR'"):
        read(save("in.csv", text + twin.replace("1 HOUR", "24 HOUR")))


def test_purpleair_s_channels_are_series_and_its_housekeeping_is_not():
    text = lines(
        "UTCDateTime,mac_address,current_temp_f,rssi,pm2_5_atm,pm2_5_atm_b,p_0_3_um",
        lambda t, v, _: f"{t:%Y/%m/%dT%H:%M:%S}z,a:b,{v + 60},-{v},{v},{v + 1},{v * 90}",
    )
    panel = read(save("in.csv", text)).panel
    assert panel.series[1:] == (("a:b", "pm2_5_atm"), ("a:b", "pm2_5_atm_b"))
    assert [variable.name for variable in panel.variables] == ["temperature", "PM2.5", "PM2.5"]
    assert [variable.units[0].name for variable in panel.variables] == ["°F", "µg/m³", "µg/m³"]


def test_an_encoding_is_detected_or_can_be_named():
    assert read(save("in.csv", SAMPLES["Taiwan"][0], "cp950")).panel.series == (("三重", "NO2"),)
    text = lines("Станция,время,NO2", lambda t, v, _: f"Тверь,{t},{v}")
    assert read(save("in.csv", text, "koi8-r"), encoding="koi8-r").panel.series == (
        ("Тверь", "NO2"),
    )
    text = lines("코드,측정소명,일시,NO2", lambda t, v, _: f"9001,가구,{t:%Y%m%d%H},{v}")
    assert read(save("in.csv", text, "cp949")).panel.series == (("가구", "NO2"),)
    with pytest.raises(InputError, match="csv is not in ascii"):
        read("in.csv", encoding="ascii")


def test_aqhi_history_has_its_date_once_and_stars_what_it_borrowed():
    def row(time, value, is_gap):
        cell = "3*" if is_gap else "10+" if value == 32 else value - 19 - 3 * (value > 29)
        line = f"{time.date() if time.hour == 0 else ''},{time.hour + 1:02},{cell}"
        return line + "\n,Daily Max,9" * (time.hour == 23)

    values = accepted(read(save("in.csv", lines("Date,Hour,Causeway Bay", row)))).iloc[:, 0]
    assert (len(values), values.max(), np.flatnonzero(values.isna()).tolist()) == (72, 11, [GAP])


def test_identifiers_codes_and_detection_limits_are_not_series():
    text = lines(
        "time,site,Serial No,methodCode,LOD,district,formic acid,uv_index",
        lambda t, v, _: f"{t},A,{v},{v},{v},7,{v},{v}\n{t},B,{v},{v},{v},9,{v},{v}",
    )
    columns = read(save("in.csv", text)).records.columns
    assert [column.name for column in columns] == ["formic acid", "uv_index"]


def test_a_header_split_otherwise_than_its_rows_is_refused():
    with pytest.raises(InputError, match="the header is split by spaces"):
        read(
            save(
                "in.csv",
                lines("Year Month Day Hour NO2", lambda t, v, _: f"{t:%Y\t%m\t%d\t%H}\t{v}"),
            )
        )


def one_station(shift=0, hours=range(72), header="time,NO2"):
    return "\n".join([header, *(f"{HOURS[hour]},{NO2[hour] + shift}" for hour in hours)])


def test_files_of_the_same_times_are_stations_and_files_of_later_times_are_not(aqdr):
    halves = range(36), range(36, 72)
    months = [
        save(f"{name}.csv", one_station(0, hours))
        for name, hours in zip(("may", "june"), halves, strict=True)
    ]
    assert read(months).panel.values[:, 0].tolist() == NO2
    files = [
        save(f"{site}_202{half}.csv", one_station(shift, halves[half], header))
        for site, shift, header in (("elm", 0, "time,NO2"), ("oak", 5, "Time,no2"))
        for half in (0, 1)
    ]
    assert aqdr("fill", *files, "-o", "out.csv").code == 0
    sums = pd.read_csv("out.csv").groupby("station")["NO2"].sum()
    assert sums.to_dict() == {"elm": sum(NO2), "oak": sum(NO2) + 5 * 72}
    save(files[3], one_station(5, halves[1]) + "?!")
    assert "oak_2021.csv, line 37" in aqdr("fill", *files, "-o", "out.csv").err


def test_compressed_files_are_read_within_the_limit(tmp_path, monkeypatch):
    (tmp_path / "in.csv.gz").write_bytes(gzip.compress(one_station().encode()))
    with zipfile.ZipFile("in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("elm.csv", "2023/oak.csv", "read me.pdf", "__MACOSX/._elm.csv"):
            archive.writestr(name, one_station())
    assert read("in.csv.gz").panel.values[:, 0].tolist() == NO2
    assert [series.station for series in read("in.zip").panel.series] == ["elm", "oak"]
    monkeypatch.setattr(size_limits, "MAX_FILE_BYTES", 1500)
    for name in ("in.csv.gz", "in.zip"):
        with pytest.raises(InputError, match="Split it"):
            read(name)
    (tmp_path / "in.csv.gz").write_bytes(gzip.compress(b"time,NO2")[:-9])
    with pytest.raises(InputError, match=r"Cannot read in\.csv\.gz"):
        read("in.csv.gz")


def test_hours_that_end_at_24_belong_to_the_day_that_they_end():
    days = aqdr_tasks.exposure(save("in.csv", SAMPLES["Hong Kong EPIC"][0]), method="linear")
    assert days.query("pollutant == 'NO2'").value.iloc[0] == pytest.approx(np.mean(NO2[:24]))


@pytest.mark.parametrize(
    ("name", "series", "gaps"),
    [
        ("ukair_repeated_status.csv", 2, 2),
        ("aqs_one_site.csv", 1, 2),
        ("aqs_two_sites.csv", 2, 2),
        ("param_column.csv", 2, 2),
        ("eea_two_points.parquet", 2, 4),
        ("openaq_archive.csv.gz", 1, 1),
        ("china_type.csv", 4, 2),
        ("hours_across_taiwan.csv", 2, 4),
        ("hours_across_madrid.csv", 1, 1),
        ("date_once_a_day.csv", 2, 1),
        ("epic_simplified_chinese.csv", 6, 1),
    ],
)
def test_the_shared_cases(aqdr, real_data, name, series, gaps):
    path = real_data.parent / "cases" / name
    assert aqdr("fill", path, "-o", "out.csv").code == 0
    assert (aqdr_tasks.fill(path) == "imputed").sum().sum() == gaps
    assert len(read(path).panel.series) == series
    assert aqdr("fill", "out.csv", "-o", "again.csv").code == 0
    once, twice = (pd.read_csv(f, sep=None, engine="python") for f in ("out.csv", "again.csv"))
    pd.testing.assert_frame_equal(once, twice)
    for command in (["summary"], ["exposure", "-o", "days.csv"]):
        assert aqdr(*command, path).code == 0


@pytest.mark.parametrize(
    ("name", "pattern", "changed", "cause"),
    [
        ("AirNow-Tech", r"05/(\d\d)/", r"\1/05/", "--day-first"),
        ("Taiwan", ",13,", ",x,", "23 of the day's 24 columns"),
        ("Madrid", ";V13;", ";x;", "flags for 23"),
    ],
)
def test_a_format_that_was_spoiled_is_refused(name, pattern, changed, cause):
    with pytest.raises(InputError, match=cause):
        read(save("in.csv", re.sub(pattern, changed, SAMPLES[name][0])))

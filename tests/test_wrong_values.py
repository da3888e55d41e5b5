"""Readings that are not what they seem, through `fill`."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from aqdr_tasks import Imputer, fill
from aqdr_tasks.core.errors import InputError

TIMES = pd.date_range("2024-01-13", periods=96, freq="h", name="time")


def air(level=40.0, swing=0.25, seed=0):
    noise = np.random.default_rng(seed).normal(0, 0.03, len(TIMES))
    return pd.Series(level * (1 + swing * (np.sin(np.arange(96) * np.pi / 12) + noise)), TIMES)


def with_cells(series, rows, values):
    series = series.copy()
    series.iloc[rows] = values
    return series


def tidy(values, **columns):
    return pd.DataFrame({"station": "Elm", "variable": "NO2", "value": values, **columns})


@pytest.mark.parametrize(
    ("name", "level", "codes"),
    [
        ("NO2(GT)", 40, [-200, -200]),
        ("CO", 2, [-200, -9]),
        ("CO2", 420, [-999.99, -999.99]),
        ("sensor 4", 1100, [-888, -999]),
        ("T", 15, [-99.9, 999.9]),
        ("PM10", 40, [999, 65535]),
        ("O3", 0.04, [-99, 9999]),
    ],
)
@pytest.mark.parametrize("kind", ["f8", "f4"])
def test_a_code_is_a_gap_and_stays_in_reported(name, level, codes, kind):
    truth = air(level)
    given = with_cells(truth, [30, 31, 32], [*codes, np.nan]).astype(kind)
    result = fill(given.to_frame(name))
    assert (result[f"{name}_status"] == "imputed").to_numpy().nonzero()[0].tolist() == [30, 31, 32]
    np.testing.assert_allclose(result[name][30:33], truth[30:33], rtol=0.1)
    np.testing.assert_array_equal(result[f"{name}_reported"], given)
    assert result[f"{name}_flags"].dropna().tolist() == ["logger_code"] * 2
    assert_frame_equal(fill(result), result, rtol=1e-5)


def test_a_code_of_no_known_shape_shows_by_recurring():
    result = fill(with_cells(air(), [5, 40, 70], 4095).to_frame("dust"), "linear")
    assert result["dust"].max() < 60


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("heat flux", with_cells(air(-30, 3), [30], -99)),
        ("pressure", with_cells(air(1002, 0.005), [0, 1, 2, 3], 999)),
        ("PM10", with_cells(air(700), [30], 999)),
        ("CO", with_cells(air(900), [30], 10_000)),
        ("NO2 anomaly", air(1, 60)),
        ("temperature", air(60, 0.5)),
        ("PM2.5", with_cells(air(3), [30], -4)),
        ("RH", with_cells(air(80), [30], 100.4)),
    ],
)
def test_a_plausible_number_is_data(name, values):
    result = fill(values.to_frame(name), "linear")
    assert result[name].equals(values)
    assert f"{name}_reported" not in result


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("flag", "valid", "INVALID"),
        ("Status", "OK", "calibration"),
        ("Validity", 1, -1),
        ("QC Code", 0, 9),
        ("is_valid", True, False),
        ("invalid", 0, 1),
        ("value_flag", "V", "N"),
        ("qc_flag", None, "bad"),
    ],
)
def test_an_owner_s_flags_are_obeyed(column, good, bad):
    flags = [bad if hour in (30, 31) else good for hour in range(96)]
    result = fill(tidy(with_cells(air(), [30, 31, 32], [90, 95, np.nan]), **{column: flags}))
    assert result["status"][29:34].tolist() == ["measured", *["imputed"] * 3, "measured"]
    assert result["value"].iloc[32] == pytest.approx(air().iloc[32], abs=3)
    assert result["reported"][30:32].tolist() == [90, 95]
    assert_frame_equal(fill(result), result)


def test_flags_that_could_mean_anything_need_explaining():
    given = tidy(air(), flag=[int(hour == 30) for hour in range(96)])
    with pytest.raises(InputError, match=r"row 0: .*'0' in flag.*--valid"):
        fill(given)
    for table, options in (
        (given, {}),
        (given.rename(columns={"flag": "k"}), {"flag_column": "k"}),
    ):
        result = fill(table, "linear", valid=0, **options)
        assert result.index[result["status"] == "imputed"].tolist() == [TIMES[30]]
    assert set(fill(given.assign(flag="A"), "linear")["status"]) == {"measured"}


def test_a_flag_of_one_series_leaves_the_others_alone():
    given = pd.DataFrame({"NO2": air(), "NO2_flag": ["bad"] + ["ok"] * 95, "O3": air(60)})
    first = fill(given, "linear").iloc[0]
    assert (first["NO2_status"], first["O3_status"]) == ("imputed", "measured")


@pytest.mark.parametrize("method", ["auto", "linear", "svt"])
@pytest.mark.parametrize(("fault", "flag"), [([3000], "flatline"), ([2, 3, 2], "dead")])
def test_a_broken_monitor_stays_measured_and_informs_nothing(method, fault, flag):
    truth = pd.DataFrame({f"{name} NO2": air(80, seed=n) for n, name in enumerate("abc")})
    given = truth.copy()
    given.iloc[40:56, 0] = [*np.resize(fault, 12), *[np.nan] * 4]
    blank = given.copy()
    blank.iloc[40:52, 0] = np.nan
    result, expected = fill(given, method), fill(blank, method)
    assert result["a NO2"][40:52].equals(given["a NO2"][40:52])
    assert result["a NO2_flags"].dropna().tolist() == [flag] * 12
    assert set(result["a NO2_status"][40:52]) == {"measured"}
    numbers = ["a NO2", "a NO2_lower", "a NO2_upper"]
    assert_frame_equal(result[numbers][52:56], expected[numbers][52:56])


def test_a_series_of_unknown_kind_can_stick_too():
    result = fill(with_cells(air(), range(40, 53), [300] * 12 + [np.nan]).to_frame("001"), "linear")
    assert result["001"].iloc[52] < 60


def test_stuck_fine_particles_do_not_lift_the_coarse():
    given = pd.DataFrame({"PM2.5": air(15), "PM10": air(25)})
    given.iloc[40:50, 0], given.iloc[45, 1] = 985, np.nan
    result = fill(given)
    assert result["PM10"].iloc[45] == pytest.approx(air(25).iloc[45], abs=3)
    assert "PM10_flags" not in result


def test_pm1_is_not_pm10():
    given = pd.DataFrame({"PM1.0": air(10), "PM2.5": with_cells(air(20), [30], np.nan)})
    assert fill(given)["PM2.5"].iloc[30] == pytest.approx(air(20).iloc[30], abs=2)
    with pytest.raises(InputError, match="no column 'PM10'"):
        fill(given, columns="PM10")


@pytest.mark.parametrize(("name", "top"), [("RH", 100), ("humidity", 1)])
def test_humidity_stays_within_its_bounds(name, top):
    given = with_cells(air(0.95 * top).clip(upper=top), range(26, 34), np.nan)
    result = fill(pd.DataFrame({name: given, "NO2": air()}))
    assert result[[name, f"{name}_upper"]].max().tolist() == pytest.approx([top, top], rel=0.02)
    assert result[f"{name}_upper"].max() <= top


def test_one_measurement_supports_no_estimate():
    given = pd.DataFrame({"NO2": air(), "O3": air().where(np.arange(96) == 9)})
    assert fill(given)["O3_reason"].dropna().tolist() == ["no_support"] * 95


@pytest.mark.parametrize("name", ["wind_deg", "WD_HR", "Modelled Wind Direction", "風向", "x7"])
def test_a_direction_is_never_averaged(name):
    bearing = with_cells(pd.Series(np.resize([350.0, 10, 5], 96), TIMES), [40], np.nan)
    result = fill(pd.DataFrame({"NO2": air(), name: bearing}))
    assert result[f"{name}_reason"].dropna().tolist() == ["no_support"]


def test_a_unit_may_change_its_spelling_but_not_itself():
    assert len(fill(tidy(air(), unit=["µg/m³", "ug.m-3"] * 48), "linear")) == 96
    with pytest.raises(InputError, match="row 48: Elm NO2 is in 'ppm', but in 'µg/m³' on row 0"):
        fill(tidy(air(), unit=["µg/m³"] * 48 + ["ppm"] * 48))


def test_refilling_one_column_keeps_the_marks_of_the_others():
    once = fill(pd.DataFrame({"NO2": air(), "O3": with_cells(air(60), [30], np.nan)}), "linear")
    again = fill(fill(once, "linear", columns="NO2"), "linear")
    assert_frame_equal(again, once)


def test_the_dead_analyser_at_dongsi(real_data):
    table = pd.read_parquet(real_data / "beijing/hourly_2013_2017.parquet")
    day = table["time"].dt.strftime("%F")
    result = fill(table[day.between("2013-12-20", "2014-02-10") & (table["variable"] == "NO2")])
    gap = result.query("station == 'Dongsi' and status == 'imputed'").set_index("time")
    assert gap["value"]["2014-01-19 04:00":"2014-01-19 17:00"].between(60, 140).all()


def test_a_sensor_below_zero_keeps_every_reading():
    given = air(-9, 0.8).round(1)
    result = fill(with_cells(given, [50], -99).to_frame("NO2 (ppb)"), "linear")
    assert np.flatnonzero(result["NO2 (ppb)_status"] != "measured").tolist() == [50]


def test_a_negative_number_that_only_recurs_is_no_drift():
    result = fill(with_cells(air(), slice(5, None, 4), -45).to_frame("NO2 (ug/m3)"), "linear")
    assert result["NO2 (ug/m3)"].min() > 20


def test_a_storm_may_pass_the_ceiling_but_a_lone_reading_may_not():
    storm = [900, 9000, 41_000, 52_000, 12_000, 800]
    result = fill(with_cells(air(), [*range(10, 16), 80], [*storm, 52_000]).to_frame("PM10"))
    assert np.flatnonzero(result["PM10_status"] != "measured").tolist() == [80]


def test_a_series_that_sits_below_zero_gets_estimates_there():
    truth = air(10, 0.5) - 14
    result = fill(with_cells(truth, range(40, 46), np.nan).to_frame("NO2 (ppb)"))
    np.testing.assert_allclose(result["NO2 (ppb)"][40:46], truth[40:46], atol=1.5)


def test_a_model_refuses_a_series_in_another_unit(tmp_path):
    Imputer("linear").fit(air().to_frame("NO2 (ug/m3)")).save(tmp_path / "model")
    with pytest.raises(InputError, match="NO2 is in ppb, but the model was fitted on it in µg/m³"):
        Imputer.load(tmp_path / "model").fill(air(20).to_frame("NO2 (ppb)"))

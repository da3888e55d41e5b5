import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from aqdr_tasks import evaluate, fill
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.impute.methods import METHOD_NAMES


def network(hours=96, start="2024-01-13", tz=None):
    """Tidy and complete: two pollutants and a temperature below zero, at three stations."""
    rng = np.random.default_rng(0)
    times = pd.date_range(start, periods=hours, freq="h", tz=tz)
    cycle = np.sin(np.arange(hours) * 2 * np.pi / 24)
    parts = [
        pd.DataFrame(
            {
                "time": times,
                "station": station,
                "variable": variable,
                "value": (level + 4 * cycle + rng.normal(0, 0.5, hours)).round(1),
            }
        )
        for station in ("001", "002", "003")
        for variable, level in (("NO2", 40), ("O3", 60), ("temperature", -10))
    ]
    return pd.concat(parts, ignore_index=True)


def with_gaps(frame, rows=(5, 6, 30, 200, 400)):
    return frame.assign(value=frame["value"].mask(frame.index.isin(rows)))


def widen(tidy):
    return tidy.pivot(index=["station", "time"], columns="variable", values="value")


def two_series(a, **columns):
    index = pd.date_range("2024-01-13", periods=len(a), freq="h")
    return pd.DataFrame({"a": a, "b": 5.0, **columns}, index=index)


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_gaps_are_filled_and_marked_and_nothing_else_changes(method):
    truth = network()
    given = with_gaps(truth)
    before = given.copy(deep=True)
    result = fill(given, method)
    is_gap = given["value"].isna()

    assert_frame_equal(given, before)
    assert_frame_equal(result.loc[~is_gap, given.columns], given[~is_gap])
    assert result["status"].tolist() == np.where(is_gap, "imputed", "measured").tolist()
    assert result.loc[~is_gap, "lower":].isna().all(axis=None)
    filled = result[is_gap]
    assert filled["gap_hours"].tolist() == [2, 2, 1, 1, 1]
    assert filled["value"].between(filled["lower"], filled["upper"]).all()
    assert filled["method"].notna().all()
    np.testing.assert_allclose(filled["value"], truth["value"][is_gap], atol=3)


@pytest.mark.parametrize("tz", [None, "Europe/London"])
@pytest.mark.parametrize("order", [["station", "variable", "time"], ["time"]])
@pytest.mark.parametrize("ascending", [True, False])
def test_absent_hours_get_rows_in_their_place(tz, order, ascending):
    whole = network(start="2024-10-26 20:00", tz=tz).assign(unit="µg/m³", visits=3)
    rows = whole.index[whole["time"].isin(whole["time"][[5, 6]])]
    whole = with_gaps(whole, rows).sort_values(order, ascending=ascending, kind="stable")
    result, expected = fill(whole.drop(rows), "linear"), fill(whole, "linear")
    assert result["visits"].isna().sum() == len(rows)
    result, expected = (one.drop(columns="visits") for one in (result, expected))
    assert_frame_equal(result, expected.reset_index(drop=True))


def test_row_order_and_shape_do_not_change_the_estimates():
    given = with_gaps(network())
    expected = fill(given, "linear")
    shuffled = given.sample(frac=1, random_state=0)
    assert_frame_equal(
        fill(shuffled, "linear").iloc[:, :5], expected.loc[shuffled.index, :"status"]
    )
    wide = fill(widen(given), "linear")
    assert_frame_equal(wide[["NO2", "O3", "temperature"]], widen(expected))
    assert (wide["NO2_status"] == "imputed").sum() == 3


def test_an_index_and_labels_of_any_type_come_back():
    given = two_series([1, 2, 3, 4], note="x").rename(columns={"a": 0, "b": 1}).astype({1: "f4"})
    result = fill(given.drop(given.index[2]), "linear")
    assert_frame_equal(result[[0, 1]], given[[0, 1]].astype({0: float}), check_freq=False)
    assert result["note"].isna().tolist() == [False, False, True, False]
    assert fill(given, "linear").index.freq == "h"


def test_dates_and_times_as_objects_stay_objects():
    times = pd.date_range("2024-01-13 23:00", periods=3, freq="h")
    whole = pd.DataFrame({"date": times.date, "time": times.time, "a": 5.0})
    assert_frame_equal(fill(whole.drop(1), "linear")[whole.columns], whole)


def test_two_levels_of_columns_come_back():
    tidy = with_gaps(network())
    given = tidy.pivot(index="time", columns=["station", "variable"], values="value")
    result = fill(given, "linear")
    assert result.columns[:9].equals(given.columns)
    assert (result["001", "NO2_status"] == "imputed").sum() == 3


def test_constant_and_empty_columns():
    result = fill(two_series([7, 7, np.nan, 7], empty=np.nan))
    assert result["a"].tolist() == pytest.approx([7] * 4)
    assert result["empty"].isna().all()
    assert set(result["empty_reason"]) == {"no_support"}
    assert set(fill(result, limits=False)["empty_reason"]) == {"no_support"}


def test_the_limits_say_why_and_can_be_lifted(monkeypatch):
    given = two_series([1.0] * 10 + [np.nan] * 790, temperature=9.0)
    given.iloc[20:27, 1] = np.nan
    reasons = fill(given, "linear")["a_reason"].astype(object).fillna("")
    assert reasons.tolist() == (
        [""] * 20 + ["network_silent"] * 7 + [""] * 703 + ["no_recent_measurement"] * 70
    )
    assert fill(given, "linear", limits=False)["a"].notna().all()
    monkeypatch.setenv("AQDR_MAX_NETWORK_SILENCE_HOURS", "7")
    assert fill(given, "linear")["b"].notna().all()


def test_a_logger_code_is_a_gap_unless_the_series_goes_that_high():
    given = two_series([1, -999, 3, 9999, 5], CO=[7000, 9000, 9999, 10000, 8000])
    result = fill(given, "linear")
    assert result["a"].tolist() == pytest.approx([1, 2, 3, 4, 5])
    assert result["CO"].tolist() == given["CO"].tolist()
    assert fill(two_series([1, -200, 3]), "linear", missing=[-200])["a"].iloc[1] == pytest.approx(2)


def test_a_wind_direction_is_not_averaged():
    result = fill(two_series([1, 2, 4], wd=[350, np.nan, 10]), "linear")
    assert result["wd_reason"].iloc[1] == "no_support"


@pytest.mark.parametrize("shape", [lambda tidy: tidy, widen])
def test_filling_again_takes_no_estimate_for_a_measurement(shape):
    once = fill(shape(with_gaps(network())), "svt")
    assert_frame_equal(fill(once, "linear"), fill(shape(with_gaps(network())), "linear"))


def test_marks_that_have_lost_their_column_are_refused():
    once = fill(two_series([1, np.nan, 3]), "linear")
    with pytest.raises(InputError, match="marks estimates in a_status"):
        fill(once.rename(columns={"a": "renamed"}))


def test_a_persons_own_marks_are_kept_and_heeded():
    given = network().assign(status="valid", method="UV")
    given.loc[5, "status"] = "Interpolated"
    result = fill(given, "linear")
    assert result["input_status"].equals(given["status"])
    assert result["input_method"].equals(given["method"])
    assert result.index[result["status"] == "imputed"].tolist() == [5]


def test_repeated_rows_must_agree():
    given = network()
    assert len(fill(pd.concat([given, given[:3]]), "linear")) == len(given) + 3
    with pytest.raises(InputError, match=r"row 864: 001 NO2 is 1, but row 0 gives"):
        fill(pd.concat([given, given[:1].assign(value=1)]))


def test_a_repeated_autumn_hour_suggests_a_zone():
    given = network(start="2024-10-26", tz="Europe/London")
    given["time"] = given["time"].dt.tz_localize(None)
    with pytest.raises(InputError, match="--timezone"):
        fill(given)
    result = fill(given.drop(30), "linear", timezone="Europe/London")
    assert result["time"].equals(given["time"])


def test_weather_can_be_left_out():
    given = with_gaps(network())
    is_weather = given["variable"] == "temperature"
    alone = fill(given[~is_weather], "svt")["value"]
    without = fill(given, "svt", use_weather=False)
    assert without["value"][~is_weather].equals(alone)
    assert without["value"].notna().all()
    assert not fill(given, "svt")["value"][~is_weather].equals(alone)


def test_moving_a_station_changes_the_weight_of_its_weather():
    given = with_gaps(network())
    near = pd.DataFrame({"id": [1, 2, 3], "lat": [22.3, 22.31, 22.32], "lon": 114.1})
    far = near.assign(lat=[22.3, 22.31, 23.5])
    assert (
        fill(given, "svt", stations=near)["value"][5]
        != fill(given, "svt", stations=far)["value"][5]
    )
    with pytest.raises(InputError, match="none of the table's stations"):
        fill(given, stations=near.assign(id=["x", "y", "z"]))


def test_headings_can_name_station_and_pollutant():
    given = two_series([1, 1, 1], **{"Tai Po PM2.5": [30, np.nan, 30], "Tai Po PM10": [40, 20, 40]})
    assert fill(given, "linear")["Tai Po PM2.5"].iloc[1] == pytest.approx(20)


CELLS = st.none() | st.floats(-1e6, 1e6) | st.sampled_from([-999, "N.A.", "7", "x", np.inf])


@given(st.lists(st.tuples(st.integers(0, 60), st.sampled_from("AB"), CELLS), max_size=20))
def test_any_small_table_is_filled_or_refused(rows):
    given = pd.DataFrame(rows, columns=["hour", "station", "value"])
    given.insert(0, "time", pd.Timestamp("2024-01-13") + pd.to_timedelta(given.pop("hour"), "h"))
    try:
        result = fill(given, "linear")
    except InputError:
        return
    measured = result[result["status"] == "measured"]
    numbers = given.assign(value=pd.to_numeric(given["value"], errors="coerce"))
    assert {*measured[given.columns].itertuples(False)} <= {*numbers.itertuples(False)}
    assert result["value"].isna().equals(result["reason"].notna())
    assert result["value"].isna().equals(result["status"] == "missing")


def test_max_gap_leaves_longer_gaps_empty():
    result = fill(two_series([1, np.nan, 3, 4, 5, 6, np.nan, np.nan, np.nan, 10]), max_gap=2)
    assert result["a_reason"].dropna().tolist() == ["gap_too_long"] * 3
    assert result["a_status"].iloc[1] == "imputed"


@pytest.mark.parametrize("method", METHOD_NAMES)
@pytest.mark.parametrize(("step", "hours"), [("10min", 0.5), ("3h", 9), ("D", 72)])
def test_any_step_is_filled_on_that_step(method, step, hours):
    truth = network(hours=240)
    times = pd.date_range("2024-03-30", periods=240, freq=step, tz="Europe/London")
    truth["time"] = times[np.tile(np.arange(240), 9)]
    result = fill(truth.drop([1, 2, 3]), method)
    assert result["time"].equals(truth["time"])
    assert result["gap_hours"].dropna().tolist() == [hours] * 3
    np.testing.assert_allclose(result["value"], truth["value"], atol=2.5)


def test_a_single_daily_series_is_filled_across_a_few_days():
    days = pd.Series(
        [10.0, 11, 12, 13, np.nan, np.nan, 16, 17], pd.date_range("2024-01-13", periods=8)
    )
    assert fill(days.to_frame("PM10"), "linear")["PM10"].tolist() == pytest.approx(range(10, 18))


def test_a_table_too_sparse_to_fill_is_refused_at_once():
    hours = np.arange(12_000) // 4 * 2 + np.arange(12_000) % 4
    given = pd.DataFrame(
        {
            "time": pd.Timestamp("2024-01-13") + pd.to_timedelta(hours, "h"),
            "station": [f"S{number // 4}" for number in range(12_000)],
            "value": 1.0,
        }
    )
    with pytest.raises(InputError, match="too sparse"):
        fill(given)


def test_a_polars_frame_comes_back_as_one():
    given = with_gaps(network(tz="Asia/Tokyo")).drop(9)
    result, expected = fill(pl.from_pandas(given), "linear"), fill(given, "linear")
    assert result.schema["time"] == pl.Datetime("us", "Asia/Tokyo")
    assert result["value"].to_list() == expected["value"].tolist()
    assert result["status"].to_list() == expected["status"].tolist()
    assert isinstance(evaluate(pl.from_pandas(given), "linear"), pl.DataFrame)


def test_a_setting_of_the_pipeline_cannot_fail_a_fill(monkeypatch):
    monkeypatch.setenv("AQDR_CA_BUNDLE", "/no/such/file")
    monkeypatch.setenv("AQDR_RETRIES", "many")
    assert fill(with_gaps(network()), "linear")["value"].notna().all()
    assert set(evaluate(network(), ["linear", "SVT"])["method"]) == {"linear", "svt"}

"""Faults that users of other tools reported in public, tried on aqdr with inputs of our own.

The report of an Airflow schedule with an empty interval is among the DAGs' tests.
"""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.impute import evaluation
from tests.products.samples import HOUR_ENDS, fortnight, tidy
from tests.support import files_under

METHODS = ["auto", "linear", "svt", "isvt", "dynamic", "statespace"]


@pytest.fixture
def publish(aqdr, tmp_path, monkeypatch):
    """Import a table, or a file's text, and read the hourly rows back."""
    monkeypatch.setenv("AQDR_DATA_DIR", str(tmp_path / "data"))

    def call(table, method="linear"):
        text = table if isinstance(table, str) else table.to_csv(index=False)
        (tmp_path / "in.csv").write_text(text)
        result = aqdr("import", tmp_path / "in.csv", "--method", method)
        assert result.code == 0, result.err
        return aqdr_tasks.read()

    return call


def epic(pollutant, values):
    lines = [f"31/8/2026,{hour:02},CENTRAL,{value}" for hour, value in enumerate(values, 1)]
    return "\n".join([f"DATE,HOUR,STATION,{pollutant}", *lines])


def wide_table(hours=96):
    """Three related series, with one short gap."""
    rng = np.random.default_rng(0)
    cycle = 40 + 15 * np.sin(np.arange(hours) / 4)
    columns = {name: (cycle + rng.normal(0, 1, hours)).round(1) for name in ("a", "b", "c")}
    table = pd.DataFrame({"time": HOUR_ENDS[:hours], **columns})
    table.loc[40:42, "a"] = np.nan
    return table


def test_absent_rows_count_against_capture(publish):
    """https://github.com/openair-project/openair/issues/271"""
    publish(tidy(np.arange(24.0), HOUR_ENDS[:24]).drop(range(5, 16)))
    (day,) = aqdr_tasks.read(table="daily").itertuples()
    assert day.capture == 13 / 24
    assert np.isnan(day.mean_measured)


def test_a_late_start_is_not_full_capture(publish):
    """https://github.com/openair-project/openair/issues/156"""
    publish(tidy(np.arange(42.0), HOUR_ENDS[6:48]))
    assert aqdr_tasks.read(table="daily").capture.tolist() == [0.75, 1]


def test_hour_24_has_both_bounds_and_stays_in_its_own_day(publish):
    """https://github.com/openair-project/openair/issues/235"""
    last = publish(epic("RSP", range(1, 25))).iloc[-1]
    assert (last.value, last.date) == (24, date(2026, 8, 31))
    assert (last.hour_start, last.hour_end) == (
        pd.Timestamp("2026-08-31T23:00+08:00"),
        pd.Timestamp("2026-09-01T00:00+08:00"),
    )
    assert aqdr_tasks.read(wide=True).date.iloc[-1] == last.hour_start
    assert aqdr_tasks.read(table="daily").mean_measured.tolist() == [12.5]


def test_one_date_selects_24_local_hours(publish):
    """https://github.com/openair-project/openair/issues/463"""
    publish(tidy(np.arange(72.0), HOUR_ENDS[:72]))
    rows = aqdr_tasks.read(start="2026-08-26", end="2026-08-26")
    assert rows.value.tolist() == list(range(24, 48))


def test_a_sentinel_is_not_averaged_in(publish):
    """https://github.com/openaq/openaq-api/issues/8"""
    rows = publish(tidy([30, 50] * 5 + [-999, -999] + [30, 50] * 6, HOUR_ENDS[:24]))
    assert rows[["reported", "flags"]][10:12].to_numpy().tolist() == [[-999, "logger_code"]] * 2
    assert aqdr_tasks.read(table="daily").mean_measured.tolist() == [40]


def test_sentinels_are_found_before_units_are_converted(publish):
    """https://github.com/openaq/openaq-fetch/pull/1100"""
    rows = publish(epic("CO", [50, 9999, 52, -9999, 54, -999, 56]))  # EPIC's CO is in 10 µg/m³
    assert rows.status.tolist() == ["measured", "imputed"] * 3 + ["measured"]
    assert rows.value.tolist() == pytest.approx(range(500, 570, 10))


def test_a_network_of_zeros_is_kept_flagged_and_not_learned_from(publish, tmp_path, monkeypatch):
    """https://github.com/openaq/openaq-fetch/issues/630"""
    readings = fortnight().query("time > '2026-09-05T00:00+08:00' and station != 'HKO KP'")
    is_incident = readings.time == "2026-09-06T12:00+08:00"
    rows = publish(readings.assign(value=readings.value.mask(is_incident, 0)), "isvt")
    incident = rows[rows.hour_end == "2026-09-06T12:00+08:00"]
    assert incident[["reported", "flags", "reason"]].drop_duplicates().to_numpy().tolist() == [
        [0, "network_zero", "rejected"]
    ]
    monkeypatch.setenv("AQDR_DATA_DIR", str(tmp_path / "blank"))
    blank = publish(readings.assign(value=readings.value.mask(is_incident)), "isvt")
    pd.testing.assert_series_equal(rows.value, blank.value)


def test_an_episode_passes_intact(publish):
    """https://github.com/MazamaScience/AirSensor/issues/171"""
    coarse = np.array([40, 45, 180, 520, 780, 640, 300, 90, 50.0])
    fine = np.where(coarse > 100, coarse * 1.06, coarse * 0.6)  # the instruments part in smoke
    parts = [tidy(v, HOUR_ENDS[:9], variable=p) for p, v in {"PM10": coarse, "PM2.5": fine}.items()]
    rows = publish(pd.concat(parts))
    assert rows.value.tolist() == pytest.approx([*coarse, *fine])
    assert set(rows.status) == {"measured"}
    assert rows["flags"].isna().all()


def test_a_reading_beside_a_gap_is_not_judged_a_spike(publish):
    """https://github.com/ioos/ioos_qc/issues/106"""
    rows = publish(tidy([20, 400, 21, np.nan, 400, 22, 23, 400], HOUR_ENDS[:8]))
    assert rows["flags"].dropna().to_dict() == {1: "spike"}
    assert rows.status.drop(3).tolist() == ["measured"] * 7


def test_a_flatline_counts_real_readings_only(publish):
    """https://github.com/ioos/ioos_qc/pull/6"""
    values = [*range(20, 40)] * 5 + [30] * 5 + [np.nan] + [30] * 5 + [41] * 6
    rows = publish(tidy(values, HOUR_ENDS[:117]))
    assert rows["flags"].dropna().to_dict() == dict.fromkeys(range(111, 117), "flatline")


@pytest.mark.parametrize("method", METHODS)
def test_what_cannot_be_filled_stays_empty_in_place_and_the_input_is_untouched(method):
    """https://github.com/iskandr/fancyimpute/issues/106
    https://github.com/scikit-learn/scikit-learn/issues/16426
    https://github.com/SteffenMoritz/imputeTS/issues/12
    """
    table = wide_table().assign(b=np.nan)
    before = table.copy(deep=True)
    filled = aqdr_tasks.fill(table, method)
    pd.testing.assert_frame_equal(table, before)
    assert [name for name in filled if name in table] == list(table)
    assert filled.index.equals(table.index)
    assert filled.a.notna().all()
    assert filled.b.isna().all()
    assert filled.b_reason.notna().all()


@pytest.mark.parametrize("solver", ["svt", "isvt"])
def test_a_solver_leaves_the_caller_s_array_alone(solver):
    """https://github.com/SteffenMoritz/imputeTS/issues/12"""
    matrix = wide_table()[["a", "b", "c"]].to_numpy(copy=True)
    before = matrix.copy()
    assert not np.isnan(getattr(aqdr_tasks.solvers, solver)(matrix).estimate).any()
    np.testing.assert_array_equal(matrix, before)


def test_test_cells_are_hidden_before_a_method_sees_the_table(aqdr, tmp_path, monkeypatch):
    """https://github.com/WenjieDu/SAITS/issues/48"""
    fills, recover = [], evaluation.estimate

    def spy(*arguments, **options):
        fills.append(recover(*arguments, **options))
        return fills[-1]

    def first_estimates(table):
        fills.clear()
        table.to_csv(tmp_path / "in.csv", index=False)
        assert aqdr("evaluate", tmp_path / "in.csv", "--method", "svt").code == 0
        return fills[0].value

    monkeypatch.setattr(evaluation, "estimate", spy)
    table = wide_table()
    estimates = first_estimates(table)
    is_hidden = ~np.isnan(estimates)
    assert is_hidden.any()
    table[["a", "b", "c"]] *= np.where(is_hidden, 10, 1)
    np.testing.assert_array_equal(first_estimates(table), estimates)


def test_publishing_twice_adds_no_file_and_no_row(publish, tmp_path):
    """https://github.com/apache/arrow/issues/14837"""
    readings = tidy(np.arange(30.0), HOUR_ENDS[:30])
    publish(readings[:20])
    assert len(publish(readings)) == 30
    files = files_under(tmp_path / "data/published")
    assert len(publish(readings)) == 30
    assert files_under(tmp_path / "data/published") == files
    assert [path.name for path in files] == ["data.parquet"] * 4

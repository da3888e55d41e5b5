import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.products.aqhi import NEEDED
from tests.products.samples import tables_of

AIR = {"NO2": 60, "SO2": 5, "O3": 80, "PM10": 40, "PM2.5": 25}


def steady(levels, hours=30):
    return {pollutant: np.full(hours, float(level)) for pollutant, level in levels.items()}


def aqhi(*arguments, **options):
    return tables_of(*arguments, **options)["aqhi"]


def test_the_formula_changes_at_midnight_on_22_march_2025():
    rows = aqhi(steady(AIR, 24 * 23), month="2025-03").set_index("hour_start")
    change = rows[pd.Timestamp("2025-03-21T23:00+08:00") :].head(2)
    assert change.added_risk_pct.tolist() == pytest.approx([8.0965, 7.9064], abs=5e-5)
    assert change.aqhi.tolist() == [5, 5]


@pytest.mark.parametrize(
    ("month", "risk", "index", "category"),
    [
        ("2024-03", 0, 1, "Low"),
        ("2024-03", 5.639, 3, "Low"),
        ("2024-03", 5.641, 4, "Moderate"),
        ("2025-04", 5.601, 4, "Moderate"),
        ("2024-03", 12.9, 7, "High"),
        ("2024-03", 12.92, 8, "Very High"),
        ("2024-03", 19.3, 10, "Very High"),
        ("2025-04", 19.3, 11, "Serious"),
    ],
)
def test_bands(month, risk, index, category):
    air = dict.fromkeys(AIR, 0) | {"NO2": np.log1p(risk / 100) / 0.0004462559}
    rows = aqhi(steady(air), month=month)
    assert (rows.aqhi[0], rows.category[0]) == (index, category)


def test_only_the_larger_particulate_risk_counts():
    def risk(**changes):
        return aqhi(steady(AIR | changes)).added_risk_pct[0]

    assert risk(**{"PM2.5": 39}) == risk()
    assert risk(PM10=0) == risk(PM10=10) < risk()


def test_estimates_enter_only_below_two_measured_hours_of_three():
    air = steady(AIR | {"CO": 500})
    air["O3"][23:25] = air["CO"][26:] = air["PM2.5"][26:] = air["NO2"][28] = np.nan
    rows = aqhi(air, {name: np.where(np.isnan(air[name]), 500, np.nan) for name in air})
    assert rows.uses_estimates.tolist() == [True, True, False, False, False, False]
    assert rows.aqhi.tolist() == [11, 11, 5, 5, 5, 5]


def test_two_empty_hours_of_three_leave_no_index():
    air = steady(AIR)
    air["SO2"][25:27] = np.nan
    rows = aqhi(air)
    assert rows.reason.fillna("").tolist() == ["", "", "lacks SO2", "lacks SO2", "", ""]
    assert rows.aqhi.isna().equals(rows.reason.notna())


def test_no_index_is_invented_for_a_station_that_lacks_a_pollutant():
    rows = aqhi(steady({"NO2": 60, "O3": 80, "PM2.5": 25}))
    assert rows[["aqhi", "category", "added_risk_pct"]].isna().all(axis=None)
    assert set(rows.reason) == {"lacks PM10,SO2"}
    without_fine = aqhi(steady({name: AIR[name] for name in AIR.keys() - {"PM2.5"}}))
    assert without_fine.added_risk_pct[0] == pytest.approx(8.0965, abs=5e-5)


def test_there_are_no_rows_before_the_index_came_into_use():
    rows = aqhi(steady(AIR, 24 * 32), month="2013-12")
    assert rows.hour_start.min() == pd.Timestamp("2013-12-30T00:00+08:00")


def test_it_equals_epd_s_index_of_january_2017(real_data, aqdr, tmp_path):
    captures = real_data / "captures"
    files = [captures / f"epic_hourly_{name}_2017.csv" for name in ("central", "tungchung")]
    assert aqdr("import", *files, "--data-dir", tmp_path, "--method", "linear").code == 0
    ours = aqdr_tasks.read(tmp_path, "aqhi", end="2017-01-31", measured_only=True)

    sheet = pd.read_csv(captures / "aqhi_history_201701_Eng.csv", skiprows=7, dtype=str)
    hours = pd.to_timedelta(pd.to_numeric(sheet.Hour, errors="coerce"), "h")
    sheet["hour_end"] = pd.to_datetime(sheet.Date.ffill() + "T00:00+08:00") + hours
    official = sheet.melt("hour_end", ["Central", "Tung Chung"], "station", "official").dropna()
    both = ours.merge(official[~official.official.str.contains("*", regex=False)])

    agrees = both.aqhi == both.official.replace("10+", "11").astype(int)
    print(f"The index agrees in {agrees.sum():,} of {len(both):,} hours ({agrees.mean():.1%}).")
    assert len(both) > 1200
    assert agrees.mean() >= 0.99

    hourly = aqdr_tasks.read(tmp_path, end="2017-01-31", pollutants=NEEDED)
    is_gap = (hourly.status != "measured").groupby([hourly.station, hourly.hour_end]).any()
    has_two = is_gap.groupby("station").transform(lambda gaps: gaps.rolling(3).sum()) > 0
    of_two = agrees[has_two[list(zip(both.station, both.hour_end, strict=True))].to_numpy()]
    print(f"With two readings of three, in {of_two.sum()} of {len(of_two)}.")
    assert len(of_two) > 50
    assert of_two.mean() >= 0.95

import duckdb
import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.core.errors import InputError
from tests.statistics.samples import POSITIONS, network, with_gaps

LIMITS = ["NO2:1h:90:5", "NO2:24h:60", "O3:8h:90:3", "NO2:year:50"]
REFERENCE = """
WITH hours AS (
    SELECT *, CASE WHEN count(value) OVER w >= 6 THEN avg(value) OVER w END AS mean_8h FROM tidy
    WINDOW w AS (PARTITION BY station, variable ORDER BY time ROWS 7 PRECEDING)
), days AS (
    SELECT station, variable, year(any_value(time)) AS year, count(value) AS n, sum(value) AS total,
           count(*) FILTER (value > 90) AS over, CASE WHEN n >= 18 THEN avg(value) END AS mean,
           CASE WHEN n >= 18 AND count(mean_8h) >= 18 THEN max(mean_8h) END AS highest
    FROM hours GROUP BY station, variable, time::DATE
)
SELECT station, variable AS pollutant, year, sum(n) / 8760 AS capture,
       sum(total) / sum(n) AS annual_mean, sum(over) AS hours_over,
       count(*) FILTER (mean > 60) AS days_over, count(*) FILTER (highest > 90) AS days_8h_over
FROM days GROUP BY ALL
"""


def test_measured_statistics_equal_duckdb_s():
    wide = with_gaps(with_gaps(network()), 0.1, 3)
    tidy = wide.melt(ignore_index=False).reset_index()
    tidy[["station", "variable"]] = tidy.variable.str.split(expand=True)[[0, 1]]
    expected = duckdb.sql(REFERENCE).df().set_index(["station", "pollutant", "year"])
    found = aqdr_tasks.summary(tidy, limits=LIMITS, method="linear")
    assert len(found) == 4 * 2 * 5
    for row in found.itertuples():
        reference = expected.loc[row.station, row.pollutant, row.year]
        assert (row.measured, row.capture) == pytest.approx(
            (reference[row.statistic], reference.capture)
        )
    assert (found.filled >= found.measured)[found.statistic == "hours_over"].all()


def test_a_part_year_can_fail_a_count_but_pass_nothing():
    found = aqdr_tasks.summary(network(20), limits=["NO2:1h:1", "O3:1h:9000", "NO2:year:900"])
    assert found.note.str.contains("part year: 5% covered.*low capture").all()
    chances = found.groupby(["pollutant", "statistic"]).chance_exceeded.max().dropna()
    assert chances.to_dict() == {("NO2", "hours_over"): 1}


def test_a_whole_year_gets_a_verdict_from_the_objectives_then_in_force():
    frame = with_gaps(network(365, "2025-01-01").iloc[:, ::7], 0.05)
    found = (
        aqdr_tasks.summary(frame, "hk", method="linear")
        .query("pollutant == 'NO2'")
        .set_index("statistic")
    )
    assert found.loc["days_over", ["limit", "allowed"]].tolist() == [120, 9]
    assert found.loc["hours_over", "chance_exceeded"] == 0
    year = found.loc["annual_mean"]
    assert year.lower < year.filled < year.upper


@pytest.mark.parametrize(
    ("unit", "micrograms"), [("ppb", 1.9125), ("pphm", 19.125), ("ppm", 1912.5), ("mg/m³", 1000)]
)
def test_a_limit_is_converted_to_the_stated_unit(unit, micrograms):
    frame = network(20).iloc[:, :1] + 0.003
    other = (frame / micrograms).set_axis([f"A NO2 ({unit})"], axis=1)
    expected, found = (
        aqdr_tasks.summary(one, "who").query("statistic == 'days_over'").iloc[0]
        for one in (frame, other)
    )
    assert found.measured == expected.measured > 0
    assert (found.limit, found.unit) == (pytest.approx(25 / micrograms, rel=1e-4), unit)


@pytest.mark.parametrize(
    ("heading", "unit", "cause"), [("NO2", None, "no unit is stated"), ("PM10 (ppb)", "ppb", "ppb")]
)
def test_a_series_of_unknown_unit_is_averaged_but_not_judged(heading, unit, cause):
    found = aqdr_tasks.summary(network(20).iloc[:, :1].set_axis([heading], axis=1), "who")
    assert found.limit.isna().all() and found.chance_exceeded.isna().all()
    assert found.note.str.contains(f"not compared: {cause}").all()
    assert found.filled.notna().tolist() == (found.statistic == "annual_mean").tolist()
    assert set(found.unit.fillna("")) == {unit or ""}


def test_a_range_of_a_table_is_cut_after_filling():
    frame = with_gaps(network(40))
    whole = aqdr_tasks.exposure(frame, method="linear")
    part = aqdr_tasks.exposure(frame, method="linear", start="2025-12-10", end="2025-12-20")
    expected = whole[whole.date.astype(str).between("2025-12-10", "2025-12-20")]
    np.testing.assert_allclose(part.value, expected.value)
    assert set(aqdr_tasks.summary(frame, method="linear", start="2026-01-01").year) == {2026}


def test_twin_instruments_count_once():
    frame = network(5).filter(like="NO2").iloc[:, :3]
    tidy = frame.set_axis(["A #1", "A #2", "B"], axis=1).melt(
        None, None, "station", "NO2", None, False
    )
    expected = (frame @ [0.25, 0.25, 0.5]).resample("D").mean()
    np.testing.assert_allclose(aqdr_tasks.exposure(tidy).value, expected)


def test_different_variables_are_never_averaged():
    frame = network(5).iloc[:, :3].set_axis(["NO2", "benzene", "CO2"], axis=1)
    found = aqdr_tasks.exposure(frame).groupby("pollutant").value.mean()
    assert found.to_dict() == pytest.approx(frame.mean().to_dict())


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([], "not official compliance"),
        (["--limit", "NO2:2h:1"], "not a limit"),
        (["--limit", "SO2:1h:1"], "no SO2"),
    ],
)
def test_the_command_prints_a_table_or_says_why_not(aqdr, tmp_path, options, said):
    network(20).to_csv(tmp_path / "in.csv")
    result = aqdr("summary", tmp_path / "in.csv", *options)
    assert (said in result.out + result.err, result.code) == (True, 2 * bool(options))


def test_the_territory_does_not_jump_when_a_station_opens():
    truth = network(120).filter(like="NO2")
    late = truth.copy()
    late.iloc[: 24 * 70, 3] = np.nan
    found = aqdr_tasks.exposure(late, method="linear")[:30]
    expected = truth.mean(axis=1).resample("D").mean()[:30].to_numpy()
    assert found.value.mean() == pytest.approx(expected.mean(), rel=0.03)
    assert ((found.lower <= expected) & (expected <= found.upper)).mean() > 0.7


def test_a_place_takes_its_neighbours_air_with_the_error_of_interpolating():
    frame = network(20).filter(like="NO2")
    places = pd.DataFrame({"place": ["A", "middle"], "lat": [22.3, 22.35], "lon": [114.1, 114.15]})
    found = aqdr_tasks.exposure(frame, places, stations=POSITIONS).set_index("place")
    daily = frame.resample("D").mean()
    np.testing.assert_allclose(found.value["A"], daily.iloc[:, 0], rtol=1e-4)
    np.testing.assert_allclose(found.value["middle"], daily.mean(axis=1), rtol=1e-3)
    widths = (found.upper - found.lower) / found.value
    assert widths["A"].max() < 0.1 < 0.3 < widths["middle"].min()
    with pytest.raises(InputError, match="'middle' is 97 km from the nearest monitor"):
        aqdr_tasks.exposure(frame, places.assign(lat=[22.3, 23.27]), stations=POSITIONS)

import duckdb
import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from tests.statistics.samples import network, with_gaps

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
    assert len(found) == 4 * 2 * 7
    for row in found.query("statistic != 'rank'").itertuples():
        reference = expected.loc[row.station, row.pollutant, row.year]
        assert (row.measured, row.capture) == pytest.approx(
            (reference[row.statistic], reference.capture)
        )
    assert (found.filled >= found.measured)[found.statistic == "hours_over"].all()


def test_a_part_year_can_fail_a_count_but_pass_nothing():
    found = aqdr_tasks.summary(network(20), limits=["NO2:1h:1", "O3:1h:9000", "NO2:year:900"])
    assert found.note.str.contains("the figures are for 2025-12-01 to 2025-12-20").all()
    assert found.filled.tolist() == found.measured.tolist()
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
    assert found.filled.notna().tolist() == (~found.statistic.str.endswith("over")).tolist()
    assert set(found.unit.fillna("")) == {unit or ""}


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


def year_of_no2(days=365, start="2025-01-01"):
    return network(days, start).filter(like="NO2")


def mean_at_a(frame, level=40, **options):
    found = aqdr_tasks.summary(frame, limits=f"NO2:year:{level}", method="statespace", **options)
    return found.query("station == 'A'").iloc[-1]


@pytest.mark.parametrize(("reading", "days"), [(985, 5), (0, 90)])
def test_a_stuck_or_dead_run_is_redrawn_but_stays_measured(reading, days):
    frame = year_of_no2()
    truth = frame.iloc[:, 0].mean()
    frame.iloc[3000 : 3000 + 24 * days, 0] = reading
    row = mean_at_a(frame, round(truth * (1.1 if reading else 0.9)))
    assert (row.measured, row.capture) == (pytest.approx(frame.iloc[:, 0].mean()), 1)
    assert row.lower < truth < row.upper < row.lower * 1.1
    assert row.chance_exceeded == (0 if reading else 1)
    assert row.doubtful_hours == pytest.approx(24 * days, abs=3) and "redrawn" in row.note


def test_a_spike_that_may_be_real_leaves_the_verdict_open():
    frame = year_of_no2()
    frame.iloc[3000, 0] = 1500
    row = aqdr_tasks.summary(frame, limits="NO2:1h:1000", method="linear").iloc[1]
    assert (row.measured, row.lower, row.upper, row.doubtful_hours) == (1, 0, 1, 1)
    assert row.chance_exceeded == pytest.approx(0.5, abs=0.01)


def test_a_hidden_season_is_drawn_from_the_other_stations():
    frame = year_of_no2()
    frame.iloc[:2900] *= 2
    truth = frame.iloc[:, 0].mean()
    frame.iloc[:3500, 0] = np.nan
    row = mean_at_a(frame, round(truth * 0.9))
    assert row.measured < 0.8 * truth and row.lower < truth < row.upper
    assert row.chance_exceeded > 0.95


def test_a_network_that_falls_silent_in_an_episode_is_not_sure_to_pass():
    frame = year_of_no2()
    frame.iloc[2990:3000] = frame.iloc[2990:3000] / 4 + 600
    frame.iloc[3000:3100] = np.nan
    found = aqdr_tasks.summary(frame, limits="NO2:24h:450", method="linear")
    days = found.query("statistic == 'days_over'")
    assert (days.measured == 0).all() and (days.upper >= 3).all()
    assert days.note.str.contains("silent in an episode").all()


def test_under_a_quarter_of_a_year_can_only_break_a_count():
    frame = year_of_no2()
    frame.iloc[24 * 80 :, 0] = np.nan
    found = aqdr_tasks.summary(
        frame, limits=["NO2:year:1", "NO2:1h:50:18", "NO2:24h:900"], method="linear"
    ).query("station == 'A'")
    assert found.filled.isna().all() and found.note.str.contains("under a quarter").all()
    assert found.dropna(subset="chance_exceeded").statistic.tolist() == ["hours_over"]


def test_a_stuck_run_cannot_break_a_count_in_a_part_year():
    frame = year_of_no2(30)
    frame.iloc[400:500, 0] = 985
    row = aqdr_tasks.summary(frame, limits="NO2:1h:900", method="linear").iloc[1]
    assert (row.measured, row.filled) == (100, 0) and np.isnan(row.chance_exceeded)


def test_ten_months_stand_for_their_year_and_a_range_cuts_like_a_shorter_table():
    frame = year_of_no2()
    short, cut = mean_at_a(frame[:"2025-10-31"]), mean_at_a(frame, end="2025-10-31")
    assert short.lower < frame.iloc[:, 0].mean() < short.upper
    assert "outside 2025-01-01 to 2025-10-31 are drawn" in short.note
    pd.testing.assert_series_equal(short, cut)


def test_a_peak_season_may_begin_in_the_year_before():
    ozone = network(730, "2024-01-01")[["A O3 (µg/m³)"]] / 20 + 40
    ozone[(ozone.index.month >= 10) | (ozone.index.month <= 3)] += 25
    found = aqdr_tasks.summary(ozone, method="linear").query("statistic == 'peak_season'")
    highest = ozone.iloc[:, 0].rolling(8).mean().resample("D").max()
    first, second = found.itertuples()
    assert second.filled == second.measured == pytest.approx(highest["2024-10":"2025-03"].mean())
    assert first.lower < first.upper and first.chance_exceeded > 0.9
    alone = aqdr_tasks.summary(ozone, method="linear", start="2025-01-01")
    assert alone.query("statistic == 'peak_season'").filled.tolist() == [second.filled]


def test_a_monitor_that_flickers_near_zero_for_months_is_never_sure_to_pass():
    frame = year_of_no2()
    truth = frame.iloc[:, 0].mean()
    frame.iloc[3000:6000, 0] = np.random.default_rng(0).choice([2, 4], 3000)
    assert aqdr_tasks.fill(frame, "linear").filter(like="_flags").count().sum() < 100
    row = mean_at_a(frame, round(0.85 * truth))
    assert row.lower == pytest.approx(row.measured, rel=0.01) and row.upper > 0.98 * truth
    assert 0.4 < row.chance_exceeded < 0.6
    assert row.doubtful_hours == 3000

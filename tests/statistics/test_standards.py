import re

import duckdb
import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.hongkong.objectives import OBJECTIVES
from aqdr_tasks.statistics.standard_files import BUILT_IN, read_standard
from tests.statistics.samples import network, with_gaps

# The EU's rules, written apart from the product. `tidy` has a row for every hour.
EU_IN_SQL = """
WITH limits(variable, period, level, allowed) AS (VALUES
    ('NO2', 'hours_over', 200, 18), ('SO2', 'hours_over', 350, 24), ('SO2', 'days_over', 125, 3),
    ('PM10', 'days_over', 50, 35), ('O3', 'days_8h_over', 120, 25)
), hours AS (
    SELECT *, CASE WHEN count(value) OVER w >= 6 THEN avg(value) OVER w END AS mean_8h FROM tidy
    WINDOW w AS (PARTITION BY station, variable ORDER BY time ROWS 7 PRECEDING)
), averages AS (
    SELECT station, variable, time::DATE AS day, 'hours_over' AS period, value FROM hours
    UNION ALL SELECT station, variable, time::DATE, 'days_over', avg(value)
        FROM hours GROUP BY ALL HAVING count(value) >= 18
    UNION ALL SELECT station, variable, time::DATE, 'days_8h_over', max(mean_8h)
        FROM hours GROUP BY ALL HAVING count(mean_8h) >= 18
), counts AS (
    SELECT station, variable, year(day) AS year, period, level,
           count(*) FILTER (round(round(value, 8)) > level) AS over,
           list(value ORDER BY value DESC NULLS LAST)[any_value(allowed) + 1] AS ranked
    FROM averages JOIN limits USING (variable, period) GROUP BY ALL
)
SELECT station, variable AS pollutant, year, period AS statistic, level, over AS expected
FROM counts
UNION ALL SELECT station, variable, year, 'rank', level, ranked FROM counts
UNION ALL SELECT station, variable, year(time), 'annual_mean', 0, avg(value) FROM tidy GROUP BY ALL
"""


def assert_equal_to_sql(wide):
    """`wide` has a column for each station and variable, in µg/m³."""
    tidy = wide.rename_axis(index="time", columns=["station", "variable"]).unstack()
    tidy = tidy.rename("value").reset_index()
    expected = duckdb.sql(EU_IN_SQL).df().dropna()
    found = aqdr_tasks.summary(tidy.assign(unit="µg/m³"), "eu", method="linear")
    found = found.assign(level=found.limit.where(found.statistic != "annual_mean", 0))
    both = found.dropna(subset="measured").merge(expected, how="outer", validate="1:1")
    np.testing.assert_allclose(both.measured, both.expected, rtol=1e-12)
    assert (both.query("statistic.str.endswith('over')").measured > 0).any()


def test_measured_statistics_under_eu_equal_sql():
    frame = with_gaps(with_gaps(network(120, "2025-11-01")), 0.1, 3)
    scales = {"NO2": 2, "O3": 1.3, "PM10": 0.8, "SO2": 2}
    assert_equal_to_sql(
        pd.DataFrame(
            {
                (station, name): (scale * frame[f"{station} {source} (µg/m³)"]).round(1)
                for station in "AB"
                for name, scale in scales.items()
                for source in ["O3" if name == "O3" else "NO2"]
            }
        )
    )


def test_they_do_on_a_real_year(real_data):
    rows = pd.read_parquet(real_data / "networks/madrid.parquet")
    rows = rows[rows.variable.isin(["NO2", "O3", "PM10", "SO2"]) & (rows.time.dt.year == 2019)]
    rows = rows.astype({"station": str, "variable": str, "value": float})
    wide = rows.pivot(index="time", columns=["station", "variable"], values="value")
    assert_equal_to_sql(wide.asfreq("h"))


def daily_pm10(*values):
    days = pd.date_range("2025-01-01", periods=len(values), name="time")
    return pd.DataFrame({"PM10 (µg/m³)": values}, days)


def test_the_eu_rounds_before_it_tests_and_a_limit_of_one_s_own_does_not():
    found = aqdr_tasks.summary(daily_pm10(50, 50.4, 50.5, 20, 31), "eu", limits="PM10:24h:50")
    days = found.query("statistic == 'days_over'").set_index("standard").measured
    assert days.to_dict() == {"own": 2, "eu": 1}


def test_a_rank_follows_each_count_that_allows_exceedances_and_shares_its_verdict():
    frame = with_gaps(network(365, "2025-01-01").filter(like="NO2"))
    found = aqdr_tasks.summary(frame, limits=["NO2:1h:170:18", "NO2:24h:90"], method="linear")
    assert found.statistic[:4].tolist() == ["annual_mean", "hours_over", "rank", "days_over"]
    counts, ranks = found[1::4], found[2::4]
    assert ranks.measured.tolist() == [frame[name].nlargest(19).min() for name in frame]
    assert ranks.chance_exceeded.tolist() == counts.chance_exceeded.tolist()
    assert {0, 1} <= set(ranks.chance_exceeded)
    assert ranks.note.str.startswith("19th highest hour").all()


def test_every_standard_reads_and_has_one_limit_of_a_kind_at_a_time():
    for name, limits in {
        "hk": OBJECTIVES,
        **{n: read_standard(p) for n, p in BUILT_IN.items()},
    }.items():
        assert {limit.standard for limit in limits} == {name}
        for year in (2014, 2021, 2022, 2025):
            kinds = [
                (one.pollutant, one.statistic, one.note) for one in limits if year in one.years
            ]
            assert len(kinds) == len(set(kinds)) >= 9


def test_a_file_of_one_s_own_brings_its_unit_temperature_and_capture(tmp_path):
    (path := tmp_path / "ontario.toml").write_text(
        'temperature_c = 25\nunit = "ppb"\n'
        'limits = [{ pollutant = "no2", period = "24h", level = 10 },'
        ' { pollutant = "NO2", period = "year", level = 1, last_year = 2020 }]\n'
        "[capture]\nmean = 1\n"
    )
    frame = network(20).iloc[:, :1] + 30
    frame.iloc[5] = np.nan
    mean, days = aqdr_tasks.summary(frame, path).itertuples()
    assert np.isnan(mean.limit)
    assert (days.standard, days.measured, days.filled) == ("ontario", 19, 20)
    assert days.limit == pytest.approx(18.804, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("NO2,year,40", "not a TOML file"),
        ('name = "x"', "it needs limits"),
        ("limits = [3]", "limit 1: it needs pollutant"),
        ('limits = [{pollutant = "NO2", period = "year", level = nan}]', "level must be a number"),
        ('limits = [{pollutant = "NO2", period = "2h", level = 1}]', "the periods are"),
        ('limits = [{pollutant = "NO2", period = "1h", level = 1, alowed = 1}]', "no key 'alowed'"),
        (
            'limits = [{pollutant = "NO2", period = "1h", level = 1, unit = "x"}]',
            "not a known unit",
        ),
    ],
)
def test_a_wrong_file_says_why(tmp_path, text, said):
    (path := tmp_path / "limits.toml").write_text(text)
    with pytest.raises(InputError, match=re.escape(said)):
        aqdr_tasks.summary(network(2), path)


@pytest.mark.parametrize(
    ("named", "title"), [("eu2030", "limit for 2030"), ("city.toml", "city: 7")]
)
def test_a_network_s_file_names_the_default_standard(aqdr, tmp_path, named, title):
    (tmp_path / "city.toml").write_text(
        'limits = [{pollutant = "NO2", period = "year", level = 7}]'
    )
    (described := tmp_path / "network.toml").write_text(f'standard = "{named}"')
    network(3).to_csv(table := tmp_path / "in.csv")
    for standard, expected in ((None, named.removesuffix(".toml")), ("uk", "uk")):
        found = aqdr_tasks.summary(table, standard, network=described)
        assert set(found.standard.dropna()) == {expected}
    assert aqdr("report", table, "--network", described, "-o", tmp_path / "a.html").code == 0
    assert title in (tmp_path / "a.html").read_text().partition('id="statistics"')[2]

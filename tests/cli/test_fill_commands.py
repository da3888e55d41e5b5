import json
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from aqdr_tasks import read
from aqdr_tasks.cli import main


@pytest.fixture
def aqdr(monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["aqdr", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def week(tmp_path):
    rng = np.random.default_rng(0)
    times = pd.date_range("2024-01-13", periods=168, freq="h", name="time")
    values = 50 + 10 * np.sin(np.arange(168) / 4)[:, None] + rng.normal(0, 1, (168, 4))
    values[rng.random(values.shape) < 0.05] = np.nan
    names = ["Tai Po NO2", "Tai Po O3", "Tap Mun NO2", "Tap Mun temperature"]
    pd.DataFrame(values.round(1), times, names).to_csv(tmp_path / "week.csv")
    return "week.csv"


@pytest.fixture
def tidy(week, tmp_path):
    rows = pd.read_csv(tmp_path / week).drop(columns="Tap Mun temperature").melt("time")
    rows[["station", "variable"]] = rows["variable"].str.rsplit(n=1, expand=True)
    rows.to_csv(tmp_path / "tidy.csv", index=False)
    return "tidy.csv"


def test_a_text_file_keeps_its_spelling(aqdr, tmp_path):
    (tmp_path / "in.csv").write_text(
        "Zeit;site;NO2;note\n13.01.2024 23:00;001;1.000,50;=1+1\n14.01.2024 01:00;001;2,0;\n"
    )
    assert aqdr("fill", "in.csv", "-o", "out.csv", "--method", "linear")[0] == 0
    rows = [line.split(";") for line in (tmp_path / "out.csv").read_text().splitlines()]
    assert [row[:5] for row in rows] == [
        ["Zeit", "site", "NO2", "note", "NO2_status"],
        ["13.01.2024 23:00", "001", "1.000,50", "'=1+1", "measured"],
        ["14.01.2024 00:00", "001", "501,25", "", "imputed"],
        ["14.01.2024 01:00", "001", "2,0", "", "measured"],
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def test_a_typed_format_gets_numbers_but_labels_stay_text(aqdr, tmp_path):
    (tmp_path / "in.csv").write_text(
        "date,hour,station,id,a\n2024-01-13,1,7,007,1.50\n2024-01-13,3,7,008,2.5\n"
    )
    assert aqdr("fill", "in.csv", "-o", "out.parquet", "--method", "linear")[0] == 0
    first = pd.read_parquet("out.parquet").iloc[0, :5]
    assert first.tolist() == ["2024-01-13", 1, "7", "007", 1.5]


def test_estimates_stay_estimates_through_every_format(aqdr, week):
    names = [week, "a.csv", "b.xlsx", "c.parquet", "d.tsv", "e.csv"]
    for source, output in pairwise(names):
        assert aqdr("fill", source, "-o", output, "--method", "linear")[0] == 0
    pd.testing.assert_frame_equal(pd.read_csv("e.csv"), pd.read_csv("a.csv"))
    assert pd.read_parquet("c.parquet")["Tai Po O3"].dtype == float


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv", "-o", "out.csv"], "Cannot read absent.csv"),
        (["absent.csv", "-o", "out.json"], "format of out.json"),
        (["week.csv", "-o", "week.csv"], "would be overwritten"),
        (["week.csv", "-o", "out.csv", "--stations", "week.csv"], "station, lat and lon"),
        (["week.csv", "-o", "out.csv", "--timezone", "Mars"], "not a time zone"),
        (["week.csv", "-o", "out.csv", "--column", "SO2"], "no column 'SO2'"),
        (["week.csv", "-o", "out.csv", "--decimal", ";"], "decimal mark"),
    ],
)
def test_a_wrong_call_exits_2_and_writes_nothing(aqdr, week, tmp_path, arguments, message):
    code, _, errors = aqdr("fill", *arguments)
    assert code == 2
    assert message in errors
    assert [path.name for path in tmp_path.iterdir()] == [week]


@pytest.mark.parametrize(
    ("name", "series"),
    [("beijing/PRSA_Data_Dongsi_20130301-20170228.csv", 11), ("aqi36/pm25_missing.txt", 36)],
)
def test_real_tables_keep_every_cell(aqdr, real_data, name, series):
    assert aqdr("fill", real_data / name, "-o", "out.csv", "--method", "linear")[0] == 0
    given, result = pd.read_csv(real_data / name, dtype=str), pd.read_csv("out.csv", dtype=str)
    assert result.filter(like="_status").shape == (len(given), series)
    for reported in result.filter(like="_reported"):
        result[reported.removesuffix("_reported")] = result[reported]
    pd.testing.assert_frame_equal(result[given.columns].where(given.notna()), given)


def test_evaluate_scores_pollutants_by_method_and_gap(aqdr, week):
    call = ("evaluate", week, "--method", "linear", "--method", "svt")
    code, printed, _ = aqdr(*call, "--json")
    scores = pd.DataFrame(json.loads(printed))
    assert code == 0
    assert set(scores["method"]) == {"linear", "svt"}
    assert set(scores["variable"]) == {"all", "NO2", "O3"}
    single = scores.query("method == 'linear' and kind == '1 h' and variable == 'NO2'").iloc[0]
    assert 0.5 < single["rmse"] < 2.5  # the noise is 1
    assert f"{single['relative_error']:.3f}" in aqdr(*call)[1]


def test_evaluate_reads_the_stored_data(aqdr, tidy):
    assert aqdr("evaluate")[0] == 2
    assert aqdr("import", tidy, "--method", "linear")[0] == 0
    code, printed, _ = aqdr("evaluate", "--method", "linear", "--json", "--end", "2024-01-18")
    assert code == 0
    assert {row["variable"] for row in json.loads(printed)} == {"all", "NO2", "O3"}


@pytest.mark.parametrize("shape", ["--long", "--wide"])
def test_an_export_comes_back_with_its_estimates_still_estimates(aqdr, tidy, shape):
    def measured(data_dir):
        rows = read(data_dir, measured_only=True)
        return rows[["station", "pollutant", "hour_end", "value"]]

    assert aqdr("import", tidy, "--method", "linear")[0] == 0
    assert aqdr("export", shape, "-o", "export.csv")[0] == 0
    assert aqdr("fill", "export.csv", "-o", "filled.csv", "--method", "linear")[0] == 0
    assert aqdr("import", "filled.csv", "--data-dir", "second", "--method", "linear")[0] == 0
    assert "imputed" in Path("export.csv").read_text()
    pd.testing.assert_frame_equal(measured("second"), measured("data"))


def test_a_model_is_saved_and_applied(aqdr, week):
    assert aqdr("fill", week, "-o", "a.csv", "--save-model", "week.model")[0] == 0
    assert aqdr("fill", week, "-o", "b.csv", "--model", "week.model")[0] == 0
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()
    assert aqdr("fill", week, "-o", "c.csv", "--model", "week.model", "--max-gap", "0.5")[0] == 0
    assert "imputed" not in Path("c.csv").read_text()
    code, _, errors = aqdr("fill", week, "-o", "d.csv", "--model", "a.csv")
    assert (code, "a.csv is not a usable model" in errors) == (2, True)
    assert aqdr("fill", week, "-o", "e.csv", "--save-model", "e.csv")[0] == 2

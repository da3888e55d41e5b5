import csv

import numpy as np
import pandas as pd
import pytest
from python_calamine import load_workbook

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files.network import read_source
from aqdr_tasks.files.write import tables
from aqdr_tasks.files.write.tables import check_destination, write_table

TEXTS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "{=1+1}", "-3.5", "-", "001001", 'a,"b"\nc']
FRAME = pd.DataFrame({"=name": TEXTS, "value": [-1.5, np.nan, *range(7)]})


def test_csv_defuses_formulas_but_not_negative_numbers(tmp_path):
    write_table(FRAME, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        names, values = zip(*csv.reader(file), strict=True)
    assert names == ("'=name", "'=1+1", "'+A1", "'-A1", "'@SUM(A1)", *TEXTS[4:])
    assert values[:4] == ("value", "-1.5", "", "0.0")


def test_excel_holds_text_as_text(tmp_path):
    write_table(FRAME, tmp_path / "out.xlsx")
    sheet = load_workbook(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    names, values = zip(*sheet.to_python(), strict=True)
    assert names == ("=name", *TEXTS)
    assert values[:4] == ("value", -1.5, "", 0)


def test_parquet_is_exact(tmp_path):
    write_table(FRAME, tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), FRAME)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_zoned_time_keeps_its_offset(tmp_path, name):
    time = "2024-01-13 01:00:00+08:00"
    write_table(pd.DataFrame({"time": [pd.Timestamp(time)], "a": 1}), tmp_path / name)
    assert read_source("", tmp_path / name)["time"].texts == [time]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(frame, file, separator):
        file.write(b"half")
        raise OSError("No space left on device")

    monkeypatch.setattr(tables, "_write_csv", fail)
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(OSError, match="No space"):
        write_table(FRAME, tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [("out.json", 1, "format"), ("no/out.csv", 1, "not exist"), ("out.xlsx", 2**20, "not fit")],
)
def test_a_destination_is_checked(tmp_path, name, rows, message):
    with pytest.raises(InputError, match=message):
        check_destination(tmp_path / name, rows)

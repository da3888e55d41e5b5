import re

import numpy as np
import pytest

from tests.statistics.samples import network


def test_failures_come_first_with_years_side_by_side_and_each_note_once(aqdr, tmp_path):
    frame = network(730, "2024-01-01").filter(like="NO2")
    frame.iloc[3000:3100, 0] = frame.iloc[12000:12100, 3] = 985
    frame.iloc[5000, 1] = 1500
    frame.to_csv(tmp_path / "in.csv")
    limits = ["--limit", "NO2:year:95", "--limit", "NO2:1h:1000"]
    out = aqdr("summary", tmp_path / "in.csv", "--method", "linear", *limits).out
    _, exceeded, in_doubt, met = re.split(r"^(?:EXCEEDED|IN DOUBT|MET)$", out, flags=re.M)
    stations = [re.findall(r"^  ([A-D]) ", part, re.M) for part in (exceeded, in_doubt, met)]
    assert stations == [["D"], ["B"], [*"ABC", *"ACD"]]
    assert re.search(r"2024 .* 2025", exceeded)
    assert out.count("stuck or dead readings are redrawn") == 1
    assert max(map(len, out.splitlines())) <= 100


@pytest.mark.parametrize(
    ("command", "output"), [("summary", None), ("exposure", "a.csv"), ("report", "a.html")]
)
def test_no_message_names_an_option_that_its_command_lacks(aqdr, tmp_path, caplog, command, output):
    frame = network(20).iloc[:, :1].set_axis(["NO2"], axis=1)
    frame.iloc[100:200] = np.nan
    frame.to_csv(tmp_path / "in.csv")
    result = aqdr(command, tmp_path / "in.csv", *(["-o", tmp_path / output] if output else []))
    said, helped = result.out + result.err + caplog.text, aqdr(command, "--help").out
    assert result.code == 0 and "Read 1 series" in said
    assert set(re.findall(r"--[a-z-]+", said)) <= set(re.findall(r"--[a-z-]+", helped))


@pytest.mark.parametrize(
    ("command", "output"), [("summary", "a.csv"), ("exposure", "a.csv"), ("report", "a.html")]
)
def test_a_table_of_nothing_but_codes_is_refused(aqdr, tmp_path, command, output):
    (network(3).iloc[:, :1] * 0 - 999).to_csv(tmp_path / "in.csv")
    result = aqdr(command, tmp_path / "in.csv", "-o", tmp_path / output)
    assert (result.code, "no measurement" in result.err) == (2, True)


def test_import_does_not_pass_on_advice_for_other_commands(aqdr, tmp_path):
    rows = "time,station,NO2\n01/02/2024 01:00,Central,4\n01/02/2024 02:00,Central,5\n"
    (tmp_path / "in.csv").write_text(rows)
    result = aqdr("import", tmp_path / "in.csv", "--data-dir", tmp_path / "data")
    assert result.code == 2
    assert result.err.endswith("could be 01 February or 02 January. Correct the file.\n")

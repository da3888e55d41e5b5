import io
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.cells import delimited
from aqdr_tasks.files.cells.delimited import read_rows
from aqdr_tasks.files.network import read_source
from tests.files.support import records_of

CLEAN = """time,station,NO2,CO
2024-01-13 01:00,沙田,12.5,1350.5
2024-01-13 02:00,沙田,,900
2024-01-13 03:00,沙田,-0.5,1012
"""
VALUES = [[12.5, 1350.5], [np.nan, 900], [-0.5, 1012]]
SEMICOLONS = CLEAN.replace(",", ";")


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for place, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(place, 0, row)
    return file.getvalue()


def parquet(table, **options):
    file = io.BytesIO()
    pq.write_table(table, file, **options)
    return file.getvalue()


SHEET = [
    ["Hourly means"],
    [],
    ["time", "station", "NO2", "CO"],
    [datetime(2024, 1, 13, 1), "沙田", 12.5, "1,350.5"],
    [datetime(2024, 1, 13, 2), "沙田", "N.A.", 900],
    [datetime(2024, 1, 13, 3), "沙田", -0.5, 1012],
]
SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal comma": "sep=;\n" + SEMICOLONS.replace(".", ",").replace("1350", "1.350"),
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("1350", "1\u00a0350"),
    "thousands commas": CLEAN.replace("1350.5", '"1,350.5"').replace("1012", '"1,012"'),
    "titles": 'Air "quality\nDate,2024-02-01\n\n' + CLEAN + "\n,,,\n  \nSource: EPD\n",
    "units row": CLEAN.replace("CO\n", "CO\n,,µg/m3,µg/m3\n"),
    "repeated header": CLEAN.replace("900\n", "900\ntime,station,NO2,CO\n"),
    "rows end in a separator": CLEAN.replace("\n", ",\n").replace("CO,", "CO"),
    "spaces": CLEAN.replace(",", ", "),
    "markers": CLEAN.replace(",,", ",#N/A,").replace("-0.5", "−0.5"),
    "excel": workbook(notes=[["About", "this"], ["by", "us"]], data=SHEET),
    "parquet": pd.read_csv(io.StringIO(CLEAN), parse_dates=["time"], index_col=0).to_parquet(),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_records(form):
    records = records_of(SAVED[form])
    np.testing.assert_array_equal(records.values, VALUES)
    assert records.series == (("沙田", "NO2"), ("沙田", "CO"))
    assert records.times.start == np.datetime64("2024-01-13T01")
    assert records.times.index.tolist() == [0, 1, 2]


@pytest.mark.parametrize("footer", ["", "Source: EPD\n"])
def test_a_file_of_many_blocks_keeps_its_rows_and_lines(monkeypatch, footer):
    monkeypatch.setattr(delimited, "LEAST_BLOCK_BYTES", 256)
    times, values = pd.date_range("2024-01-01", periods=2000, freq="h"), np.arange(2000) % 97 + 0.5
    text = "Title\n" + pd.DataFrame({"time": times, "NO2": values}).to_csv(index=False) + footer
    records = records_of(text)
    assert records.values[:, 0].tolist() == values.tolist()
    assert records.table.lines.tolist() == [*range(3, 2003)]


def test_a_sheet_can_hold_hour_24():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["date", "time", "NO2"])
        for row, (hour, style) in enumerate([(23, "h:mm"), (24, "[h]:mm:ss")], start=1):
            sheet.write_row(row, 0, ["2024-01-13", None, 5])
            sheet.write(row, 1, hour / 24, book.add_format({"num_format": style}))
    times = records_of(file.getvalue()).times
    assert (times.start, times.index.tolist()) == (np.datetime64("2024-01-13T23"), [0, 1])


def test_utf8_is_never_taken_for_another_encoding():
    text = "time,station,NO2\n" + "2024-01-13 01:00,沙田,1\n" * 40
    assert read_rows("in.csv", text.encode())[1][1] == "沙田"


def test_rows_keep_their_lines():
    rows = read_rows("in.csv", b'Title\r\n\r\ntime;"a;b"\r\n1; 2')
    assert rows == [["Title"], [], ["time", "a;b"], ["1", "2"]]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("", "is empty"),
        ("<html>\n<p>Busy</p>\n", "no rows of data"),
        ("time,NO2\n", "no rows"),
        ("time,NO2,NO2\n2024-01-13 01:00,1,2\n", "two columns named 'NO2'"),
        ("Title\n\n" + CLEAN.replace("900", "9o0"), "line 5: '9o0' in CO"),
        (CLEAN.replace("900", "inf"), "line 3: 'inf' in CO"),
        (CLEAN.replace("12.5", "<2"), "line 2: '<2' in NO2"),
        (CLEAN[:-8], "line 4: 3 cells"),
        (CLEAN.replace("沙田,12", '"沙\n田",12').replace("1012", "x"), "line 5: 'x'"),
        ('time,a,note\n2024-01-13 01:00,1,"x\n2024-01-13 02:00,2,y\n', "line 2: a quote"),
        ("time;CO\n2024-01-13 01:00;1.350\n2024-01-13 02:00;900\n", "line 2: .* decimal mark"),
        (
            workbook(a=SHEET, b=[["day", "x"], *[row[::3] for row in SHEET[3:]]]),
            "different columns",
        ),
        (workbook(a=[*SHEET, [datetime(2024, 1, 13, 4), "沙田", "x", 1]]), "row 7: 'x'"),
        (SAVED["excel"][:500], "not a readable Excel"),
        (SAVED["parquet"][:-20], "damaged Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_fault_is_named(body, message):
    with pytest.raises(InputError, match=message):
        records_of(body)


@pytest.mark.parametrize(("decimal", "value"), [(".", 1.35), (",", 1350)])
def test_a_doubtful_number_can_be_settled(decimal, value):
    assert records_of("time;CO\n2024-01-13 01:00;1.350\n", decimal=decimal).values == value


def test_a_frequent_unknown_marker_does_not_turn_a_series_into_text():
    cells = ["1", "2", *["Kaputt"] * 8]
    body = "time,a,b\n" + "".join(f"2024-01-13 {h}:00,{c},5\n" for h, c in enumerate(cells))
    with pytest.raises(InputError, match="line 4: 'Kaputt'"):
        records_of(body)
    assert np.isnan(records_of(body, missing=["Kaputt"]).values[:, 0]).sum() == 8


def test_counters_flags_and_positions_are_not_series_but_nitric_oxide_is():
    rows = "".join(f"{h + 1},{h + 9},2024-01-13 0{h}:00,{h * h},22.3,0,N\n" for h in range(4))
    assert records_of("n,No,time,NO,lat,NO_flag,wd\n" + rows).series == (("", "NO"),)


def test_values_headed_like_stations_are_values():
    body = "time,sensor,reference\n" + "".join(f"2024-01-13 {h}:00,{h}.5,3\n" for h in range(9))
    assert [column.name for column in records_of(body).columns] == ["sensor", "reference"]


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(size_limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over the limit"):
        read_source("", tmp_path / "big.csv")


def test_a_far_cell_does_not_make_a_sheet_of_billions():
    far = workbook(data={0: ["time", "a"], 1_000_000: [None] * 16_000 + [1]})
    with pytest.raises(InputError, match="cells up to the last used"):
        records_of(far)


def test_a_workbook_is_measured_before_it_is_unzipped(monkeypatch):
    monkeypatch.setattr(size_limits, "MAX_WORKBOOK_BYTES", 100_000)
    file = io.BytesIO(SAVED["excel"])
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(100_000))
    with pytest.raises(InputError, match="once unzipped"):
        records_of(file.getvalue())


def test_a_long_text_repeated_in_a_sheet_is_refused():
    with pytest.raises(InputError, match="bytes of text"):
        records_of(workbook(data=[["x" * 32_000] * 100] * 130))


def test_a_long_text_repeated_in_parquet_is_refused():
    notes = pa.DictionaryArray.from_arrays(np.zeros(30_000, np.int32), ["x" * 100_000])
    with pytest.raises(InputError, match="once decompressed"):
        records_of(parquet(pa.table({"note": notes}), store_schema=False))


@st.composite
def damaged(draw, body):
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(body)))
        patch = draw(
            st.binary(max_size=3) | st.text('0129,;.:-/"\n T+e', max_size=4).map(str.encode)
        )
        body = body[:start] + patch + body[start + draw(st.integers(0, 4)) :]
    return body


@pytest.mark.parametrize("form", ["clean", "decimal comma", "titles", "excel", "parquet"])
@settings(max_examples=100)
@given(data=st.data())
def test_a_damaged_file_gives_records_or_an_input_error(form, data):
    body = SAVED[form].encode() if isinstance(SAVED[form], str) else SAVED[form]
    try:
        records = records_of(data.draw(damaged(body)))
    except InputError as error:
        assert "in.csv" in str(error)
    else:
        assert records.values.shape == (len(records.table.lines), len(records.columns))
        assert not np.isinf(records.values).any()

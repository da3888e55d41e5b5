from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.hongkong.documents import Document, Source
from aqdr_tasks.hongkong.sources import bundles
from aqdr_tasks.hongkong.sources.parsing import parse_document
from tests.support import by_name, epd_xml, hko_csv, hkt, zipped

NOW = np.datetime64("2024-08-05T12:35")
XML = epd_xml([("Central", hkt("2024-07-01T10:00"), {"NO2": "7"})])
BUNDLE = zipped(
    {
        "https%3A%2F%2Fhost/20240701-1011-24pc_Eng.xml": XML,
        "https%3A%2F%2Fhost/20240701-1111-24pc_Eng.xml": XML[:150],
        "https%3A%2F%2Fhost/20240701-0000-data-dictionary.pdf": b"%PDF",
        "x/20240701-1011-latest_1min_pressure.csv": hko_csv(
            "pressure", "202407011000,Sha Tin,1008"
        ),
        "x/20240701-1021-latest_1min_pressure.csv": hko_csv("pressure", "202309020100,Sha Tin,993"),
    }
)


def parse(body, name="file", source=Source.IMPORT):
    return parse_document(Document(source, name, body, NOW))


def test_a_bundle_gives_up_only_its_truncated_and_stale_members():
    parsed = parse(BUNDLE, "july.zip")
    assert by_name(parsed) == {
        ("Central", "NO2", "2024-07-01T10:00"): 7,
        ("SHA", "pressure", "2024-07-01T10:00"): 1008,
    }
    truncated, stale = parsed.problems
    assert "july.zip/20240701-1111-24pc_Eng.xml is cut short" in truncated
    assert "20240701-1021" in stale
    assert "2023-09-02" in stale


def test_readings_from_the_future_are_left_out():
    ends = (hkt("2024-08-05T12:00"), hkt("2024-08-05T13:00"))
    parsed = parse(epd_xml(("Central", end, {"NO2": "7"}) for end in ends), source=Source.LIVE)
    assert list(by_name(parsed)) == [("Central", "NO2", "2024-08-05T12:00")]
    assert "in the future" in parsed.problems[0]


def test_a_live_record_with_a_mistyped_year_is_left_out():
    ends = map(hkt, ["2014-08-05T10:00", "2024-08-05T11:00", "2024-08-05T12:00"])
    parsed = parse(epd_xml(("Central", end, {"NO2": "7"}) for end in ends), source=Source.LIVE)
    assert len(parsed.readings) == 2
    assert "2014-08-05T10:00" in parsed.problems[0]


def test_a_resaved_hko_file_is_recognised_under_any_name():
    text = hko_csv("temperature", "202407011000,Sha Tin,26.6").decode()
    resaved = "Weather\n\n" + text.replace(",", ";").replace("26.6", "26,6").upper()
    assert by_name(parse(resaved.encode("utf-16"), "copy.txt")) == by_name(parse(text.encode()))
    assert len(by_name(parse(text.encode()))) == 1


def test_a_workbook_is_a_table_and_a_zip_of_one_is_a_bundle(tmp_path):
    row = {"DATE": "16/7/2024", "HOUR": 24, "STATION": "CENTRAL", "CO": 56}
    pd.DataFrame([row]).to_excel(tmp_path / "a.xlsx", index=False, engine="xlsxwriter")
    workbook = (tmp_path / "a.xlsx").read_bytes()
    for body in (workbook, zipped({"a.xlsx": workbook})):
        assert by_name(parse(body, "a.xlsx")) == {("Central", "CO", "2024-07-17T00:00"): 560}


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_MEMBERS", 3), ("MAX_MEMBER_BYTES", 99), ("MAX_UNPACKED_BYTES", 400)]
)
def test_an_oversized_zip_is_refused(monkeypatch, limit, value):
    monkeypatch.setattr(bundles, limit, value)
    with pytest.raises(InputError, match=r"big\.zip .* Split it"):
        parse(BUNDLE, "big.zip")


@settings(max_examples=500)
@given(st.integers(4, len(BUNDLE)), st.binary(min_size=1, max_size=4))
def test_any_damage_to_a_zip_gives_true_readings_or_a_clear_error(place, junk):
    with suppress(InputError):
        parsed = parse(BUNDLE[:place] + junk + BUNDLE[place + len(junk) :], source=Source.ARCHIVE)
        assert set(by_name(parsed).values()) <= {7, 1008, 993}

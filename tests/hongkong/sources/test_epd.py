import codecs
import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.hongkong.sources.epd import parse_epd
from tests.support import HOUR, by_name, epd_xml, hkt

NOON = hkt("2026-09-17T12:00")
DOCUMENT = epd_xml([("Central", NOON, {"NO2": "41.5", "CO": "1,350.3", "PM2.5": "-"})])


def parse(body):
    return parse_epd("feed.xml", body, np.datetime64("2026-11-30T00:00"))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,350.3", 1350.3),
        ("1,350", 1350),
        (".7", 0.7),
        ("1.35E+03", 1350),
        ("12,5", 12.5),
        ("0,350", 0.35),
        ("0", 0),
        ("-1.2", -1.2),
        ("-", None),
        ("", None),
        ("-999", -999),
        ("9999.0", 9999),
    ],
)
def test_numbers(text, value):
    parsed = parse(epd_xml([("Central", NOON, {"CO": text})]))
    assert by_name(parsed) == {("Central", "CO", "2026-09-17T12:00"): value}


@pytest.mark.parametrize("text", ["abc", "1,35,0", "1e400", "inf", "12 µg"])
def test_a_bad_cell_is_named_and_costs_only_itself(text):
    parsed = parse(epd_xml([("Central", NOON, {"CO": text, "NO2": "3"})]))
    assert list(by_name(parsed).values()) == [3]
    assert re.search(r"feed.xml, line 2, record 1 \(Central, .*, CO\)", parsed.problems[0])


@pytest.mark.parametrize(
    "body",
    [
        codecs.BOM_UTF8 + DOCUMENT,
        b"\r\n" + DOCUMENT.replace(b"><", b">\r\n  <"),
        DOCUMENT.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
        DOCUMENT.replace(b"41.5", b"<![CDATA[41]]><!-- checked -->.5"),
        DOCUMENT.replace(b"Concentration>", b'Concentration xmlns="urn:epd">', 1),
        DOCUMENT.replace(b"12:00:00 +0800", b"04:00:00 GMT"),
    ],
)
def test_other_spellings_of_the_same_document(body):
    assert by_name(parse(body)) == by_name(parse(DOCUMENT))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><html><body>Busy</body></html>", "HTML page"),
        (DOCUMENT[:-60], "cut short.*line 2"),
        (b"<rss/>", "no PollutantConcentration"),
        (DOCUMENT.replace(b"\n", b'<!DOCTYPE a [<!ENTITY x "1">]>'), "DOCTYPE"),
    ],
)
def test_what_is_not_the_feed_is_refused_by_name(body, cause):
    with pytest.raises(InputError, match=f"feed.xml.*{cause}"):
        parse(body)


def test_nested_entities_are_refused_unexpanded():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    body = f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e12;</a>'.encode()
    with pytest.raises(InputError):
        parse(body)


def test_an_unknown_station_fails_nothing_else():
    parsed = parse(epd_xml([("Atlantis", NOON, {"NO2": "1"}), ("North", NOON, {"NO2": "2"})]))
    assert (parsed.unknown_stations, parsed.problems) == ({"Atlantis"}, ())
    assert list(by_name(parsed).values()) == [2]


def test_documents_rank_by_newest_hour_then_build_date_but_never_by_the_future():
    def rank(*ends, built=None):
        records = [("Central", end, {"NO2": "1"}) for end in ends]
        return parse(epd_xml(records, built)).readings["rank"][0]

    assert rank(NOON) < rank(NOON, built=NOON + HOUR / 2) < rank(NOON, NOON + HOUR)
    assert rank(NOON, hkt("2099-01-01"), built=hkt("2099-01-01")) == rank(NOON)


@settings(max_examples=300)
@given(st.integers(0, len(DOCUMENT)), st.integers(0, 9), st.binary(max_size=6))
def test_any_damage_gives_readings_or_a_clear_error(place, length, junk):
    with suppress(InputError):
        parsed = parse(DOCUMENT[:place] + junk + DOCUMENT[place + length :])
        assert not np.isinf(parsed.readings["value"]).any()


def test_real_documents(real_data):
    whole = parse((real_data / "captures/epd_24pc_20260917.xml").read_bytes())
    assert (len(whole.readings), np.isnan(whole.readings["value"]).sum()) == (2592, 312)
    trimmed = parse((real_data / "captures/epd_24pc_20261031_trimmed.xml").read_bytes())
    assert (trimmed.unknown_stations, trimmed.problems) == ({"Unlisted Station"}, ())
    assert 0.7 in trimmed.readings["value"]

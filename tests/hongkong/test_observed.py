import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aqdr_tasks.hongkong.observed import POLLUTANT, WEATHER, ObservedMonth, by_month
from aqdr_tasks.hongkong.readings import Origin, join_readings, make_readings

MONTH = np.datetime64("2026-09")


def reading(value, origin=Origin.FEED, issued="2026-09-02", series=0, hour=1, withdraws=False):
    end = MONTH + np.timedelta64(hour, "h")
    readings = make_readings([series], [end], [value], origin, np.datetime64(issued))
    readings["withdraws"] = withdraws and origin is Origin.FEED and np.isnan(value)
    return readings


def merged(*parts):
    sheet = ObservedMonth.empty(POLLUTANT, MONTH)
    for part in parts:
        sheet, _ = sheet.merge(part)
    return sheet


def winner(*parts):
    forwards, backwards = merged(*parts), merged(*reversed(parts))
    assert forwards.equals(backwards)
    return forwards.standing[0, 0]


def test_the_later_document_wins():
    assert winner(reading(9), reading(5, issued="2026-09-03")) == 5


def test_a_later_dash_does_not_erase_a_number():
    assert winner(reading(9), reading(np.nan, issued="2026-09-03")) == 9


def test_a_dash_withdraws_only_an_earlier_number_of_the_feed():
    dash = reading(np.nan, issued="2026-09-03", withdraws=True)
    assert np.isnan(winner(reading(9), dash))
    assert winner(reading(9), dash, reading(7, issued="2026-09-04")) == 7
    assert winner(reading(9, Origin.TABLE), dash) == 9
    assert winner(reading(9, Origin.VALIDATED), dash) == 9


def test_validated_beats_a_later_provisional_number():
    assert winner(reading(9, issued="2026-12-01"), reading(5, Origin.VALIDATED)) == 5


def test_a_validated_blank_withdraws_a_number():
    assert np.isnan(winner(reading(9), reading(np.nan, Origin.VALIDATED)))


def test_the_feed_beats_a_table_of_unknown_standing():
    assert winner(reading(5), reading(9, Origin.TABLE, issued="2026-12-01")) == 5


def test_equal_ranks_are_a_dispute_and_a_repeat_is_not():
    sheet = merged(reading(5))
    assert sheet.merge(reading(5))[1] == 0
    assert sheet.merge(reading(4))[1] == sheet.merge(reading(6))[1] == 1
    assert winner(reading(5), reading(6)) == 6


any_reading = st.builds(
    reading,
    value=st.sampled_from([np.nan, 0.0, 1.5, 7.0]),
    withdraws=st.booleans(),
    origin=st.sampled_from([Origin.TABLE, Origin.FEED, Origin.VALIDATED]),
    issued=st.sampled_from(["2026-09-02", "2026-09-03"]),
    series=st.sampled_from([0, 5, 107]),
    hour=st.sampled_from([1, 720]),
)


@given(st.lists(any_reading, min_size=1, max_size=12), st.randoms())
def test_order_batching_and_repeats_make_no_difference(parts, random):
    shuffled = random.sample(parts * 2, 2 * len(parts))
    assert merged(*parts).equals(merged(*shuffled))
    assert merged(*parts).equals(merged(join_readings(shuffled)))


def test_a_reading_that_ends_at_midnight_belongs_to_the_old_month():
    ends = np.array(["2026-10-01T00:00", "2026-10-01T00:10", "2026-10-01T00:00"], "M8[m]")
    readings = make_readings([WEATHER.offset, WEATHER.offset, 0], ends, [1, 2, 3], Origin.FEED)
    sheets = {(k.name, str(month)): list(part["value"]) for k, month, part in by_month(readings)}
    assert sheets == {
        ("weather", "2026-09"): [1],
        ("weather", "2026-10"): [2],
        ("pollutants", "2026-09"): [3],
    }

"""Which readings their owner marked as invalid."""

import numpy as np
import pytest

import aqdr_tasks
from tests.files.agency_samples import HOURS, NO2
from tests.files.support import accepted, read, table


@pytest.mark.parametrize(
    ("title", "heading", "good", "bad"),
    [
        ("", "kontroll", "Valid", "Invalid"),
        ("", "x", "V", "N"),
        ("", "validité", "1", "0"),
        ("G = Good  K = Calibration\n", "Status", "G", "K"),
    ],
)
def test_a_column_of_flags_is_known_by_its_values(title, heading, good, bad):
    path = table(
        f"{title}time,NO2,{heading}", lambda t, v: f"{t},{v},{bad if t == HOURS[5] else good}"
    )
    values = accepted(read(path))
    assert (values.shape[1], np.flatnonzero(values.isna()).tolist()) == (1, [5])


@pytest.mark.parametrize("words", [("No data", "No data"), ("Down", "Calib"), ("", "NoData")])
def test_a_dead_station_s_words_are_no_flags_for_the_others(words):
    network = read(table("time,Elm,Oak", lambda t, v: f"{t},{v},{words[t.hour % 2]}"))
    assert accepted(network).count().tolist() == [72, 0]


def test_a_legend_can_say_that_n_is_valid():
    header = "V = Verified  N = Not Verified\ntime,NO2,Status"
    path = table(header, lambda t, v: f"{t},{v},{'V' if t.hour else 'N'}")
    for source in (path, aqdr_tasks.fill(path)):
        assert accepted(read(source)).iloc[:, 0].tolist() == NO2


def test_a_code_that_the_title_names_is_set_aside():
    header = "999 marks invalid data\ntime,CO"
    path = table(header, lambda t, v: f"{t},{999 if t == HOURS[5] else 40 * v + 1}")
    assert np.flatnonzero(accepted(read(path)).isna()).tolist() == [5]


@pytest.mark.parametrize(
    ("heading", "good", "bad"),
    [("F_NO2", "V", "N"), ("Gültig", "ja", "nein"), ("Stato", "VA", "NA"), ("Excluded", "0", "1")],
)
def test_flags_in_other_words(heading, good, bad):
    path = table(f"time,NO2,{heading}", lambda t, v: f"{t},{v},{bad if t == HOURS[5] else good}")
    assert np.flatnonzero(accepted(read(path)).isna()).tolist() == [5]

import numpy as np

from aqdr_tasks.core.filled import Unfilled
from aqdr_tasks.impute.limits import survey_gaps


def survey(measured, **limits):
    return survey_gaps(measured, measured, **{"max_days": 30, "max_silence_hours": 6, **limits})


def test_filling_stops_30_days_after_the_last_measurement():
    measured = np.ones((1000, 2), bool)
    measured[10:900, 0] = False
    gaps = survey(measured)
    assert np.flatnonzero(gaps.unfilled[:, 0]).tolist() == list(range(10 + 720, 900))
    assert set(gaps.hours[10:900, 0]) == {890}
    assert not survey(measured, max_days=None).unfilled.any()


def test_six_silent_hours_are_filled_and_seven_are_not():
    measured = np.ones((40, 2), bool)
    measured[2:8] = measured[20:27] = False
    unfilled = survey(measured).unfilled
    assert np.flatnonzero(unfilled[:, 0] == Unfilled.NETWORK_SILENT).tolist() == list(range(20, 27))
    assert not survey(measured, max_silence_hours=None).unfilled.any()


def test_a_record_may_open_with_a_gap_but_not_a_long_one():
    measured = np.ones((400, 4), bool)
    measured[:100, 0] = measured[:300, 1] = measured[:, 2] = False
    assert (survey(measured).unfilled > 0).sum(axis=0).tolist() == [0, 300, 400, 0]


def test_hours_out_of_operation_are_neither_gaps_nor_silence():
    in_operation = np.arange(400)[:, None] >= [300]
    gaps = survey(np.arange(400)[:, None] >= [302], in_operation=in_operation)
    assert gaps.hours[:, 0].tolist() == [0] * 300 + [2, 2] + [0] * 98
    assert not gaps.unfilled.any()

import numpy as np

from aqdr_tasks.core.filled import Unfilled
from aqdr_tasks.core.panel import Panel, Series
from aqdr_tasks.impute.limits import Limits, survey_gaps


def survey(measured, in_operation=None, step_hours=1, **limits):
    series = tuple(Series(str(column), "") for column in range(measured.shape[1]))
    values = np.where(measured, 1, np.nan)
    panel = Panel.of(np.datetime64("2024-01-01T00"), series, values, round(3600 * step_hours))
    return survey_gaps(panel, measured, Limits(**limits), in_operation)


def test_filling_stops_30_days_from_the_nearest_measurement():
    measured = np.ones((2000, 4), bool)
    measured[10:1900, 0] = measured[:800, 1] = measured[:, 2] = False
    steps, unfilled = survey(measured)
    assert np.flatnonzero(unfilled[:, 0]).tolist() == list(range(10 + 720, 1900 - 720))
    assert np.flatnonzero(unfilled[:, 1]).tolist() == list(range(80))
    assert set(unfilled[:, 2]) == {Unfilled.NO_SUPPORT}
    assert set(steps[10:1900, 0]) == {1890}
    assert not survey(measured, max_days_unmeasured=None)[1][:, :2].any()


def test_six_silent_hours_are_filled_and_seven_are_not():
    measured = np.ones((40, 2), bool)
    measured[2:8] = measured[20:27] = False
    unfilled = survey(measured)[1]
    assert np.flatnonzero(unfilled[:, 0] == Unfilled.NETWORK_SILENT).tolist() == list(range(20, 27))
    assert not survey(measured, max_network_silence_hours=None)[1].any()


def test_the_limits_follow_the_step():
    measured = np.ones((200, 2), bool)
    measured[10:46] = measured[100:137] = False
    assert survey(measured, step_hours=1 / 6)[1].sum(axis=0).tolist() == [37 * 2] * 2
    measured[:] = True
    measured[10:75, 0] = False
    assert np.flatnonzero(survey(measured, step_hours=24)[1][:, 0]).tolist() == list(range(40, 45))


def test_hours_out_of_operation_are_neither_gaps_nor_silence():
    in_operation = np.arange(400)[:, None] >= [300]
    steps, unfilled = survey(np.arange(400)[:, None] >= [302], in_operation)
    assert steps[:, 0].tolist() == [0] * 300 + [2, 2] + [0] * 98
    assert not unfilled.any()

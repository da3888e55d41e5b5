import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aqdr_tasks.hongkong.clock import DAY
from aqdr_tasks.impute.methods import METHOD_NAMES
from aqdr_tasks.pipeline.publish.spans import REACH_DAYS, Plan, plan_day

DAYS = np.arange("2023-01-01", "2025-01-01", dtype="M8[D]")


def days(*names):
    return tuple(np.datetime64(name) for name in names)


def test_the_papers_methods_see_a_week():
    plan = plan_day(np.datetime64("2024-05-20"), DAYS, "svt")
    assert plan == Plan(None, days("2024-05-15", "2024-05-22"))


def test_a_first_run_sees_what_there_is():
    assert plan_day(DAYS[1], DAYS[:2], "auto") == Plan(None, days("2023-01-01", "2023-01-04"))


def test_an_old_installation_fits_once_a_month_and_a_young_one_more_often():
    histories = [plan_day(day, DAYS, "auto").history for day in DAYS]
    assert len(set(histories[365:])) == 12
    assert len(set(histories[31:59])) == 4


@given(
    st.integers(0, 700),
    st.integers(0, 700),
    st.sampled_from([0.1, 0.6, 1]),
    st.sampled_from(METHOD_NAMES),
)
def test_a_plan_depends_only_on_the_days_within_reach(first, place, share, method):
    held = DAYS[first:][np.random.default_rng(0).random(len(DAYS) - first) < share]
    day = DAYS[place]
    plan = plan_day(day, held, method)
    within = held[(held >= day - REACH_DAYS * DAY) & (held <= day + DAY)]
    assert plan == plan_day(day, within, method)
    assert plan.window[0] <= day < plan.window[1] <= day + 2 * DAY
    assert plan.history is None or plan.history[1] <= day - 2 * DAY

"""A table's step, from the intervals within its series and the periods that its rows state."""

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Indices, spell_step
from aqdr_tasks.files.cells.moments import Moments
from aqdr_tasks.files.cells.stamps import DAY, HOUR, MINUTE, Seconds
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Fact, assumed, inferred

FEW_INTERVALS, ENOUGH_INTERVALS = 4, 12
USUAL_SHARE = 0.9  # of the intervals; a step this common is not halved for a few stray rows
SAMPLE_ROWS = 50_000


def infer_step(table: Table, moments: Moments, key: Indices) -> Fact[int]:
    distinct = np.sort(pd.unique(moments.instants))
    intervals = _intervals(moments, key)
    if not len(intervals := intervals if len(intervals) else np.diff(distinct)):
        return assumed(HOUR)
    lengths, counts = np.unique(intervals, return_counts=True)
    typical, count = int(np.quantile(intervals, 0.5, method="lower")), len(intervals)

    def refuse(cause: str, average: str = "") -> InputError:
        advice = f" Give --average {average}." if average else ""
        return InputError(f"{table.name} {cause}{advice}")

    if typical < 0.75 * MINUTE:
        raise refuse(f"has a reading every {typical} seconds. The shortest step is a minute.", "1h")
    if lengths[0] >= 28 * DAY and len(distinct) > 2:
        long = "a month" if lengths[0] <= 31 * DAY else spell_step(typical)
        raise refuse(f"has a step of {long}. The longest is a day: give daily or hourly means.")

    usual, common = int(lengths[counts.argmax()]), int(np.gcd.reduce(lengths))
    if common < MINUTE:  # the stamps jitter
        lengths = MINUTE * np.maximum(np.round(lengths / MINUTE), 1).astype(int)
        by_minutes = np.bincount(lengths.clip(max=2 * DAY) // MINUTE, counts)
        usual = common = MINUTE * int(by_minutes.argmax())
        if abs(typical - usual * max(round(typical / usual), 1)) > max(usual / 20, 10):
            cause = f"has no regular step: its readings are about {spell_step(typical)} apart."
            raise refuse(cause, "1h" if typical <= HOUR else "1d")
    elif count >= FEW_INTERVALS:
        common = int(np.gcd.reduce(distinct - distinct[0]))
    if common % HOUR == 0 and usual != DAY and len(distinct) < FEW_INTERVALS:
        return assumed(DAY if common % DAY == 0 else HOUR)
    is_stray = counts[lengths % usual != 0].sum() <= max((1 - USUAL_SHARE) * count, 1)
    step = usual if common < MINUTE or (is_stray and count >= FEW_INTERVALS) else common
    is_rare = counts[lengths == step].sum() < counts.max() / 2 and count >= ENOUGH_INTERVALS
    if (step > DAY and count >= FEW_INTERVALS) or (step == DAY and is_rare):
        cause = f"has a step of {spell_step(usual)}. The longest step is a day."
        raise refuse(f"{cause} Is each row the mean of one day?", "1d")
    if is_rare and (step % HOUR or step not in lengths):
        cause = f"has no regular step: its readings are about {spell_step(usual)} apart."
        raise refuse(cause, "1h" if usual <= HOUR else "1d")
    return inferred(min(step, DAY), "from the times")


def read_step(text: str) -> int:
    """Seconds, from `1h`, `15min` or `1d`."""
    counted = text if text[:1].isdigit() else f"1{text}"
    try:
        seconds = pd.Timedelta(counted.lower().replace("d", "D")).total_seconds()
    except ValueError:
        seconds = 0
    if not seconds >= MINUTE or seconds % MINUTE or DAY % seconds:
        raise InputError(f"{text!r} is no step that divides a day. Give one like 15min, 1h or 1d.")
    return int(seconds)


def _intervals(moments: Moments, key: Indices) -> Seconds:
    """Between the successive times of some of the keys."""
    every = len(key) // SAMPLE_ROWS + 1
    is_sampled = np.arange(key.max() + 1) % every == 0
    rows = np.flatnonzero(is_sampled[key])
    seconds, key = moments.instants[moments.codes[rows]], key[rows]
    order = np.lexsort((seconds, key))
    intervals = np.diff(seconds[order])[np.diff(key[order]) == 0]
    return intervals[intervals > 0]

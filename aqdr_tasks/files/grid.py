"""The regular grid that a table's times lie on: its step, and each row's index."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Indices, spell_step
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.stamps import SECONDS_PER_DAY, Seconds
from aqdr_tasks.files.table import first_row

MINUTE, HOUR, YEAR = 60, 3600, 8766 * 3600
JITTER = 59  # seconds that a stamp may lie off its step, and never more than half a step
FEW_TIMES = 4  # fewer, all on whole hours, are taken for an hourly table with rows absent
USUAL_SHARE = 0.9  # of the intervals; a step this common is not halved for a few stray rows
STRAY_SECONDS = 300 * SECONDS_PER_DAY  # a lone day this far from the rest has a mistyped year

Fault = Callable[[int, str], InputError]  # the error for a row and a cause


def infer_step(seconds: Seconds, key: Indices, fault: Fault) -> int:
    """The step in seconds, from the intervals within each series."""
    _check_span(seconds, fault)
    distinct = np.sort(pd.unique(seconds))
    order = np.argsort(key.astype(np.int16), kind="stable")  # a radix sort
    is_within = np.diff(key[order]) == 0
    intervals = np.diff(seconds[order])[is_within]
    if (intervals < 0).any():
        intervals = np.diff(seconds[np.lexsort((seconds, key))])[is_within]
    intervals = intervals[intervals > 0]
    if not len(intervals):  # one row for each series
        intervals = np.diff(distinct)
    lengths, counts = _tally(intervals)
    if not len(lengths):
        return HOUR
    if (typical := lengths[np.searchsorted(counts.cumsum(), counts.sum() / 2)]) < 0.75 * MINUTE:
        cause = f"is in a table with a reading every {typical} seconds. Average the rows by minute."
        raise fault(0, cause)

    usual, common = int(lengths[counts.argmax()]), int(np.gcd.reduce(lengths))
    if common < MINUTE:  # the stamps jitter
        minutes = np.maximum(np.round(lengths / MINUTE), 1).astype(int)
        usual = MINUTE * int(np.bincount(minutes.clip(max=2 * 1440), counts).argmax())
        common = usual
    elif len(intervals) >= FEW_TIMES:
        common = int(np.gcd.reduce(distinct - distinct[0]))
    if common % HOUR == 0 and usual != SECONDS_PER_DAY and len(distinct) < FEW_TIMES:
        return SECONDS_PER_DAY if common % SECONDS_PER_DAY == 0 else HOUR
    is_stray = counts[lengths % usual != 0].sum() <= max((1 - USUAL_SHARE) * counts.sum(), 1)
    step = usual if common < MINUTE or (is_stray and len(intervals) >= FEW_TIMES) else common
    if step > SECONDS_PER_DAY and len(intervals) >= FEW_TIMES:
        cause = f"is in a table with a step of {spell_step(step)}. The longest step is a day."
        raise fault(0, cause)
    return min(step, SECONDS_PER_DAY)


def place_on_grid(seconds: Seconds, step: int, fault: Fault) -> tuple[Indices, int]:
    """Each row's index, and the time of index 0."""
    _check_span(seconds, fault)
    phases, counts = _tally(seconds % step)
    phase = int(phases[counts.argmax()])
    if counts.max() < len(seconds) / 2:  # the stamps jitter round their circular mean
        turn = np.angle(counts @ np.exp(2j * np.pi * phases / step)) / (2 * np.pi)
        phase = round(float(turn) * step)
    if step > 2 * MINUTE or min(phase % MINUTE, -phase % MINUTE) < 10:
        phase = round(phase / MINUTE) * MINUTE
    index = (seconds - phase + step // 2) // step
    if (is_off := np.abs(seconds - phase - index * step) > JITTER).any():
        cause = f"is off the table's step of {spell_step(step)}. Correct it, or average the rows."
        raise fault(first_row(is_off), cause)
    origin = int(index.min())
    _check_strays(index - origin, step, fault)
    return index - origin, origin * step + phase


def _tally(numbers: Seconds) -> tuple[Seconds, Indices]:
    """The distinct numbers in order, and their counts, without sorting them all."""
    counts = pd.Series(numbers, copy=False).value_counts(sort=False).sort_index()
    return counts.index.to_numpy(), counts.to_numpy()


def _check_span(seconds: Seconds, fault: Fault) -> None:
    if np.ptp(seconds) > size_limits.MAX_SPAN_YEARS * YEAR:
        cause = (
            f"makes the table span over {size_limits.MAX_SPAN_YEARS} years. Is its year mistyped?"
        )
        raise fault(int(np.abs(seconds - np.median(seconds)).argmax()), cause)


def _check_strays(index: Indices, step: int, fault: Fault) -> None:
    listed = np.flatnonzero(np.bincount(index))
    gaps = np.diff(listed) * step
    if len(gaps) > 2 and gaps.max() >= STRAY_SECONDS > np.median(gaps):
        strays, rest = sorted(np.split(listed, [gaps.argmax() + 1]), key=len)
        if len(strays) == 1 or len(strays) <= min(SECONDS_PER_DAY / step, len(rest) / 10):
            days = gaps.max() // SECONDS_PER_DAY
            cause = f"is {days} days from the other times. Is its year mistyped?"
            raise fault(first_row(index == strays[0]), cause)

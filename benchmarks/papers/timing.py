"""Timing for the speed comparisons."""

import time
from collections.abc import Callable
from typing import TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")


def timed(work: Callable[[], Result], budget: float = 0.3) -> tuple[Result, float]:
    """The result and its least CPU seconds on one thread, repeating for `budget` seconds."""
    times: list[float] = []
    with threadpool_limits(1):
        while sum(times) <= budget:
            started = time.process_time()
            result = work()
            times.append(time.process_time() - started)
    return result, min(times)

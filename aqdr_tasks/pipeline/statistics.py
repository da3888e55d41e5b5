"""The published rows, as the summary and the exposure need them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from aqdr_tasks.core.days import DayRange
from aqdr_tasks.core.flags import BROKEN
from aqdr_tasks.core.panel import Floats
from aqdr_tasks.hongkong.clock import DAY, hours_between
from aqdr_tasks.hongkong.panels import IS_ROADSIDE, POLLUTANT_NETWORK
from aqdr_tasks.pipeline.draws import PublishedSpan
from aqdr_tasks.pipeline.read import published_days, read_rows
from aqdr_tasks.products.regridding import locate
from aqdr_tasks.products.selection import Selection
from aqdr_tasks.statistics.completion import Doubts
from aqdr_tasks.statistics.exposure import Record
from aqdr_tasks.statistics.questions import check_limits
from aqdr_tasks.statistics.standards import Limit
from aqdr_tasks.statistics.yearly import summarise
from aqdr_tasks.statistics.years import with_context
from aqdr_tasks.store import Store


def stored_summary(
    store: Store, days: DayRange, limits: Sequence[Limit], threshold: float, seed: int = 0
) -> pd.DataFrame:
    _first_and_last(store, days)  # refuses a range that has no rows
    check_limits(POLLUTANT_NETWORK, limits)
    around = with_context(days)
    cells = published_days(store, Selection("hourly", around.first, around.last))
    hours = np.flatnonzero(cells.in_operation.any(axis=1))
    filled = cells.filled.part(slice(hours[0], hours[-1] + 1))
    return summarise(filled, limits, threshold, seed, days)


def stored_record(store: Store, days: DayRange) -> Record:
    first, last = _first_and_last(store, days)
    span = PublishedSpan(store, first, last, Doubts.in_hindsight)
    rows = slice(*(hours_between(span.months[0], day) for day in (first, last + DAY)))
    filled = span.filled(span.months[0], span.months[-1]).part(rows)
    return Record(
        filled.without(filled.is_flagged(BROKEN)).panel,
        span.value[rows],
        lambda seed, draw: span.plane(seed, draw)[rows],
        _all_daily_means(store),
        ~IS_ROADSIDE,
    )


def _first_and_last(store: Store, days: DayRange) -> tuple[np.datetime64, np.datetime64]:
    dates = read_rows(store, Selection("hourly", days.first, days.last), ["date"])["date"]
    return dates.to_numpy().min(), dates.to_numpy().max()


def _all_daily_means(store: Store) -> Floats:
    """Days × `POLLUTANT_SERIES`."""
    rows = read_rows(store, Selection("daily"), ["station", "pollutant", "date", "mean_filled"])
    cells = locate(rows, rows["date"].to_numpy().min())
    means = np.full((cells[0].max() + 1, len(IS_ROADSIDE)), np.nan)
    means[cells] = rows["mean_filled"].to_numpy()
    return means

"""Draws of the published estimates. A day's draws are the same in any range that is asked for."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import pyarrow as pa

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Floats
from aqdr_tasks.hongkong.clock import DAY, MONTH, hours_between, months_spanning
from aqdr_tasks.impute.draws import check_draws
from aqdr_tasks.products.daily import daily_statistics
from aqdr_tasks.products.regridding import locate, to_cells
from aqdr_tasks.products.schemas import HOURLY
from aqdr_tasks.statistics.completion import Completion, Doubts
from aqdr_tasks.store import Store

DRAWN_TABLES = ("hourly", "daily")


class PublishedSpan:
    """Whole months of the `hourly` table, on a grid.

    `find_doubts` says which measurements are drawn too.
    """

    def __init__(
        self,
        store: Store,
        first: np.datetime64,
        last: np.datetime64,
        find_doubts: Callable[[Filled], Doubts],
    ) -> None:
        self._store, self._find_doubts = store, find_doubts
        self._published = store.published.months("hourly")
        self.months = months_spanning(first, last)
        self._rows = cache(self._read)
        self._completion = cache(self._complete)

    @property
    def value(self) -> Floats:
        """The likeliest values of the months, hours × `POLLUTANT_SERIES`."""
        return np.vstack([self._completion(month).value for month in self.months])

    def plane(self, seed: int, draw: int) -> Floats:
        """One completed copy of them."""
        return np.vstack([self._completion(month).plane(seed, draw) for month in self.months])

    def filled(self, first: np.datetime64, last: np.datetime64) -> Filled:
        rows = pa.concat_tables(map(self._rows, months_spanning(first, last)))
        return to_cells(rows, first, last + MONTH).filled

    def _complete(self, month: np.datetime64) -> Completion:
        """A month is drawn between its neighbours, whose gaps it may share."""
        own = slice(
            hours_between(month - MONTH, month), hours_between(month - MONTH, month + MONTH)
        )
        filled = self.filled(month - MONTH, month + MONTH)
        return Completion(filled, self._find_doubts(filled), own)

    def _read(self, month: np.datetime64) -> pa.Table:
        if month not in self._published:
            return HOURLY.empty_table()
        return self._store.published.read("hourly", month)


def drawn_tables(
    store: Store, table: str, rows: pa.Table, draws: int, seed: int
) -> Iterator[pa.Table]:
    """Copies of some rows of the `hourly` or `daily` table, each with a draw for its estimates."""
    check_draws(draws, seed)
    if table not in DRAWN_TABLES:
        raise InputError(f"Draws are of the {' and '.join(DRAWN_TABLES)} tables, not of {table}.")
    days = rows["date"].to_numpy()
    is_daily = table == "daily"
    find_doubts = Doubts.flagged if is_daily else Doubts.none
    span = PublishedSpan(store, days.min() - is_daily * DAY, days.max(), find_doubts)
    cells = locate(rows, span.months[0])
    thresholds = np.zeros(rows.num_rows)
    for month in span.months if is_daily else ():
        threshold = store.published.settings_of(month).get("capture_threshold", 1)
        thresholds[days.astype("M8[M]") == month] = threshold
    for draw in range(1, draws + 1):
        plane = span.plane(seed, draw)
        if table == "hourly":
            columns = {"value": plane[cells]}
        else:
            columns = {
                name: np.full(rows.num_rows, np.nan) for name in ("mean_filled", "max_8h_filled")
            }
            for threshold in np.unique(thresholds):
                for column, found in zip(
                    columns.values(), daily_statistics(plane, threshold), strict=True
                ):
                    column[thresholds == threshold] = found[cells][thresholds == threshold]
            for name, column in columns.items():  # a day that has no figure gets no draw
                column[np.isnan(rows[name].to_numpy())] = np.nan
        copy = rows
        for name, values in columns.items():
            index = rows.schema.get_field_index(name)
            copy = copy.set_column(index, rows.field(index), pa.array(values, from_pandas=True))
        yield copy

"""Draws of the published estimates. A day's draws are the same in any range that is asked for."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import pyarrow as pa

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import Floats
from aqdr_tasks.hongkong.clock import DAY, MONTH, hours_between, months_spanning
from aqdr_tasks.impute.draws import Sampler, check_draws
from aqdr_tasks.products.cells import Cells
from aqdr_tasks.products.daily import daily_statistics
from aqdr_tasks.products.regridding import locate, to_cells
from aqdr_tasks.products.schemas import HOURLY
from aqdr_tasks.store import Store

DRAWN_TABLES = ("hourly", "daily")


class PublishedSpan:
    """Whole months of the `hourly` table, on a grid."""

    def __init__(self, store: Store, first: np.datetime64, last: np.datetime64) -> None:
        self._store = store
        self._published = store.published.months("hourly")
        self.months = months_spanning(first, last)
        self._rows = cache(self._read)
        self._sampler = cache(self._make_sampler)

    def cells(self) -> Cells:
        return self._cells(self.months[0], self.months[-1])

    def plane(self, seed: int, draw: int) -> Floats:
        """One completed copy of the months, hours × `POLLUTANT_SERIES`."""
        return np.vstack([self._sampler(month)(seed, draw) for month in self.months])

    def _make_sampler(self, month: np.datetime64) -> Callable[[int, int], Floats]:
        """A month is drawn between its neighbours, whose gaps it may share."""
        own = slice(
            hours_between(month - MONTH, month), hours_between(month - MONTH, month + MONTH)
        )
        sampler = Sampler(self._cells(month - MONTH, month + MONTH).filled, own)
        return sampler.plane

    def _cells(self, first: np.datetime64, last: np.datetime64) -> Cells:
        rows = pa.concat_tables(map(self._rows, months_spanning(first, last)))
        return to_cells(rows, first, last + MONTH)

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
    span = PublishedSpan(store, days.min() - (table == "daily") * DAY, days.max())
    cells = locate(rows, span.months[0])
    thresholds = np.zeros(rows.num_rows)
    for month in span.months if table == "daily" else ():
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
        copy = rows
        for name, values in columns.items():
            index = rows.schema.get_field_index(name)
            copy = copy.set_column(index, rows.field(index), pa.array(values, from_pandas=True))
        yield copy

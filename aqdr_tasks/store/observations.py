"""Sheets of observations, one Parquet file per kind and month, with a row per series."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aqdr_tasks.core.errors import DamagedError
from aqdr_tasks.core.panel import Series
from aqdr_tasks.hongkong.observed import KINDS, Kind, ObservedMonth, by_month
from aqdr_tasks.hongkong.stations import SERIES_INDEX
from aqdr_tasks.store import parquet
from aqdr_tasks.store.blobs import Blobs, retry_on_conflict

MonthKey = tuple[Kind, np.datetime64]

_KIND_NAMED = {kind.name: kind for kind in KINDS}
_KEY = re.compile(rf"observations/({'|'.join(_KIND_NAMED)})/(\d{{4}}-\d\d)\.parquet")
_REMEMBERED_SHEETS = 8


class Observations:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._recent: dict[
            tuple[str, str], ObservedMonth
        ] = {}  # a run reads what it has just written

    def versions(self) -> dict[MonthKey, str]:
        return {
            (_KIND_NAMED[match[1]], np.datetime64(match[2])): version
            for key, version in self._blobs.versions("observations").items()
            if (match := _KEY.fullmatch(key))
        }

    def read(self, kind: Kind, month: np.datetime64) -> tuple[ObservedMonth, str | None]:
        """The sheet and its version; an empty sheet and None if there is no file."""
        key = _key(kind, month)
        blob = self._blobs.get(key)
        if blob is None:
            return ObservedMonth.empty(kind, month), None
        if (sheet := self._recent.get((key, blob.version))) is None:
            try:
                sheet = _decode(kind, month, blob.body)
            except parquet.DAMAGE as error:
                raise DamagedError(
                    f"{self._blobs.locate(key)} is damaged. "
                    "Run `aqdr rebuild` to restore it from the raw store."
                ) from error
            self._remember(sheet, blob.version)
        return sheet, blob.version

    def write(self, sheet: ObservedMonth, expected: str | None) -> None:
        version = self._blobs.swap(_key(sheet.kind, sheet.month), _encode(sheet), expected)
        self._remember(sheet, version)

    def merge(self, readings: NDArray[np.void]) -> Counter[str]:
        """Add readings to their sheets.

        Returns how many stored numbers were `replaced` by another or by a blank, and how many
        slots were `disputed` (see `ObservedMonth.merge`).
        """
        return sum((self._merge_sheet(*part) for part in by_month(readings)), Counter())

    @retry_on_conflict
    def _merge_sheet(
        self, kind: Kind, month: np.datetime64, readings: NDArray[np.void]
    ) -> Counter[str]:
        old, version = self.read(kind, month)
        new, disputed = old.merge(readings)
        if new.equals(old):
            return Counter(disputed=disputed)
        self.write(new, version)
        before, after = old.standing, new.standing[np.searchsorted(new.rows, old.rows)]
        replaced = int(np.count_nonzero(~np.isnan(before) & (before != after)))
        return Counter(disputed=disputed, replaced=replaced)

    def _remember(self, sheet: ObservedMonth, version: str) -> None:
        self._recent[_key(sheet.kind, sheet.month), version] = sheet
        if len(self._recent) > _REMEMBERED_SHEETS:
            del self._recent[next(iter(self._recent))]


def _key(kind: Kind, month: np.datetime64) -> str:
    return f"observations/{kind.name}/{month}.parquet"


def _encode(sheet: ObservedMonth) -> bytes:
    series = [sheet.kind.series[row] for row in sheet.rows]

    def lists(grid: np.ndarray) -> pa.Array:
        return pa.FixedSizeListArray.from_arrays(grid.reshape(-1), grid.shape[1])

    stations, variables = (pa.array([one[part] for one in series], pa.string()) for part in (0, 1))
    columns = [stations, variables, lists(sheet.values), lists(sheet.ranks)]
    table = pa.Table.from_arrays(columns, ["station", "variable", "values", "ranks"])
    if sheet.withdrawals.any():
        table = table.append_column("withdrawals", lists(sheet.withdrawals))
    return parquet.encode(table, use_dictionary=False, write_statistics=False)


def _decode(kind: Kind, month: np.datetime64, body: bytes) -> ObservedMonth:
    table = parquet.decode(body)
    names = zip(table["station"].to_pylist(), table["variable"].to_pylist(), strict=True)
    rows = np.array([SERIES_INDEX[Series(*name)] - kind.offset for name in names], np.intp)
    order = np.argsort(rows)  # a later release may list its stations in another order
    shape = (len(rows), ObservedMonth.empty(kind, month).values.shape[1])

    def grid(column: str) -> np.ndarray:
        return np.from_dlpack(table[column].combine_chunks().values).reshape(shape)[order]

    has_withdrawals = "withdrawals" in table.column_names
    withdrawals = grid("withdrawals") if has_withdrawals else np.zeros(shape, np.int64)
    return ObservedMonth(kind, month, rows[order], grid("values"), grid("ranks"), withdrawals)

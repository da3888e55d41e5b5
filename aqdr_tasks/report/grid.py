"""Published hourly rows laid out as hours × series, and the gaps among them."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aqdr_tasks.core.filled import STATUSES
from aqdr_tasks.core.panel import Series
from aqdr_tasks.hongkong.clock import DAY, HOUR, day_of, hour_of, moment_of
from aqdr_tasks.hongkong.stations import POLLUTANTS

NUMBERS = ("value", "lower", "upper", "gap_hours")
REMARKS = ("status", "reason", "flags", "method", "validated")
COLUMNS = ["station", "pollutant", "hour_start", *NUMBERS, *REMARKS]

_LENGTH_CLASSES = {"1 hour": 1, "2 to 8 hours": 8, "9 to 48 hours": 48, "Longer": np.inf}


class State(IntEnum):
    """In the order of `STATUSES`."""

    ABSENT = -1  # not in operation
    MEASURED = 0
    IMPUTED = 1
    MISSING = 2


@dataclass(frozen=True)
class Record:
    start: np.datetime64  # a midnight; the grids run over whole days
    newest: np.datetime64  # the last hour with a row
    series: tuple[Series, ...]
    states: NDArray[np.int8]
    layers: NDArray[np.float32]  # series × (`NUMBERS`, then a place in `remarks`) × hours
    remarks: list[dict[str, object]]  # each combination of `REMARKS` that occurs
    validated_hours: int

    def daily_counts(self) -> NDArray[np.intp]:
        """Series × `STATUSES` × days."""
        days = self.states.T.reshape(len(self.series), -1, 24)
        return np.stack([(days == state).sum(axis=2) for state in range(len(STATUSES))], axis=1)


@dataclass(frozen=True)
class Outage:
    """Monitors of one station that stopped and resumed together."""

    station: str
    pollutants: list[str]
    start: datetime
    first: int  # as a place among the record's hours
    hours: int
    imputed_share: float


def lay_out(rows: pa.Table) -> Record:
    """`rows` must have the `COLUMNS`, and cannot be empty."""
    hours = (rows["hour_start"].to_numpy() + 8 * HOUR).astype("M8[h]")
    start, stop = hour_of(day_of(hours.min())), hour_of(day_of(hours.max()) + DAY)
    names, column = _distinct(rows, ("station", "pollutant"))
    found = [Series(*name.values()) for name in names]
    series = sorted(found, key=lambda s: (s.station, POLLUTANTS.index(s.variable)))
    row, column = (hours - start) // HOUR, np.array([series.index(s) for s in found])[column]

    remarks, remark = _distinct(rows, REMARKS)
    length = (stop - start) // HOUR
    states = np.full((length, len(series)), State.ABSENT, np.int8)
    states[row, column] = np.array([STATUSES.index(r["status"]) for r in remarks])[remark]
    layers = np.full((len(series), len(NUMBERS) + 1, length), np.nan, np.float32)
    for layer, values in enumerate([*(rows[name].to_numpy() for name in NUMBERS), remark]):
        layers[column, layer, row] = np.round(values, 2)
    validated = np.array([r["validated"] and r["status"] == "measured" for r in remarks])[remark]
    return Record(start, hours.max(), tuple(series), states, layers, remarks, int(validated.sum()))


def longest_outages(record: Record, count: int) -> list[Outage]:
    def span(gap: tuple[int, int, int]) -> tuple[int, int, str]:
        column, first, hours = gap
        return -hours, -first, record.series[column].station

    outages: list[Outage] = []
    for _, group in groupby(sorted(_gaps(record).tolist(), key=span), key=span):
        columns, (first, *_), (hours, *_) = zip(*group, strict=True)
        states = record.states[first : first + hours, columns]
        outages.append(
            Outage(
                station=record.series[columns[0]].station,
                pollutants=[record.series[column].variable for column in columns],
                start=moment_of(record.start + first * HOUR),
                first=first,
                hours=hours,
                imputed_share=float((states == State.IMPUTED).mean()),
            )
        )
        if len(outages) == count:
            break
    return outages


def gaps_by_length(record: Record) -> dict[str, tuple[int, int]]:
    """For each class of length, the number of gaps and their hours."""
    lengths = _gaps(record)[:, 2]
    classes = np.searchsorted(list(_LENGTH_CLASSES.values()), lengths)
    return {
        name: (int((classes == place).sum()), int(lengths[classes == place].sum()))
        for place, name in enumerate(_LENGTH_CLASSES)
    }


def _gaps(record: Record) -> NDArray[np.intp]:
    """Rows of series, first hour and length."""
    is_gap = (record.states.T > State.MEASURED).astype(np.int8)
    series, edges = np.diff(is_gap, prepend=0, append=0).nonzero()
    return np.c_[series[::2], edges[::2], edges[1::2] - edges[::2]]


def _distinct(rows: pa.Table, names: tuple[str, ...]) -> tuple[list[dict], NDArray[np.intp]]:
    """The distinct combinations of these columns, and each row's place among them."""
    codes = np.zeros(rows.num_rows, np.int64)
    for name in names:
        column = pc.dictionary_encode(rows[name], null_encoding="encode").combine_chunks()
        codes = codes * len(column.dictionary) + column.indices.to_numpy()
    _, examples, places = np.unique(codes, return_index=True, return_inverse=True)
    return rows.select(names).take(examples).to_pylist(), places

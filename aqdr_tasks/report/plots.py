"""A filled panel, packed for the page's scripts."""

import re
import zlib
from base64 import b64encode
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aqdr_tasks.core.filled import STATUSES, Filled, Unfilled
from aqdr_tasks.core.flags import name_flags
from aqdr_tasks.core.panel import Floats, Indices, Mask, Panel
from aqdr_tasks.statistics.means import periods

OPENING_HOURS = 7 * 24
OPENING_STEPS = 90  # and at least so many
ESTIMATE_DIGITS = 3  # beyond the first of a series' usual value


@dataclass(frozen=True)
class Shown:
    """What a page draws. Each array is time × series, and each time the start of its step."""

    filled: Filled
    in_operation: Mask
    are_periods: bool = True  # False if a time could as well be an instant or an end
    sources: NDArray[np.integer] | None = None  # an index in `source_names`
    source_names: tuple[str, ...] = ("",)  # what a measurement is from, or why there is none

    @cached_property
    def columns(self) -> Indices:
        """The series that have anything to show, by station."""
        series = self.filled.panel.series
        live = np.flatnonzero(self.in_operation.any(axis=0))
        return np.array(sorted(live, key=lambda column: _in_natural_order(series[column].station)))

    @cached_property
    def status(self) -> NDArray[np.int8]:
        """An index in `STATUSES`, or -1 out of operation."""
        return np.where(self.in_operation, self.filled.status, -1)

    @property
    def counts(self) -> dict[str, int]:
        return {name: int((self.status == code).sum()) for code, name in enumerate(STATUSES)}


def describe_columns(panel: Panel) -> list[dict[str, str]]:
    """A table may have no stations, or no variables. A unit is given only where it is certain."""
    return [
        {
            "station": series.station or "Station",
            "variable": series.variable or "Value",
            "unit": variable.unit,
        }
        for series, variable in zip(panel.series, panel.variables, strict=True)
    ]


def pack_plots(shown: Shown) -> dict[str, Any]:
    filled, columns = shown.filled, shown.columns
    is_gap = np.isnan(filled.measured)  # the estimate of a doubtful reading is not shown
    panel, status = filled.panel, shown.status[:, columns]
    steps = int(np.flatnonzero((status >= 0).any(axis=1))[-1]) + 1
    days, day_rows = periods(panel.times[:steps], "D")
    counts = [np.add.reduceat(status[:steps] == code, day_rows, dtype=int) for code in range(3)]
    remark, remarks = _remarks(shown)
    opening = max(panel.steps_in(OPENING_HOURS), OPENING_STEPS)
    labels = describe_columns(panel)

    def layers(column: int) -> str:
        lower, estimate, upper = (
            _rounded(np.where(is_gap[:, column], one[:, column], np.nan), filled.value[:, column])
            for one in (filled.estimates.lower, filled.estimates.value, filled.estimates.upper)
        )
        value = np.where(np.isnan(estimate), filled.measured[:, column], estimate)
        every = [value, lower, upper, filled.gap_steps[:, column], remark[:, column]]
        return _pack(np.where(shown.in_operation[:, column], every, np.nan)[:, :steps])

    return {
        "start": f"{panel.start.astype('M8[s]')}Z",  # a local time, which the scripts treat as UTC
        "stepSeconds": panel.step_seconds,
        "steps": steps,
        "days": len(days),
        "arePeriods": shown.are_periods,
        "opening": {"series": _opening_series(status[:steps][-opening:]), "steps": opening},
        "remarks": remarks,
        "counts": _pack(np.transpose(counts, (2, 0, 1))),  # series × `STATUSES` × days
        "gaps": _pack(_gaps(status)),
        "series": [labels[column] | {"layers": layers(column)} for column in columns],
    }


def _in_natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def _remarks(shown: Shown) -> tuple[Indices, list[dict[str, str]]]:
    """Each cell's index among the combinations of words that occur."""
    filled = shown.filled
    flags, flag_names = name_flags(filled.flags.ravel())
    method = (filled.estimates.method + 1) * np.isnan(filled.measured)
    parts: dict[str, tuple[np.ndarray, tuple[str, ...]]] = {
        "status": (filled.status, STATUSES),
        "method": (method, ("", *filled.estimates.method_names)),
        "unfilled": (filled.unfilled, ("", *(reason.name.lower() for reason in Unfilled))),
        "flags": (flags + 1, ("", *flag_names)),
        "source": (
            0 * filled.status if shown.sources is None else shown.sources,
            shown.source_names,
        ),
    }
    sizes = [len(names) for _, names in parts.values()]
    index, found = pd.factorize(np.ravel_multi_index([c.ravel() for c, _ in parts.values()], sizes))
    remarks = [
        {part: names[code] for (part, (_, names)), code in zip(parts.items(), codes, strict=True)}
        for codes in zip(*np.unravel_index(found, sizes), strict=True)
    ]
    return index.reshape(filled.status.shape), remarks


def _gaps(status: NDArray[np.int8]) -> Indices:
    """Rows of series, first step, length, and steps estimated."""
    series, edges = np.diff((status.T > 0).astype(np.int8), prepend=0, append=0).nonzero()
    estimated = np.pad((status.T == 1).cumsum(axis=1, dtype=np.int32), [(0, 0), (1, 0)])[
        series, edges
    ]
    return np.c_[series[::2], edges[::2], np.diff(edges)[::2], np.diff(estimated)[::2]]


def _opening_series(status: NDArray[np.int8]) -> int:
    """The one that best shows estimates beside measurements."""
    measured, imputed = ((status == code).sum(axis=0) for code in (0, 1))
    return int((measured * (1 + np.minimum(imputed, measured / 4))).argmax())


def _rounded(estimates: Floats, values: Floats) -> Floats:
    sizes = np.abs(values[np.abs(values) > 0])
    return np.round(
        estimates, ESTIMATE_DIGITS - int(np.floor(np.log10(np.median(sizes) if len(sizes) else 1)))
    )


def _pack(numbers: NDArray[np.number]) -> str:
    """The inverse of `unpack` in drawing.js."""
    return b64encode(zlib.compress(numbers.astype("<f4").tobytes(), 4)).decode()

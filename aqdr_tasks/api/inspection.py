"""`inspect`: how a table is read, and where each fact about it came from."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich.cells import cell_len

from aqdr_tasks.api.network_file import write_network_file
from aqdr_tasks.core.days import fixed_zone
from aqdr_tasks.core.panel import spell_step
from aqdr_tasks.core.text import aligned
from aqdr_tasks.files.description import PERIODS, Fact, assumed, inferred, stated
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.network import Network, Source, read_network
from aqdr_tasks.impute.screening import screen

MOST_LISTED = 12  # files; and four times as many series


@dataclass(frozen=True, repr=False)
class Inspection:
    """Printed, it is what `aqdr inspect` shows."""

    files: list[dict[str, Any]]  # each one's name, encoding, separator and skipped lines
    facts: dict[str, Fact[Any]]  # each has a `value`, a `source` and its `evidence`
    series: pd.DataFrame
    not_series: list[str]  # the other columns, and the indices and running means
    _network: Network
    _hints: Hints
    _stations: Source

    def save(self, path: str | PathLike[str]) -> None:
        """Write a `network.toml`, to correct by hand and give back as `network`."""
        write_network_file(Path(path), self._network, self._hints, self._stations)

    def to_dict(self) -> dict[str, Any]:
        return {
            "files": self.files,
            "facts": {name: asdict(fact) for name, fact in self.facts.items()},
            "series": json.loads(self.series.to_json(orient="records", date_format="iso")),
            "not_series": self.not_series,
        }

    def __repr__(self) -> str:
        files = [_spell_file(**file) for file in self.files[:MOST_LISTED]]
        if len(self.files) > MOST_LISTED:
            files.append(f"and {len(self.files) - MOST_LISTED} more")
        facts = [
            [name.replace("_", " "), _spell(fact.value), f"{fact.source} {fact.evidence}"]
            for name, fact in self.facts.items()
        ]
        series = list(_series_rows(self.series))
        others = [f"Not series: {_spell(self.not_series, 300)}"] if self.not_series else []
        blocks = files, aligned(facts, "<<<"), aligned(series, "<" * len(series[0])), others
        return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def inspect(frame: Source, *, stations: Source = None, **table_options: Any) -> Inspection:
    """Say how a table is read, and whether each fact was stated, inferred or assumed.

    Args:
        frame: Any table that `fill` takes.
        stations, table_options: As for `fill`.
    """
    hints = Hints(**table_options)
    network = read_network(frame, hints, stations)
    files = [
        {
            "name": part.name,
            "encoding": part.encoding,
            "separator": part.separator,
            "skipped_lines": list(part.skipped),
        }
        for part in network.records.table.parts
    ]
    facts, series = dict(_facts(network, hints.with_network())), _series(network)
    return Inspection(files, facts, series, network.not_series, network, hints, stations)


def _facts(network: Network, hints: Hints) -> Iterator[tuple[str, Fact[Any]]]:
    description = network.description
    clock, keys, numerals = description.clock, description.keys, description.numerals
    if description.format:
        yield "format", stated(description.format, "by its columns")
    yield "time_column", clock.columns.of(list(clock.columns.value.all))
    yield "date_format", clock.date_format
    yield "timezone", _zone(network)
    if clock.follows_zone is not None:
        yield "daylight_saving", inferred(clock.follows_zone, "from the hour that spring skips")
    yield "step", description.step.of(spell_step(description.step.value))
    for number, period in enumerate(dict.fromkeys(description.are_ends), 1):
        name = "period" if number == 1 else f"period_{number}"  # where the files differ
        yield name, period.of(PERIODS[period.value])
    for noun, columns, of_files in (
        ("station", keys.station, keys.part_stations),
        ("variable", keys.variable, keys.part_variables),
    ):
        if columns.value:
            yield f"{noun}_column", columns.of(list(columns.value))
        if of_files:
            yield noun, of_files.of(list(dict.fromkeys(of_files.value)))
    columns_of_values = description.values.value
    yield "columns", description.values.of([column.name for column in columns_of_values])
    yield "decimal", numerals.of(numerals.value.decimal)
    if numerals.value.missing:
        said = stated(0) if hints.missing else inferred(0, "from the words")
        yield "missing", said.of(list(numerals.value.missing))
    if description.codes:
        yield "codes", stated([f"{code:g}" for code in description.codes], "in the title")
    invalid = {
        f"{name} = {flag}"
        for column in columns_of_values
        for name, flags in column.invalid.items()
        for flag in flags
    }
    if invalid:
        yield "invalid", stated(sorted(invalid), "by the flags")


def _zone(network: Network) -> Fact[Any]:
    clock = network.description.clock
    if clock.zone:
        return clock.zone
    if network.offsets is None:
        return assumed("the table's own clock")
    zones = [str(fixed_zone(east)) for east in np.unique(network.offsets)]
    how = f"in the column {clock.offset_column}" if clock.offset_column else "by the times"
    return (clock.offset or stated(0, how)).of(", ".join(zones))


def _series(network: Network) -> pd.DataFrame:
    """A row for each. `first` and `last` are the starts of periods, in standard time."""
    measured = pd.DataFrame(screen(network.panel, network.is_invalid).measured)
    is_measured, counts = measured.notna().to_numpy(), measured.count().to_numpy()
    times = np.broadcast_to(network.local_times, measured.shape)
    places, facts = np.arange(len(counts)), network.records.facts

    def time_of(rows: np.ndarray) -> np.ndarray:
        return np.where(counts > 0, times[rows, places], np.datetime64("NaT"))

    return pd.DataFrame(
        {
            "station": [one.station for one in facts],
            "variable": [one.label for one in facts],
            "known_as": [one.variable.value for one in facts],
            "unit": [one.unit and one.unit.value for one in facts],
            "unit_source": [one.unit and f"{one.unit.source} {one.unit.evidence}" for one in facts],
            "measurements": counts,
            "set_aside": np.isfinite(network.panel.values).sum(axis=0) - counts,
            "mean": measured.mean(),
            "first": time_of(is_measured.argmax(axis=0)),
            "last": time_of(-1 - is_measured[::-1].argmax(axis=0)),
        }
    )


def _series_rows(series: pd.DataFrame) -> Iterator[list[str]]:
    """Each series of a small network, and each variable of a large one."""
    if len(series) > 4 * MOST_LISTED:
        totals = series.query("measurements + set_aside > 0").eval("total = mean * measurements")
        groups = totals.groupby(["variable", "known_as", "unit", "unit_source"], dropna=False)
        series = groups.agg(
            station=("station", lambda names: _spell(names.tolist(), width=0)),
            **{name: (name, "sum") for name in ("measurements", "set_aside", "total")},
            first=("first", "min"),
            last=("last", "max"),
        ).reset_index()
        series["mean"] = series["total"] / series["measurements"]
    yield [
        "station",
        "variable",
        "measured",
        "set aside",
        "mean",
        "first start",
        "last start",
        "unit",
    ]
    for one in series.itertuples():
        is_renamed = one.known_as and one.known_as != one.variable
        figures = [f"{one.mean:.4g}", f"{one.first}"[:16], f"{one.last}"[:16]]
        yield [
            one.station or "-",
            f"{one.variable} = {one.known_as}" if is_renamed else one.variable or "-",
            f"{one.measurements:,}",
            f"{one.set_aside:,}",
            *(figures if one.measurements else "---"),
            "not stated" if pd.isna(one.unit) else f"{one.unit}, {one.unit_source}",
        ]


def _spell_file(
    name: str, encoding: str | None, separator: str | None, skipped_lines: list[int]
) -> str:
    about = f" ({encoding}, separated by {separator!r})" if separator else ""
    return name + about + (f"; skipped lines {_spell(skipped_lines)}" if skipped_lines else "")


def _spell(value: object, width: int = 40) -> str:
    if not isinstance(value, list):
        return str(value)
    ends = np.cumsum([cell_len(f"{item}, ") for item in value])
    count = max(int(np.searchsorted(ends, width, "right")), 1)
    more = f" and {len(value) - count:,} more" if count < len(value) else ""
    return ", ".join(map(str, value[:count])) + more

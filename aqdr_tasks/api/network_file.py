"""Write what was understood of a table as a `network.toml`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomli_w

from aqdr_tasks.files.cells.stamps import TYPED
from aqdr_tasks.files.description import PERIODS, Fact, Source, assumed, stated
from aqdr_tasks.files.hints import Hints, read_network_file
from aqdr_tasks.files.network import Network
from aqdr_tasks.files.write.tables import replacing

_PREFACE = """\
# Correct whatever is wrong, then give this file to any command as --network.
# A line that starts with # is not in force: it is an assumption, or is found anew in each table.
"""


def write_network_file(path: Path, network: Network, hints: Hints, stations: object) -> None:
    """What a person said and what the table shows are in force. An assumption is a comment."""
    top, hints = read_network_file(hints.network), hints.with_network()
    top["timezone"] = hints.timezone
    if isinstance(stations, str | os.PathLike):
        top["stations"] = stations
    for key in ("stations", "standard"):
        if top.get(key) and Path(top[key]).is_file():
            top[key] = Path(os.path.relpath(top[key], path.parent)).as_posix()
    said = {key: top[key] for key in ("name", "timezone", "stations", "standard") if top.get(key)}
    blocks = [
        _PREFACE + tomli_w.dumps(said) + ("" if hints.timezone else '# timezone = "UTC"\n'),
        _section("units", _units(network, hints)),
        _section("table", dict(_options(network)) | _given(hints)),
        tomli_w.dumps({"feeds": top["feeds"]}) if "feeds" in top else "",
    ]
    with replacing(path) as file:
        file.write("\n".join(filter(None, blocks)).encode())


def _units(network: Network, hints: Hints) -> dict[str, Fact[str]]:
    """Those of the variables whose series all share one."""
    found: dict[str, list[Fact[str] | None]] = {}
    for one in network.records.facts:
        found.setdefault(one.variable.value or one.label, []).append(one.unit)
    units = {
        name: facts[0] or assumed("")
        for name, facts in found.items()
        if name and len({fact and fact.value for fact in facts}) == 1
    }
    return units | {name: stated(unit) for name, unit in hints.unit.items()}


def _options(network: Network) -> Iterator[tuple[str, Fact[Any]]]:
    description, part = network.description, network.records.table.parts[0]
    clock, keys, values = description.clock, description.keys, description.values
    yield "time_column", clock.columns.of(list(clock.columns.value.all))
    if clock.date_format.value != TYPED:
        yield "date_format", clock.date_format
    if len({fact.value for fact in description.are_ends}) == 1:
        period = description.are_ends[0]
        yield "period", period.of(PERIODS[period.value])
    yield "station_column", keys.station.of(list(keys.station.value))
    yield "variable_column", keys.variable.of("".join(keys.variable.value))
    if description.is_tidy:
        yield "value_column", values.of(values.value[0].name)
    else:  # in force, it would hide a station that a later table adds
        yield "columns", assumed([column.name for column in values.value])
    yield "decimal", description.numerals.of(description.numerals.value.decimal)
    if part.encoding:
        yield "encoding", assumed(part.encoding)


def _given(hints: Hints) -> dict[str, Fact[Any]]:
    elsewhere = ("network", "timezone", "unit", "step_seconds")
    return {name: stated(value) for name, value in hints.given.items() if name not in elsewhere}


def _section(name: str, facts: dict[str, Fact[Any]]) -> str:
    lines = [f"[{name}]"]
    for key, fact in facts.items():
        value = fact.value
        if isinstance(value, dict):
            value = [f"{old}={new}" if old else new for old, new in value.items()]
        # A line break within a text is escaped, so these are all between the items of a list.
        line = tomli_w.dumps({key: value}, indent=0).replace(",\n]", "]").replace(",\n", ", ")
        line, evidence = line.replace("\n", ""), "".join(filter(str.isprintable, fact.evidence))
        is_assumed = fact.source is Source.ASSUMED
        lines.append(f"# {line}" if is_assumed else f"{line}  # {fact.source} {evidence}")
    return "\n".join(lines) + "\n"

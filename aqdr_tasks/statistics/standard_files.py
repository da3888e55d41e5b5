"""Standards as TOML files, built in or a person's own. docs/statistics.md has the keys."""

import tomllib
from dataclasses import replace
from decimal import Decimal
from importlib.resources import files
from importlib.resources.abc import Traversable
from math import isfinite
from pathlib import PurePath
from typing import Any, NamedTuple

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.vocabulary import read_unit
from aqdr_tasks.statistics.conversion import MICROGRAMS, ZERO_CELSIUS
from aqdr_tasks.statistics.standards import STATISTICS, Limit, Rules, make_limit

BUILT_IN = {
    name: files(__package__) / "limits" / f"{name}.toml" for name in ("who", "eu", "eu2030", "uk")
}


class _Written(float):
    """A number that keeps its trailing zeros, since a limit is rounded to them."""

    def __init__(self, text: str) -> None:
        self.decimals = max(-int(Decimal(text).as_tuple().exponent), 0) if isfinite(self) else 0


class _Kind(NamedTuple):
    words: str
    types: tuple[type, ...]
    bounds: tuple[float, float] | None = None

    def holds(self, value: Any) -> bool:
        return type(value) in self.types and (
            not self.bounds or self.bounds[0] <= value <= self.bounds[1]
        )


_TEXT, _LIST = _Kind("text", (str,)), _Kind("a list", (list,))
_YES_NO, _YEAR = _Kind("true or false", (bool,)), _Kind("a year", (int,), (0, 9999))
_SHARE = _Kind("a share from 0.01 to 1", (int, _Written), (0.01, 1))
_FILE_KEYS = {
    "name": _TEXT,
    "sources": _LIST,
    "recalled": _LIST,
    "unit": _TEXT,
    "temperature_c": _Kind("a number from -50 to 50", (int, _Written), (-50, 50)),
    "rounded": _YES_NO,
    "limits": _LIST,
    "capture": _Kind("a table", (dict,)),
}
_CAPTURE_KEYS = {"mean": _SHARE, "year": _SHARE, "maximum_needs_hours": _YES_NO}
_LIMIT_KEYS = {
    "pollutant": _TEXT,
    "period": _TEXT,
    "level": _Kind("a number from 0 up", (int, _Written), (0, 1e15)),
    "allowed": _Kind("a whole number from 0 up", (int,), (0, 10**6)),
    "unit": _TEXT,
    "first_year": _YEAR,
    "last_year": _YEAR,
    "note": _TEXT,
}


def read_standard(path: Traversable) -> tuple[Limit, ...]:
    try:
        saved = tomllib.loads(path.read_text("utf-8-sig"), parse_float=_Written)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not a TOML file of limits: {error}.") from None
    _check(saved, _FILE_KEYS, ("limits",), str(path))
    _check(capture := saved.get("capture", {}), _CAPTURE_KEYS, (), f"{path}, [capture]")
    rules = Rules(
        ZERO_CELSIUS + saved.get("temperature_c", 20),
        saved.get("rounded", False),
        capture.get("mean"),
        capture.get("year"),
        capture.get("maximum_needs_hours", True),
    )
    name, unit = saved.get("name") or PurePath(path.name).stem, saved.get("unit", MICROGRAMS)
    return tuple(
        replace(_read_limit(entry, unit, f"{path}, limit {number}"), standard=name, rules=rules)
        for number, entry in enumerate(saved["limits"], 1)
    )


def _read_limit(entry: Any, usual_unit: str, where: str) -> Limit:
    _check(entry, _LIMIT_KEYS, ("pollutant", "period", "level"), where)
    limit = make_limit(entry["pollutant"], entry["period"], entry["level"], entry.get("allowed"))
    if limit is None:
        raise InputError(
            f"{where}: the periods are {', '.join(STATISTICS)}, and only 1h, 24h and 8h can "
            "allow exceedances."
        )
    unit = entry.get("unit", usual_unit)
    if unit and not read_unit(unit):
        raise InputError(f'{where}: {unit!r} is not a known unit. "" stands for the series\' own.')
    years = range(entry.get("first_year", 0), entry.get("last_year", 9999) + 1)
    note, decimals = entry.get("note", ""), getattr(entry["level"], "decimals", 0)
    return replace(limit, unit=read_unit(unit), years=years, note=note, decimals=decimals)


def _check(table: Any, kinds: dict[str, _Kind], needed: tuple[str, ...], where: str) -> None:
    for key, value in table.items() if isinstance(table, dict) else ():
        if key not in kinds:
            raise InputError(f"{where}: there is no key {key!r}. Use {', '.join(kinds)}.")
        if not kinds[key].holds(value):
            raise InputError(f"{where}: {key} must be {kinds[key].words}, not {value!r}.")
    if not isinstance(table, dict) or any(table.get(key) in (None, "", []) for key in needed):
        raise InputError(f"{where}: it needs {', '.join(needed)}.")

"""What a person says of a table, by options or in a `network.toml`."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.vocabulary import read_unit
from aqdr_tasks.files.description import PERIODS

Assignments = Any  # `["NO2=ppb", "ppm"]`, `"ppb"`, or `{"NO2": "ppb"}`; kept as the last

_LISTS = ("time_column", "station_column", "columns", "missing", "valid")
_CHOICES = {"decimal": ".,", "period": PERIODS, "files": ("stations", "parts")}
_TOP_KEYS = ("name", "timezone", "stations", "standard", "units", "table", "feeds")


@dataclass(frozen=True)
class Hints:
    """Each is an option of `aqdr fill`, and docs/fill.md describes it."""

    network: str | PathLike[str] | None = None
    time_column: Sequence[str] = ()  # several give the time together
    station_column: Sequence[str] = ()
    variable_column: str | None = None
    value_column: str | None = None  # of a tidy table
    columns: Sequence[str] = ()  # of values
    variable: Assignments = ()  # by label; "" is for the series that name none
    unit: Assignments = ()  # by variable; "" is for the series that state none
    files: str | None = None
    day_first: bool | None = None
    date_format: str | None = None
    timezone: str | None = None
    period: str | None = None
    average: str | None = None
    decimal: str | None = None
    missing: Sequence[str] = ()
    flag_column: str | None = None
    valid: Sequence[str] = ()  # the flags of valid readings
    encoding: str | None = None
    step_seconds: int | None = None  # for callers that need one step; it is otherwise inferred

    def __post_init__(self) -> None:
        for name in _LISTS:  # each may be one item
            object.__setattr__(self, name, _as_texts(getattr(self, name)))
        for name in ("variable", "unit"):
            given = getattr(self, name)
            pairs = (text.rpartition("=")[::2] for text in _as_texts(given))
            pairs = given.items() if isinstance(given, Mapping) else pairs  # type: ignore[assignment]
            object.__setattr__(self, name, {str(k).strip(): str(v).strip() for k, v in pairs})
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                noun = "decimal mark" if name == "decimal" else f"option {name}"
                raise InputError(f"The {noun} is {choices[0]!r} or {choices[1]!r}, not {given!r}.")
        if (unit := self.unit.get("")) is not None and not read_unit(unit):
            raise InputError(f"{unit!r} is not a known unit. Give one like ppb, or NO2=ug/m3.")

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value not in (None, (), {})}

    def with_network(self) -> "Hints":
        """With whatever `network` says and these do not."""
        if self.network is None:
            return self
        saved = read_network_file(self.network)
        options = {"timezone": saved.get("timezone"), "unit": saved.get("units", {})}
        try:
            theirs = Hints(**options | saved.get("table", {}))
        except InputError as error:
            raise InputError(f"{self.network}: {error}") from None
        ours = self.given
        for name in ("variable", "unit"):
            ours[name] = getattr(theirs, name) | getattr(self, name)
        # An option also overrides the keys that would contradict it.
        if self.day_first is not None:
            ours["date_format"] = self.date_format
        if self.columns or self.value_column:
            ours |= {"columns": self.columns, "value_column": self.value_column}
        return replace(theirs, **ours)


def read_network_file(path: str | PathLike[str] | None) -> dict[str, Any]:
    """Its keys, checked, with its paths made relative to the caller. No path gives no keys."""
    if path is None:
        return {}
    try:
        saved = tomllib.loads(Path(path).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    kinds: dict[str, Any] = {"units": dict, "table": dict, "feeds": list}
    _check_keys(path, saved, {key: kinds.get(key, str) for key in _TOP_KEYS}, "")
    kinds = dict.fromkeys(_LISTS, (list, str, int, float)) | {"day_first": bool}
    kinds |= dict.fromkeys(("variable", "unit"), (dict, list, str))
    options = {field.name: kinds.get(field.name, str) for field in fields(Hints)[1:-1]}
    _check_keys(path, saved.get("table", {}), options, " under [table]")
    for key in ("stations", "standard"):
        beside = Path(path).parent / saved.get(key, "")
        if key in saved and (key == "stations" or beside.is_file()):
            saved[key] = str(beside)
    return saved


def _check_keys(path: object, saved: dict[str, Any], kinds: dict[str, Any], where: str) -> None:
    for key, value in saved.items():
        if key not in kinds:
            raise InputError(f"{path} has no use for {key!r}{where}. Use {', '.join(kinds)}.")
        if not isinstance(value, kinds[key]):
            raise InputError(
                f"{path}: {key} cannot be {value!r}. See what `aqdr inspect -o` writes."
            )


def _as_texts(given: object) -> tuple[str, ...]:
    return tuple(str(one) for one in np.atleast_1d(np.array(given, object)) if one is not None)

"""Dataclasses of arrays as bytes: a zip of `.npy` files, in which nothing is pickled."""

import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from aqdr_tasks.core.panel import Series

# Raise it when a saved class changes. A field that an older format lacks takes its default.
FORMAT = 2
MAX_BYTES = 2_000_000_000  # unzipped; a model of 3,000 series takes about a fifth of it

Kind = TypeVar("Kind")
_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def to_bytes(value: object) -> bytes:
    """Equal values give equal bytes, and the zip's checksums show damage."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in (("format", np.array(FORMAT)), *_flatten(value, type(value), "model")):
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def from_bytes(kind: type[Kind], body: bytes) -> Kind:
    """Raises `ValueError` for anything that `to_bytes` did not write."""
    try:
        with np.load(io.BytesIO(body), allow_pickle=False) as arrays:
            if sum(member.file_size for member in arrays.zip.infolist()) > MAX_BYTES:
                raise OverflowError(f"it unzips to more than {MAX_BYTES:,} bytes")
            if arrays["format"] > FORMAT:
                raise OverflowError("a newer version of aqdr wrote it")
            return _rebuild(kind, "model", arrays)
    except Exception as error:  # zipfile and numpy raise a dozen kinds between them
        cause = (
            error if isinstance(error, OverflowError) else "it is damaged, or another kind of file"
        )
        raise ValueError(f"not a usable model: {cause}") from error


def _flatten(value: Any, kind: Any, name: str) -> Iterator[tuple[str, np.ndarray]]:
    """A tuple of dataclasses, or an optional value, is stored with a count."""
    if is_dataclass(kind):
        for field in fields(kind):
            part, hint = getattr(value, field.name), _hints(kind)[field.name]
            yield from _flatten(part, hint, f"{name}.{field.name}")
    elif item_kind := _item_kind(kind):
        items = value if get_origin(kind) is tuple else (value,) * (value is not None)
        yield name, np.array(len(items))
        for index, item in enumerate(items):
            yield from _flatten(item, item_kind, f"{name}.{index}")
    else:
        yield name, np.asarray(value, order="C")


def _rebuild(kind: Any, name: str, arrays: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        is_older = arrays["format"] < FORMAT
        return kind(
            **{
                field.name: _rebuild(_hints(kind)[field.name], f"{name}.{field.name}", arrays)
                for field in fields(kind)
                if not is_older or field.default is MISSING or _holds(arrays, name, field.name)
            }
        )
    stored = arrays[name]
    if item_kind := _item_kind(kind):
        items = tuple(_rebuild(item_kind, f"{name}.{index}", arrays) for index in range(stored))
        return items if get_origin(kind) is tuple else next(iter(items), None)
    if get_origin(kind) is tuple:
        return tuple(Series(*one) if stored.ndim > 1 else one for one in stored.tolist())
    return kind(stored.item()) if kind in (bool, int, float, str) else stored


def _holds(arrays: Any, name: str, field: str) -> bool:
    return any(f"{key}.".startswith(f"{name}.{field}.") for key in arrays)


def _item_kind(kind: Any) -> Any:
    """The X in `X | None`, or in `tuple[X, ...]` where X is a dataclass."""
    first, *rest = get_args(kind) or [None]
    is_optional = isinstance(kind, UnionType) and rest == [NoneType]
    return first if is_optional or (get_origin(kind) is tuple and is_dataclass(first)) else None

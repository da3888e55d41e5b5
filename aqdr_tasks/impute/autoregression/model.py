"""A fitted model, and its form as bytes."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from types import UnionType
from typing import Any, Self, get_args, get_origin, get_type_hints

import numpy as np

from aqdr_tasks.core.panel import Floats, Mask, Series
from aqdr_tasks.impute.autoregression.dynamics import Dynamics, Encoded
from aqdr_tasks.impute.autoregression.encoding import Encoder
from aqdr_tasks.impute.autoregression.features import Relations
from aqdr_tasks.impute.autoregression.perceptron import Network
from aqdr_tasks.impute.autoregression.prediction import predict_track
from aqdr_tasks.impute.intervals import Calibration, Prediction

LAYOUT = 3  # raise it when the arrays or the features change their meaning
LARGEST_CORRECTION = 5  # posterior deviations


@dataclass(frozen=True)
class Correction:
    """A learned correction to the state-space estimate."""

    network: Network
    trust: float  # the part of the network's word that held-out cells bore out

    def corrected(self, draft: Prediction) -> Prediction:
        said = self.network.predict(draft.features).clip(-LARGEST_CORRECTION, LARGEST_CORRECTION)
        return replace(draft, value=draft.value + self.trust * said * draft.scale)


@dataclass(frozen=True)
class GroupModel:
    """All that is known of one group of series."""

    encoder: Encoder
    dynamics: Dynamics
    blend: Correction | None
    calibration: Calibration

    @property
    def method(self) -> str:
        return "auto" if self.blend else "statespace"

    @cached_property
    def _relations(self) -> Relations:
        return Relations(self.encoder, self.dynamics)

    def bands(self, track: Encoded, wanted: Mask) -> Iterator[tuple[Prediction, Floats]]:
        """The `wanted` cells (hours × the encoder's targets), with bounds and values."""
        for draft in predict_track(self._relations, track, wanted, self.blend is not None):
            final = self.blend.corrected(draft) if self.blend else draft
            yield final, self.calibration.band(final)


@dataclass(frozen=True)
class Model:
    method: str  # that it was fitted for
    groups: tuple[GroupModel, ...]
    layout: int = LAYOUT

    def to_bytes(self) -> bytes:
        """A zip of plain arrays, whose checksums show damage. Nothing in it is pickled."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, array in _flatten(self, "model"):
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:  # undated
                    np.save(member, array, allow_pickle=False)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, body: bytes) -> Self:
        try:
            with np.load(io.BytesIO(body), allow_pickle=False) as arrays:
                if arrays["model.layout"] != LAYOUT:
                    raise ValueError("another version wrote it")
                return _rebuild(cls, "model", arrays)
        except Exception as error:  # zipfile and numpy raise a dozen kinds between them
            raise ValueError(f"not a usable model: {error}") from error


def _flatten(value: Any, name: str) -> Iterator[tuple[str, np.ndarray]]:
    """Nested dataclasses as named arrays. A tuple of them, or an optional one, has a count."""
    if is_dataclass(value):
        hints = get_type_hints(type(value))
        for field in fields(value):
            part, path = getattr(value, field.name), f"{name}.{field.name}"
            if _item_type(hints[field.name]):
                items = part if isinstance(part, tuple) else (part,) * (part is not None)
                yield path, np.array(len(items))
                for place, item in enumerate(items):
                    yield from _flatten(item, f"{path}.{place}")
            else:
                yield from _flatten(part, path)
    else:
        yield name, np.asarray(value)


def _rebuild(kind: Any, name: str, arrays: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(*(_rebuild(hints[f.name], f"{name}.{f.name}", arrays) for f in fields(kind)))
    stored = arrays[name]
    if item := _item_type(kind):
        items = tuple(_rebuild(item, f"{name}.{place}", arrays) for place in range(stored))
        return next(iter(items), None) if isinstance(kind, UnionType) else items
    if get_origin(kind) is tuple:
        return tuple(Series(*names) for names in stored.tolist())
    return kind(stored.item()) if kind in (int, float, str) else stored


def _item_type(kind: Any) -> Any:
    """The dataclass in `tuple[X, ...]` or `X | None`, if `kind` is such a type."""
    return next(filter(is_dataclass, get_args(kind)), None)

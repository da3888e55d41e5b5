"""Small JSON files: how the feeds last answered, what each month was published from, and runs."""

import json
import logging
import uuid
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BaseModel

from aqdr_tasks.core.version import CODE_VERSION
from aqdr_tasks.store.blobs import Blobs, update

log = logging.getLogger(__name__)


def is_from_other_version(month_entry: dict[str, Any]) -> bool:
    return bool(month_entry) and month_entry.get("code_version") != CODE_VERSION


def _check_time(text: str) -> str:
    if not np.datetime64("1900") < np.datetime64(text) < np.datetime64("9999"):
        raise ValueError(text)
    return text


_Time = Annotated[str, AfterValidator(_check_time)]


class FeedEntry(BaseModel, strict=True):
    state: str
    polled: _Time
    first_polled: _Time
    newest: _Time | None
    detail: str = ""
    unknown_stations: list[str] = []


class MonthEntry(BaseModel, strict=True):
    notes: list[str] = []


class Ledger:
    """A JSON object that several writers can add to. Losing it costs only repeated work."""

    def __init__(self, blobs: Blobs, name: str, entry: type[BaseModel]) -> None:
        self._blobs = blobs
        self._entry = entry
        self._key = f"state/{name}.json"

    def read(self) -> dict[str, Any]:
        blob = self._blobs.get(self._key)
        return self._decode(blob.body if blob else None)

    def revise(self, revisions: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        """Set the entries that `revisions` returns when it is shown the current ones."""

        def change(body: bytes | None) -> bytes:
            entries = self._decode(body)
            return json.dumps(entries | revisions(entries), sort_keys=True).encode()

        update(self._blobs, self._key, change)

    def _decode(self, body: bytes | None) -> dict[str, Any]:
        try:
            entries = json.loads(body or b"{}")
            for entry in entries.values():
                self._entry.model_validate(entry)
            return entries
        except (ValueError, AttributeError, RecursionError):
            log.warning("%s is damaged; starting it afresh", self._blobs.locate(self._key))
            return {}


class Runs:
    """One line of JSON per run, in a file per day."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def add(self, day: np.datetime64, record: dict[str, Any]) -> None:
        # A write whose answer was lost is tried again. The id shows that the line is there.
        line = json.dumps(record | {"id": uuid.uuid4().hex}, default=str).encode() + b"\n"
        update(
            self._blobs,
            f"runs/{day}.jsonl",
            lambda body: body if body and line in body else (body or b"") + line,
        )

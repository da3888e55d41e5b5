"""Small JSON files: how the feeds last answered, what each month was published from, and runs."""

import json
import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from aqdr_tasks.core.version import CODE_VERSION
from aqdr_tasks.store.blobs import Blobs, update

log = logging.getLogger(__name__)


def is_from_other_version(month_entry: dict[str, Any]) -> bool:
    return bool(month_entry) and month_entry.get("code_version") != CODE_VERSION


class Ledger:
    """A JSON object that several writers can add to. Losing it costs only repeated work."""

    def __init__(self, blobs: Blobs, name: str) -> None:
        self._blobs = blobs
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
            return dict(json.loads(body or b"{}"))
        except (ValueError, TypeError):
            log.warning("%s is damaged; starting it afresh", self._blobs.locate(self._key))
            return {}


class Runs:
    """One line of JSON per run, in a file per day."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def add(self, day: np.datetime64, record: dict[str, Any]) -> None:
        line = json.dumps(record, default=str).encode() + b"\n"
        update(self._blobs, f"runs/{day}.jsonl", lambda body: (body or b"") + line)

"""Things that can be worked out again. Deleting `cache/` costs time and nothing else."""

import hashlib
import json
import logging
from typing import Any

from aqdr_tasks.store.blobs import Blobs

log = logging.getLogger(__name__)

_CHECKSUM_BYTES = 32
_FINGERPRINT_CHARS = 24


def fingerprint(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:_FINGERPRINT_CHARS]


class Cache:
    """Each entry carries a checksum, and the fingerprint of what it was made from."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def get(self, name: str, made_from: str = "") -> bytes | None:
        blob = self._blobs.get(f"cache/{name}")
        if blob is None:
            return None
        checksum, content = blob.body[:_CHECKSUM_BYTES], blob.body[_CHECKSUM_BYTES:]
        if hashlib.sha256(content).digest() != checksum:
            log.warning("%s is damaged; making it again", self._blobs.locate(f"cache/{name}"))
            return None
        stored_from, _, body = content.partition(b"\n")
        return body if stored_from == made_from.encode() else None

    def put(self, name: str, body: bytes, made_from: str = "") -> None:
        content = made_from.encode() + b"\n" + body
        self._blobs.put(f"cache/{name}", hashlib.sha256(content).digest() + content)

    def get_json(self, name: str) -> Any:
        return json.loads(self.get(name) or b"null")

    def put_json(self, name: str, value: Any) -> None:
        self.put(name, json.dumps(value).encode())

"""Named bytes with compare-and-swap: all that the store asks of a folder or a bucket."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from aqdr_tasks.core.errors import StoreError


class ConflictError(StoreError):
    """Another writer got there first."""

    def __init__(self, place: str) -> None:
        super().__init__(f"{place} keeps being changed by another run. Try again.")


@dataclass(frozen=True)
class Blob:
    body: bytes
    version: str  # changes whenever the body does


class Blobs(Protocol):
    """Keys are paths with slashes. A write is atomic: a reader sees the old body or the new."""

    def locate(self, key: str) -> str:
        """The key as a person would look for it."""

    def get(self, key: str) -> Blob | None: ...

    def versions(self, folder: str) -> dict[str, str]:
        """The version of each key below a folder, in key order."""

    def put(self, key: str, body: bytes) -> None: ...

    def swap(self, key: str, body: bytes, expected: str | None) -> str:
        """Write only over the `expected` version (None: no blob), and return the new version."""

    def delete(self, key: str) -> None: ...


retry_on_conflict = retry(
    retry=retry_if_exception_type(ConflictError),
    stop=stop_after_attempt(50),
    wait=wait_random_exponential(multiplier=0.01, max=1),
    reraise=True,
)


@retry_on_conflict
def update(blobs: Blobs, key: str, change: Callable[[bytes | None], bytes]) -> None:
    """Read, change and write a blob without losing another writer's update."""
    old = blobs.get(key)
    body = change(old.body if old else None)
    if old is None or body != old.body:
        blobs.swap(key, body, old.version if old else None)

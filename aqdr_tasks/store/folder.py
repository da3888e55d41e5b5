"""Blobs in a local folder."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from filelock import FileLock
from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from aqdr_tasks.core.errors import StoreError
from aqdr_tasks.store.blobs import Blob, ConflictError

LOCK_TIMEOUT_SECONDS = 120  # the lock is held for one rename, so only a hung process lasts so long
ABANDONED_AFTER_SECONDS = 3600
READER_WAIT_SECONDS = 30
_IN_USE = (5, 32)  # Windows' "access denied" and "sharing violation"


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root
        # On the same filesystem, so that a rename is atomic, but outside what readers glob.
        self._drafts = root / ".aqdr" / "drafts"
        self._lock = FileLock(root / ".aqdr" / "lock", timeout=LOCK_TIMEOUT_SECONDS)

    def locate(self, key: str) -> str:
        return str(self._root / key)

    def get(self, key: str) -> Blob | None:
        with (
            self._explained("read", key),
            suppress(FileNotFoundError),
            (self._root / key).open("rb") as file,
        ):
            return Blob(file.read(), _version(os.fstat(file.fileno())))
        return None

    def versions(self, folder: str) -> dict[str, str]:
        with self._explained("list", folder):
            return dict(sorted(self._walk(folder)))

    def put(self, key: str, body: bytes) -> None:
        with self._draft(key, body) as draft:
            self._move(draft, key)

    def swap(self, key: str, body: bytes, expected: str | None) -> str:
        path = self._root / key
        with self._draft(key, body) as draft, self._lock:
            if expected != (_version(path.stat()) if path.exists() else None):
                raise ConflictError(self.locate(key))
            self._move(draft, key)
            return _version(path.stat())

    def delete(self, key: str) -> None:
        with self._explained("delete", key):
            (self._root / key).unlink(missing_ok=True)

    def _walk(self, folder: str) -> Iterator[tuple[str, str]]:
        with suppress(FileNotFoundError), os.scandir(f"{self._root}/{folder}") as entries:
            for entry in entries:
                if entry.is_dir():
                    yield from self._walk(f"{folder}/{entry.name}")
                    continue
                with suppress(FileNotFoundError):  # deleted since it was listed
                    yield f"{folder}/{entry.name}", _version(entry.stat())

    @contextmanager
    def _draft(self, key: str, body: bytes) -> Iterator[Path]:
        draft = self._drafts / uuid.uuid4().hex
        with self._explained("write", key):
            self._drafts.mkdir(parents=True, exist_ok=True)
            self._sweep_drafts()
            try:
                with draft.open("wb") as file:
                    file.write(body)
                    file.flush()
                    # The kernel's own stamp ticks in milliseconds, too coarse for a version.
                    os.utime(draft, ns=(time.time_ns(),) * 2)
                    os.fsync(file.fileno())
                yield draft
            finally:
                draft.unlink(missing_ok=True)

    def _move(self, draft: Path, key: str) -> None:
        path = self._root / key
        new_folders = list(takewhile(lambda folder: not folder.exists(), path.parents))
        path.parent.mkdir(parents=True, exist_ok=True)
        _replace(draft, path)
        for entry in (path, *new_folders):
            _sync_folder(entry.parent)

    def _sweep_drafts(self) -> None:
        for draft in self._drafts.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                    draft.unlink()

    @contextmanager
    def _explained(self, action: str, key: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"Cannot {action} {self.locate(key)}: {error.strerror or error}. "
                "What was stored is intact; mend this and run again."
            ) from error


@retry(
    retry=retry_if_exception(lambda error: getattr(error, "winerror", None) in _IN_USE),
    stop=stop_after_delay(READER_WAIT_SECONDS),
    wait=wait_fixed(0.05),
    reraise=True,
)
def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while a reader has the file open."""
    draft.replace(path)


def _sync_folder(folder: Path) -> None:
    """Otherwise a power cut could undo a rename, and yet keep the deletion that followed it."""
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _version(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns:x}-{status.st_size:x}"

"""The raw store: every document as it arrived, in zip files.

A document waits in the inbox from before it is parsed until its readings are safely merged, so
the inbox is also the list of what a killed run left undone.
"""

import hashlib
import io
import json
import logging
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np

from aqdr_tasks.core.errors import ZIP_DAMAGE
from aqdr_tasks.core.version import SIMULATED_MARK
from aqdr_tasks.hongkong.clock import day_of, moment_of
from aqdr_tasks.hongkong.documents import Document, Source
from aqdr_tasks.store.blobs import Blobs, update

log = logging.getLogger(__name__)

_DAMAGE = (*ZIP_DAMAGE, KeyError)  # or a receipt that lacks a field


class Raw:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def receive(self, document: Document) -> None:
        self._blobs.put(_inbox_key(document), _add(None, {_safe_name(document): document}))

    def shelve(self, documents: Iterable[tuple[Document, np.datetime64]]) -> None:
        """Move documents from the inbox to their shelves.

        Each comes with the time of its newest reading. Filing live documents by that, and not by
        the clock, keeps one copy of a frozen feed however long it stays frozen.
        """
        shelves: dict[str, dict[str, Document]] = defaultdict(dict)
        inbox_keys = []
        for document, newest in documents:
            member = f"{moment_of(newest):%Y%m%dT%H%M}-{_digest(document)}-{_safe_name(document)}"
            shelves[_shelf_key(document, newest)][member] = document
            inbox_keys.append(_inbox_key(document))
        for key, members in shelves.items():
            update(self._blobs, key, partial(self._add_to_shelf, key, members))
        for key in inbox_keys:
            self._blobs.delete(key)

    def waiting(self) -> dict[str, str]:
        """The inbox's keys and versions."""
        return self._packs("raw/inbox")

    def shelved(self) -> dict[str, str]:
        listings = (self._packs(f"raw/{source}") for source in Source)
        return {key: version for listing in listings for key, version in listing.items()}

    def bundle_names(self, month: np.datetime64) -> set[str]:
        """The month's archive bundles that have been taken in. A name starts with its month."""
        folder = f"raw/{Source.ARCHIVE}/"
        return {key.removeprefix(folder) for key in self._packs(f"{folder}{month}")}

    def earlier_imports(self, document: Document) -> dict[str, Document]:
        """Imports of the same bytes, by where they are kept."""
        keys = self._packs(_imports_folder(document))
        return {self._blobs.locate(key): found for key in keys for found in self.read(key)}

    def damaged(self) -> list[str]:
        return [self._blobs.locate(key) for key in self._packs("raw/damaged")]

    def set_aside(self, document: Document, cause: str) -> None:
        """Keep a copy where it raises an alert."""
        pack = _add(None, {_safe_name(document): document})
        aside = f"raw/damaged/{_digest(document)}-{_safe_name(document).removesuffix('.zip')}.zip"
        self._blobs.put(aside, pack)
        log.warning("%s A copy is in %s", cause, self._blobs.locate(aside))

    def read(self, key: str) -> list[Document]:
        """The documents under a key: none if it is gone, or damaged and now set aside."""
        blob = self._blobs.get(key)
        if blob is None:
            return []
        try:
            with zipfile.ZipFile(io.BytesIO(blob.body)) as pack:
                return [_document(info, pack.read(info)) for info in pack.infolist()]
        except _DAMAGE:
            self._set_aside(key, blob.body)
            self._blobs.delete(key)
            return []

    def _packs(self, folder: str) -> dict[str, str]:
        """Whatever a file manager leaves beside them, such as `.DS_Store`, is not ours."""
        found = self._blobs.versions(folder).items()
        return {key: version for key, version in found if re.search(r"/[^./][^/]*\.zip$", key)}

    def _add_to_shelf(self, key: str, members: dict[str, Document], pack: bytes | None) -> bytes:
        try:
            return _add(pack, members)
        except _DAMAGE:
            self._set_aside(key, pack or b"")
            return _add(None, members)

    def _set_aside(self, key: str, body: bytes) -> None:
        aside = f"raw/damaged/{zlib.crc32(body):08x}-{key.rpartition('/')[2]}"
        self._blobs.put(aside, body)
        log.warning("%s is damaged; moved it to %s", self._blobs.locate(key), aside)


def _digest(document: Document) -> str:
    digest = hashlib.sha256(document.body)
    digest.update(f"{document.validated} {document.hour_start} {document.issued}".encode())
    if document.flag_column or document.valid:
        digest.update(f"{document.flag_column} {document.valid}".encode())
    return digest.hexdigest()[:20]


def _safe_name(document: Document) -> str:
    return "".join(c if c.isalnum() or c in "._-" else "_" for c in document.name[-80:])


def _inbox_key(document: Document) -> str:
    identity = f"{_digest(document)} {document.source} {document.name} {document.received}"
    return f"raw/inbox/{hashlib.sha256(identity.encode(errors='replace')).hexdigest()[:20]}.zip"


def _shelf_key(document: Document, newest: np.datetime64) -> str:
    match document.source:
        case Source.LIVE:
            return f"raw/{Source.LIVE}/{day_of(newest)}.zip"
        case Source.ARCHIVE:
            return f"raw/{Source.ARCHIVE}/{document.name}"
        case Source.IMPORT:
            return f"{_imports_folder(document)}/{_digest(document)}.zip"


def _imports_folder(document: Document) -> str:
    return f"raw/{Source.IMPORT}/{hashlib.sha256(document.body).hexdigest()[:20]}"


def _add(pack: bytes | None, members: dict[str, Document]) -> bytes:
    """Append the members that the pack lacks. Each one's comment is its receipt."""
    buffer = io.BytesIO(pack or b"")
    if pack is not None:
        zipfile.ZipFile(buffer).close()  # append mode would take a damaged pack for a prefix
    with zipfile.ZipFile(buffer, "a") as archive:
        for name in sorted(members.keys() - archive.namelist()):
            document = members[name]
            info = zipfile.ZipInfo(name)
            info.comment = json.dumps(
                {field: value for field, value in vars(document).items() if field != "body"},
                default=str,
            ).encode()
            is_packed = document.body.startswith((b"PK", b"PAR1"))
            compression = zipfile.ZIP_STORED if is_packed else zipfile.ZIP_DEFLATED
            archive.writestr(info, document.body, compression)
            if document.is_simulated:
                archive.comment = SIMULATED_MARK
    return buffer.getvalue()


def _document(info: zipfile.ZipInfo, body: bytes) -> Document:
    receipt = json.loads(info.comment)
    return Document(
        source=Source(receipt["source"]),
        name=receipt["name"],
        body=body,
        received=np.datetime64(receipt["received"]),
        is_simulated=receipt["is_simulated"],
        validated=receipt["validated"],
        hour_start=receipt["hour_start"],
        issued=np.datetime64(receipt["issued"]),
        flag_column=receipt.get("flag_column"),
        valid=tuple(receipt.get("valid", ())),
    )

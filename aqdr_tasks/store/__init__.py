"""The only code that knows paths, locks and buckets."""

import json
from pathlib import Path

from aqdr_tasks.config.addresses import redact
from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import DamagedError, InputError, StoreError
from aqdr_tasks.core.version import FORMAT_VERSION
from aqdr_tasks.store.blobs import Blobs, update
from aqdr_tasks.store.cache import Cache
from aqdr_tasks.store.catalog import Catalog, take_catalog
from aqdr_tasks.store.folder import Folder
from aqdr_tasks.store.observations import Observations
from aqdr_tasks.store.published import Published
from aqdr_tasks.store.raw import Raw
from aqdr_tasks.store.state import FeedEntry, Ledger, MonthEntry, Runs

_LABEL = "aqdr.json"


class Store:
    """A data directory. Opening one writes nothing."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self.location = blobs.locate("")
        self.raw = Raw(blobs)
        self.observations = Observations(blobs)
        self.published = Published(blobs)
        self.cache = Cache(blobs)
        self.feed_ledger = Ledger(blobs, "feeds", FeedEntry)
        self.month_ledger = Ledger(blobs, "months", MonthEntry)
        self.runs = Runs(blobs)
        label = blobs.get(_LABEL)
        self.has_data = label is not None
        self.is_simulated = label is not None and self._read_label(label.body)

    def catalog(self, *, save: bool = False) -> Catalog:
        return take_catalog(self.observations, self.cache, save=save)

    def claim(self, *, simulated: bool) -> None:
        """Call before adding data: a store keeps the nature of its first, real or simulated."""

        def label(body: bytes | None) -> bytes:
            if body is not None and self._read_label(body) != simulated:
                held, offered = ("real", "simulated") if simulated else ("simulated", "real")
                raise InputError(
                    f"{self.location} holds {held} data, and this data is {offered}. "
                    "The two never mix: choose another --data-dir."
                )
            fresh = {"format_version": FORMAT_VERSION, "simulated": simulated}
            return body or json.dumps(fresh).encode()

        update(self._blobs, _LABEL, label)
        self.has_data, self.is_simulated = True, simulated

    def _read_label(self, body: bytes) -> bool:
        try:
            label = json.loads(body)
            if label["format_version"] > FORMAT_VERSION:
                raise StoreError(
                    f"{self.location} is in format {label['format_version']}, newer than this "
                    f"aqdr's format {FORMAT_VERSION}. Nothing was touched; upgrade aqdr."
                )
            return bool(label["simulated"])
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedError(
                f"{self._blobs.locate(_LABEL)} is damaged. Delete it and run `aqdr rebuild`."
            ) from error


def open_store(settings: Settings) -> Store:
    if settings.data_dir.startswith("s3://"):
        from aqdr_tasks.store.bucket import Bucket

        return Store(Bucket(settings))
    if "://" in settings.data_dir:
        raise InputError(f"{redact(settings.data_dir)} is neither a folder nor s3://bucket/prefix.")
    return Store(Folder(Path(settings.data_dir).expanduser()))

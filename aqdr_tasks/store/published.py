"""The published tables: `published/<table>/month=YYYY-MM/data.parquet`, and `stations`."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aqdr_tasks.core.errors import DamagedError
from aqdr_tasks.core.version import CODE_VERSION, FORMAT_VERSION
from aqdr_tasks.store import parquet
from aqdr_tasks.store.blobs import Blobs, ConflictError, update

TABLES = ("hourly", "weather", "daily", "aqhi")

_KEY = re.compile(r"published/(\w+)/month=(\d{4}-\d\d)/data\.parquet")


def partition(table: str, month: np.datetime64) -> str:
    return f"{table}/month={month}"


class Published:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def months(self, table: str) -> list[np.datetime64]:
        return [np.datetime64(month) for month in self._versions(f"published/{table}")]

    def versions(self) -> dict[str, dict[str, str]]:
        """Month to table to version."""
        return self._versions("published")

    def versions_of(self, month: np.datetime64) -> dict[str, str]:
        listings = (self._versions(f"published/{partition(table, month)}") for table in TABLES)
        return {t: v for listing in listings for t, v in listing.get(str(month), {}).items()}

    def read(
        self,
        table: str,
        month: np.datetime64,
        columns: list[str] | None = None,
        filters: Any = None,
    ) -> pa.Table:
        key = _key(table, month)
        blob = self._blobs.get(key)
        try:
            return pq.read_table(
                pa.BufferReader(blob.body if blob else b""),
                columns=columns,
                filters=filters,
                page_checksum_verification=True,
            )
        except parquet.DAMAGE as error:
            raise DamagedError(
                f"{self._blobs.locate(key)} is damaged. `aqdr rebuild` writes it again."
            ) from error

    def settings_of(self, month: np.datetime64) -> dict[str, Any]:
        """Those that the month was published with; none if no file of it can be read."""
        for table in reversed(TABLES):  # smallest first
            with suppress(DamagedError, KeyError, TypeError):
                return json.loads(self.read(table, month).schema.metadata[b"aqdr.settings"])
        return {}

    def write(
        self,
        table: str,
        month: np.datetime64,
        rows: pa.Table,
        about: dict[str, Any],
        expected: str | None,
    ) -> str | None:
        """Replace the `expected` version, unless it holds these very rows. Returns the version."""
        key = _key(table, month)
        if not rows.num_rows and expected is None:
            return None
        about = {"format_version": FORMAT_VERSION, "code_version": CODE_VERSION, **about}
        metadata = {
            f"aqdr.{name}": value if isinstance(value, str) else json.dumps(value)
            for name, value in about.items()
        }
        body = parquet.encode(rows.replace_schema_metadata(metadata))
        old = self._blobs.get(key)
        if expected != (old.version if old else None):
            raise ConflictError(self._blobs.locate(key))
        return expected if old and old.body == body else self._blobs.swap(key, body, expected)

    def write_stations(self, rows: pa.Table) -> None:
        """The one table that is not by month."""
        update(self._blobs, "published/stations/data.parquet", lambda _: parquet.encode(rows))

    def _versions(self, folder: str) -> dict[str, dict[str, str]]:
        versions: dict[str, dict[str, str]] = defaultdict(dict)
        for key, version in self._blobs.versions(folder).items():
            if match := _KEY.fullmatch(key):
                versions[match[2]][match[1]] = version
        return dict(versions)


def _key(table: str, month: np.datetime64) -> str:
    return f"published/{partition(table, month)}/data.parquet"

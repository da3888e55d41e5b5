"""A document: bytes as they arrived, with all that is needed to parse them again."""

import zlib
from dataclasses import dataclass
from enum import StrEnum
from zipfile import BadZipFile

import numpy as np

from aqdr_tasks.model.readings import UNDATED

SIMULATED_MARK = b"aqdr simulated data"
# All that `zipfile` raises for a file that is damaged or encrypted.
ZIP_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class Source(StrEnum):
    LIVE = "live"
    ARCHIVE = "archive"
    IMPORT = "imports"


@dataclass(frozen=True)
class Document:
    source: Source
    name: str
    body: bytes
    received: np.datetime64  # a reading stamped later than this cannot be true
    is_simulated: bool = False
    # What the person importing a table said of it
    validated: bool = False
    hour_start: bool = False
    issued: np.datetime64 = UNDATED
    flag_column: str | None = None
    valid: tuple[str, ...] = ()

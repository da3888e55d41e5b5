"""A document: bytes as they arrived, with all that is needed to parse them again."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from aqdr_tasks.hongkong.readings import UNDATED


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

"""The record that each run leaves."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import AqdrError, InputError
from aqdr_tasks.core.version import CODE_VERSION
from aqdr_tasks.hongkong.clock import day_of, moment_of, wall_clock
from aqdr_tasks.store import open_store

_WARNINGS_KEPT = 50


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


@contextmanager
def recorded(settings: Settings, command: str, now: datetime) -> Iterator[None]:
    """Add a line to `runs/` saying how the work inside ended, with its warnings."""
    store = open_store(settings)
    warnings = _Warnings()
    logger = logging.getLogger("aqdr_tasks")
    logger.addHandler(warnings)
    started = time.monotonic()

    def leave_record(failure: str | None) -> None:
        record = {
            "at": moment_of(wall_clock(now)).isoformat(timespec="minutes"),
            "command": command,
            "seconds": round(time.monotonic() - started, 2),
            "failure": failure,
            "warnings": warnings.messages[:_WARNINGS_KEPT],
            "code_version": CODE_VERSION,
            "settings": settings.row_settings,
        }
        store.runs.add(day_of(wall_clock(now)), record)

    try:
        yield
    except BaseException as error:
        # A wrong call should not leave a new data directory behind.
        if store.has_data or not isinstance(error, InputError):
            with suppress(AqdrError):  # the failure itself matters more than its record
                leave_record(str(error) if isinstance(error, AqdrError) else type(error).__name__)
        raise
    else:
        leave_record(None)
    finally:
        logger.removeHandler(warnings)

"""The edge of a task: where it reads the clock and the settings, and leaves its record."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException

if TYPE_CHECKING:
    from aqdr_tasks.config.settings import Settings


def clock() -> datetime:
    return datetime.now(UTC)


@contextmanager
def step() -> Iterator[tuple["Settings", datetime]]:
    """Give the settings and the time, and record in `runs/` how the work inside ended."""
    from aqdr_tasks.config.settings import load_settings
    from aqdr_tasks.core.errors import InputError
    from aqdr_tasks.pipeline.run_log import recorded

    instance, now = get_current_context()["ti"], clock()
    try:
        settings = load_settings()
        with recorded(settings, f"{instance.dag_id}.{instance.task_id} {instance.run_id}", now):
            yield settings, now
    except InputError as error:  # a retry would meet the same input
        raise AirflowFailException(str(error)) from None

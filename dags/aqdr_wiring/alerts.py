"""Failures that reach a person, through the Airflow notifier named in `AQDR_NOTIFIER`."""

import json
import os
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseNotifier, Context
from airflow.sdk.exceptions import AirflowFailException

if TYPE_CHECKING:
    from aqdr_tasks.pipeline.status import Alert


class AlertsRaised(AirflowFailException):
    """Fails a task at once, with one line per alert."""

    def __init__(self, alerts: "list[Alert]") -> None:
        super().__init__("\n".join(f"{a.kind}, {a.subject}: {a.message}" for a in alerts))
        self.kinds = ", ".join(sorted({alert.kind for alert in alerts}))


def load_notifier() -> BaseNotifier | None:
    """Made when needed, not at parse time, so a mistake here cannot stop the DAGs."""
    if not (name := os.environ.get("AQDR_NOTIFIER")):
        return None
    try:
        return resolve_name(name)(**json.loads(os.environ.get("AQDR_NOTIFIER_ARGS") or "{}"))
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise AirflowFailException(
            f"No alert can be sent: AQDR_NOTIFIER is {name!r}, and with AQDR_NOTIFIER_ARGS it "
            f"makes no notifier ({error}). See docs/airflow.md."
        ) from None


def notify(context: Context) -> None:
    """An `on_failure_callback`. Templates get `alert_kinds` and `alert_text`."""
    if notifier := load_notifier():
        error = context.get("exception")
        kinds = error.kinds if isinstance(error, AlertsRaised) else "task_failed"
        text = str(error or "The task was killed, or its worker was lost.")
        extended: Any = {**context, "alert_kinds": kinds, "alert_text": text}
        notifier(extended)

"""The Asset that tells other DAGs which published partitions changed."""

from typing import Any

from airflow.sdk import Asset, Variable, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from aqdr_wiring.steps import step

PUBLISHED = Asset("aqdr_published")
_ANNOUNCED = "aqdr_announced_versions"


def announce() -> Any:
    """Airflow sends an event when its task ends. So a later task notes that it was sent.

    A kill between the two repeats an event, and never loses one.
    """
    announced = _name_changes()
    announced >> _note_announced()
    return announced


@task(task_id="announce", outlets=[PUBLISHED])
def _name_changes() -> list[str]:
    """Name the partitions that changed since the last event. A skipped task emits no event.

    Files are compared, because what a publish task returns would leave out the work of a try
    that was killed, and of `aqdr import`.
    """
    import numpy as np

    from aqdr_tasks.store import open_store
    from aqdr_tasks.store.published import partition

    with step() as (settings, _):
        versions = {
            partition(table, np.datetime64(month)): version
            for month, tables in open_store(settings).published.versions().items()
            for table, version in tables.items()
        }
    announced = Variable.get(_ANNOUNCED, default={}, deserialize_json=True)
    changed = sorted(name for name, version in versions.items() if announced.get(name) != version)
    if not changed:
        raise AirflowSkipException("No published file changed.")
    get_current_context()["outlet_events"][PUBLISHED].extra = {"partitions": list(changed)}
    get_current_context()["ti"].xcom_push("versions", versions)
    return changed


@task(task_id="note_announced")
def _note_announced() -> None:
    versions = get_current_context()["ti"].xcom_pull("announce", key="versions")
    Variable.set(_ANNOUNCED, versions, serialize_json=True)

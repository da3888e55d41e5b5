"""The Asset that tells other DAGs which published partitions changed."""

from airflow.sdk import Asset, Variable, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from aqdr_wiring.steps import step

PUBLISHED = Asset("aqdr_published")
_ANNOUNCED = "aqdr_announced_versions"


@task(outlets=[PUBLISHED])
def announce() -> list[str]:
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
    Variable.set(_ANNOUNCED, versions, serialize_json=True)
    return changed

import asyncio
import os
from pathlib import Path

import pytest

DAGS = Path(__file__).parents[2] / "dags"


@pytest.fixture(scope="module")
def dags(tmp_path_factory):
    """The DAGs by name, in an Airflow of their own on SQLite."""
    home = tmp_path_factory.mktemp("airflow")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AIRFLOW")]:
            patch.delenv(name)
        patch.setenv("AIRFLOW_HOME", str(home))
        patch.setenv("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN", f"sqlite:///{home}/airflow.db")
        patch.setenv("AIRFLOW__CORE__DAGS_FOLDER", str(DAGS))
        patch.setenv("AIRFLOW__CORE__LOAD_EXAMPLES", "False")
        patch.syspath_prepend(DAGS)

        from airflow import settings
        from airflow.dag_processing.dagbag import DagBag
        from airflow.utils.db import initdb

        settings.configure_vars()  # another test may have imported Airflow first
        settings.reconfigure_orm()
        initdb()
        bag = DagBag(DAGS)
        assert bag.import_errors == {}
        for dag in bag.dags.values():
            for task in dag.tasks:
                task.retries = 0
        yield bag.dags
        asyncio.run(settings.async_engine.dispose())  # Airflow cannot close this one at exit

"""Backfill six months over two Celery workers, kill one, and compare with `aqdr backfill`.

`python -m deploy.rehearsal` runs the Compose file's services on PostgreSQL, Redis and moto's S3,
against the feed simulator. The workers share no data but the bucket.
"""

import os
import shutil
import sys
import tempfile
import time
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import boto3
from botocore.config import Config

from aqdr_tasks import simulator
from aqdr_tasks.config.settings import Settings, load_settings
from aqdr_tasks.store import open_store
from aqdr_tasks.store.published import TABLES, partition
from deploy.api import Api
from deploy.compose import Compose
from deploy.credentials import ensure_credentials
from deploy.processes import Services, child_environment, free_port

START, END = "2025-01-01", "2025-06-30"
WORKERS = ("worker-1", "worker-2")
RUN = "dags/aqdr_backfill/dagRuns/rehearsal"
_DUMMY_KEYS = {
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def main() -> None:
    # The caller's own settings and keys have no part in this.
    for name in [name for name in os.environ if name.startswith(("AQDR_", "AWS_"))]:
        del os.environ[name]
    os.environ.update(_DUMMY_KEYS | child_environment())
    folder = Path(tempfile.mkdtemp(prefix="aqdr-rehearsal-"))
    print(f"Working in {folder}, which is kept if anything fails.", flush=True)
    network = simulator.Network(date(2024, 12, 1), date(2025, 7, 31))
    with (
        simulator.serve(network, datetime.now(UTC)) as feeds,
        Services(folder / "logs") as services,
    ):
        bucket = _start_bucket(services)
        credentials = ensure_credentials(folder / "credentials.env")
        variables = {
            "COMPOSE_PROFILES": "celery",
            "AIRFLOW_EXECUTOR": "CeleryExecutor",
            "AQDR_DATA_DIR": bucket.data_dir,
            "AQDR_S3_ENDPOINT_URL": str(bucket.s3_endpoint_url),
        }
        compose = Compose(
            services, folder, variables | credentials | feeds.environment | _DUMMY_KEYS
        )
        api = Api(compose.origin, credentials["AIRFLOW_ADMIN_PASSWORD"])
        _start_cluster(compose, services, api)
        tasks = _backfill_losing_a_worker(compose, services, api)

        print("Running the same backfill as a command, into a folder.", flush=True)
        by_command = load_settings(data_dir=str(folder / "command"))
        # In the workers' environment, since a BLAS setting of the caller's would change rounding.
        options = ["--start", START, "--end", END, "--data-dir", by_command.data_dir]
        compose.execute("worker", "aqdr", "backfill", *options)
        _judge(tasks, bucket, by_command)
    shutil.rmtree(folder)


def _start_bucket(services: Services) -> Settings:
    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    services.start("s3", ["moto_server", "-H", "127.0.0.1", "-p", str(port)], os.environ)
    patient = Config(retries={"max_attempts": 8})  # while it starts
    boto3.client("s3", endpoint_url=endpoint, config=patient).create_bucket(Bucket="aqdr")
    return load_settings(data_dir="s3://aqdr/rehearsal", s3_endpoint_url=endpoint)


def _start_cluster(compose: Compose, services: Services, api: Api) -> None:
    compose.start_postgres()
    compose.start("redis", "--bind", "127.0.0.1")
    compose.wait_until_healthy("redis")
    compose.start("init")
    for service in ("api-server", "dag-processor"):
        compose.start(service)
        compose.wait_until_healthy(service)
    # The live DAGs would add today's readings to the bucket.
    services.wait_until("the DAGs are parsed", api.has_dags)
    for dag_id in ("aqdr_capture", "aqdr_recover"):
        api.call("PATCH", f"dags/{dag_id}", {"is_paused": True})
    compose.start("scheduler")
    for worker in WORKERS:
        compose.start("worker", "--celery-hostname", worker, name=worker)
    compose.wait_until_healthy("scheduler")
    for worker in WORKERS:
        compose.wait_until_healthy("worker", worker)
    print("Every service passes its health check.", flush=True)


def _backfill_losing_a_worker(compose: Compose, services: Services, api: Api) -> list[Any]:
    def logs(worker: str, task_id: str) -> list[Path]:
        return list(compose.home(worker).glob(f"logs/*/*/task_id={task_id}/**/*.log"))

    started = time.monotonic()
    run = {"dag_run_id": "rehearsal", "logical_date": None, "conf": {"start": START, "end": END}}
    api.call("POST", "dags/aqdr_backfill/dagRuns", run)
    victim = WORKERS[0]
    services.wait_until(f"{victim} publishes", lambda: logs(victim, "publish_month"), 900, 0.2)
    time.sleep(3)  # past its imports, and into the work
    services.stop(victim, abruptly=True)
    print(f"Killed {victim} in the middle of publishing.", flush=True)

    services.wait_until("the run ends", lambda: api.call("GET", RUN)["end_date"], 1800, pause=3)
    state = api.call("GET", RUN)["state"]
    shares = ", ".join(f"{len(logs(worker, '*'))} on {worker}" for worker in WORKERS)
    print(f"The run ended in {state} after {time.monotonic() - started:.0f} s. Tries: {shares}.")
    if state != "success":
        sys.exit("FAILED: the run did not succeed.")
    return list(api.call("GET", f"{RUN}/taskInstances")["task_instances"])


def _judge(tasks: list[Any], bucket: Settings, by_command: Settings) -> None:
    retried = [f"{t['task_id']} {t['rendered_map_index']}" for t in tasks if t["try_number"] > 1]
    if not retried:
        sys.exit("FAILED: the kill interrupted no task, so it proved nothing. Run this again.")
    print(f"Retried: {', '.join(retried)}.")
    if differing := differing_partitions(bucket, by_command):
        sys.exit(f"FAILED: these differ from the command's: {', '.join(differing)}.")
    tables = _partitions(bucket)
    rows = sum(table.num_rows for table in tables.values())
    print(f"PASSED: all {rows:,} rows in {len(tables)} partitions equal the command's.")


def differing_partitions(one: Settings, other: Settings) -> list[str]:
    ours, theirs = _partitions(one), _partitions(other)
    return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))


def _partitions(settings: Settings) -> dict[str, Any]:
    published = open_store(settings).published
    return {
        partition(table, month): published.read(table, month)
        for table in TABLES
        for month in published.months(table)
    }


if __name__ == "__main__":
    main()

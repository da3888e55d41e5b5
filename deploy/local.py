"""Airflow on this machine, on SQLite, with the DAGs running: `python -m deploy.local`.

`airflow standalone` would do, but its log servers listen on every interface.
"""

import json
import os
import time
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from aqdr_tasks import simulator
from aqdr_tasks.cli.options import DataDir
from aqdr_tasks.config.addresses import redact
from aqdr_tasks.hongkong.clock import HKT
from deploy.api import Api
from deploy.credentials import ensure_credentials
from deploy.processes import REPOSITORY, Services, child_environment, free_port

_SERVICES = (("api-server",), ("dag-processor",), ("scheduler", "--skip-serve-logs"))
_YEAR = timedelta(days=366)


def airflow_settings(home: Path, port: int, credentials: dict[str, str]) -> dict[str, str]:
    """These override the caller's own, so that another Airflow on the machine is left alone."""
    origin = f"http://127.0.0.1:{port}"
    return {
        **child_environment(),
        "AIRFLOW_HOME": str(home),
        "AIRFLOW_CONFIG": str(home / "airflow.cfg"),
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{home / 'airflow.db'}",
        "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
        "AIRFLOW__CORE__PARALLELISM": "4",  # the default forks 32 workers, which take 1.2 GB
        "AIRFLOW__CORE__DAGS_FOLDER": str(REPOSITORY / "dags"),
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(REPOSITORY / "plugins"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
        "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{origin}/execution/",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(home / "passwords.json"),
        "AIRFLOW__CORE__FERNET_KEY": credentials["AIRFLOW_FERNET_KEY"],
        "AIRFLOW__API__HOST": "127.0.0.1",
        "AIRFLOW__API__PORT": str(port),
        "AIRFLOW__API__BASE_URL": origin,
        "AIRFLOW__API__SECRET_KEY": credentials["AIRFLOW_API_SECRET"],
        "AIRFLOW__API_AUTH__JWT_SECRET": credentials["AIRFLOW_JWT_SECRET"],
    }


def main(
    port: Annotated[int, typer.Option(help="Where the web UI listens, on 127.0.0.1.")] = 8080,
    home: Annotated[Path, typer.Option(help="Airflow's database and logs.")] = Path(".airflow"),
    simulate: Annotated[
        bool, typer.Option("--simulate", help="Use simulated feeds, and ./demo-data.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Run Airflow with the aqdr DAGs until Ctrl-C."""
    port, home = free_port(port), home.resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    credentials = ensure_credentials(home / "credentials.env")
    password = credentials["AIRFLOW_ADMIN_PASSWORD"]
    (home / "passwords.json").touch(mode=0o600)
    (home / "passwords.json").write_text(json.dumps({"admin": password}))

    # Simulated data never goes to AQDR_DATA_DIR, which may be waiting for real data.
    data_dir = data_dir or ("demo-data" if simulate else os.environ.get("AQDR_DATA_DIR") or "data")
    if "://" not in data_dir:
        data_dir = str(Path(data_dir).expanduser().resolve())
    env = os.environ | airflow_settings(home, port, credentials) | {"AQDR_DATA_DIR": data_dir}
    origin = env["AIRFLOW__API__BASE_URL"]

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        feeds = None
        if simulate:
            now = datetime.now(HKT)
            network = simulator.Network(now.date() - _YEAR, now.date() + _YEAR)
            feeds = stack.enter_context(simulator.serve(network, now))
            env |= feeds.environment
        services = stack.enter_context(Services(home / "logs"))
        typer.echo("Starting Airflow, which takes about half a minute.", err=True)
        services.run("migrate", ["airflow", "db", "migrate"], env)
        for arguments in _SERVICES:
            services.start(arguments[0], ["airflow", *arguments], env)
        services.wait_until("the DAGs are parsed", Api(origin, password).has_dags)
        typer.echo(
            f"Airflow is at {origin}. Ctrl-C stops it.\n"
            f"Log in as admin, with the AIRFLOW_ADMIN_PASSWORD in {home / 'credentials.env'}.\n"
            f"{'Simulated data' if simulate else 'Data'} goes to {redact(data_dir)}."
        )
        while True:
            services.check()
            time.sleep(1)
            if feeds:
                feeds.now = datetime.now(HKT)


if __name__ == "__main__":
    typer.run(main)

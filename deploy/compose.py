"""The services of docker-compose.yml as plain processes on loopback, with no Docker engine."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from deploy.processes import REPOSITORY, Services, child_environment, free_port

_PORTS = {"postgres": 5432, "redis": 6379, "api-server": 8080}  # inside the containers


class Compose:
    """Each process has the file's command, settings and health check, and a folder of its own."""

    def __init__(self, services: Services, folder: Path, variables: dict[str, str]) -> None:
        self._services = services
        self._folder = folder
        self._ports = {name: free_port() for name in _PORTS}
        self._definitions = _resolve(folder, variables)
        self.origin = f"http://127.0.0.1:{self._ports['api-server']}"

    def start_postgres(self) -> None:
        """Do what the image's entry point does, with the machine's own PostgreSQL."""
        env = self._environment("postgres", "postgres")
        home = self.home("postgres")
        (home / "password").write_text(env["POSTGRES_PASSWORD"])
        how: dict[str, Any] = {"cwd": home}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self._folder.chmod(0o711)
            shutil.chown(home, "postgres")
            how["user"] = "postgres"
        user, port = env["POSTGRES_USER"], str(self._ports["postgres"])
        env |= {"PGDATA": "data", "PGHOST": "127.0.0.1", "PGPORT": port, "PGUSER": user}
        env |= {"PGPASSWORD": env["POSTGRES_PASSWORD"]}
        initdb = ["initdb", "-U", user, "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8"]
        self._services.run("postgres", initdb, env, **how)
        self._services.start("postgres", ["postgres", "-h", "127.0.0.1", "-k", ""], env, **how)
        self.wait_until_healthy("postgres")
        self._services.run("createdb", ["createdb", env["POSTGRES_DB"]], env)

    def start(self, service: str, *more: str, name: str | None = None) -> None:
        name = name or service
        command = [*map(self._localise, self._definitions[service]["command"]), *more]
        is_one_off = self._definitions[service]["restart"] == "no"
        launch = self._services.run if is_one_off else self._services.start
        launch(name, command, self._environment(service, name), cwd=self.home(name))

    def execute(self, service: str, *command: str) -> None:
        """Run another command with a service's settings, as `docker compose exec` does."""
        self._services.run(command[0], command, self._environment(service, command[0]))

    def wait_until_healthy(self, service: str, name: str | None = None) -> None:
        name = name or service
        kind, *check = map(self._localise, self._definitions[service]["healthcheck"]["test"])
        command = ["sh", "-c", *check] if kind == "CMD-SHELL" else check
        env = self._environment(service, name)
        self._services.wait_until(
            f"{name} is healthy",
            lambda: subprocess.run(command, env=env, capture_output=True).returncode == 0,
            pause=2,
        )

    def home(self, name: str) -> Path:
        (self._folder / name).mkdir(mode=0o700, exist_ok=True)
        return self._folder / name

    def _environment(self, service: str, name: str) -> dict[str, str]:
        """Nothing of the caller's is passed on, as in a container."""
        settings = self._definitions[service]["environment"]
        home = str(self.home(name))
        env = {key: self._localise(value) for key, value in settings.items()} | child_environment()
        debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
        env["PATH"] = os.pathsep.join([env["PATH"], *debian])
        return env | {"HOME": home, "AIRFLOW_HOME": home, "HOSTNAME": name}

    def _localise(self, text: str) -> str:
        for service, port in _PORTS.items():
            text = text.replace(f"{service}:{port}", f"127.0.0.1:{port}")
            text = re.sub(rf"(^|(?<=127\.0\.0\.1:)){port}\b", str(self._ports[service]), text)
        text = text.replace("0.0.0.0", "127.0.0.1").replace("/opt/aqdr", str(REPOSITORY))
        return text.replace("$$", "$")


def _resolve(folder: Path, variables: dict[str, str]) -> dict[str, Any]:
    """Have Compose itself validate the file and fill it in from `variables`."""
    (folder / ".env").touch(mode=0o600)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    tool = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    where = ["--file", str(REPOSITORY / "docker-compose.yml"), "--project-directory", str(folder)]
    env = {name: os.environ[name] for name in ("PATH", "HOME")}
    resolved = shutil.which(tool[0]) and subprocess.run(
        [*tool, *where, "config", "--format", "json"], env=env, stdout=subprocess.PIPE
    )
    if not resolved or resolved.returncode:
        sys.exit("Docker Compose could not read the file. It must be on PATH; no engine is needed.")
    return dict(json.loads(resolved.stdout)["services"])

"""Services as child processes that end when their parent does."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from urllib.request import getproxies

import psutil

REPOSITORY = Path(__file__).resolve().parents[1]
_GRACE_SECONDS = 20


class Services:
    """Each service writes to `<logs>/<name>.log`. Leaving the `with` block stops them all."""

    def __init__(self, logs: Path) -> None:
        logs.mkdir(parents=True, exist_ok=True)
        self._logs = logs
        self._running: dict[str, psutil.Popen] = {}

    def __enter__(self) -> Self:
        self._on_signals(signal.default_int_handler)
        return self

    def __exit__(self, *_: object) -> None:
        self._on_signals(signal.SIG_IGN)  # a second Ctrl-C must not leave orphans
        for name in reversed(list(self._running)):
            self.stop(name)

    def start(self, name: str, command: Sequence[str], env: Mapping[str, str], **how: Any) -> None:
        with self._log(name).open("a") as log:
            self._running[name] = psutil.Popen(
                command,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C comes to us alone, and we stop them in order
                **how,
            )

    def run(self, name: str, command: Sequence[str], env: Mapping[str, str], **how: Any) -> None:
        """Run a command to its end, which must be a success."""
        self.start(name, command, env, **how)
        status = self._running[name].wait()
        del self._running[name]
        if status:
            sys.exit(f"{name} failed. See {self._log(name)}.")

    def stop(self, name: str, *, abruptly: bool = False) -> None:
        """End a service and all that it started. Abruptly is as a power cut would."""
        leader = self._running.pop(name)
        if leader.poll() is not None:
            with suppress(ProcessLookupError):
                os.killpg(leader.pid, signal.SIGKILL)
            return
        family = [leader, *leader.children(recursive=True)]
        if not abruptly:
            leader.terminate()
            psutil.wait_procs([leader], _GRACE_SECONDS)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        leader.wait()

    def check(self) -> None:
        for name, process in self._running.items():
            if process.poll() is not None:
                sys.exit(f"{name} stopped. See {self._log(name)}.")

    def wait_until(
        self, what: str, done: Callable[[], object], seconds: float = 300, pause: float = 1
    ) -> None:
        deadline = time.monotonic() + seconds
        while not done():
            self.check()
            if time.monotonic() > deadline:
                sys.exit(f"Gave up waiting until {what}. See the logs in {self._logs}.")
            time.sleep(pause)

    def _log(self, name: str) -> Path:
        return self._logs / f"{name}.log"

    @staticmethod
    def _on_signals(handler: Any) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, handler)


def child_environment() -> dict[str, str]:
    """Find this Python's own commands first, and reach loopback without a proxy."""
    return {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "no_proxy": f"127.0.0.1,{getproxies().get('no', '')}",
    }


def free_port(wanted: int = 0) -> int:
    """A loopback port that nothing listens on: any, or the one wanted."""
    try:
        with socket.create_server(("127.0.0.1", wanted)) as listener:
            return int(listener.getsockname()[1])
    except (OSError, OverflowError) as error:
        sys.exit(f"Port {wanted} cannot be used ({error}). Choose another with --port.")

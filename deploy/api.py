"""Airflow's REST API, as the admin."""

from typing import Any

import requests

DAG_IDS = {"aqdr_backfill", "aqdr_capture", "aqdr_recover"}


class Api:
    def __init__(self, origin: str, password: str) -> None:
        self._origin = origin
        self._login = {"username": "admin", "password": password}
        self._session = requests.Session()
        self._session.trust_env = False  # loopback is never behind a proxy

    def call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        if "Authorization" not in self._session.headers:
            token = self._send("POST", "auth/token", self._login)["access_token"]
            self._session.headers["Authorization"] = f"Bearer {token}"
        return self._send(method, f"api/v2/{path}", body)

    def has_dags(self) -> bool:
        """Whether Airflow answers yet, and has parsed all three DAGs."""
        try:
            return {dag["dag_id"] for dag in self.call("GET", "dags")["dags"]} >= DAG_IDS
        except (requests.ConnectionError, requests.Timeout):
            return False

    def _send(self, method: str, path: str, body: dict[str, Any] | None) -> Any:
        reply = self._session.request(method, f"{self._origin}/{path}", json=body, timeout=60)
        reply.raise_for_status()
        return reply.json()

"""The report, as a page in Airflow's navigation and behind Airflow's login."""

from datetime import UTC, date, datetime
from threading import Lock
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

if TYPE_CHECKING:
    from fastapi import FastAPI

PREFIX = "/aqdr"


def make_app() -> "FastAPI":
    from airflow.api_fastapi.auth.managers.models.resource_details import AccessView
    from airflow.api_fastapi.core_api.security import requires_access_view
    from fastapi import Depends, FastAPI
    from fastapi.responses import HTMLResponse, PlainTextResponse, Response

    # A plugin's routes are open unless guarded, and the guard does not cover FastAPI's own docs.
    login = Depends(requires_access_view(AccessView.WEBSITE))
    app = FastAPI(dependencies=[login], openapi_url=None)
    one_at_a_time = Lock()  # a second viewer waits for the first's page, and then shares it

    @app.get("/")
    def report(start: date | None = None, end: date | None = None) -> Response:
        from aqdr_tasks.config.settings import load_settings
        from aqdr_tasks.core.errors import AqdrError, InputError
        from aqdr_tasks.pipeline.report import render_report

        try:
            with one_at_a_time:
                page = render_report(load_settings(), datetime.now(UTC), start, end)
        except AqdrError as error:
            status = 404 if isinstance(error, InputError) else 503
            return PlainTextResponse(f"There is no report to show. {error}", status)
        return HTMLResponse(page, headers={"Cache-Control": "no-store"})

    return app


class AqdrReport(AirflowPlugin):
    name = "aqdr_report"

    # Every task loads the plugins, and only the API server reads these. As properties, they save
    # each task the second that the imports take.
    @property
    def fastapi_apps(self) -> list[Any]:  # type: ignore[override]
        return [{"app": make_app(), "url_prefix": PREFIX, "name": "aqdr report"}]

    @property
    def external_views(self) -> list[Any]:  # type: ignore[override]
        root = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")
        href = f"{root}{PREFIX}/"
        return [{"name": "Air quality", "href": href, "destination": "nav", "url_route": "aqdr"}]

"""The report, as a page in Airflow's navigation and behind Airflow's login."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from html import escape
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

if TYPE_CHECKING:
    from fastapi import FastAPI

PREFIX = "/aqdr"


def _root() -> str:
    return urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")


def make_app() -> "FastAPI":
    from airflow.api_fastapi.auth.managers.models.resource_details import AccessView
    from airflow.api_fastapi.core_api.security import requires_access_view
    from fastapi import Depends, FastAPI, Request
    from fastapi.exceptions import RequestValidationError
    from fastapi.responses import HTMLResponse, Response, StreamingResponse
    from starlette.exceptions import HTTPException

    from aqdr_tasks.config.settings import load_settings
    from aqdr_tasks.core.errors import AqdrError, InputError
    from aqdr_tasks.pipeline.report import store_page
    from aqdr_tasks.report.page import Page, render, render_message

    # A plugin's routes are open unless guarded, and the guard does not cover FastAPI's own docs.
    login = Depends(requires_access_view(AccessView.WEBSITE))
    app = FastAPI(dependencies=[login], openapi_url=None)

    @app.exception_handler(HTTPException)
    def refused(_: Request, error: HTTPException) -> Response:
        if error.status_code in (401, 403):
            page = render_message(
                "Please log in",
                "The report is for Airflow’s users.",
                ("Go to Airflow", f"{_root()}/"),
            )
        else:
            page = render_message("There is no report to show", error.detail)
        return HTMLResponse(page, error.status_code)

    @app.exception_handler(RequestValidationError)
    def bad_date(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        message = f"{first['loc'][-1]} is {first['input']!r}. Give a date like 2026-03-31."
        return refused(request, HTTPException(422, message))

    def pieces(page: Page) -> Iterator[str]:
        try:
            yield from render(page)
        except AqdrError as error:  # too late for a status
            yield f'<p class="verdict trouble">{escape(str(error))}</p></main><footer></footer>'

    @app.get("/")
    def report(start: date | None = None, end: date | None = None) -> Response:
        try:
            page = store_page(load_settings(), datetime.now(UTC), start, end)
        except AqdrError as error:
            raise HTTPException(404 if isinstance(error, InputError) else 503, str(error)) from None
        # Compression or a proxy's buffer would hold the verdict back until the page was whole.
        headers = {
            "Cache-Control": "no-store",
            "Content-Encoding": "identity",
            "X-Accel-Buffering": "no",
        }
        return StreamingResponse(pieces(page), media_type="text/html", headers=headers)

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
        href = f"{_root()}{PREFIX}/"
        return [{"name": "Air quality", "href": href, "destination": "nav", "url_route": "aqdr"}]

"""The plugin, in a real API server on loopback."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from signal import SIGHUP, SIGINT, SIGTERM
from types import SimpleNamespace

import pytest
import requests
from playwright.sync_api import expect

from tests.products.samples import make_store

if not find_spec("airflow"):
    pytest.skip("Airflow is not installed", allow_module_level=True)

from deploy.credentials import ensure_credentials
from deploy.local import airflow_settings
from deploy.processes import REPOSITORY, Services, free_port


def ask(origin, path, method="GET", **options):
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, origin + path, timeout=120, allow_redirects=False, **options)


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("airflow"), free_port()
    origin = f"http://127.0.0.1:{port}"
    credentials = ensure_credentials(home / "credentials.env")
    login = {"username": "admin", "password": credentials["AIRFLOW_ADMIN_PASSWORD"]}
    (home / "passwords.json").write_text(json.dumps({"admin": login["password"]}))
    env = {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "AQDR_"))}
    env |= airflow_settings(home, port, credentials) | {"AQDR_DATA_DIR": make_store(home).data_dir}

    def token():
        with suppress(requests.ConnectionError):
            return ask(origin, "/auth/token", "POST", json=login).json()["access_token"]

    handlers = {one: signal.getsignal(one) for one in (SIGINT, SIGTERM, SIGHUP)}
    with Services(home / "logs") as services:
        services.run("migrate", ["airflow", "db", "migrate"], env)
        services.start("api-server", ["airflow", "api-server"], env)
        services.wait_until("Airflow answers", token, pause=0.2)
        yield SimpleNamespace(origin=origin, env=env, token=token())
    for number, handler in handlers.items():  # `Services` leaves them ignored
        signal.signal(number, handler)


def with_plugin(airflow, code, **env):
    command = [sys.executable, "-c", f"import json, sys, aqdr_report; print(json.dumps({code}))"]
    said = subprocess.check_output(command, cwd=REPOSITORY / "plugins", env=airflow.env | env)
    return json.loads(said.splitlines()[-1])


def test_every_route_is_refused_without_a_login(airflow):
    routes = with_plugin(airflow, "[(r.path, *r.methods) for r in aqdr_report.make_app().routes]")
    assert routes
    for path, *methods in routes:
        for method in methods:
            for login in ({}, {"_token": "not-a-token"}):
                reply = ask(airflow.origin, f"/aqdr{path}", method, cookies=login)
                assert reply.status_code in (401, 403)
    for path in ("docs", "redoc", "openapi.json"):
        assert ask(airflow.origin, f"/aqdr/{path}").status_code == 404


def test_the_navigation_leads_to_the_report(airflow):
    bearer = {"Authorization": f"Bearer {airflow.token}"}
    plugins = ask(airflow.origin, "/api/v2/plugins", headers=bearer).json()["plugins"]
    (view,) = next(one for one in plugins if one["name"] == "aqdr_report")["external_views"]
    assert view["destination"] == "nav"
    page = ask(airflow.origin, view["href"], cookies={"_token": airflow.token})
    assert "Of 5,712 monitor-hours" in page.text


def test_days_without_rows_get_a_plain_message(airflow):
    reply = ask(airflow.origin, "/aqdr/?start=2030-01-01", cookies={"_token": airflow.token})
    assert (reply.status_code, reply.headers["Content-Type"]) == (404, "text/html; charset=utf-8")
    assert "no hourly rows from 2030-01-01" in reply.text


def test_the_link_keeps_a_base_path_and_a_task_loads_nothing_heavy(airflow):
    code = (
        "[aqdr_report.AqdrReport().external_views[0]['href'],"
        " *{'fastapi', 'aqdr_tasks'} & sys.modules.keys()]"
    )
    base = f"{airflow.origin}/team/"
    assert with_plugin(airflow, code, AIRFLOW__API__BASE_URL=base) == ["/team/aqdr/"]


def test_a_missing_login_and_a_bad_date_get_a_page(airflow):
    assert "<h1>Please log in</h1>" in ask(airflow.origin, "/aqdr/").text
    reply = ask(airflow.origin, "/aqdr/?end=<b>", cookies={"_token": airflow.token})
    assert (reply.status_code, "end is &#39;&lt;b&gt;&#39;. Give a date" in reply.text) == (
        422,
        True,
    )


def test_the_verdict_is_sent_before_the_rest_is_made(airflow):
    reply = ask(
        airflow.origin, "/aqdr/?end=2026-09-06", cookies={"_token": airflow.token}, stream=True
    )
    first = next(reply.iter_content(None))
    assert (b"This is an archive" in first, b"monitor-hours" in first) == (True, False)


def test_inside_airflow_the_page_follows_its_address_and_its_theme(airflow, browser):
    context = browser.new_context(viewport={"width": 390, "height": 800})
    context.add_cookies([{"name": "_token", "value": airflow.token, "url": airflow.origin}])
    context.route(lambda url: not url.startswith(airflow.origin), lambda route: route.abort())
    context.add_init_script("localStorage.setItem('theme', 'dark')")
    page = context.new_page()
    page.goto(f"{airflow.origin}/plugin/aqdr?start=2026-09-01&end=2026-09-02")
    inner = page.frame_locator("iframe")
    expect(inner.locator("#readout")).to_contain_text("1 Sep 2026 to 2 Sep 2026", timeout=60_000)
    expect(inner.locator("body")).to_have_css("background-color", "rgb(20, 24, 29)")
    inner.locator("#station").select_option("Tap Mun")
    page.reload()
    expect(inner.locator("#plot .title")).to_contain_text("Tap Mun", timeout=60_000)
    assert inner.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")
    with page.expect_download() as saved:
        inner.locator("#save-numbers").click()
    assert "Tap Mun" in saved.value.path().read_text("utf-8")

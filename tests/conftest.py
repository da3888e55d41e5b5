import logging
import os
import shutil
import uuid
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from aqdr_tasks.cli import main
from tests.support import file_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

CLOSED_PORT = "http://127.0.0.1:9"
SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def _no_outside_world(monkeypatch):
    """Drop the developer's settings, and point every client at loopback."""
    for name in [name for name in os.environ if name.startswith(("AQDR_", "AWS_"))]:
        monkeypatch.delenv(name)
    for name in ("EPD_URL", "HKO_URL", "ARCHIVE_URL", "S3_ENDPOINT_URL"):
        monkeypatch.setenv(f"AQDR_{name}", CLOSED_PORT)
    monkeypatch.setenv("AQDR_RETRIES", "0")
    monkeypatch.setenv("AQDR_ARCHIVE_PAUSE_SECONDS", "0")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture(scope="session")
def real_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data is not redistributed; it is read from ../shared/data")
    return SHARED_DATA


@pytest.fixture
def feeds(monkeypatch):
    """A loopback server for files of a test's own. The feeds' addresses point at it."""
    with file_server() as server:
        monkeypatch.setenv("AQDR_EPD_URL", f"{server.origin}/24pc_Eng.xml")
        monkeypatch.setenv("AQDR_HKO_URL", server.origin)
        yield server


@pytest.fixture(scope="session")
def s3_server():
    """moto, or a server of your own on this loopback port that takes dummy keys."""
    if port := os.environ.get("TEST_S3_PORT"):
        yield f"http://127.0.0.1:{int(port)}"
        return
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture(params=["folder", "bucket"])
def any_data_dir(request, tmp_path, monkeypatch):
    """An empty data directory of each kind."""
    if request.param == "folder":
        return str(tmp_path / "data")
    import boto3

    endpoint, bucket = request.getfixturevalue("s3_server"), uuid.uuid4().hex
    monkeypatch.setenv("AQDR_S3_ENDPOINT_URL", endpoint)
    boto3.Session().client("s3", endpoint_url=endpoint).create_bucket(Bucket=bucket)
    return f"s3://{bucket}/some/prefix"


@pytest.fixture
def aqdr(monkeypatch, capsys):
    """Call the command in this process. Gives its exit `code`, `out` and `err`."""

    def call(*arguments):
        monkeypatch.setattr("sys.argv", ["aqdr", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code or 0, out=out, err=err)

    return call


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    arguments = ["--no-first-run", *(f"--disable-{feature}" for feature in quiet)]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)

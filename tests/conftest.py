import os
from pathlib import Path

import pytest
from hypothesis import settings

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

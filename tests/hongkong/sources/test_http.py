import gzip
import logging
import ssl
import time
import traceback

import pytest
import trustme

from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.core.errors import UnreachableError
from aqdr_tasks.hongkong.sources.http import Client
from tests.support import file_server


def get(address, max_bytes=10**6, **options):
    with Client(load_settings(**options)) as client:
        return client.get(address, max_bytes).body


def drip(handler):
    handler.reply(b"", {"Content-Length": 1000})
    for _ in range(100):
        handler.wfile.write(b" ")
        time.sleep(0.02)


def drip_headers(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
    while not handler.server.closing.wait(0.02):
        handler.wfile.write(b"x")


def test_passing_failures_are_retried_as_late_as_the_server_asks(feeds, monkeypatch):
    answers = [(429, {"Retry-After": 7}), (b"cut", {"Content-Length": 99}), (503,), (b"ok",)]
    feeds.files["a"] = lambda handler: handler.reply(*answers.pop(0))
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    assert get(f"{feeds.origin}/a", retries=3) == b"ok"
    assert waits == [7, 1, 2]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (500, "HTTP 500"),
        (lambda handler: handler.server.closing.wait(), "no answer in time"),
        (drip, "too slowly"),
        (drip_headers, "too slowly"),
        (lambda handler: handler.reply(b"half", {"Content-Length": 99}), "cut off"),
        (b"x" * 2_000_000, "limit of 1 MB"),
        (
            lambda handler: handler.reply(
                gzip.compress(bytes(10**7)), {"Content-Encoding": "gzip"}
            ),
            "limit of 1 MB",
        ),
    ],
    ids=["500", "hang", "drip", "headers", "cut", "large", "inflating"],
)
def test_a_failure_names_its_cause_and_no_secret(feeds, caplog, answer, cause):
    feeds.files["a"] = answer
    secret = "hunter" + "2"
    address = f"{feeds.origin.replace('//', f'//me:{secret}@')}/a?token={secret}"
    with caplog.at_level(logging.INFO), pytest.raises(UnreachableError, match=cause) as failure:
        get(address, timeout_seconds=0.3, retries=1)
    assert f"{feeds.origin}/a" in str(failure.value)
    assert secret not in "".join(traceback.format_exception(failure.value)) + caplog.text


def test_a_redirect_is_followed_with_its_path_unchanged(feeds):
    with file_server() as storage:
        storage.files["https%253A%252F%252Fhost/a.zip"] = b"bundle"
        target = f"{storage.origin}/https%253A%252F%252Fhost/a.zip"
        feeds.files["a"] = lambda handler: handler.reply(302, {"Location": target})
        assert get(f"{feeds.origin}/a") == b"bundle"


def test_a_private_authority_is_trusted_only_when_named(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with file_server(tls) as server:
        server.files["a"] = b"ok"
        with pytest.raises(UnreachableError, match="AQDR_CA_BUNDLE"):
            get(f"{server.origin}/a")
        assert get(f"{server.origin}/a", ca_bundle=tmp_path / "ca.pem") == b"ok"


def test_a_named_authority_is_added_to_the_usual_ones(tmp_path, monkeypatch):
    usual, named = trustme.CA(), trustme.CA()
    usual.cert_pem.write_to_path(tmp_path / "usual.pem")
    named.cert_pem.write_to_path(tmp_path / "named.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "usual.pem"))
    for authority in (usual, named):
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        with file_server(tls) as server:
            server.files["a"] = b"ok"
            assert get(f"{server.origin}/a", ca_bundle=tmp_path / "named.pem") == b"ok"

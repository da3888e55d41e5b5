"""The live feeds and the archive over HTTP, on 127.0.0.1."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import numpy as np

from aqdr_tasks.hongkong.clock import day_of, wall_clock
from aqdr_tasks.hongkong.feeds import EPD, FEEDS
from aqdr_tasks.hongkong.stations import HKO_FEEDS
from aqdr_tasks.simulator import historical_archive
from aqdr_tasks.simulator.formats import MARK
from aqdr_tasks.simulator.monitoring import Network

_LIVE_PATHS = {f"/{'epd' if f is EPD else 'hko'}/{f.file_name}": f.name for f in FEEDS}
_SERVICES = (*_LIVE_PATHS.values(), "archive", "storage")
_FAILS_TOGETHER = {"hko": HKO_FEEDS, **{service: (service,) for service in _SERVICES}}


class Fault(StrEnum):
    ERROR = "500"
    HTML = "html"
    TRUNCATED = "truncated"
    EMPTY = "empty"
    HANG = "hang"
    FROZEN = "frozen"


@dataclass(frozen=True)
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def _json(content: object, status: int = 200) -> Reply:
    return Reply(json.dumps(content).encode(), status, {"Content-Type": "application/json"})


_NOT_FOUND = _json({"message": "Not Found"}, 404)


class Server:
    """Answers as of `now`, which the caller moves. `requests` lists each path asked for."""

    def __init__(self, network: Network, now: datetime) -> None:
        self.network = network
        self.now = now
        self.requests: list[str] = []
        self.origin = self.storage_origin = ""  # known once `serve` has its ports
        self.closing = threading.Event()
        self._faults: dict[str, tuple[Fault, datetime]] = {}

    @property
    def epd_url(self) -> str:
        return f"{self.origin}/epd/{EPD.file_name}"

    @property
    def hko_url(self) -> str:
        return f"{self.origin}/hko/"

    @property
    def archive_url(self) -> str:
        return f"{self.origin}/archive/"

    @property
    def settings(self) -> dict[str, str | int]:
        """The fields of `Settings` that point the pipeline here."""
        return {
            "epd_url": self.epd_url,
            "hko_url": self.hko_url,
            "archive_url": self.archive_url,
            "archive_pause_seconds": 0,
        }

    @property
    def environment(self) -> dict[str, str]:
        return {f"AQDR_{name.upper()}": str(value) for name, value in self.settings.items()}

    def fail(self, feed: str, fault: Fault | str) -> None:
        """Break a feed, "hko" (all four), the "archive" API or its "storage", until `heal`."""
        self._faults |= dict.fromkeys(_FAILS_TOGETHER[feed], (Fault(fault), self.now))

    def heal(self) -> None:
        self._faults = {}

    def answer(self, target: str) -> Reply:
        self.requests.append(target)
        _, _, path, query, _ = urlsplit(target)
        service = _LIVE_PATHS.get(path) or path.split("/")[1]
        fault, since = self._faults.get(service, (None, self.now))
        now = wall_clock(since if fault is Fault.FROZEN else self.now)
        match fault:
            case Fault.ERROR:
                return Reply(b"Internal Server Error", 500)
            case Fault.HTML:
                page = b"<!DOCTYPE html><html><body><h1>Under maintenance</h1></body></html>"
                return Reply(page, headers={"Content-Type": "text/html"})
            case Fault.EMPTY:
                return Reply()
            case Fault.HANG:
                self.closing.wait()
                return Reply(status=504)
        try:
            reply = self._route(path, dict(parse_qsl(query)), now)
        except ValueError as error:
            return _json({"message": f"REQUEST ERROR: {error}"}, 400)
        return Reply(reply.body[: len(reply.body) // 2]) if fault is Fault.TRUNCATED else reply

    def _route(self, path: str, query: dict[str, str], now: np.datetime64) -> Reply:
        if path in _LIVE_PATHS:
            body = self.network.document(_LIVE_PATHS[path], now)
            kind = "text/xml" if path.endswith(".xml") else "application/octet-stream"
            return Reply(body, headers={"Content-Type": kind}) if body else _NOT_FOUND
        match path.split("/")[1:]:
            case ["archive", "list-file-versions"]:
                return self._list(query, day_of(now))
            case ["archive", "get-file"]:
                return self._redirect(query, day_of(now))
            case ["storage", folder, period]:
                return self._download(unquote(folder), np.datetime64(period))
        return _NOT_FOUND

    def _list(self, query: dict[str, str], today: np.datetime64) -> Reply:
        first, last = _time(query, "start"), _time(query, "end")
        if last >= today:
            raise ValueError("invalid end parameter (later than yesterday)")
        if not np.datetime64("2005-03-01") <= first <= last:
            raise ValueError("invalid start parameter")
        return _json(
            historical_archive.listing(self.network, query.get("url", ""), first, last, today)
        )

    def _redirect(self, query: dict[str, str], today: np.datetime64) -> Reply:
        address, time = query.get("url", ""), _time(query, "time")
        period = historical_archive.period_of(time, today) if time.dtype == "M8[D]" else time
        held = historical_archive.captures(self.network, address, period, min(period + 1, today))
        if period != time or not len(held):
            return _NOT_FOUND
        folder = quote(quote(address, safe=""), safe="")
        return Reply(b"", 302, {"Location": f"{self.storage_origin}/storage/{folder}/{period}"})

    def _download(self, folder: str, period: np.datetime64) -> Reply:
        address = unquote(folder)
        # A client that decoded the redirect asks for a key that does not exist.
        if folder == address or not len(
            historical_archive.captures(self.network, address, period, period + 1)
        ):
            return _NOT_FOUND
        if period.dtype == "M8[m]":
            return Reply(historical_archive.snapshot(self.network, address, period))
        body = historical_archive.bundle(self.network, address, period, period + 1)
        return Reply(body, headers={"Content-Type": "application/zip"})


def _time(query: dict[str, str], name: str) -> np.datetime64:
    parts = re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:-(\d\d)(\d\d))?", query.get(name, ""))
    if parts is None:
        raise ValueError(f"Invalid {name} parameter")
    year, month, day, hour, minute = parts.groups()
    return np.datetime64(f"{year}-{month}-{day}" + (f"T{hour}:{minute}" if hour else ""))


@contextmanager
def serve(network: Network, now: datetime) -> Iterator[Server]:
    """Serve on two free ports: the second plays the storage host that the archive redirects to."""
    server = Server(network, now)
    with _listen(server.answer) as server.origin, _listen(server.answer) as server.storage_origin:
        try:
            yield server
        finally:
            server.closing.set()


@contextmanager
def _listen(answer: Callable[[str], Reply]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            reply = answer(self.path)
            always = {"Content-Length": str(len(reply.body)), "X-Simulated-Data": MARK}
            with suppress(ConnectionError):  # the client gave up, or was killed
                self.send_response_only(reply.status)
                for name, value in (reply.headers | always).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.server_port}"
        finally:
            listener.shutdown()

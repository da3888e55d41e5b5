"""Fetching over HTTP, with timeouts, retries and a limit on size."""

import ssl
import time
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any, Self

import requests
import urllib3
from requests.adapters import HTTPAdapter
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from aqdr_tasks.config.addresses import redact
from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import InputError, NotFoundError, UnreachableError
from aqdr_tasks.core.version import CODE_VERSION, SIMULATED_MARK

SLOWEST_BYTES_PER_SECOND = 5_000  # below this, a server is dripping rather than answering
GRACE_TIMEOUTS = 3  # to connect, to be redirected and to hear the first byte
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60

_TRANSPORT = (OSError, urllib3.exceptions.HTTPError)  # requests' own errors are OSErrors
_PASSING_STATUSES = (429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Reply:
    body: bytes
    is_simulated: bool


class Client:
    def __init__(self, settings: Settings) -> None:
        self._timeout = settings.timeout_seconds
        self._session = requests.Session()
        if settings.ca_bundle:
            self._session.mount("https://", _AlsoTrusting(settings.ca_bundle))
        self._session.headers["User-Agent"] = f"aqdr/{CODE_VERSION}"
        self._session.hooks["response"].append(_skip_redirect_body)
        # Around the whole download, since urllib3's retries end where the body begins.
        self._retrying = Retrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(settings.retries + 1),
            wait=_wait,
            reraise=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def get(self, address: str, max_bytes: int, query: dict[str, str] | None = None) -> Reply:
        try:
            return self._retrying(self._download, address, max_bytes, query)
        except (*_TRANSPORT, UnreachableError) as error:
            kind = NotFoundError if _status(error) == 404 else UnreachableError
            # Not chained: the libraries' messages quote the address, secrets and all.
            raise kind(f"Cannot fetch {redact(address)}: {_cause(error)}.") from None

    def _download(self, address: str, max_bytes: int, query: dict[str, str] | None) -> Reply:
        """A socket's timeout starts again at each byte, so the request is timed from outside."""
        body, started = bytearray(), time.monotonic()
        reply: Future[Reply] = Future()

        def time_left() -> float:
            allowed = GRACE_TIMEOUTS * self._timeout + len(body) / SLOWEST_BYTES_PER_SECOND
            return started + allowed - time.monotonic()

        def receive() -> None:
            try:
                with self._session.get(
                    address, params=query, timeout=self._timeout, stream=True
                ) as response:
                    response.raise_for_status()
                    while not reply.cancelled() and (
                        chunk := response.raw.read1(1 << 16, decode_content=True)
                    ):
                        body.extend(chunk)
                        if len(body) > max_bytes:
                            raise UnreachableError(
                                f"the answer is over the limit of {max_bytes / 1e6:g} MB"
                            )
                is_simulated = "X-Simulated-Data" in response.headers or SIMULATED_MARK in body
                reply.set_result(Reply(bytes(body), is_simulated))
            except Exception as error:
                with suppress(InvalidStateError):  # nobody waits for it any more
                    reply.set_exception(error)

        Thread(target=receive, daemon=True).start()  # a daemon cannot keep the process from ending
        while not wait([reply], time_left()).done:
            if time_left() <= 0 and reply.cancel():
                raise UnreachableError("the answer came too slowly")
        return reply.result()


class _AlsoTrusting(HTTPAdapter):
    """Starts from a file's certificates. requests then adds its usual roots."""

    def __init__(self, bundle: Path) -> None:
        super().__init__()
        try:
            self._context = ssl.create_default_context(cafile=bundle)
        except ssl.SSLError:
            raise InputError(
                f"AQDR_CA_BUNDLE is {bundle}, which holds no PEM certificate."
            ) from None

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {**pool, "ssl_context": self._context}


def _skip_redirect_body(response: requests.Response, **_: object) -> None:
    if response.is_redirect:  # requests would read it whole, whatever its size
        response.close()


def _status(error: BaseException) -> int | None:
    return error.response.status_code if isinstance(error, requests.HTTPError) else None


def _may_pass(error: BaseException) -> bool:
    if status := _status(error):
        return status in _PASSING_STATUSES
    return isinstance(error, _TRANSPORT) and not isinstance(error, ValueError)


def _wait(state: RetryCallState) -> float:
    """Twice as long each time, or as long as the server asks."""
    error = state.outcome and state.outcome.exception()
    asked = (
        error.response.headers.get("Retry-After", "")
        if isinstance(error, requests.HTTPError)
        else ""
    )
    backoff = FIRST_WAIT_SECONDS * 2 ** (state.attempt_number - 1)
    return min(int(asked) if asked.isdecimal() else backoff, LONGEST_WAIT_SECONDS)


def _cause(error: BaseException) -> str:
    if isinstance(error, UnreachableError):
        return str(error)
    if status := _status(error):
        return f"it answered HTTP {status}"
    if isinstance(error, requests.exceptions.SSLError):
        return "its certificate could not be verified (AQDR_CA_BUNDLE names more to trust)"
    if isinstance(error, ValueError):
        return "that is not an http or https address"
    while error.__context__ is not None:
        error = error.__context__
    if isinstance(error, TimeoutError):
        return "no answer in time (AQDR_TIMEOUT_SECONDS)"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return "the answer was cut off or garbled"

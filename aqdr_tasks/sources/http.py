"""Fetching over HTTP, with timeouts, retries and a limit on size."""

import logging
import time
from dataclasses import dataclass
from typing import Self

import requests
import urllib3
from requests.adapters import HTTPAdapter, Retry

from aqdr_tasks.model.addresses import redact
from aqdr_tasks.model.documents import SIMULATED_MARK
from aqdr_tasks.model.errors import NotFoundError, UnreachableError
from aqdr_tasks.model.settings import Settings
from aqdr_tasks.model.version import CODE_VERSION

SLOWEST_BYTES_PER_SECOND = 5_000  # below this, a server is dripping rather than answering

# Its warning on each retry quotes the query, which can hold a secret.
logging.getLogger("urllib3.connectionpool").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Reply:
    body: bytes
    is_simulated: bool


class Client:
    def __init__(self, settings: Settings) -> None:
        self._timeout = settings.timeout_seconds
        self._verify = str(settings.ca_bundle) if settings.ca_bundle else True
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"aqdr/{CODE_VERSION}"
        retry = Retry(
            total=settings.retries,
            backoff_factor=0.5,
            status_forcelist=(429, 500, 502, 503, 504),
            raise_on_status=False,
            retry_after_max=60,
        )
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def get(self, address: str, max_bytes: int, query: dict[str, str] | None = None) -> Reply:
        try:
            with self._session.get(
                address, params=query, timeout=self._timeout, verify=self._verify, stream=True
            ) as response:
                if response.status_code != requests.codes.ok:
                    is_absent = response.status_code == requests.codes.not_found
                    kind = NotFoundError if is_absent else UnreachableError
                    raise kind(f"it answered HTTP {response.status_code}")
                body = self._read(response, max_bytes)
        except (OSError, urllib3.exceptions.HTTPError, UnreachableError) as error:
            kind = type(error) if isinstance(error, UnreachableError) else UnreachableError
            # Not chained: the libraries' messages quote the address, secrets and all.
            raise kind(f"Cannot fetch {redact(address)}: {_cause(error)}.") from None
        return Reply(body, "X-Simulated-Data" in response.headers or SIMULATED_MARK in body)

    def _read(self, response: requests.Response, max_bytes: int) -> bytes:
        body = bytearray()
        started = time.monotonic()
        while chunk := response.raw.read1(1 << 16, decode_content=True):
            body += chunk
            if len(body) > max_bytes:
                raise UnreachableError(f"the answer passes the limit of {max_bytes // 10**6} MB")
            if time.monotonic() - started > self._timeout + len(body) / SLOWEST_BYTES_PER_SECOND:
                raise UnreachableError("the answer came too slowly")
        return bytes(body)


def _cause(error: BaseException) -> str:
    if isinstance(error, UnreachableError):
        return str(error)
    if isinstance(error, requests.exceptions.SSLError):
        return "its certificate could not be verified (AQDR_CA_BUNDLE names the ones to trust)"
    if isinstance(error, ValueError):
        return "that is not an http or https address"
    while error.__context__ is not None:
        error = error.__context__
    if isinstance(error, TimeoutError):
        return "no answer in time (AQDR_TIMEOUT_SECONDS)"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return "the answer was cut off or garbled"

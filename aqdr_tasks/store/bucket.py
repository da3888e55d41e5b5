"""Blobs in an S3 bucket. Conditional writes take the place of a lock."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import boto3
from botocore.config import Config
from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    IncompleteReadError,
    ReadTimeoutError,
    ResponseStreamingError,
)
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt

from aqdr_tasks.config.addresses import redact
from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import InputError, StoreError
from aqdr_tasks.store.blobs import Blob, ConflictError
from aqdr_tasks.store.cache import fingerprint

# NoSuchKey is S3's answer to If-Match on a key that has been deleted.
_LOST_THE_RACE = {"PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"}
_PERMISSIONS = (
    "\nThe store needs s3:GetObject, s3:PutObject and s3:DeleteObject, and s3:ListBucket on the "
    "bucket. Without the last, a file that does not exist yet is also denied."
)


class Bucket:
    def __init__(self, settings: Settings) -> None:
        self._bucket, _, prefix = settings.data_dir.removeprefix("s3://").partition("/")
        if redact(settings.data_dir) != settings.data_dir or not self._bucket:
            raise InputError(
                "The data directory must read s3://bucket/prefix. "
                "Give keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            )
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")
        endpoint = settings.s3_endpoint_url
        config = Config(
            connect_timeout=settings.timeout_seconds,
            retries={"mode": "standard", "max_attempts": settings.retries},
            # Several compatible services reject the checksums that boto3 would add.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        try:
            self._client = boto3.Session().client("s3", endpoint_url=endpoint, config=config)
        except ValueError:
            raise InputError(
                f"AQDR_S3_ENDPOINT_URL is {redact(endpoint or '')!r}. "
                "Give an address that starts with https:// or http://."
            ) from None
        # boto3's own retries end where the body begins.
        self._retrying = Retrying(
            retry=retry_if_exception_type(
                (IncompleteReadError, ReadTimeoutError, ResponseStreamingError)
            ),
            stop=stop_after_attempt(settings.retries + 1),
            reraise=True,
        )
        self._checked_key = f".aqdr/conditional-writes-{fingerprint(redact(endpoint or ''))}"
        self._is_checked = False

    def locate(self, key: str) -> str:
        return f"s3://{self._bucket}/{self._prefix}{key}"

    def get(self, key: str) -> Blob | None:
        with self._explained("read", key), suppress(self._client.exceptions.NoSuchKey):
            return self._retrying(self._download, key)
        return None

    def versions(self, folder: str) -> dict[str, str]:
        with self._explained("list", folder):
            pages = self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=f"{self._prefix}{folder}/"
            )
            return {
                item["Key"].removeprefix(self._prefix): item["ETag"]
                for page in pages
                for item in page.get("Contents", [])
            }

    def put(self, key: str, body: bytes) -> None:
        with self._explained("write", key):
            self._client.put_object(**self._object(key), Body=body)

    def swap(self, key: str, body: bytes, expected: str | None) -> str:
        if not self._is_checked and self.get(self._checked_key) is None:
            self._check_conditional_writes()
        self._is_checked = True
        return self._put_if(key, body, expected)

    def delete(self, key: str) -> None:
        with self._explained("delete", key):
            self._client.delete_object(**self._object(key))

    def _download(self, key: str) -> Blob:
        reply = self._client.get_object(**self._object(key))
        return Blob(reply["Body"].read(), reply["ETag"])

    def _put_if(self, key: str, body: bytes, expected: str | None) -> str:
        condition = {"IfMatch": expected} if expected else {"IfNoneMatch": "*"}
        with self._explained("write", key):
            return self._client.put_object(**self._object(key), Body=body, **condition)["ETag"]

    def _check_conditional_writes(self) -> None:
        """A service that ignores a condition would lose one of two runs' updates, in silence."""
        probe = ".aqdr/probe"
        self.put(probe, b"probe")
        for false_version in (None, f'"{"0" * 32}"'):
            with suppress(ConflictError):
                self._put_if(probe, b"probe", false_version)
                raise StoreError(
                    f"{self.locate('')} is on a service that ignores conditional writes "
                    "(If-Match and If-None-Match), so runs could lose data. Use one that has them."
                )
        self.put(self._checked_key, b"")

    def _object(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}

    @contextmanager
    def _explained(self, action: str, key: str) -> Iterator[None]:
        try:
            yield
        except ClientError as error:
            if error.response["Error"]["Code"] in _LOST_THE_RACE:
                raise ConflictError(self.locate(key)) from error
            advice = _PERMISSIONS * (error.response["Error"]["Code"] == "AccessDenied")
            raise StoreError(f"Cannot {action} {self.locate(key)}: {error}{advice}") from error
        except BotoCoreError as error:
            cause = " ".join(map(redact, str(error).split()))  # it can quote the endpoint
            raise StoreError(f"Cannot {action} {self.locate(key)}: {cause}") from None

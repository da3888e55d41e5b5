"""Blobs in an S3 bucket. Conditional writes take the place of a lock."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from aqdr_tasks.config.addresses import redact
from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import InputError, StoreError
from aqdr_tasks.store.blobs import Blob, ConflictError

# NoSuchKey is S3's answer to If-Match on a key that has been deleted.
_LOST_THE_RACE = {"PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"}


class Bucket:
    def __init__(self, settings: Settings) -> None:
        self._bucket, _, prefix = settings.data_dir.removeprefix("s3://").partition("/")
        if redact(settings.data_dir) != settings.data_dir or not self._bucket:
            raise InputError(
                "The data directory must read s3://bucket/prefix. "
                "Give keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            )
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")
        self._client = boto3.Session().client(
            "s3",
            endpoint_url=settings.s3_endpoint_url,
            config=Config(
                connect_timeout=settings.timeout_seconds,
                retries={"mode": "standard", "max_attempts": settings.retries},
            ),
        )

    def locate(self, key: str) -> str:
        return f"s3://{self._bucket}/{self._prefix}{key}"

    def get(self, key: str) -> Blob | None:
        with self._explained("read", key), suppress(self._client.exceptions.NoSuchKey):
            reply = self._client.get_object(**self._object(key))
            return Blob(reply["Body"].read(), reply["ETag"])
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
        condition = {"IfMatch": expected} if expected else {"IfNoneMatch": "*"}
        with self._explained("write", key):
            return self._client.put_object(**self._object(key), Body=body, **condition)["ETag"]

    def delete(self, key: str) -> None:
        with self._explained("delete", key):
            self._client.delete_object(**self._object(key))

    def _object(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}

    @contextmanager
    def _explained(self, action: str, key: str) -> Iterator[None]:
        try:
            yield
        except ClientError as error:
            if error.response["Error"]["Code"] in _LOST_THE_RACE:
                raise ConflictError(self.locate(key)) from error
            raise StoreError(f"Cannot {action} {self.locate(key)}: {error}") from error
        except BotoCoreError as error:
            cause = " ".join(map(redact, str(error).split()))  # it can quote the endpoint
            raise StoreError(f"Cannot {action} {self.locate(key)}: {cause}") from None

"""The ways in which S3-compatible services differ, played by moto on loopback."""

import io
import uuid

import numpy as np
import pytest
from botocore.exceptions import ClientError
from botocore.response import StreamingBody

from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.core.errors import InputError, StoreError
from aqdr_tasks.store import Store
from aqdr_tasks.store.blobs import ConflictError
from aqdr_tasks.store.bucket import Bucket


@pytest.fixture
def bucket(s3_server):
    name = uuid.uuid4().hex
    bucket = Bucket(load_settings(data_dir=f"s3://{name}/a", s3_endpoint_url=s3_server, retries=1))
    bucket._client.create_bucket(Bucket=name)
    return bucket


def on(bucket, event, handler):
    bucket._client.meta.events.register(event, handler)


@pytest.mark.parametrize("ignored", ["IfMatch", "IfNoneMatch"])
def test_a_service_that_ignores_a_condition_is_refused(bucket, ignored):
    on(bucket, "before-parameter-build.s3.PutObject", lambda params, **_: params.pop(ignored, None))
    with pytest.raises(StoreError, match="ignores conditional writes"):
        Store(bucket).claim(simulated=True)
    assert bucket.get("aqdr.json") is None


def test_a_store_is_checked_once_and_gets_no_checksum_headers(bucket):
    bucket.swap("x", b"", None)
    bucket._is_checked, sent = False, []
    on(bucket, "before-send.s3.PutObject", lambda request, **_: sent.append(request.headers))
    bucket.swap("y", b"", None)
    assert [[name for name in headers if "checksum" in name.lower()] for headers in sent] == [[]]


def test_a_line_whose_answer_was_lost_is_written_once(bucket, monkeypatch):
    def lose_the_answer(*arguments, real=bucket.swap):
        real(*arguments)
        monkeypatch.undo()
        raise ConflictError("what boto3's own retry then meets")

    monkeypatch.setattr(bucket, "swap", lose_the_answer)
    for _ in range(2):
        Store(bucket).runs.add(np.datetime64("2026-09-01"), {"command": "run"})
    assert bucket.get("runs/2026-09-01.jsonl").body.count(b"\n") == 2


def test_a_download_that_is_cut_off_is_tried_again(bucket):
    bucket.put("x", b"whole")
    bodies = [{}, {"Body": StreamingBody(io.BytesIO(b"wh"), 5)}]
    on(bucket, "after-call.s3.GetObject", lambda parsed, **_: parsed.update(bodies.pop()))
    assert (bucket.get("x").body, bodies) == (b"whole", [])


def test_a_denial_names_the_permissions(bucket):
    def deny(**_):
        raise ClientError({"Error": {"Code": "AccessDenied"}}, "GetObject")

    on(bucket, "before-call.s3.GetObject", deny)
    with pytest.raises(StoreError, match="s3:ListBucket"):
        Store(bucket)


def test_an_endpoint_needs_its_scheme():
    with pytest.raises(InputError, match="starts with https://"):
        Bucket(load_settings(data_dir="s3://a/b", s3_endpoint_url="127.0.0.1:9"))

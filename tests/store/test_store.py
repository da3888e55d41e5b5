"""Each test runs on a folder and on S3."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest

from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.core.errors import DamagedError, InputError, StoreError
from aqdr_tasks.hongkong.documents import Document, Source
from aqdr_tasks.hongkong.observed import POLLUTANT
from aqdr_tasks.hongkong.readings import Origin, make_readings
from aqdr_tasks.store import open_store
from aqdr_tasks.store.blobs import ConflictError, update

MONTH = np.datetime64("2026-09")
NOON = np.datetime64("2026-09-17T12:00")


@pytest.fixture
def reopen(any_data_dir):
    return lambda: open_store(load_settings(data_dir=any_data_dir))


@pytest.fixture
def blobs(reopen):
    return reopen()._blobs


def reading(series, value=1.0, end=NOON):
    return make_readings([series], [end], [value], Origin.FEED)


def flip_a_bit(blobs, key, place=0.5):
    body = bytearray(blobs.get(key).body)
    body[int(len(body) * place)] ^= 1
    blobs.put(key, bytes(body))


def test_a_swap_succeeds_only_over_the_expected_version(blobs):
    first = blobs.swap("a/b", b"1", None)
    with pytest.raises(ConflictError):
        blobs.swap("a/b", b"2", None)
    second = blobs.swap("a/b", b"2", first)
    with pytest.raises(ConflictError):
        blobs.swap("a/b", b"3", first)
    blobs.put("ab/c", b"")
    assert (blobs.get("a/b").body, blobs.versions("a")) == (b"2", {"a/b": second})
    blobs.delete("a/b")
    assert blobs.get("a/b") is None
    with pytest.raises(ConflictError):
        blobs.swap("a/b", b"3", second)


def test_racing_writers_lose_no_update(reopen, blobs):
    def count(own):
        for _ in range(15):
            update(own, "count", lambda body: b"%d" % (int(body or 0) + 1))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(count, [reopen()._blobs for _ in range(3)]))
    assert blobs.get("count").body == b"45"


def test_racing_merges_lose_no_reading(reopen):
    def merge(store, first):
        for series in range(first, 18, 3):
            store.observations.merge(reading(series, series))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(merge, [reopen() for _ in range(3)], range(3)))
    sheet, _ = reopen().observations.read(POLLUTANT, MONTH)
    assert np.nansum(sheet.values, axis=1).tolist() == list(range(18))


def test_a_slow_writer_cannot_replace_newer_rows(reopen):
    published = reopen().published
    seen = published.write("hourly", MONTH, pa.table({"n": [1]}), {}, None)
    published.write("hourly", MONTH, pa.table({"n": [3]}), {}, seen)
    with pytest.raises(ConflictError):
        published.write("hourly", MONTH, pa.table({"n": [2]}), {}, seen)
    assert published.read("hourly", MONTH)["n"].to_pylist() == [3]


def test_a_day_s_digest_follows_that_day_s_values_alone(reopen):
    def digest():
        return reopen().catalog(save=True).digest(NOON.astype("M8[D]"), np.datetime64("2026-09-18"))

    reopen().observations.merge(reading(5))
    before = digest()
    reopen().observations.merge(reading(0, end=np.datetime64("2026-09-18T01:00")))
    assert digest() == before
    reopen().observations.merge(reading(5, value=2))
    assert digest() != before


def test_a_frozen_feed_is_kept_once(reopen):
    raw = reopen().raw
    for day in range(3):
        document = Document(Source.LIVE, "a.csv", b"same", NOON + np.timedelta64(day, "D"))
        raw.receive(document)
        assert len(raw.waiting()) == 1
        raw.shelve([(document, NOON)])
    assert not raw.waiting()
    assert [raw.read(key) for key in raw.shelved()] == [
        [Document(Source.LIVE, "a.csv", b"same", NOON)]
    ]


def test_a_file_s_name_never_becomes_a_path(reopen, blobs):
    document = Document(Source.IMPORT, "../../published/x.parquet", b"body", NOON)
    reopen().raw.shelve([(document, NOON)])
    (key,) = reopen().raw.shelved()
    assert b"../" not in blobs.get(key).body[:120]
    assert reopen().raw.read(key) == [document]


def test_a_damaged_shelf_is_set_aside_and_capture_goes_on(reopen, blobs):
    blobs.put("raw/live/2026-09-17.zip", b"ruined")
    raw, document = reopen().raw, Document(Source.LIVE, "a.csv", b"body", NOON)
    raw.shelve([(document, NOON)])
    assert raw.read("raw/live/2026-09-17.zip") == [document]
    assert len(raw.damaged()) == 1


def test_one_flipped_bit_is_noticed(reopen, blobs, caplog):
    store = reopen()
    ends = NOON + np.arange(200) * np.timedelta64(1, "h")
    noise = np.random.default_rng(0).random(200)
    store.observations.merge(make_readings([0] * 200, ends, noise, Origin.FEED))
    flip_a_bit(blobs, "observations/pollutants/2026-09.parquet", 0.3)
    with pytest.raises(DamagedError, match=r"pollutants/2026-09\.parquet.*aqdr rebuild"):
        reopen().observations.read(POLLUTANT, MONTH)

    store.cache.put("models/m", b"weights" * 9, "inputs")
    assert (store.cache.get("models/m", "inputs"), store.cache.get("models/m", "other")) == (
        b"weights" * 9,
        None,
    )
    flip_a_bit(blobs, "cache/models/m")
    assert store.cache.get("models/m", "inputs") is None
    assert "models/m is damaged" in caplog.text


@pytest.mark.parametrize("first", [True, False])
def test_simulated_and_real_data_never_mix(reopen, first):
    late = reopen()
    reopen().claim(simulated=first)
    assert reopen().is_simulated is first
    with pytest.raises(InputError, match="never mix"):
        late.claim(simulated=not first)


def test_a_newer_format_is_refused(reopen, blobs):
    blobs.put("aqdr.json", json.dumps({"format_version": 99}).encode())
    with pytest.raises(StoreError, match=r"format 99.*upgrade"):
        reopen()


@pytest.mark.parametrize("data_dir", ["s3://key:hunter2@bucket/x", "gs://key:hunter2@bucket"])
def test_a_secret_in_the_data_directory_is_refused_and_not_repeated(data_dir):
    with pytest.raises(InputError) as failure:
        open_store(load_settings(data_dir=data_dir))
    assert "hunter2" not in str(failure.value)

"""What a release stored must open in every later one. Never remake a `format_N.zip`."""

import shutil
from pathlib import Path

import pytest

import aqdr_tasks
from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.pipeline.ingest.rebuild import rebuild
from tests.support import HOUR, hkt, made_up_no2, published, row_at

NOON = hkt("2026-09-17T12:00")


@pytest.mark.parametrize("kept", ["published", "observations", "raw"])
def test_each_part_of_a_simulated_store_in_format_1_gives_its_rows(tmp_path, kept):
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), tmp_path)
    for part in {"published", "observations", "raw"} - {kept}:
        shutil.rmtree(tmp_path / part)
    settings = load_settings(data_dir=str(tmp_path), method="linear")
    if kept != "published":
        rebuild(settings)

    rows = published(settings)
    assert rows.status.value_counts().to_dict() == {"measured": 71, "imputed": 1}
    assert row_at(rows, "Central", NOON)[["value", "validated"]].tolist() == [7, True]
    assert row_at(rows, "Tap Mun", NOON - HOUR).value == made_up_no2("Tap Mun", NOON - HOUR)
    assert published(settings, "weather").temperature_c.tolist() == pytest.approx([28.5] * 18)


def test_months_of_an_older_version_are_named_and_redone_by_one_command(tmp_path, aqdr):
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), tmp_path)
    (tmp_path / "state").mkdir(exist_ok=True)
    (tmp_path / "state/months.json").write_text('{"2026-09": {"made_from": "0.1.0"}}')
    assert "`aqdr rebuild` redoes them" in aqdr("status", "--data-dir", tmp_path).out
    assert aqdr("rebuild", "--data-dir", tmp_path).code == 0
    assert "rebuild" not in aqdr("status", "--data-dir", tmp_path).out


def test_a_store_in_format_1_gives_statistics_before_any_rebuild(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), tmp_path)
    means = aqdr_tasks.summary(data_dir=tmp_path).query("statistic == 'annual_mean'")
    assert len(means) == means.filled.count() == 3
    assert aqdr_tasks.read(tmp_path, "daily").hours_doubtful.isna().all()
    with pytest.raises(InputError, match="Give a longer record"):  # no day has 18 hours
        aqdr_tasks.exposure(data_dir=tmp_path)

"""Fill in the page's template."""

import zlib
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jinja2 import Environment, PackageLoader, StrictUndefined
from numpy.typing import NDArray

from aqdr_tasks.core.filled import STATUSES
from aqdr_tasks.core.version import CODE_VERSION
from aqdr_tasks.hongkong.clock import HOUR, moment_of
from aqdr_tasks.hongkong.stations import POLLUTANTS
from aqdr_tasks.report.grid import Outage, Record, State, gaps_by_length, lay_out, longest_outages

if TYPE_CHECKING:
    import pandas as pd

OUTAGES_LISTED = 5
OPENING_DAYS = 7
_SCRIPTS = ("drawing.js", "series.js", "gaps.js", "main.js")


@dataclass(frozen=True)
class Overview:
    """What the page shows of the published rows. It holds until they change."""

    first: datetime
    last: datetime  # the start of the last hour
    stations: list[str]
    pollutants: list[str]
    hours: dict[str, int]  # by status
    validated_hours: int
    gaps: dict[str, tuple[int, int]]
    outages: list[Outage]
    aqhi: list[dict[str, Any]]  # the last hour's rows that have an index
    plots: dict[str, Any]  # for the scripts


@dataclass(frozen=True)
class Accuracy:
    first_day: date
    last_day: date
    method: str
    scores: "pd.DataFrame"  # from `recovery.scoring.evaluate`, with `linear` as the yardstick


def summarise(hourly: pa.Table, aqhi: pa.Table) -> Overview:
    record = lay_out(hourly)
    counts = record.daily_counts()
    last = moment_of(record.newest)
    newest = aqhi.filter((pc.field("hour_start") == last) & pc.field("aqhi").is_valid())
    return Overview(
        first=moment_of(record.start),
        last=last,
        stations=sorted({series.station for series in record.series}),
        pollutants=[p for p in POLLUTANTS if any(s.variable == p for s in record.series)],
        hours=dict(zip(STATUSES, counts.sum(axis=(0, 2)).tolist(), strict=True)),
        validated_hours=record.validated_hours,
        gaps=gaps_by_length(record),
        outages=longest_outages(record, OUTAGES_LISTED),
        aqhi=newest.sort_by("station").to_pylist(),
        plots={
            "start": f"{record.start}:00Z",  # Hong Kong time, which the scripts treat as UTC
            "hours": len(record.states),
            "stop": int((record.newest - record.start) // HOUR) + 1,
            "opening": {"series": _opening_series(record), "hours": 24 * OPENING_DAYS},
            "remarks": record.remarks,
            "counts": _pack(counts),
            "series": [
                {"station": station, "pollutant": pollutant, "layers": _pack(layers)}
                for (station, pollutant), layers in zip(record.series, record.layers, strict=True)
            ],
        },
    )


def render(overview: Overview, accuracy: Accuracy | None, status: Mapping[str, Any]) -> str:
    """`status` has the fields of `aqdr status --json`."""
    return _TEMPLATES.get_template("page.html").render(
        overview=overview,
        accuracy=accuracy,
        scores=_scores_by_pollutant(accuracy) if accuracy else {},
        status=status,
        version=CODE_VERSION,
        hour=HOUR.item(),
        style=_asset("page.css"),
        script="\n".join(map(_asset, _SCRIPTS)),
    )


def _opening_series(record: Record) -> int:
    """The series whose last days best show estimates beside measurements."""
    states = record.states[-24 * OPENING_DAYS :]
    measured, imputed = ((states == s).sum(axis=0) for s in (State.MEASURED, State.IMPUTED))
    return int((measured * (1 + np.minimum(imputed, measured / 4))).argmax())


def _scores_by_pollutant(accuracy: Accuracy) -> dict[str, list[dict[str, Any]]]:
    scores = accuracy.scores[accuracy.scores["cells"] > 0]
    yardstick = scores.loc[scores["method"] == "linear", ["kind", "variable", "mae"]]
    rows = scores[scores["method"] == accuracy.method].merge(
        yardstick.rename(columns={"mae": "linear_mae"}), how="left"
    )
    rows = rows.astype(object).where(rows.notna(), None)
    tables = {p: rows[rows["variable"] == p].to_dict("records") for p in POLLUTANTS}
    return {pollutant: table for pollutant, table in tables.items() if table}


def _pack(numbers: NDArray[np.number]) -> str:
    """The inverse of `unpack` in drawing.js."""
    return b64encode(zlib.compress(numbers.astype("<f4").tobytes(), 4)).decode()


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def _percent(share: float) -> str:
    """To a tenth, without rounding a little to none or nearly all to all."""
    return f"{share if share in (0, 1) else min(max(share, 0.001), 0.999):.1%}".replace(".0%", "%")


def _count(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if round(number) == 1 else 's'}"


def _duration(hours: float) -> str:
    if hours < 1:
        return _count(60 * hours, "minute")
    return _count(hours, "hour") if hours < 72 else _count(hours / 24, "day")


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    percent=_percent,
    count=_count,
    duration=_duration,
    day=lambda moment: f"{moment.day} {moment:%b %Y}",
    time=lambda moment: f"{moment.day} {moment:%b %Y, %H:%M}",
)

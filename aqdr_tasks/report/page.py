"""Fill in the page's template, piece by piece, so that what is quick is seen first."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.version import CODE_VERSION, SIMULATED_MARK
from aqdr_tasks.files.write.tables import check_folder, replacing
from aqdr_tasks.report.accuracy import Accuracy
from aqdr_tasks.report.plots import Shown, pack_plots
from aqdr_tasks.statistics.wording import describe_statistic

MOST_CELLS = 6_000_000  # five years of a city's hourly network make a page of some 15 MB
_SCRIPTS = (
    "drawing",
    "times",
    "words",
    "state",
    "series",
    "saving",
    "gaps",
    "capture",
    "yearly",
    "main",
)


@dataclass(frozen=True)
class Overview:
    counts: dict[str, int]  # of cells, by status
    plots: dict[str, Any]  # for the scripts
    aqhi: list[dict[str, Any]]  # the last hour's rows that have an index
    validated: int | None  # measurements, where the source says


@dataclass(frozen=True)
class Page:
    """The slow parts are functions, which are called when the page gets to them."""

    name: str
    first_day: date
    last_day: date
    zone: str
    is_simulated: bool
    overview: Callable[[], Overview]
    yearly: Callable[[], pd.DataFrame] | None = None  # what `summary` gives
    accuracy: Callable[[], Accuracy | None] | None = None
    status: Mapping[str, Any] | None = None  # of a store: the fields of `aqdr status --json`


def overview_of(
    shown: Shown, aqhi: list[dict[str, Any]] | None = None, validated: int | None = None
) -> Overview:
    check_size(len(shown.in_operation) * len(shown.columns))
    return Overview(shown.counts, pack_plots(shown), aqhi or [], validated)


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"A page holds {MOST_CELLS:,} times × series, not {cells:,}. Make several reports."
        )


def render(page: Page) -> Iterator[str]:
    """Each piece can be sent before the next is made."""

    def piece(name: str, **values: Any) -> str:
        return _TEMPLATES.get_template(f"{name}.html").render(
            page=page, status=page.status, **values
        )

    yield piece("opening")
    overview = page.overview()
    yield piece("overview", overview=overview)
    if page.yearly:
        yield piece("yearly", statistics=_by_statistic(page.yearly()))
    if page.accuracy:
        yield piece("accuracy", accuracy=page.accuracy())
    yield piece("closing")


def render_message(title: str, message: str, link: tuple[str, str] | None = None) -> str:
    return _TEMPLATES.get_template("message.html").render(title=title, message=message, link=link)


def check_page_path(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError(f"{path} cannot hold the report. Name a file that ends in .html.")
    check_folder(path)


def write_page(page: Page, path: Path) -> None:
    with replacing(path) as file:
        file.writelines(piece.encode() for piece in render(page))


def _by_statistic(summary: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """The newest year first, and in it those that have a limit."""
    summary = summary.iloc[np.lexsort((summary["limit"].isna(), -summary["year"].astype(int)))]
    tables: dict[str, list[dict[str, Any]]] = {}
    for row in summary.astype(object).where(summary.notna(), None).to_dict("records"):
        title = f"{row['year']} {row['pollutant'] or 'Value'}: {describe_statistic(row)}"
        tables.setdefault(title, []).append(row)
    return tables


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
_TEMPLATES.globals.update(
    version=CODE_VERSION,
    simulated_mark=SIMULATED_MARK.decode(),
    hour=timedelta(hours=1),
    asset=_asset,
    scripts=lambda: "\n".join(_asset(f"{name}.js") for name in _SCRIPTS),
)
_TEMPLATES.filters.update(
    percent=_percent,
    count=_count,
    duration=_duration,
    figure=lambda number: np.format_float_positional(number, 3, fractional=False, trim="-"),
    day=lambda moment: f"{moment.day} {moment:%b %Y}",
    time=lambda moment: f"{moment.day} {moment:%b %Y, %H:%M} HKT",
)

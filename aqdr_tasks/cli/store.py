"""The commands that add to a data directory."""

from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from aqdr_tasks.cli.options import At, DataDir, MethodName, UseWeather, clock, read_day, read_time
from aqdr_tasks.cli.tables import FlagColumn, Valid

if TYPE_CHECKING:
    from aqdr_tasks.config.settings import Settings
    from aqdr_tasks.pipeline.publish.publisher import Published

_PARTITIONS_LISTED = 8


def run(
    at: At = None, data_dir: DataDir = None, method: MethodName = None, weather: UseWeather = None
) -> None:
    """One hourly cycle: capture, parse, recover, publish."""
    from aqdr_tasks.pipeline.run import run

    now = clock(at)
    _perform("run", now, lambda settings: run(settings, now), data_dir, method, weather)


def import_(
    files: Annotated[list[Path], Argument(metavar="FILE...", show_default=False)],
    validated: Annotated[
        bool, Option("--validated", help="Tidy tables hold EPD's validated data, as EPIC's do.")
    ] = False,
    hour_start: Annotated[
        bool, Option("--hour-start", help="Tidy tables stamp each hour's start, not its end.")
    ] = False,
    issued: Annotated[
        datetime | None,
        Option(
            parser=read_time,
            metavar="TIME",
            help="Of two tables that differ, the later wins.  [default: when the file was saved]",
        ),
    ] = None,
    flag_column: FlagColumn = None,
    valid: Valid = None,
    data_dir: DataDir = None,
    method: MethodName = None,
    weather: UseWeather = None,
) -> None:
    """Take in EPIC exports, feed documents, zips or tidy tables."""
    from aqdr_tasks.pipeline.ingest.imports import import_files

    now = clock()

    def work(settings: "Settings") -> "Published":
        return import_files(
            settings,
            files,
            now,
            validated=validated,
            hour_start=hour_start,
            issued=issued,
            flag_column=flag_column,
            valid=valid or (),
        )

    _perform("import", now, work, data_dir, method, weather)


def backfill(
    start: Annotated[date, Option(parser=read_day, metavar="DATE", help="First Hong Kong day.")],
    end: Annotated[date, Option(parser=read_day, metavar="DATE", help="Last day, included.")],
    offline: Annotated[bool, Option("--offline", help="Use only what is stored.")] = False,
    at: At = None,
    data_dir: DataDir = None,
    method: MethodName = None,
    weather: UseWeather = None,
) -> None:
    """Fetch days from the DATA.GOV.HK archive and publish them."""
    from aqdr_tasks.pipeline.ingest.backfill import backfill

    now = clock(at)

    def work(settings: "Settings") -> "Published":
        return backfill(settings, start, end, now, offline)

    _perform("backfill", now, work, data_dir, method, weather)


def rebuild(
    prune: Annotated[
        bool, Option("--prune", help="Also remove readings that no raw document accounts for.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Parse the raw store again and redo every month, after an upgrade or damage."""
    from aqdr_tasks.pipeline.ingest.rebuild import rebuild

    _perform("rebuild", clock(), lambda settings: rebuild(settings, prune), data_dir, None, None)


def _perform(
    command: str,
    now: datetime,
    work: Callable[["Settings"], "Published"],
    data_dir: str | None,
    method: str | None,
    weather: bool | None,
) -> None:
    from aqdr_tasks.config.settings import load_settings
    from aqdr_tasks.pipeline.run_log import recorded

    settings = load_settings(data_dir=data_dir, method=method, use_weather=weather)
    with recorded(settings, command, now):
        partitions = work(settings).partitions
    months = sorted({partition.rpartition("=")[2] for partition in partitions})
    if not partitions:
        print(f"Nothing changed in {settings.data_dir}.")
    elif len(partitions) <= _PARTITIONS_LISTED:
        print(f"Published {', '.join(partitions)} in {settings.data_dir}.")
    else:
        span = f"{months[0]} to {months[-1]}"
        print(f"Published {len(partitions)} partitions, {span}, in {settings.data_dir}.")

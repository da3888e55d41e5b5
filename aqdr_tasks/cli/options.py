"""Options that several commands share. None leaves a setting to its `AQDR_*` variable."""

from datetime import UTC, date, datetime
from typing import Annotated

from typer import BadParameter, Option

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.impute.methods import METHOD_NAMES, check_method


def read_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadParameter(f"{text!r} is not a date like 2026-09-17.") from None


def read_time(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise BadParameter(f"{text!r} is not a time like 2026-09-17T12:35+08:00.") from None
    if not 1983 <= moment.year < 2150:
        raise BadParameter(f"the year {moment.year} must be a slip.")
    return moment


def read_method(text: str) -> str:
    try:
        return check_method(text)
    except InputError as error:
        raise BadParameter(str(error)) from None


def clock(at: datetime | None = None) -> datetime:
    """Where commands read the time."""
    return at or datetime.now(UTC)


METHODS = f"[{'|'.join(METHOD_NAMES)}]"
DataDir = Annotated[
    str | None,
    Option("--data-dir", metavar="DIR", help="A folder or s3://bucket/prefix.  [default: ./data]"),
]
MethodName = Annotated[
    str | None,
    Option(
        "--method",
        parser=read_method,
        metavar=METHODS,
        help="How gaps are filled.  [default: auto]",
    ),
]
UseWeather = Annotated[
    bool | None,
    Option("--weather/--no-weather", help="Whether weather informs estimates.  [default: weather]"),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
At = Annotated[
    datetime | None,
    Option(
        "--at",
        parser=read_time,
        metavar="TIME",
        help="Replaces the clock, as in 2026-09-17T12:35+08:00. With no zone, Hong Kong time.",
    ),
]
FirstDay = Annotated[
    date | None, Option("--start", parser=read_day, metavar="DATE", help="First day.")
]
LastDay = Annotated[
    date | None, Option("--end", parser=read_day, metavar="DATE", help="Last day, included.")
]
Draws = Annotated[
    int | None,
    Option(min=1, max=1000, metavar="N", help="Write N completed copies, for multiple imputation."),
]
Seed = Annotated[int, Option(min=0, help="Chooses the draws.")]


Standard = Annotated[
    str | None,
    Option(
        metavar="[hk|who|eu|eu2030|uk|FILE]",
        help="The limits.  [default: the network's; else hk for the store, who for a table]",
    ),
]
OwnLimits = Annotated[
    list[str] | None,
    Option(
        "--limit", metavar="NO2:1h:200", help="Your own, of 1h, 8h, 24h, year or peak; repeatable."
    ),
]

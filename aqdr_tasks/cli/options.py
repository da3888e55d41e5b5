"""Options that several commands share. None leaves a setting to its `AQDR_*` variable."""

from typing import Annotated

from typer import Option

from aqdr_tasks.model.methods import Method

DataDir = Annotated[
    str | None,
    Option("--data-dir", metavar="DIR", help="A folder or s3://bucket/prefix.  [default: ./data]"),
]
MethodName = Annotated[
    Method | None,
    Option("--method", case_sensitive=False, help="How gaps are filled.  [default: auto]"),
]
UseWeather = Annotated[
    bool | None,
    Option("--weather/--no-weather", help="Whether weather informs estimates.  [default: weather]"),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]

"""`aqdr fill`, and the options for what a table may not say for itself."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aqdr_tasks.cli.options import MethodName, UseWeather

Stations = Annotated[
    Path | None, Option(metavar="CSV", help="Positions: a table of station, lat and lon.")
]
TimeColumn = Annotated[str | None, Option(metavar="NAME", help="The column of times.")]
StationColumn = Annotated[str | None, Option(metavar="NAME", help="The column of stations.")]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="NAME", help="A column of values; repeatable.  [default: all]"),
]
DayFirst = Annotated[
    bool | None, Option("--day-first/--month-first", help="How to read a date like 01/02/2024.")
]
Timezone = Annotated[
    str | None,
    Option(metavar="ZONE", help="Zone of local times that follow daylight saving: Europe/London."),
]
Decimal = Annotated[
    str | None, Option(metavar="MARK", help="The decimal mark, . or , in a number like 1,234.")
]
Missing = Annotated[
    list[str] | None,
    Option(metavar="TEXT", help="Another word or number that means no data; repeatable."),
]
FlagColumn = Annotated[
    str | None, Option(metavar="NAME", help="The column whose flags mark invalid readings.")
]
Valid = Annotated[
    list[str] | None,
    Option(metavar="FLAG", help="A flag of valid readings; repeatable. Others are invalid."),
]


def fill(
    table: Annotated[Path, Argument(metavar="IN", help="CSV, Excel or Parquet; tidy or wide.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT", help="A .csv, .xlsx or .parquet file.")
    ],
    method: MethodName = None,
    stations: Stations = None,
    no_limits: Annotated[
        bool, Option("--no-limits", help="Also fill long outages, and the whole network's.")
    ] = False,
    use_weather: UseWeather = None,
    time_column: TimeColumn = None,
    station_column: StationColumn = None,
    columns: Columns = None,
    day_first: DayFirst = None,
    timezone: Timezone = None,
    decimal: Decimal = None,
    missing: Missing = None,
    flag_column: FlagColumn = None,
    valid: Valid = None,
) -> None:
    """Fill the gaps of any hourly table, and mark the estimates."""
    from aqdr_tasks.model.settings import load_settings
    from aqdr_tasks.pipeline.fill import fill_file
    from aqdr_tasks.tables.records import Hints

    settings = load_settings(method=method, use_weather=use_weather)
    hints = Hints(
        time_column,
        station_column,
        columns or (),
        day_first,
        timezone,
        decimal,
        missing or (),
        flag_column,
        valid or (),
    )
    fill_file(settings, table, output, hints, stations, limits=not no_limits)

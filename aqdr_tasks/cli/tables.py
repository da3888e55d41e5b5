"""The options that describe a person's table, for every command that reads one."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Tables = Annotated[
    list[Path],
    Argument(
        metavar="IN...", help="CSV, Excel or Parquet; tidy or wide. Several make one network."
    ),
]
TablesOrStore = Annotated[
    list[Path] | None, Argument(metavar="[IN]...", help="Tables as for fill.  [default: the store]")
]
Stations = Annotated[
    Path | None, Option(metavar="CSV", help="Positions: a table of station, lat and lon.")
]
Network = Annotated[
    Path | None, Option(metavar="TOML", help="A description, as `aqdr inspect -o` writes it.")
]
TimeColumn = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The column of times; repeat it for a date and an hour."),
]
StationColumn = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The column of stations; repeat it for a key of several."),
]
VariableColumn = Annotated[str | None, Option(metavar="NAME", help="The column of variables.")]
ValueColumn = Annotated[str | None, Option(metavar="NAME", help="A tidy table's column of values.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Of a text file, such as cp949.")]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="NAME", help="A column of values; repeatable.  [default: all]"),
]
Variable = Annotated[
    list[str] | None,
    Option(metavar="[LABEL=]NAME", help="What was measured, as NO2 or Biossido=NO2; repeatable."),
]
Unit = Annotated[
    list[str] | None,
    Option(metavar="[VARIABLE=]UNIT", help="Such as ppb or CO=mg/m3; repeatable."),
]
Files = Annotated[
    str | None,
    Option(metavar="[stations|parts]", help="Whether each file is a station, or part of a record."),
]
DateFormat = Annotated[str | None, Option(metavar="FORMAT", help="Such as %d/%m/%y.")]
Period = Annotated[
    str | None, Option(metavar="[start|end]", help="Which end of its period a time is.")
]
Average = Annotated[
    str | None, Option(metavar="STEP", help="Average finer or irregular readings, as to 1h.")
]
DayFirst = Annotated[
    bool | None, Option("--day-first/--month-first", help="How to read a date like 01/02/2024.")
]
Timezone = Annotated[
    str | None,
    Option(metavar="ZONE", help="Sets the day, and the zone of local times: Europe/London."),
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

# By their names in `Hints`
_OPTIONS = {
    "network": Network,
    "time_column": TimeColumn,
    "station_column": StationColumn,
    "variable_column": VariableColumn,
    "value_column": ValueColumn,
    "columns": Columns,
    "variable": Variable,
    "unit": Unit,
    "files": Files,
    "day_first": DayFirst,
    "date_format": DateFormat,
    "timezone": Timezone,
    "period": Period,
    "average": Average,
    "decimal": Decimal,
    "missing": Missing,
    "flag_column": FlagColumn,
    "valid": Valid,
    "encoding": Encoding,
}
TableOptions = dict[str, Any]


def reads_table(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options. Those that were set arrive in its `table_options`."""

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in _OPTIONS}
        command(table_options={n: v for n, v in given.items() if v is not None}, **arguments)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "table_options"]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    with_options.__annotations__ = {one.name: one.annotation for one in own + added}
    return with_options

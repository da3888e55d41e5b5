"""The options that describe a person's table, for every command that reads one."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

TablesOrStore = Annotated[
    list[Path] | None, Argument(metavar="[IN]...", help="Tables as for fill.  [default: the store]")
]
Stations = Annotated[
    Path | None, Option(metavar="CSV", help="Positions: a table of station, lat and lon.")
]
TimeColumn = Annotated[str | None, Option(metavar="NAME", help="The column of times.")]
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

# By their names in `Hints`
_OPTIONS = {
    "time_column": TimeColumn,
    "station_column": StationColumn,
    "variable_column": VariableColumn,
    "value_column": ValueColumn,
    "columns": Columns,
    "day_first": DayFirst,
    "timezone": Timezone,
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

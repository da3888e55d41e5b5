"""`aqdr evaluate`."""

from datetime import date
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from aqdr_tasks.cli import fill
from aqdr_tasks.cli.options import AsJson, DataDir, UseWeather, read_day
from aqdr_tasks.model.errors import InputError
from aqdr_tasks.model.methods import Method


def evaluate(
    table: Annotated[
        Path | None,
        Argument(metavar="[IN]", help="A table as for fill.  [default: the newest stored year]"),
    ] = None,
    methods: Annotated[
        list[Method] | None,
        Option("--method", case_sensitive=False, help="Repeatable.  [default: all]"),
    ] = None,
    seed: Annotated[int, Option(min=0, help="Chooses which values are hidden.")] = 0,
    as_json: AsJson = False,
    use_weather: UseWeather = None,
    data_dir: DataDir = None,
    start: Annotated[
        date | None, Option(parser=read_day, metavar="DATE", help="First stored day to use.")
    ] = None,
    end: Annotated[
        date | None, Option(parser=read_day, metavar="DATE", help="Last stored day to use.")
    ] = None,
    stations: fill.Stations = None,
    time_column: fill.TimeColumn = None,
    station_column: fill.StationColumn = None,
    columns: fill.Columns = None,
    day_first: fill.DayFirst = None,
    timezone: fill.Timezone = None,
    decimal: fill.Decimal = None,
    missing: fill.Missing = None,
    flag_column: fill.FlagColumn = None,
    valid: fill.Valid = None,
) -> None:
    """Hide known values, fill them, and score each method."""
    from aqdr_tasks.model.settings import load_settings
    from aqdr_tasks.pipeline import evaluate as scoring
    from aqdr_tasks.pipeline.panels import stored_panel
    from aqdr_tasks.tables.records import Hints

    settings = load_settings(data_dir=data_dir, use_weather=use_weather)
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
    if table is None:
        if stations or hints != Hints():
            raise InputError("Options that describe a table need one: aqdr evaluate FILE.")
        panel = stored_panel(settings, start, end)
    elif start or end:
        raise InputError(
            "--start and --end choose among the stored data. Drop them to score a file."
        )
    else:
        panel = scoring.file_panel(table, hints, stations, settings.use_weather)
    scores = scoring.evaluate(panel, methods or list(Method), seed)
    echo(scoring.as_json(scores) if as_json else scoring.as_text(scores))

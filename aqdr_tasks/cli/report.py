"""`aqdr report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from aqdr_tasks.cli.options import (
    At,
    DataDir,
    FirstDay,
    LastDay,
    MethodName,
    OwnLimits,
    Standard,
    UseWeather,
    clock,
)
from aqdr_tasks.cli.tables import Stations, TableOptions, TablesOrStore, reads_table
from aqdr_tasks.core.errors import InputError


@reads_table
def report(
    table_options: TableOptions,
    tables: TablesOrStore = None,
    output: Annotated[
        Path, Option("-o", "--output", metavar="FILE.html", help="The page to write.")
    ] = Path("report.html"),
    start: FirstDay = None,
    end: LastDay = None,
    at: At = None,
    data_dir: DataDir = None,
    standard: Standard = None,
    limits: OwnLimits = None,
    method: MethodName = None,
    use_weather: UseWeather = None,
    stations: Stations = None,
) -> None:
    """One self-contained page, for a table or for the store's newest year."""
    from aqdr_tasks.api.analysis import choose_limits
    from aqdr_tasks.api.pages import table_page
    from aqdr_tasks.config.settings import load_settings
    from aqdr_tasks.core.days import DayRange
    from aqdr_tasks.files.write.tables import refuse_overwriting
    from aqdr_tasks.pipeline.report import store_page
    from aqdr_tasks.report.page import check_page_path, write_page

    check_page_path(output)
    refuse_overwriting(output, *(tables or ()), stations)
    chosen = choose_limits(
        standard, limits or (), "who" if tables else "hk", table_options.get("network")
    )
    if tables:
        if at or data_dir:
            raise InputError("--at and --data-dir are for the store, not a table.")
        days = DayRange.of(start, end)
        page = table_page(tables, chosen, days, method, stations, use_weather, **table_options)
    elif table_options or stations or method or use_weather is not None:
        raise InputError("Options that describe or fill a table need one: aqdr report FILE.")
    else:
        page = store_page(load_settings(data_dir=data_dir), clock(at), start, end, chosen)
    write_page(page, output)
    print(f"Wrote {output}.")

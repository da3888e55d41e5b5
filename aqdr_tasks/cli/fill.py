"""`aqdr fill`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aqdr_tasks.cli.options import MethodName, UseWeather
from aqdr_tasks.cli.tables import Stations, TableOptions, reads_table

log = logging.getLogger(__name__)


@reads_table
def fill(
    table_options: TableOptions,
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
) -> None:
    """Fill the gaps of any table, and mark the estimates."""
    from aqdr_tasks.api import fill_network, fill_options
    from aqdr_tasks.files.network import read_network
    from aqdr_tasks.files.records import Hints
    from aqdr_tasks.files.writing import check_destination, refuse_overwriting

    options = fill_options(method, use_weather, limits=not no_limits)
    check_destination(output)
    refuse_overwriting(output, table, stations)
    network = read_network(table, Hints(**table_options), stations)
    network.check_output(output)
    network.write(fill_network(network, options), output)
    log.info("Wrote %s.", output)

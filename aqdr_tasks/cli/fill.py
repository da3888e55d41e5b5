"""`aqdr fill`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from aqdr_tasks.cli.options import Draws, FirstDay, LastDay, MethodName, Seed, UseWeather
from aqdr_tasks.cli.tables import Stations, TableOptions, Tables, reads_table
from aqdr_tasks.core.errors import InputError

log = logging.getLogger(__name__)


@reads_table
def fill(
    table_options: TableOptions,
    tables: Tables,
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT", help="A .csv, .xlsx or .parquet file.")
    ],
    method: MethodName = None,
    stations: Stations = None,
    start: FirstDay = None,
    end: LastDay = None,
    no_limits: Annotated[
        bool, Option("--no-limits", help="Also fill long outages, and the whole network's.")
    ] = False,
    max_gap: Annotated[
        float | None, Option(min=0, metavar="HOURS", help="Leave longer gaps empty.")
    ] = None,
    use_weather: UseWeather = None,
    draws: Draws = None,
    seed: Seed = 0,
    save_model: Annotated[
        Path | None, Option(metavar="FILE", help="Keep what is learned, for --model.")
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Fill with a saved model, and learn nothing.")
    ] = None,
) -> None:
    """Fill the gaps of any table, and mark the estimates."""
    from aqdr_tasks.api.filling import fill_network, fill_options
    from aqdr_tasks.core.days import DayRange
    from aqdr_tasks.files.hints import Hints
    from aqdr_tasks.files.network import read_network
    from aqdr_tasks.files.write.tables import check_folder, check_output, refuse_overwriting
    from aqdr_tasks.imputer import Imputer

    options = fill_options(method, use_weather, not no_limits, max_gap)
    days = DayRange.of(start, end)
    check_output(output, *tables, stations, model, save_model)
    if model:
        if save_model or method or use_weather is not None:
            raise InputError(
                "--model brings its own method. Drop --save-model, --method and --weather."
            )
        imputer = Imputer.load(model).set_params(stations=stations, table_options=table_options)
        if no_limits:
            imputer.set_params(max_days_unmeasured=None, max_network_silence_hours=None)
        if max_gap is not None:
            imputer.set_params(max_gap=max_gap)
        network = imputer.read(tables)
    else:
        network = read_network(tables, Hints(**table_options), stations)
    network.check_output(output, draws, days)
    if save_model:
        check_folder(save_model)
        refuse_overwriting(save_model, *tables, stations)
        imputer = Imputer.with_options(options).fit_network(network)
        imputer.save(save_model)
        log.info("Wrote %s.", save_model)
    filled = (
        imputer.fill_network(network) if model or save_model else fill_network(network, options)
    )
    network.write(filled, output, draws, seed, days)
    log.info("Wrote %s.", output)

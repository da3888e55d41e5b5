"""`aqdr summary` and `aqdr exposure`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from aqdr_tasks.cli.options import (
    DataDir,
    Draws,
    FirstDay,
    LastDay,
    MethodName,
    OwnLimits,
    Seed,
    Standard,
    UseWeather,
)
from aqdr_tasks.cli.tables import Stations, TableOptions, TablesOrStore, reads_table

log = logging.getLogger(__name__)

_OUTPUT = Option("--output", "-o", metavar="FILE", help="A .csv, .xlsx or .parquet file.")


@reads_table
def summary(
    table_options: TableOptions,
    tables: TablesOrStore = None,
    output: Annotated[Path | None, _OUTPUT] = None,
    standard: Standard = None,
    limits: OwnLimits = None,
    seed: Seed = 0,
    data_dir: DataDir = None,
    start: FirstDay = None,
    end: LastDay = None,
    method: MethodName = None,
    use_weather: UseWeather = None,
    stations: Stations = None,
) -> None:
    """Yearly capture, means and exceedances, with intervals."""
    from aqdr_tasks.api import analysis
    from aqdr_tasks.cli.verdicts import print_summary
    from aqdr_tasks.files.write.tables import check_output, write_table

    if output:
        check_output(output, *(tables or ()), stations)
    source = {
        "data_dir": data_dir,
        "start": start,
        "end": end,
        "method": method,
        "use_weather": use_weather,
        "stations": stations,
    }
    found = analysis.summary(
        tables or None, standard, limits=limits or (), seed=seed, **source, **table_options
    )
    if output:
        write_table(found, output)
        log.info("Wrote %s rows to %s.", f"{len(found):,}", output)
    else:
        print_summary(found)


@reads_table
def exposure(
    table_options: TableOptions,
    output: Annotated[Path, _OUTPUT],
    tables: TablesOrStore = None,
    places: Annotated[
        Path | None,
        Option(metavar="CSV", help="A table of place, lat and lon.  [default: the territory]"),
    ] = None,
    draws: Draws = None,
    seed: Seed = 0,
    data_dir: DataDir = None,
    start: FirstDay = None,
    end: LastDay = None,
    method: MethodName = None,
    use_weather: UseWeather = None,
    stations: Stations = None,
) -> None:
    """Daily series for the territory or at places, with intervals."""
    from aqdr_tasks.api import analysis
    from aqdr_tasks.files.write.tables import check_output, write_table

    check_output(output, *(tables or ()), stations, places)
    source = {
        "data_dir": data_dir,
        "start": start,
        "end": end,
        "method": method,
        "use_weather": use_weather,
        "stations": stations,
    }
    found = analysis.exposure(
        tables or None, places, draws=draws, seed=seed, **source, **table_options
    )
    write_table(found, output)
    log.info("Wrote %s rows to %s.", f"{len(found):,}", output)

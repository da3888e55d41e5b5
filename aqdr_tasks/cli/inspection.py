"""`aqdr inspect`."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from aqdr_tasks.cli.options import AsJson
from aqdr_tasks.cli.tables import Stations, TableOptions, Tables, reads_table
from aqdr_tasks.cli.terminal import printable

log = logging.getLogger(__name__)


@reads_table
def inspect(
    table_options: TableOptions,
    tables: Tables,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="TOML", help="Save the description, for --network."),
    ] = None,
    as_json: AsJson = False,
    stations: Stations = None,
) -> None:
    """Say how tables are read, and what was stated, inferred or assumed."""
    from aqdr_tasks.api import inspection
    from aqdr_tasks.files.write.tables import check_folder, refuse_overwriting

    if output:
        check_folder(output)
        refuse_overwriting(output, *tables, stations)
    found = inspection.inspect(tables, stations=stations, **table_options)
    print(json.dumps(found.to_dict(), indent=2) if as_json else printable(str(found)))
    if output:
        found.save(output)
        log.info("Wrote %s.", output)

"""`aqdr export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from aqdr_tasks.cli.options import DataDir, Draws, FirstDay, LastDay, Seed

_SEVERAL = "Repeat it, or use commas.  [default: all]"


def export(
    output: Annotated[
        Path, Option("-o", "--output", metavar="FILE", help="Ends in .csv, .parquet or .xlsx.")
    ],
    table: Annotated[
        str, Option("--table", metavar="NAME", help="hourly, weather, daily, aqhi or stations.")
    ] = "hourly",
    start: FirstDay = None,
    end: LastDay = None,
    stations: Annotated[
        list[str] | None, Option("--station", "--stations", metavar="NAME", help=_SEVERAL)
    ] = None,
    pollutants: Annotated[
        list[str] | None, Option("--pollutant", "--pollutants", metavar="NAME", help=_SEVERAL)
    ] = None,
    wide: Annotated[
        bool, Option("--wide/--long", help="Wide is a row per time and station, as openair takes.")
    ] = False,
    measured_only: Annotated[
        bool, Option("--measured-only", help="Leave out every estimate.")
    ] = False,
    draws: Draws = None,
    seed: Seed = 0,
    data_dir: DataDir = None,
) -> None:
    """Write a published table as CSV or Parquet, long or wide."""
    from aqdr_tasks.config.settings import load_settings
    from aqdr_tasks.pipeline.read import Shape, export
    from aqdr_tasks.products.selection import select

    selection = select(table, start, end, stations, pollutants)
    settings = load_settings(data_dir=data_dir)
    rows = export(settings, selection, output, Shape(wide, measured_only, draws, seed))
    print(f"Wrote {rows:,} rows to {output}.")

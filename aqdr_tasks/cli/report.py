"""`aqdr report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from aqdr_tasks.cli.options import At, DataDir, FirstDay, LastDay, clock


def report(
    output: Annotated[
        Path, Option("-o", "--output", metavar="FILE.html", help="The page to write.")
    ] = Path("report.html"),
    start: FirstDay = None,
    end: LastDay = None,
    at: At = None,
    data_dir: DataDir = None,
) -> None:
    """One self-contained page; the newest year by default."""
    from aqdr_tasks.config.settings import load_settings
    from aqdr_tasks.pipeline.report import write_report

    write_report(load_settings(data_dir=data_dir), clock(at), output, start, end)
    print(f"Wrote {output}.")

"""`aqdr demo`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from aqdr_tasks.cli.options import At, MethodName, clock

if TYPE_CHECKING:
    from aqdr_tasks.pipeline.demo import Showing


def demo(
    # Not AQDR_DATA_DIR: a store that is still empty may be waiting for real data.
    data_dir: Annotated[
        str, Option(metavar="DIR", help="A folder or s3://bucket/prefix, for simulated data only.")
    ] = "demo-data",
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.html", help="Where the report goes.")
    ] = Path("demo-report.html"),
    at: At = None,
    method: MethodName = None,
) -> None:
    """Run the pipeline on simulated feeds, with no internet."""
    from urllib.request import getproxies

    from aqdr_tasks.config.settings import load_settings
    from aqdr_tasks.pipeline.demo import run_demo, show
    from aqdr_tasks.pipeline.report import write_report

    settings, now = load_settings(data_dir=data_dir or "demo-data", method=method), clock(at)
    os.environ["no_proxy"] = f"127.0.0.1,{getproxies().get('no', '')}"  # for the simulator
    run_demo(settings, now)
    print("\n".join(_describe(show(settings))))
    write_report(settings, now, output)
    print(f"\nTables  {settings.data_dir.rstrip('/')}/published/{{hourly,weather,daily,aqhi}}")
    print(f"Report  {output}")


def _describe(showing: "Showing") -> Iterator[str]:
    total = sum(showing.statuses.values())
    yield "\nSIMULATED DATA: none of these numbers was measured in Hong Kong."
    yield f"\n{total:,} hourly rows, {showing.first_hour:%Y-%m-%d} to {showing.last_hour:%Y-%m-%d}"
    for status, count in showing.statuses.items():
        yield f"  {status:<9}{count:>9,}{count / total:>8.1%}"

    yield "\nOne gap, filled: {pollutant} at {station}, in µg/m³".format(**showing.example[0])
    yield f"  {'hour_start (HKT)':<16}{'value':>9}  {'status':<10}{'90% interval':<18}method"
    for row in showing.example:
        line = f"  {row['hour_start']:%Y-%m-%d %H:%M}{row['value']:>9.1f}  {row['status']:<10}"
        if row["status"] == "imputed":
            interval = f"{row['lower']:.1f} to {row['upper']:.1f}"
            line += f"{interval:<18}{row['method']}"
        yield line.rstrip()

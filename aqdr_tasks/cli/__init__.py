"""The `aqdr` command. Each command imports the pipeline when called, so `--help` stays quick."""

import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from aqdr_tasks.cli import analysis, demo, evaluate, export, fill, inspection, report, status, store
from aqdr_tasks.cli.terminal import PrintableFormatter, printable
from aqdr_tasks.core.errors import AqdrError, InputError
from aqdr_tasks.core.version import CODE_VERSION

app = typer.Typer(
    help="Air-quality data with the gaps filled, and marked.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command()(store.run)
app.command("import")(store.import_)
app.command()(store.backfill)
app.command()(store.rebuild)
app.command()(inspection.inspect)
app.command()(fill.fill)
app.command()(evaluate.evaluate)
app.command()(analysis.summary)
app.command()(analysis.exposure)
app.command()(status.status)
app.command()(report.report)
app.command()(export.export)


def _show_version(is_asked_for: bool) -> None:
    if is_asked_for:
        print(f"aqdr {CODE_VERSION}")
        raise typer.Exit


@app.callback()
def _start(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(PrintableFormatter())
    logging.basicConfig(handlers=[handler], level=logging.ERROR)
    logging.getLogger("aqdr_tasks").setLevel(logging.INFO)


def main() -> None:
    try:
        app()
    except (AqdrError, OSError) as error:
        print(printable(f"aqdr: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except MemoryError:
        sys.exit("aqdr: Out of memory. Free some, or work on a smaller file or range.")


def launch() -> None:
    """`main`, as a process of its own."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # code page 950 has no µ
    # Together these take a fifth off a short command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the solvers use one; start no others
    gc.set_threshold(100_000)  # imports make many objects and little garbage
    try:
        main()
    finally:
        gc.freeze()  # nor need they be searched at exit

"""Text and tables for the terminal."""

import logging
import re
from collections.abc import Iterable, Sequence

from aqdr_tasks.core.text import aligned


def printable(text: str) -> str:
    """With control codes spelled out, so that a file's heading cannot drive the terminal."""
    return re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f]", lambda code: ascii(code[0])[1:-1], text)


class PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def print_table(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], labels: int
) -> None:
    """The first `labels` columns go to the left, and the figures to the right."""
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="left" if index < labels else "right")
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, emoji=False, highlight=False, width=1000)  # never wrapped
    console.print(printable(title), table, "", sep="\n")


def printable_lines(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    return aligned([[printable(cell).replace("\n", " ") for cell in row] for row in rows], sides)


def spell(form: str, number: float | None) -> str:
    return "-" if number is None or number != number else form.format(number)

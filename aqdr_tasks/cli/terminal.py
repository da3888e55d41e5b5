"""Tables for the terminal."""

from collections.abc import Iterable, Sequence


def print_table(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], labels: int
) -> None:
    """The first `labels` columns go to the left, and the figures to the right."""
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None)
    for index, heading in enumerate(headings):
        table.add_column(
            heading, justify="left" if index < labels or heading == "note" else "right"
        )
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, emoji=False, highlight=False, width=1000)  # never wrapped
    console.print(title, table, "", sep="\n")


def spell(form: str, number: float | None) -> str:
    return "-" if number is None or number != number else form.format(number)

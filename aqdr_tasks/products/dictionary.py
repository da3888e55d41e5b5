"""The data dictionary. `python -m aqdr_tasks.products.dictionary docs/data.md` refreshes it."""

import re
import sys
from pathlib import Path

import pyarrow as pa

from aqdr_tasks.products.schemas import SCHEMAS

_SLOT = re.compile(r"(<!-- columns of (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_dictionary(markdown: str) -> str:
    """The text, with each table's columns between its two marks."""
    return _SLOT.sub(lambda slot: slot[1] + _columns(SCHEMAS[slot[2]]) + slot[3], markdown)


def _columns(schema: pa.Schema) -> str:
    lines = ["| Column | Type | Can be null | Meaning |", "|---|---|---|---|"]
    for field in schema:
        meaning = field.metadata[b"description"].decode()
        nullable = "yes" if field.nullable else ""
        lines.append(f"| `{field.name}` | `{field.type}` | {nullable} | {meaning} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    page = Path(sys.argv[1])
    page.write_text(with_dictionary(page.read_text("utf-8")), "utf-8")

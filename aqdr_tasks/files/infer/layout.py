"""Where a grid's tables are.

The data is the runs of rows whose times can be read. The rows above each run describe its
columns, and those below the last are a footer.
"""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import BRACKETED, bare
from aqdr_tasks.core.panel import Indices, Mask
from aqdr_tasks.core.vocabulary import read_unit
from aqdr_tasks.files.cells.column import Column, first_row
from aqdr_tasks.files.cells.spellings import STAMP, YEAR, is_stamp
from aqdr_tasks.files.cells.table import Grid, Rows, Table, name_columns
from aqdr_tasks.files.infer import words
from aqdr_tasks.files.infer.headers import read_header

EDGE_ROWS = 60  # a title or a footer may hold a date in so many of the first or last rows
_NUMBER = re.compile(r"[-+]?[\d.,]*\d[\d.,]*")
_OPENS_WITH_DIGIT = re.compile(r"\W*\d.*")
_SPACED = re.compile(r"^[^#].*\d{4}.*( +[-\d.]+){3}$")
_WORD = re.compile(r"[^\W\d_]{2}|[\u3040-\ud7af]")
_TIME_WORDS = words.TIME | words.YEAR | words.HOUR


def find_tables(grid: Grid) -> list[Table]:
    """Of readings. There are several if the header comes again under another title."""
    grid = _without_line_numbers(grid)
    _check_separator(grid)
    anchor, is_data = _find_times(grid)
    others = _texts(grid, np.flatnonzero(~is_data))
    _demote_dated_notes(grid, is_data, others)
    undated = np.flatnonzero(~is_data)
    # The rows without a time, by the number of those with one that come before them
    gaps: dict[int, dict[int, list[str]]] = {0: {}}
    for row, rank in zip(others, np.searchsorted(undated, list(others)).tolist(), strict=True):
        gaps.setdefault(row - rank, {})[row] = others[row]

    first_top = list(gaps.pop(0).values())
    tops, skipped = {0: first_top}, []
    notes: Rows = []  # of the footer, which may say what a title would
    heading = first_top[_header(grid, first_top, anchor)]
    for before, rows in sorted(gaps.items()):
        is_last = before == len(is_data) - len(undated)
        has_header = any(_repeats(cells, heading, anchor) for cells in rows.values())
        rest: list[int] = []  # the rows that are no data
        for row, cells in sorted(rows.items()):
            is_over = (is_last or has_header) and (rest or _WORD.search(cells[anchor]))
            is_data[row] = not is_over and _is_row_of_data(cells, anchor)
            rest += [] if is_data[row] else [row]
        if has_header and not is_last and any(rows[row] not in first_top for row in rest):
            tops[rest[0]] = [rows[row] for row in rest]
        else:
            skipped += [int(grid.lines[row]) for row in rest if rows[row] not in first_top]
            notes += [rows[r] for r in rest if is_last and rows[r][0] and not any(rows[r][1:])]
    grid = replace(grid, part=replace(grid.part, title=notes, skipped=tuple(skipped)))
    return [
        _table(grid, _rows(is_data, start, stop), top, _header(grid, top, anchor))
        for (start, top), stop in zip(tops.items(), [*list(tops)[1:], None], strict=True)
    ]


def find_list(grid: Grid) -> Table:
    """A table without times, such as one of stations. Its header is its first full row."""
    rows = _texts(grid, np.arange(len(grid.lines)))
    header = max(rows, key=lambda row: _filled(rows[row]), default=0)
    below = {row: cells for row, cells in rows.items() if row > header}
    kept = [row for row, cells in below.items() if _filled(cells) > 1 and cells != rows[header]]
    return _table(grid, np.array(kept, int), [rows.get(header, [])], 0)


def _without_line_numbers(grid: Grid) -> Grid:
    """pandas numbers every line and column of a sheet that it read with no header."""
    corner = [column.at(np.arange(min(len(grid.lines), 3))) for column in grid.columns[:2]]
    if corner[0] != ["", "0", "1"] or corner[-1][0] != "0":
        return grid
    widths = None if grid.widths is None else grid.widths[1:] - 1
    columns = [column.take(slice(1, None)) for column in grid.columns[1:]]
    return Grid(grid.part, columns, grid.lines[1:], widths)


def _check_separator(grid: Grid) -> None:
    """Rows of numbers that are split by spaces must not pass for a long title."""
    column = grid.columns[0]
    if column.is_text and sum(map(bool, map(_SPACED.search, column.sample))) > 4:
        line = grid.lines[first_row(column.where(_SPACED.search))]
        raise InputError(
            f"{grid.part.name}, line {line}: the cells are split by spaces. Save the file with "
            "commas, semicolons or tabs."
        )


def _find_times(grid: Grid) -> tuple[int, Mask]:
    """The column with the most dates, and the rows that hold them. Failing that, with numbers."""

    def rows_like(column: Column, pattern: re.Pattern[str]) -> Mask:
        return column.shapes.where(pattern.fullmatch)[column.codes]

    columns = dict(enumerate(grid.columns))
    found = {n: rows_like(c, STAMP) for n, c in columns.items() if any(map(is_stamp, c.sample))}
    if not found or max(map(np.count_nonzero, found.values())) < len(grid.lines) / 50 - 1:
        named = {
            n: column
            for n, column in columns.items()
            if any(words.mentions(text, _TIME_WORDS) for text in column.texts[:40])
            or sum(map(bool, map(YEAR.fullmatch, column.sample))) >= max(len(column.sample) / 2, 1)
        }
        found = {n: rows_like(c, _OPENS_WITH_DIGIT) for n, c in (named or {0: columns[0]}).items()}
    anchor = max(found, key=lambda n: np.count_nonzero(found[n]))
    if not found[anchor].any():
        first = next(iter(_texts(grid, np.arange(len(grid.lines))[:50]).values()), [])
        raise InputError(
            f"{grid.part.name} has no rows of data: none holds a time. Its first is "
            f"{' '.join(first).strip()[:60]!r}. If that is garbled, give --encoding."
        )
    return anchor, found[anchor]


def _texts(grid: Grid, rows: Indices) -> dict[int, list[str]]:
    """The cells of those that are not empty."""
    empty = rows
    for column in grid.columns:
        empty = empty[np.array(column.at(empty), object) == ""] if len(empty) else empty
    rows = np.setdiff1d(rows, empty)
    cells = zip(*(column.at(rows) for column in grid.columns), strict=True)
    return dict(zip(rows.tolist(), map(list, cells), strict=True))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _demote_dated_notes(grid: Grid, is_data: Mask, others: dict[int, list[str]]) -> None:
    """`From, 2024-01-01` in a title, and `MaxDate, 2024-01-31` in a footer, are no data."""
    rows = np.arange(min(len(is_data), EDGE_ROWS))
    edges = np.union1d(rows, len(is_data) - 1 - rows)
    dated = _texts(grid, edges[is_data[edges]])
    header = max((r for r in others if r < max(dated)), key=lambda r: _filled(others[r]), default=0)
    above = [row for row in dated if row < header]
    is_title = len(above) < 5 and all(
        _filled(dated[row]) < _filled(others[header]) or not any(r < row for r in others)
        for row in above
    )
    totals = [row for row, cells in dated.items() if words.SUMMARY.fullmatch(cells[0])]
    is_footer = len(totals) < len(dated) / 5
    for row in [*(above if is_title else ()), *(totals if is_footer else ())]:
        is_data[row], others[row] = False, dated[row]


def _is_row_of_data(cells: list[str], anchor: int) -> bool:
    """Then its time is missing or mistyped, which is for a later stage to mend or to refuse."""
    if any(map(words.SUMMARY.fullmatch, cells[: anchor + 2])):
        return False
    return any(map(_NUMBER.fullmatch, cells)) or bool(re.fullmatch(r"\d[\d\W]+", cells[anchor]))


def _repeats(cells: list[str], header: list[str], anchor: int) -> bool:
    return cells == header or (bool(header[anchor]) and cells[anchor] == header[anchor])


def _header(grid: Grid, top: Rows, anchor: int) -> int:
    """Its place among the rows above the data: the fullest that is not of units."""
    if not top:
        raise InputError(
            f"{grid.part.name} has no header row. Name its columns on the first line, separated "
            "by commas, semicolons or tabs."
        )
    is_used = [
        len(column.array) > len({"", *(row[n] for row in top)}) or any(column.at([-1]))
        for n, column in enumerate(grid.columns)
    ]

    def score(place: int) -> tuple[float, ...]:
        cells = [cell for cell, used in zip(top[place], is_used, strict=True) if cell and used]
        names_time = words.mentions(top[place][anchor], _TIME_WORDS)
        units = [cell for cell in cells if read_unit(BRACKETED.sub("", cell))]
        is_under_names = place > 0 and _filled(top[place - 1]) >= max(len(cells) - 1, 2)
        is_units = len(units) > len(cells) / 3 and (is_under_names or not names_time)
        names = {cell for cell in cells if not _NUMBER.fullmatch(cell)}
        is_time = bare(top[place][anchor]) in _TIME_WORDS
        return not is_units, len(cells), names_time, len(names), is_time

    return max(range(len(top))[::-1], key=score)


def _rows(is_data: Mask, start: int, stop: int | None) -> Indices | slice:
    """Those of data in a range. As a rule they are one run, which need not be copied."""
    first, count = start + first_row(is_data[start:stop]), np.count_nonzero(is_data[start:stop])
    run = slice(first, first + count)
    return run if is_data[run].all() else start + np.flatnonzero(is_data[start:stop])


def _table(grid: Grid, rows: Indices | slice, top: Rows, header: int) -> Table:
    name = grid.part.name
    if not len(lines := grid.lines[rows]):
        raise InputError(f"{name} has no rows of data.")
    columns = [column.take(rows) for column in grid.columns]
    if grid.widths is not None:
        _check_widths(name, grid.widths[rows], columns, lines)
    if _filled(top[header]) == 1 and len(split := top[header][0].split()) > 1 and columns[1:]:
        raise InputError(
            f"{name}: the header is split by spaces, as in {split[0]!r}, and the rows differently. "
            "Give it the same separator as the rows."
        )
    headings, part = read_header(grid.part, top, header)
    kept = [n for n, column in enumerate(columns) if headings[n] or column.sample]
    named = [headings[n] or f"Unnamed: {n}" for n in kept]
    return Table(name_columns(name, named, [columns[n] for n in kept]), lines, (part,))


def _check_widths(name: str, widths: Indices, columns: list[Column], lines: Indices) -> None:
    """A row may have more or fewer cells than the others only where none holds anything."""
    usual = Counter(widths[:: len(widths) // 1000 + 1].tolist()).most_common(1)[0][0]
    is_odd = widths < max(n + 1 for n, column in enumerate(columns[:usual]) if column.sample)
    for column in columns[usual:]:
        is_odd |= column.where(bool)
    if is_odd.any():
        row = first_row(is_odd)
        raise InputError(
            f"{name}, line {lines[row]}: {widths[row]} cells where the other rows have {usual}. "
            "Mend or remove it."
        )

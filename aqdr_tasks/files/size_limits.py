"""How large a table may be. Each limit is above a decade of a city's network."""

from aqdr_tasks.core.errors import InputError

MAX_FILE_BYTES = 800_000_000
MAX_WORKBOOK_BYTES = 400_000_000  # unzipped; a full sheet of ten columns is about 350 MB
MAX_WORKBOOK_CELLS = 20_000_000  # from A1 to the last used row and column
MAX_PARQUET_BYTES = 2_000_000_000  # decompressed
MAX_TABLE_CELLS = 150_000_000  # rows × columns
MAX_FILES = 10_000
MAX_ROWS = 30_000_000
MAX_COLUMNS = 16_384  # as in Excel
MAX_SPAN_YEARS = 50
MAX_PLACES = 2_000
MAX_SERIES = 15_000  # China's 2,000 stations have 12,000
MAX_KEYS = 100_000  # with the indices and running means among them
MAX_PANEL_CELLS = 30_000_000  # times × series
# The work follows the grid, so a large one may have only so many cells for each of the table's.
SMALL_GRID_CELLS, MAX_SPARSITY = 1_000_000, 20


def check_size(name: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"{name} has {size:,} {unit}, over the limit of {limit:,}. Split it.")


def check_shape(name: str, rows: int, columns: int) -> None:
    check_size(name, rows, MAX_ROWS, "rows")
    check_size(name, columns, MAX_COLUMNS, "columns")
    check_size(name, rows * columns, MAX_TABLE_CELLS, "cells")


def check_density(name: str, grid_cells: int, table_cells: int) -> None:
    if grid_cells > max(SMALL_GRID_CELLS, MAX_SPARSITY * table_cells):
        raise InputError(
            f"{name} has {table_cells:,} cells of values, but its series and times make a grid of "
            f"{grid_cells:,}. That is too sparse to fill. Check its stations and times, or split "
            "it into series that were measured together."
        )

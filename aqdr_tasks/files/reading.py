"""CSV, Excel and Parquet bytes to a `Table`. The bytes say which, whatever the file is called."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from datetime import time, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from aqdr_tasks.core.errors import ZIP_DAMAGE, InputError
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.delimited import decode, find_separator, split_head
from aqdr_tasks.files.headers import locate_header, name_columns
from aqdr_tasks.files.headings import HEAD_ROWS
from aqdr_tasks.files.splitting import split_cells
from aqdr_tasks.files.table import Table
from aqdr_tasks.files.workbooks import is_workbook, read_sheet

_PARQUET = b"PAR1"
_ZIPPED_TABLE = re.compile(r"(.*/)?[^./][^/]*\.(csv|tsv|xlsx?|parquet)", re.IGNORECASE)


def is_packed(body: bytes) -> bool:
    """Whether a table's text would be hidden from a search of its bytes."""
    return body.startswith(_PARQUET) or is_workbook(body)


def read_files(path: Path, encoding: str | None = None) -> Iterator[Table]:
    """The table in a file, or each of those in a zip."""
    body = read_bytes(path)
    if path.suffix.lower() != ".zip":
        yield read_table(str(path), body, encoding)
        return
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            members = [one for one in archive.infolist() if _ZIPPED_TABLE.fullmatch(one.filename)]
            size = sum(member.file_size for member in members)
            size_limits.check_size(
                str(path), size, size_limits.MAX_FILE_BYTES, "bytes once unzipped"
            )
            size_limits.check_size(str(path), len(members), size_limits.MAX_FILES, "tables")
            bodies = {f"{path}/{one.filename}": archive.read(one) for one in members}
    except InputError:
        raise
    except ZIP_DAMAGE as error:
        raise InputError(f"{path} is a damaged zip file ({error}). Download it again.") from None
    if not bodies:
        raise InputError(f"{path} holds no CSV, Excel or Parquet file.")
    yield from (read_table(name, body, encoding) for name, body in bodies.items())


def read_bytes(path: Path) -> bytes:
    """A person's file of any kind, within the limit on size. `.gz` and the like are unpacked."""
    try:
        size_limits.check_size(str(path), path.stat().st_size, size_limits.MAX_FILE_BYTES, "bytes")
        with pa.input_stream(path) as stream:
            body = stream.read(size_limits.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    if len(body) > size_limits.MAX_FILE_BYTES:
        raise InputError(f"{path} unpacks to over {size_limits.MAX_FILE_BYTES:,} bytes. Split it.")
    return body


def read_table(name: str, body: bytes, encoding: str | None = None) -> Table:
    size_limits.check_size(name, len(body), size_limits.MAX_FILE_BYTES, "bytes")
    if body.startswith(_PARQUET):
        return _read_parquet(name, body)
    if is_workbook(body):
        return _read_workbook(name, body)
    return _read_text(name, body, encoding)


def _read_parquet(name: str, body: bytes) -> Table:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(body))
        about, schema = file.metadata, file.schema_arrow
        size_limits.check_shape(name, about.num_rows, about.num_columns)
        groups = [about.row_group(place) for place in range(about.num_row_groups)]
        size = sum(group.total_byte_size for group in groups)
        size_limits.check_size(name, size, size_limits.MAX_PARQUET_BYTES, "bytes once decompressed")
        chunks = (group.column(place) for group in groups for place in range(about.num_columns))
        values = sum(chunk.num_values for chunk in chunks)  # more than the cells, if any are lists
        size_limits.check_size(name, values, size_limits.MAX_TABLE_CELLS, "values")
        # A text is stored once however often it is repeated, so measure before spelling it out.
        texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
        stored = pq.ParquetFile(pa.BufferReader(body), read_dictionary=texts).read()
        size += sum(
            pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices), min_count=0).as_py()
            for column in stored.columns
            for chunk in column.chunks
            if pa.types.is_dictionary(chunk.type) and pa.types.is_string(chunk.type.value_type)
        )
        size_limits.check_size(name, size, size_limits.MAX_PARQUET_BYTES, "bytes once decompressed")
        nullable = {pa.int64(): pd.Int64Dtype(), pa.int32(): pd.Int32Dtype()}
        frame = stored.cast(schema).to_pandas(ignore_metadata=True, types_mapper=nullable.get)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}). Save it again.") from None
    index = "__index_level_0__"  # what pandas calls an index that had no name
    return Table(name, frame.rename(columns={index: "index"}), np.arange(1, len(frame) + 1))


def _read_workbook(name: str, body: bytes) -> Table:
    rows = read_sheet(name, body)
    head = [["" if cell is None else str(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    header, first = locate_header(name, head)
    frame = pd.DataFrame(rows[first:], columns=range(len(head[header])), dtype=object)
    for place, cells in frame.items():
        if pd.api.types.infer_dtype(cells) == "date":  # midnight comes as a date among datetimes
            frame[place] = cells.astype("M8[us]")
        elif not {time, timedelta}.isdisjoint(map(type, cells)):
            frame[place] = cells.map(_spell_time_of_day)
    lines = np.arange(len(frame)) + first + 1
    return name_columns(name, frame, lines, head[: header + 1], separator=None)


def _spell_time_of_day(cell: object) -> object:
    """A sheet holds 23:00 as a time, but 24:00 as a duration."""
    if isinstance(cell, timedelta):
        minutes = round(cell.total_seconds() / 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:00"
    return str(cell) if isinstance(cell, time) else cell


def _read_text(name: str, body: bytes, encoding: str | None) -> Table:
    if len(body) > size_limits.MAX_TABLE_CELLS:  # count before any copy is made
        size_limits.check_size(name, body.count(b"\n"), size_limits.MAX_ROWS, "rows")
        size_limits.check_size(
            name, max(map(body.count, b",;\t")), size_limits.MAX_TABLE_CELLS, "cells"
        )
    text = decode(name, body, encoding)
    separator = find_separator(text)
    head = split_head(text, separator)
    header, first = locate_header(name, head)
    # The header, or else every other row, may end in a separator.
    named = max((place + 1 for place, cell in enumerate(head[header]) if cell.strip()), default=1)
    widths = Counter(len(row) for row in head[first:] if len(row) >= named and any(row))
    width = max(widths, key=widths.__getitem__, default=len(head[header]))
    data = text.encode()
    del text
    frame, lines = split_cells(name, data, separator, width, skip_lines=first)
    return name_columns(name, frame, lines, head[: header + 1], separator)

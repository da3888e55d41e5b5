"""A file's grids or tables. The bytes say which format it is, whatever the file is called."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from aqdr_tasks.core.errors import ZIP_DAMAGE, InputError
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.cells.delimited import read_delimited
from aqdr_tasks.files.cells.frames import from_frame
from aqdr_tasks.files.cells.table import Grid, Table
from aqdr_tasks.files.cells.workbooks import is_workbook, read_sheets

Sheets = list[Grid] | list[Table]  # of one file. Parquet names its columns, and so is a table

_PARQUET = b"PAR1"
_ZIPPED_TABLE = re.compile(
    r"(.*/)?(?!read.?me|licen[cs]e)[^./][^/]*\.(csv|tsv|txt|dat|xlsx?|parquet)", re.IGNORECASE
)


def is_packed(body: bytes) -> bool:
    """Whether a table's text would be hidden from a search of its bytes."""
    return body.startswith(_PARQUET) or is_workbook(body)


def read_files(path: Path, encoding: str | None = None) -> Iterator[Sheets]:
    """Those of a file, or of each file in a zip."""
    if path.suffix.lower() == ".zip":
        yield from (read_body(name, body, encoding) for name, body in _unzip(path))
        return
    with _opened(path) as stream:
        if is_packed(stream.read(len(_PARQUET))):
            yield read_body(str(path), read_bytes(path))
        else:
            yield [read_delimited(str(path), lambda: pa.input_stream(path), encoding)]


def read_body(name: str, body: bytes, encoding: str | None = None) -> Sheets:
    if body.startswith(_PARQUET):
        return [_read_parquet(name, body)]
    if is_workbook(body):
        return read_sheets(name, body)
    return [read_delimited(name, lambda: pa.BufferReader(body), encoding)]


def read_bytes(path: Path) -> bytes:
    """A person's file of any kind, within the limit on size. `.gz` and the like are unpacked."""
    with _opened(path) as stream:
        body = stream.read(size_limits.MAX_FILE_BYTES + 1)
    size_limits.check_size(str(path), len(body), size_limits.MAX_FILE_BYTES, "bytes or more")
    return body


@contextmanager
def _opened(path: Path) -> Iterator[pa.NativeFile]:
    try:
        size_limits.check_size(str(path), path.stat().st_size, size_limits.MAX_FILE_BYTES, "bytes")
        with pa.input_stream(path) as stream:
            yield stream
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


def _unzip(path: Path) -> Iterator[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as archive:
            members = [one for one in archive.infolist() if _ZIPPED_TABLE.fullmatch(one.filename)]
            # Beside other tables, a text file is a note about them.
            members = [one for one in members if one.filename[-4:].lower() != ".txt"] or members
            if not members:
                raise InputError(f"{path} holds no CSV, Excel or Parquet file.")
            size, limit = sum(one.file_size for one in members), size_limits.MAX_FILE_BYTES
            size_limits.check_size(str(path), size, limit, "bytes once unzipped")
            size_limits.check_size(str(path), len(members), size_limits.MAX_FILES, "tables")
            yield from ((f"{path}/{one.filename}", archive.read(one)) for one in members)
    except InputError:
        raise
    except ZIP_DAMAGE as error:
        raise InputError(f"{path} is a damaged zip file ({error}). Download it again.") from None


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
    return from_frame(name, frame.rename(columns={index: "index"}), first_row=1)

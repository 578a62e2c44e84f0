"""Parquet files and DataFrames, whose columns have types already, as plain Arrow columns."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.base.arrays import Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import check_bytes, check_cells, check_shape
from kmeans_core.tables.table import ColumnNote, as_text

PARQUET_MARK = b"PAR1"


@dataclass(frozen=True, eq=False)
class Columns:
    cells: pa.Table  # each column holds numbers, timestamps without a zone, or text
    index: list[str] = field(default_factory=list)  # those that were pandas's index
    notes: dict[str, ColumnNote] = field(default_factory=dict)
    missing: dict[str, Mask] = field(default_factory=dict)  # cells that the file declares blank


def from_frame(frame: pd.DataFrame) -> Columns:
    """An index with a name, such as the customer of `rfm`, becomes the first column."""
    check_shape(*frame.shape)
    levels = (frame.index.get_level_values(i) for i in range(frame.index.nlevels))
    named = [i.to_series() for i in levels if i.name is not None and i.name not in frame.columns]
    columns = [*named, *(frame.iloc[:, j] for j in range(frame.shape[1]))]
    arrays = [_plain(pa.table([_to_arrow(column)], ["cells"])[0]) for column in columns]
    return Columns(pa.table(arrays, [str(c.name) for c in columns]), [str(c.name) for c in named])


def parquet_shape(data: bytes) -> tuple[int, int]:
    with _opened(data) as file:
        return file.metadata.num_rows, file.metadata.num_columns


def from_parquet(data: bytes) -> Columns:
    with _opened(data) as file:
        saved = _as_pandas_saved_it(_unpacked(data, file.metadata), data)
        arrays = [_plain(column) for column in saved.cells.columns]
        return Columns(pa.table(arrays, saved.cells.column_names), saved.index)


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        yield file
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError("This Parquet file is damaged. Export it again.") from error


def _unpacked(data: bytes, about: Any) -> pa.Table:
    """Repeated text is stored once, so a tiny file can hold gigabytes. Measure it first."""
    from pyarrow import parquet

    groups = map(about.row_group, range(about.num_row_groups))
    parts = [group.column(j) for group in groups for j in range(about.num_columns)]
    texts = [part for part in parts if part.physical_type == "BYTE_ARRAY"]
    check_cells(sum(part.num_values for part in parts))
    check_bytes(sum(part.total_uncompressed_size for part in texts), unpacked=True)
    coded = {part.path_in_schema for part in texts if part.has_dictionary_page}
    cells = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=[*coded]).read()
    cells.validate(full=True)  # Damaged text would otherwise fail far from here.
    chunks = (c for column in cells.columns for c in column.chunks)
    sizes = (
        pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices), min_count=0).as_py()
        for chunk in chunks
        if pa.types.is_dictionary(chunk.type)
    )
    check_bytes(sum(sizes), unpacked=True)
    return cells


def _as_pandas_saved_it(cells: pa.Table, data: bytes) -> Columns:
    """pandas keeps an evenly rising index, and the meaning of its own types, beside the data."""
    notes = cells.schema.pandas_metadata or {"columns": [], "index_columns": []}
    own_types = ("period[", "interval[")
    for name in (
        c["field_name"] for c in notes["columns"] if c["numpy_type"].startswith(own_types)
    ):
        values = pd.read_parquet(io.BytesIO(data), columns=[name]).reset_index()
        if name in values:
            cells = cells.set_column(cells.column_names.index(name), name, _to_arrow(values[name]))
    index = []
    for level in notes["index_columns"]:
        if isinstance(level, str):
            index.append(level)
        elif level["name"] is not None and str(level["name"]) not in cells.column_names:
            index.append(str(level["name"]))
            steps = level["start"] + level["step"] * np.arange(cells.num_rows)
            cells = cells.add_column(0, index[-1], [steps])
    return Columns(cells, index)


def _to_arrow(column: "pd.Series[Any]") -> pa.Array:
    kind = getattr(getattr(column.dtype, "categories", column), "dtype", None)
    if not isinstance(kind, pd.PeriodDtype | pd.IntervalDtype):
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(column, from_pandas=True)
    return pa.array(column.astype("str"), from_pandas=True)  # a mix of types, or pandas's own


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Exact decimals go on as text, like a CSV's, so that no ID or price loses a digit."""
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_float64(kind) or pa.types.is_float32(kind):
        return column
    if pa.types.is_float16(kind):
        return column.cast(pa.float64())
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        if getattr(kind, "tz", None):  # As text, so that the export keeps the offset.
            with suppress(pa.ArrowInvalid):  # In a zone that Arrow does not know, times stay UTC.
                return as_text(column)
        return column.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_duration(kind):
        return pa.chunked_array([pa.array(column.to_pandas().astype("str"), pa.large_string())])
    with suppress(pa.ArrowException):
        return column.cast(pa.large_string())
    texts = [None if value is None else str(value) for value in column.to_pylist()]
    return pa.chunked_array([pa.array(texts, pa.large_string())])

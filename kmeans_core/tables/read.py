"""`read_table`: a file of any supported kind, or a DataFrame, to a Table."""

import gzip
import io
import os
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.limits import MAX_BYTES, check_bytes
from kmeans_core.notices import InputError, Notice, listing, quoted, rows_text
from kmeans_core.tables.columns import Typed, stray_notice, type_columns
from kmeans_core.tables.grid import Grid
from kmeans_core.tables.layout import find_layout
from kmeans_core.tables.names import tidy_headers
from kmeans_core.tables.table import ALIGNED, DateOrder, Decimal, Kind, ReadOptions, Table, as_text
from kmeans_core.tables.text import read_text
from kmeans_core.tables.totals import total_rows
from kmeans_core.tables.typed_sources import PARQUET_MARK, Columns, from_frame, from_parquet
from kmeans_core.tables.workbook import read_workbook

Source = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]
Data = Table | pd.DataFrame | Source

_STRAYS_LISTED = 8
_NO_OPTIONS = ReadOptions()


def read_table(
    source: Source,
    *,
    name: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: Decimal | None = None,
    date_order: DateOrder | None = None,
    encoding: str | None = None,
    types: Mapping[str, Kind] | None = None,
) -> Table:
    """Read a path, bytes or an open file. Options left as None are worked out from the file."""
    options = ReadOptions(sheet, header_row, separator, decimal, date_order, encoding, types or {})
    table = read_with(source, options, name=name)
    table.require([*options.types])
    return table


def read_with(
    source: Source, options: ReadOptions, usual: ReadOptions = _NO_OPTIONS, name: str | None = None
) -> Table:
    """`usual` holds an earlier file's options, used only where this file is ambiguous."""
    _check(options)
    data = _bytes(source)
    if name is None:
        path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "table")
        name = Path(str(path)).name
    notices = []
    sheets: tuple[str, ...] = ()
    if data.startswith(PARQUET_MARK):
        return replace(_from_columns(from_parquet(data), options, usual), name=name)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        grid, options, sheets = read_workbook(data, replace(options, separator=None))
        if len(sheets) > 1:
            text = f"This is the sheet “{options.sheet}”, one of {len(sheets)} in the workbook."
            notices.append(Notice("sheet", text))
    else:
        grid, options = read_text(data, options)
        if options.encoding not in ("utf-8", "utf-8-sig"):
            text = f"The text is read as {options.encoding}. If letters look wrong, change that."
            notices.append(Notice("encoding", text))
    table = _from_grid(grid, options, usual)
    return replace(table, name=name, sheets=sheets, notices=(*notices, *table.notices))


def as_table(data: Data, usual: ReadOptions = _NO_OPTIONS) -> Table:
    """Whatever a public function was given, as a Table."""
    if isinstance(data, Table):
        return _retyped(data, usual)
    if isinstance(data, pd.DataFrame):
        table = _retyped(_from_columns(from_frame(data), _NO_OPTIONS, usual), usual)
        return replace(table, frame=table.frame.set_axis(data.index))
    if isinstance(data, str | os.PathLike | bytes) or hasattr(data, "read"):
        return _retyped(read_with(data, _NO_OPTIONS, usual), usual)
    raise InputError("The data must be a Table, a pandas DataFrame or a file.")


def _check(options: ReadOptions) -> None:
    for what, values, allowed in (
        ("decimal mark", [options.decimal or "."], get_args(Decimal)),
        ("date order", [options.date_order or "day"], get_args(DateOrder)),
        ("type of a column", options.types.values(), get_args(Kind)),
    ):
        if any(value not in allowed for value in values):
            raise InputError(f"The {what} must be {listing([*map(repr, allowed)], last='or')}.")


def _bytes(source: Source) -> bytes:
    if not (isinstance(source, str | os.PathLike | bytes | bytearray) or hasattr(source, "read")):
        raise InputError("Give a path, bytes or an open file. A DataFrame needs no reading.")
    if isinstance(source, str | os.PathLike):
        try:
            check_bytes(Path(source).stat().st_size)
            source = Path(source).read_bytes()
        except OSError as error:
            raise InputError(f"That file cannot be opened: {error.strerror}.") from error
    data = source if isinstance(source, bytes | bytearray) else source.read(MAX_BYTES + 1)
    data = data.encode() if isinstance(data, str) else bytes(data)
    check_bytes(len(data))
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError("This compressed file is damaged. Get it again.") from error
        check_bytes(len(data), unpacked=True)
    return data


def _from_grid(grid: Grid, options: ReadOptions, usual: ReadOptions) -> Table:
    layout = find_layout(grid, options.header_row, options.separator == ALIGNED)
    names, notices = _headers(layout.names, announce=layout.header_row > 0)
    raw, numbers, broken = layout.cells.rename_columns(names), layout.row_numbers, layout.broken
    options = replace(options, header_row=layout.header_row)

    def typed_frame() -> tuple[Typed, pd.DataFrame]:
        cells = {
            name: pc.if_else(broken, None, raw[name]) if broken.any() else raw[name]
            for name in names
        }
        typed = type_columns(cells, options, usual)
        return typed, pd.DataFrame(typed.values, copy=False)

    typed, frame = typed_frame()
    if len(totals := total_rows(raw, frame)):
        notices.append(Notice("totals", f"Skipped as a total: {rows_text(numbers[totals])}."))
        rest = np.delete(np.arange(len(frame)), totals)
        raw, numbers, broken = raw.take(rest), numbers[rest], broken[rest]
        typed, frame = typed_frame()
    unnamed = frozenset(name for name, typed in zip(names, layout.names, strict=True) if not typed)
    table = Table(frame, raw, numbers, typed.options, (*layout.notices, *notices), unnamed=unnamed)
    return _with_notices(table, typed)


def _headers(typed: list[str], announce: bool) -> tuple[list[str], list[Notice]]:
    names = tidy_headers(typed)
    renamed = [new for old, new in zip(typed, names, strict=True) if new != " ".join(old.split())]
    if not (renamed and announce):
        return names, []
    text = f"Empty or repeated headers are now called {quoted(renamed)}."
    return names, [Notice("renamed", text, tuple(renamed))]


def _with_notices(table: Table, typed: Typed) -> Table:
    notices = [*table.notices, *typed.notices]
    for name, rows in typed.strays.items():
        cells = table.text(name).take(rows[:_STRAYS_LISTED]).to_pylist()
        notices.append(stray_notice(name, table.kinds[name], cells, table.row_numbers[rows]))
    return replace(table, notices=tuple(notices))


def _retyped(table: Table, usual: ReadOptions) -> Table:
    """The table with the types in `usual`, which also answers what those columns left open."""
    names = [name for name, kind in table.kinds.items() if usual.type_of(name) not in (None, kind)]
    if not names:
        return table
    options = replace(table.options, types={})
    typed = type_columns({name: table.text(name) for name in names}, options, usual)
    others = tuple(notice for notice in table.notices if not {*notice.columns} & {*names})
    frame = table.frame.copy(deep=False)
    for name, values in typed.values.items():
        frame[name] = values
    return _with_notices(replace(table, frame=frame, options=typed.options, notices=others), typed)


def _from_columns(columns: Columns, options: ReadOptions, usual: ReadOptions) -> Table:
    """Typed columns keep their types; text columns are read as a file's would be."""
    raw = columns.cells
    if not raw.num_rows or not raw.num_columns:
        raise InputError("This table has no rows. Add some and try again.")
    names, notices = _headers(raw.column_names, announce=True)
    unnamed = frozenset(new for old, new in zip(raw.column_names, names, strict=True) if not old)
    index = frozenset(names[j] for j, old in enumerate(raw.column_names) if old in columns.index)
    raw = raw.rename_columns(names)
    values, texts = {}, {}
    for name, column in zip(names, raw.columns, strict=True):
        if name in options.types or pa.types.is_large_string(column.type) or _too_long(column):
            texts[name] = as_text(column)
        else:
            values[name] = column.to_numpy()
    typed = type_columns(texts, replace(options, separator=None), usual)
    for name, array in values.items():
        if array.dtype.kind == "f" and np.isinf(array).any():
            typed.strays[name] = np.flatnonzero(np.isinf(array))
            values[name] = np.where(np.isinf(array), np.nan, array)
    values |= typed.values
    frame = pd.DataFrame({name: values[name] for name in names}, copy=False)
    numbers = np.arange(1, len(frame) + 1)
    return _with_notices(
        Table(frame, raw, numbers, typed.options, tuple(notices), unnamed=unnamed, index=index),
        typed,
    )


def _too_long(column: pa.ChunkedArray) -> bool:
    """Whole numbers with blanks become floats, which would merge long IDs."""
    if not (pa.types.is_integer(column.type) and 0 < column.null_count < len(column)):
        return False
    return bool(max(pc.max(column).as_py(), -pc.min(column).as_py()) > 2**53)

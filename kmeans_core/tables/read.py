"""`read_table`: a file of any supported kind, or a DataFrame, to a Table."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

import pandas as pd

from kmeans_core.base.errors import InputError
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import listing
from kmeans_core.tables.assemble import flipped, from_columns, from_grid, retyped
from kmeans_core.tables.encodings import decode
from kmeans_core.tables.json_records import JSON_START, from_json
from kmeans_core.tables.names import key
from kmeans_core.tables.sources import Source, bytes_of_source, unpack
from kmeans_core.tables.spss_stata import from_statistics_file, is_statistics_file
from kmeans_core.tables.table import DateOrder, Decimal, Kind, ReadOptions, Table
from kmeans_core.tables.text import read_text
from kmeans_core.tables.typed_sources import PARQUET_MARK, from_frame, from_parquet
from kmeans_core.tables.web_page import MARKUP_START, read_web_page
from kmeans_core.tables.workbook import WORKBOOK_MARKS, read_workbook, sheet_names

Data = Table | pd.DataFrame | Source

_SHEETS_TRIED = 20
_NO_OPTIONS = ReadOptions()
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*", re.S)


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
    units: Mapping[str, str] | None = None,
    keep_rows: Iterable[int] = (),
    skip_rows: Iterable[int] = (),
    flip: bool = False,
) -> Table:
    """Read a table from a file. Options that are left out are worked out from the file.

    Args:
        source: A path, bytes or an open file.
        name: What to call the table; by default, the file's name.
        sheet: A workbook's sheet, or one of the files in a zip.
        header_row: Counted from 1, as a spreadsheet does; 0 for no header.
        separator: One character; " " for aligned text, and "" for a single column.
        decimal: "." or ",".
        date_order: "day" or "month", whichever comes first in 01/02/2026.
        encoding: Any that Python knows, such as "cp1253".
        types: By column, "number", "date" or "text".
        units: By column, the unit to convert to, such as "kg".
        keep_rows: Rows of the file that are data, although they look like a title or a total.
        skip_rows: Rows of the file to leave out.
        flip: Make the columns the rows, named by the first column.

    Example:
        >>> read_table(b"name;price\\nTea;4,50 EUR\\nCake;12,- EUR\\n").frame["price"].tolist()
        [4.5, 12.0]
    """
    options = ReadOptions(
        sheet, header_row, separator, decimal, date_order, encoding, types or {}, units or {},
        tuple(keep_rows), tuple(skip_rows), flip,
    )  # fmt: skip
    table = read_with(source, options, name=name)
    table.require([*options.types, *options.units])
    return table


def read_with(
    source: Source,
    options: ReadOptions,
    earlier: ReadOptions = _NO_OPTIONS,
    name: str | None = None,
) -> Table:
    """`earlier` holds an earlier file's options, used only where this file is ambiguous."""
    _check(options)
    if not earlier.types:
        return _read_turned(source, options, earlier, name)
    name, data, found = name or _name_of(source), bytes_of_source(source), list[Table]()
    for attempt in _ways_to_read(data, options, earlier):
        with suppress(InputError):
            table = _read_turned(data, attempt, earlier, name)
            found = [
                max([*found, table], key=lambda t: sum(map(bool, map(earlier.type_of, t.kinds))))
            ]
            if {*map(key, earlier.types)} <= {*map(key, table.kinds)}:
                break
    return found[0] if found else _read_turned(data, options, earlier, name)


def _ways_to_read(data: bytes, options: ReadOptions, earlier: ReadOptions) -> Iterator[ReadOptions]:
    """Until the earlier file's columns turn up: its sheet, the others, and its header row."""
    sheets = sorted(sheets_in(data), key=lambda sheet: sheet != earlier.sheet)[:_SHEETS_TRIED]
    for sheet in sheets if sheets and options.sheet is None else [options.sheet]:
        yield replace(options, sheet=sheet)
        if options.header_row is None and earlier.header_row not in (None, 1):
            yield replace(options, sheet=sheet, header_row=earlier.header_row)


def _name_of(source: Source) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "table")
    return Path(str(path)).name


def _read_turned(
    source: Source, options: ReadOptions, earlier: ReadOptions, name: str | None
) -> Table:
    if not (options.flip or earlier.flip):
        return _read_upright(source, options, earlier, name)
    table = _read_upright(source, replace(options, types={}, units={}), earlier, name)
    if not options.flip and any(map(earlier.type_of, table.kinds)):
        return table  # The earlier file had to be flipped, but this one has its columns.
    return replace(flipped(table, options, earlier), name=table.name)


def _read_upright(
    source: Source, options: ReadOptions, earlier: ReadOptions, name: str | None
) -> Table:
    file = unpack(bytes_of_source(source), options.sheet)
    name = _name_of(source) if name is None else name
    if len(file.members) < 2:
        return replace(_read(file.data, options, earlier), name=name)
    table = _read(file.data, replace(options, sheet=None), earlier)
    text = f"This is “{file.member}”, one of {len(file.members)} files in the zip."
    return replace(
        table,
        name=name,
        options=replace(table.options, sheet=file.member),
        sheets=file.members,
        notices=(Notice("sheet", text), *table.notices),
    )


def is_model_file(data: bytes) -> bool:
    return b'"kmeans-explorer-model"' in data[:100]


def sheets_in(data: bytes) -> tuple[str, ...]:
    """A workbook's sheets or a zip's tables, for a file that could not be read as it was asked."""
    with suppress(InputError):
        file = unpack(data, None)
        if len(file.members) > 1:
            return file.members
        if file.data.startswith(WORKBOOK_MARKS):
            return sheet_names(file.data)
    return ()


def as_table(data: Data, earlier: ReadOptions = _NO_OPTIONS) -> Table:
    """Whatever a public function was given, as a Table."""
    if isinstance(data, Table):
        return retyped(data, earlier)
    if isinstance(data, pd.DataFrame):
        table = retyped(from_columns(from_frame(data), _NO_OPTIONS, earlier), earlier)
        return replace(table, frame=table.frame.set_axis(data.index))
    if isinstance(data, str | os.PathLike | bytes) or hasattr(data, "read"):
        return retyped(read_with(data, _NO_OPTIONS, earlier), earlier)
    raise InputError("The data must be a Table, a pandas DataFrame or a file.")


def _read(data: bytes, options: ReadOptions, earlier: ReadOptions) -> Table:
    """The kind of file is told from its content, not its name."""
    if data.startswith(PARQUET_MARK):
        return from_columns(from_parquet(data), options, earlier)
    if is_statistics_file(data):
        return from_columns(from_statistics_file(data), options, earlier)
    if _PICTURE.match(data):
        raise InputError("This is a picture, not a table. Open it on the Images page.")
    if not data.startswith(WORKBOOK_MARKS):
        decoded = decode(data, options.encoding)
        table = _read_text(decoded.text, replace(options, encoding=decoded.encoding), earlier)
        return replace(table, notices=(*decoded.notices, *table.notices))
    grid, options, sheets = read_workbook(data, replace(options, separator=None))
    table = from_grid(grid, options, earlier)
    text = f"This is the sheet “{options.sheet}”, one of {len(sheets)} in the workbook."
    notices = [Notice("sheet", text)] if len(sheets) > 1 else []
    return replace(table, sheets=sheets, notices=(*notices, *table.notices))


def _read_text(text: bytes, options: ReadOptions, earlier: ReadOptions) -> Table:
    if is_model_file(text):
        raise InputError("This is a saved model, not a table. Drop it on the Data page.")
    if JSON_START.match(text):
        return from_columns(from_json(text), options, earlier)
    if MARKUP_START.match(text):
        return from_grid(read_web_page(text), replace(options, separator=None), earlier)
    return from_grid(*read_text(text, options), earlier)


def _check(options: ReadOptions) -> None:
    for what, values, allowed in (
        ("decimal mark", [options.decimal or "."], get_args(Decimal)),
        ("date order", [options.date_order or "day"], get_args(DateOrder)),
        ("type of a column", options.types.values(), get_args(Kind)),
    ):
        if any(value not in allowed for value in values):
            raise InputError(f"The {what} must be {listing([*map(repr, allowed)], last='or')}.")

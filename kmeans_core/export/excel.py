"""An Excel workbook: the labelled rows, then any further sheets. Text is never a formula."""

import io
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.export.labelled import Labelled
from kmeans_core.export.sheet_xml import Cells, rows_xml
from kmeans_core.limits import MAX_SHEET_CELLS
from kmeans_core.notices import InputError
from kmeans_core.tables.dates import DAY_ZERO
from kmeans_core.tables.table import Table, as_text

_MOST_ROWS = 1_048_575  # under the header
_MOST_CHARACTERS = 32_767


def excel_obstacle(table: Table) -> str | None:
    """Why this table cannot be a workbook, if it cannot."""
    if len(table) > _MOST_ROWS:
        return (
            f"An Excel sheet holds {_MOST_ROWS:,} rows, and this table has {len(table):,}. "
            "Download the CSV instead."
        )
    if len(table) * len(table.kinds) > MAX_SHEET_CELLS:
        return (
            f"A workbook of over {MAX_SHEET_CELLS:,} cells would be too slow to open. Download "
            "the CSV instead."
        )
    for name, kind in table.kinds.items():
        if (
            kind == "text"
            and (pc.max(pc.utf8_length(table.text(name))).as_py() or 0) > _MOST_CHARACTERS
        ):
            return (
                f"An Excel cell holds {_MOST_CHARACTERS:,} characters, and “{name}” has longer "
                "text. Download the CSV instead."
            )
    return None


def to_excel(rows: Labelled, more: Mapping[str, pd.DataFrame]) -> bytes:
    if obstacle := excel_obstacle(rows.table):
        raise InputError(obstacle)
    own = {name: _own_cells(rows.table, name) for name in rows.table.kinds}
    sheets = {"Rows": own | {name: _cells_of(values) for name, values in rows.added.items()}}
    for title, frame in more.items():
        sheets[title] = {str(name): _mixed_cells(frame[name].tolist()) for name in frame.columns}
    return _workbook(sheets)


def _cells_of(values: pa.Array) -> Cells:
    nothing = pa.nulls(len(values), pa.large_string())
    if pa.types.is_dictionary(values.type) or pa.types.is_large_string(values.type):
        return Cells(nothing, values.cast(pa.large_string()))
    return Cells(values, nothing)


def _mixed_cells(cells: list[Any]) -> Cells:
    numbers = [None if isinstance(cell, str) else cell for cell in cells]
    texts = [cell if isinstance(cell, str) else None for cell in cells]
    return Cells(
        pa.array(numbers, pa.float64(), from_pandas=True), pa.array(texts, pa.large_string())
    )


def _own_cells(table: Table, name: str) -> Cells:
    """A column of the user's. What Excel cannot hold as a value stays text."""
    if table.kinds[name] == "text":
        return _cells_of(table.text(name).combine_chunks())
    values, form = table.frame[name].to_numpy(), None
    first_cells = as_text(table.raw[name][:50]).drop_null().to_pylist()
    if table.kinds[name] == "date":
        values = (values - DAY_ZERO) / np.timedelta64(1, "D")
        values[values < 61] = np.nan  # Excel's calendar is wrong or missing before March 1900.
        form = "yyyy-mm-dd hh:mm:ss" if (values % 1 > 0).any() else "yyyy-mm-dd"
    elif first_cells and all("%" in cell for cell in first_cells):
        form = 'General"%"'
    elif not (values % 1 > 0).any():
        form = "0"  # or long IDs would show as 1.2E+11
    odd = ~(np.abs(values) < (1e15 if form == "0" else np.inf))
    texts = as_text(pc.if_else(odd, table.raw[name], None)).combine_chunks()
    return Cells(pa.array(values, mask=odd), texts, form)


def _workbook(sheets: Mapping[str, Mapping[str, Cells]]) -> bytes:
    """XlsxWriter makes the sheets empty, and they are copied with their cells put in."""
    import xlsxwriter

    empty, out = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(empty, {"in_memory": True}) as book:
        parts = {
            f"xl/worksheets/sheet{number}.xml": _add_sheet(book, title, columns)
            for number, (title, columns) in enumerate(sheets.items(), 1)
        }
    with ZipFile(empty) as source, ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            with target.open(name, "w") as part:
                original = source.read(name)
                part.writelines(parts[name](original) if name in parts else [original])
    return out.getvalue()


def _add_sheet(
    book: Any, title: str, columns: Mapping[str, Cells]
) -> Callable[[bytes], Iterator[bytes]]:
    """Returns a function that fills the sheet's XML, once the workbook has numbered its styles."""
    from xlsxwriter.utility import xl_col_to_name

    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True, "bottom": 1})
    body, letters = [*columns.values()], [*map(xl_col_to_name, range(len(columns)))]
    formats = [book.add_format({"num_format": c.number_format or "General"}) for c in body]
    for place, (name, cells) in enumerate(columns.items()):
        sheet.set_column(place, place, _width(name, cells), formats[place])
    sheet.set_row(0, None, bold)
    sheet.freeze_panes(1, 0)
    whole = f"A1:{letters[-1]}{len(body[0]) + 1}"
    sheet.autofilter(whole)

    def fill(xml: bytes) -> Iterator[bytes]:
        before, after = re.split(rb"<sheetData>.*</sheetData>", xml)
        yield re.sub(rb'(?<=<dimension ref=")[^"]*', whole.encode(), before) + b"<sheetData>"
        header = [_mixed_cells([name]) for name in columns]
        yield from rows_xml(header, letters, [bold.xf_index] * len(header), 1)
        yield from rows_xml(body, letters, [each.xf_index for each in formats], 2)
        yield b"</sheetData>" + after

    return fill


def _width(name: str, cells: Cells) -> int:
    shown = [*cells.values[:200].to_pylist(), *cells.texts[:200].to_pylist(), cells.number_format]
    return min(max(len(name) + 2, *(len(str(cell)) for cell in shown)) + 2, 70)

"""An Excel workbook: the labelled rows, then any further sheets. Text is never a formula."""

import io
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import MAX_SHEET_CELLS
from kmeans_core.base.progress import pulse
from kmeans_core.export.labelled import Labelled
from kmeans_core.export.sheet_cells import Cells, cells_of
from kmeans_core.tables.table import Table

_MOST_ROWS = 1_048_575  # under the header
_MOST_CHARACTERS = 32_767


def excel_obstacle(table: Table) -> str | None:
    """Why this table cannot be a workbook, if it cannot."""
    return table.remembered("excel obstacle", lambda: _obstacle(table))


def _obstacle(table: Table) -> str | None:
    if len(table) > _MOST_ROWS:
        return (
            f"An Excel sheet holds {_MOST_ROWS:,} rows, and this table has {len(table):,}. "
            "Download the CSV instead."
        )
    if len(table) * len(table.kinds) > MAX_SHEET_CELLS:
        return (
            f"A workbook of over {MAX_SHEET_CELLS:,} cells would be too slow to write. Download "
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
    import xlsxwriter

    if obstacle := excel_obstacle(rows.table):
        raise InputError(obstacle)
    own = {name: cells_of(rows.table, name) for name in rows.table.kinds}
    sheets = {"Rows": own | {name: Cells(cells.to_pylist()) for name, cells in rows.added.items()}}
    for title, frame in more.items():
        known = frame.astype(object).where(frame.notna(), None)
        sheets[title] = {str(name): Cells(known[name].tolist()) for name in frame.columns}
    out = io.BytesIO()
    # In memory, since its other modes would put the user's rows in temporary files.
    with xlsxwriter.Workbook(out, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        for title, columns in sheets.items():
            _add_sheet(book, title, columns)
    return out.getvalue()


def _add_sheet(book: Any, title: str, columns: Mapping[str, Cells]) -> None:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True, "bottom": 1})

    def write_text(row: int, column: int, text: str, style: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for XML.
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(row, column, text, style)

    writers = {str: write_text, bool: sheet.write_boolean}
    write_number = sheet.write_number
    for column, (name, cells) in enumerate(columns.items()):
        general = cells.number_format == "General"
        style = None if general else book.add_format({"num_format": cells.number_format})
        sheet.set_column(column, column, _width(name, cells))
        write_text(0, column, name, bold)
        for row, cell in enumerate(cells.values, 1):
            if cell is not None:
                writers.get(type(cell), write_number)(row, column, cell, style)
        pulse()
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(cells.values), len(columns) - 1)


def _width(name: str, cells: Cells) -> int:
    shown = [*cells.values[:200], cells.number_format]
    return min(max(len(name) + 2, *(len(str(cell)) for cell in shown)) + 2, 70)

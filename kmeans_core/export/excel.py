"""An Excel workbook: the labelled rows, then any further sheets. Text is never a formula."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kmeans_core.export.labelled import Labelled
from kmeans_core.notices import InputError
from kmeans_core.progress import pulse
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


def _values(table: Table, name: str) -> tuple[list[Any], str | None]:
    """A column's cells and number format. What Excel cannot hold as a value stays text."""
    if table.kinds[name] == "text":
        return table.text(name).to_pylist(), None
    values, form = table.frame[name].to_numpy(), None
    if table.kinds[name] == "date":
        values = (values - DAY_ZERO) / np.timedelta64(1, "D")
        values[values < 61] = np.nan  # Excel's calendar is wrong or missing before March 1900.
        form = "yyyy-mm-dd hh:mm:ss" if (values % 1 > 0).any() else "yyyy-mm-dd"
    elif all("%" in cell for cell in as_text(table.raw[name][:50]).drop_null().to_pylist() or [""]):
        form = 'General"%"'
    elif not (values % 1 > 0).any():
        form = "0"  # or long IDs would show as 1.2E+11
    cells: list[Any] = values.tolist()
    odd = np.flatnonzero(~(np.abs(values) < (1e15 if form == "0" else np.inf)))
    for row, text in zip(odd, as_text(table.raw[name].take(odd)).to_pylist(), strict=True):
        cells[row] = text
    return cells, form


def to_excel(rows: Labelled, more: Mapping[str, pd.DataFrame]) -> bytes:
    import xlsxwriter

    if obstacle := excel_obstacle(rows.table):
        raise InputError(obstacle)
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        columns = {name: _values(rows.table, name) for name in rows.table.kinds}
        columns |= {name: (values.to_pylist(), None) for name, values in rows.added.items()}
        _add_sheet(book, "Rows", columns).autofilter(0, 0, len(rows.table), len(columns) - 1)
        for title, frame in more.items():
            _add_sheet(book, title, {str(n): (frame[n].tolist(), None) for n in frame.columns})
    return out.getvalue()


def _write_text(sheet: Any, row: int, place: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith(
        "</r>"
    ):  # XlsxWriter would take it for its own XML.
        sheet.write_rich_string(row, place, text[:1], text[1:2], text[2:], *style)
    else:
        sheet.write_string(row, place, text, *style)


def _add_sheet(book: Any, title: str, columns: Mapping[str, tuple[list[Any], str | None]]) -> Any:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True, "bottom": 1})
    sheet.freeze_panes(1, 0)
    for place, (name, (cells, form)) in enumerate(columns.items()):
        longest = max([len(name) + 2, len(form or ""), *(len(str(c)) for c in cells[:200])])
        style = book.add_format({"num_format": form}) if form else None
        sheet.set_column(place, place, min(longest + 2, 70), style)
        _write_text(sheet, 0, place, name, bold)
        for row, cell in enumerate(cells, 1):
            if type(cell) is str:
                _write_text(sheet, row, place, cell)
            elif type(cell) is bool:
                sheet.write_boolean(row, place, cell)
            elif cell is not None and cell == cell:
                sheet.write_number(row, place, cell)
        pulse()
    return sheet

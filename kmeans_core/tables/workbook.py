"""Excel and ODS workbooks: bytes to a Grid."""

import datetime as dt
import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow as pa
from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

from kmeans_core.limits import MAX_SHEET_CELLS, check_bytes, check_shape
from kmeans_core.notices import InputError, listing
from kmeans_core.tables.grid import Grid, cells_from_rows
from kmeans_core.tables.numbers import looks_numeric
from kmeans_core.tables.table import ReadOptions

_UNREADABLE = (
    "This file cannot be opened as a workbook: it is damaged, has a password, is another kind of "
    "file, or has a stray cell very far from the table. Open it in a spreadsheet and save it "
    "again, without a password."
)
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^>]*>\s*<(?:\w+:)?(?:v|is|f)\b')


def read_workbook(data: bytes, options: ReadOptions) -> tuple[Grid, ReadOptions, tuple[str, ...]]:
    """The chosen sheet, or the one with the most numbers; and the names of all sheets."""
    try:
        if data.startswith(b"PK"):
            _check_unpacked_size(data)
        book = load_workbook(io.BytesIO(data))
        about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in about)
        if options.sheet is not None and options.sheet not in names:
            raise InputError(f"There is no sheet “{options.sheet}”, only {listing(names, 8)}.")
        shown = [sheet.name for sheet in about if sheet.visible == SheetVisibleEnum.Visible]
        candidates = [options.sheet] if options.sheet else shown or names
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in candidates)
        sheet = max(sheets, key=lambda s: _promise(s.to_python(nrows=100), s.height))
        last_row, last_column = sheet.end or (0, 0)
        check_shape(last_row, last_column + 1)
        _check_corner(last_row + 1, last_column + 1)
        rows = sheet.to_python(skip_empty_area=False) if sheet.end else []
    except InputError:
        raise
    except BaseException as error:
        # A damaged file can make the Rust reader panic, and a panic is no Exception.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise InputError(_UNREADABLE) from error
        raise
    return _grid(rows), replace(options, sheet=sheet.name), names


def _grid(rows: Sequence[Sequence[object]]) -> Grid:
    """A note far under the table puts a million empty rows between, so those are not looked at."""
    filled = np.array([row.count("") < len(row) for row in rows], bool)
    cells = cells_from_rows(
        [[c if type(c) is str else _text(c) for c in row] for row in compress(rows, filled)]
    )
    return Grid(cells if filled.all() else cells.take(pa.array(filled.cumsum() - 1, mask=~filled)))


def _check_unpacked_size(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(part.file_size for part in archive.infolist()), unpacked=True)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                _check_extent(archive, name)


def _check_extent(archive: zipfile.ZipFile, sheet: str) -> None:
    """One far-off cell makes a small file, but the reader would lay out the whole rectangle."""
    with archive.open(sheet) as part:
        declared = _DIMENSION.search(part.read(4096))
    if declared and _column_number(declared[1]) * int(declared[2]) <= MAX_SHEET_CELLS:
        return
    # Some programs declare no size, and Excel's includes cells that only have a color.
    letters, row = set(), 0
    for cell in _FILLED_CELL.finditer(archive.read(sheet)):
        letters.add(cell[1])
        row = max(row, int(cell[2]))
    _check_corner(row, max(map(_column_number, letters), default=1))


def _check_corner(row: int, column: int) -> None:
    if row * column > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet of this workbook reaches row {row:,} and column {column:,}, and the limit "
            f"is {MAX_SHEET_CELLS:,} cells. Delete any stray cell far from the table, or save "
            "the table as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum(int(26**place) * (letter - 64) for place, letter in enumerate(letters[::-1]))


def _promise(head: Sequence[Sequence[object]], height: int) -> tuple[float, int]:
    """About how many numbers a sheet holds, then how many rows."""
    numbers = sum(looks_numeric(_text(cell)) for row in head for cell in row)
    return numbers * height / max(len(head), 1), height


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # Excel itself shows 15 digits, which hides the noise in 0.1 + 0.2.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, dt.datetime):
        return cell.isoformat(" ", "milliseconds" if cell.microsecond else "seconds")
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)

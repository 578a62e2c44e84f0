"""Excel and ODS workbooks: bytes to a Grid."""

import datetime as dt
import html
import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineWorkbook,
    CellError,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
    load_workbook,
)

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import MAX_SHEET_CELLS, check_bytes, check_shape
from kmeans_core.base.wording import listing
from kmeans_core.tables.grid import Grid, cells_from_rows
from kmeans_core.tables.numbers import looks_numeric
from kmeans_core.tables.table import ReadOptions
from kmeans_core.tables.units import unit_of_format

_UNREADABLE = (
    "This file cannot be opened as a workbook: it is damaged, has a password, is another kind of "
    "file, or has a stray cell very far from the table. Open it in a spreadsheet and save it "
    "again, without a password."
)
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_PADDED = re.compile("0{2,}")
_FORMAT_ROWS = 200

WORKBOOK_MARKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^>]*>\s*<(?:\w+:)?(?:v|is|f)\b')


Merged = tuple[tuple[int, int], tuple[int, int]]


def sheet_names(data: bytes) -> tuple[str, ...]:
    with _opened(data) as book:
        return tuple(sheet.name for sheet in _worksheets(book))


def _worksheets(book: CalamineWorkbook) -> list[SheetMetadata]:
    return [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


@contextmanager
def _opened(data: bytes) -> Iterator[CalamineWorkbook]:
    try:
        if data.startswith(b"PK"):
            _check_unpacked_size(data)
        yield load_workbook(io.BytesIO(data))
    except InputError:
        raise
    except BaseException as error:
        # A damaged file can make the Rust reader panic, and a panic is no Exception.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise InputError(_UNREADABLE) from error
        raise


def read_workbook(data: bytes, options: ReadOptions) -> tuple[Grid, ReadOptions, tuple[str, ...]]:
    """The chosen sheet, or the one with the most numbers; and the names of all sheets."""
    with _opened(data) as book:
        about = _worksheets(book)
        names = tuple(sheet.name for sheet in about)
        if options.sheet is not None and options.sheet not in names:
            raise InputError(f"There is no sheet “{options.sheet}”, only {listing(names, 8)}.")
        shown = [sheet.name for sheet in about if sheet.visible == SheetVisibleEnum.Visible]
        candidates = [options.sheet] if options.sheet else shown or names
        merges = not _is_ods(data)  # The reader cannot see those of ODS.
        sheets = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in candidates)
        sheet = max(sheets, key=lambda s: _promise(s.to_python(nrows=100), s.height))
        last_row, last_column = sheet.end or (0, 0)
        check_shape(last_row, last_column + 1)
        _check_corner(last_row + 1, last_column + 1)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True) if sheet.end else []
        _fill_down(rows, sheet.merged_cell_ranges if merges else [])
        formats = _formats(data, sheet.name)
        _pad_with_zeros(rows, formats)
    if not rows:
        raise InputError(f"The sheet “{sheet.name}” is empty. Choose another.")
    return replace(_grid(rows), formats=formats), replace(options, sheet=sheet.name), names


def _is_ods(data: bytes) -> bool:
    return data.startswith(b"PK") and "mimetype" in zipfile.ZipFile(io.BytesIO(data)).namelist()


def _fill_down(rows: Sequence[list[Any]], merged: Sequence[Merged]) -> None:
    """A cell merged downward holds for each of its rows."""
    for (top, left), (bottom, _) in merged:
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                if row.count("") < len(row):  # A note merged over empty rows makes no rows.
                    row[left] = rows[top][left]


def _formats(data: bytes, sheet: str) -> dict[int, str]:
    """By column, a format that changes what its numbers mean: 00000 for a ZIP code, 0%, or $0."""
    if not data.startswith(b"PK"):
        return {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    own = (html.unescape(code.decode()) for code in re.findall(rb'formatCode="([^"]*)"', styles))
    if not (re.search(rb'numFmtId="(9|10)"', styles) or any(map(_is_telling, own))):
        return {}
    import openpyxl

    found: defaultdict[int, Counter[str]] = defaultdict(Counter)
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    book[sheet].reset_dimensions()
    for row in book[sheet].iter_rows(max_row=_FORMAT_ROWS):
        for column, cell in enumerate(row):
            if cell.data_type == "n" and cell.value is not None:
                found[column][cell.number_format] += 1
    usual = {column: formats.most_common(1)[0][0] for column, formats in found.items()}
    return {column: form for column, form in usual.items() if _is_telling(form)}


def _is_telling(form: str) -> bool:
    return bool(_PADDED.fullmatch(form) or unit_of_format(form))


def _pad_with_zeros(rows: Sequence[list[Any]], formats: dict[int, str]) -> None:
    for column, form in formats.items():
        for row in rows if _PADDED.fullmatch(form) else ():
            if column < len(row) and type(row[column]) in (int, float) and row[column] % 1 == 0:
                row[column] = _text(row[column]).zfill(len(form))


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
        minutes, thousandths = divmod(round(abs(cell.total_seconds()) * 1_000), 60_000)
        seconds = f"{thousandths / 1_000:06.3f}".rstrip("0").rstrip(".")
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds}"
    if isinstance(cell, dt.time) and cell.microsecond:
        return cell.isoformat("milliseconds").rstrip("0")
    if isinstance(cell, CellError):
        return cell.value
    return str(cell)

"""The sizes past which input is refused, before the memory is spent."""

from kmeans_core.base.errors import InputError

MAX_BYTES = 500_000_000  # of a file, and of what it unpacks to
MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 25_000_000  # of a workbook, in or out
MOST_LEARNED = 200  # features under learned scaling
MOST_SET_ASIDE = 100_000  # rows
MAX_K = 256
MAX_TEXTS = 500_000
MAX_TEXT_BYTES = 200_000_000
MAX_PIXELS = 100_000_000
MAX_PICTURES = 5_000
MAX_COLLECTION_BYTES = 4_000_000_000  # of uploaded files, unpacked
MAX_VALUE = 1e100  # squares of larger numbers, summed over a table, would overflow


def check_bytes(size: int, *, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"This file {'unpacks to' if unpacked else 'holds'} more than "
            f"{MAX_BYTES // 1_000_000} MB, which is the limit. Save fewer rows or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    _check(rows, MAX_ROWS, "rows")
    _check(columns, MAX_COLUMNS, "columns")
    check_cells(rows * columns)


def check_cells(cells: int) -> None:
    _check(cells, MAX_CELLS, "cells")


def _check(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(
            f"This table has more than {limit:,} {what}, which is the limit. "
            "Save a smaller part of it and use that."
        )


def check_texts(texts: int, size: int) -> None:
    if texts > MAX_TEXTS or size > MAX_TEXT_BYTES:
        raise InputError(
            f"The limit is {MAX_TEXTS:,} texts, and {MAX_TEXT_BYTES // 1_000_000} MB of text in "
            "all. Use a part of them."
        )


def check_collection(files: int, size: int) -> None:
    if files > MAX_PICTURES or size > MAX_COLLECTION_BYTES:
        raise InputError(
            f"A collection may have {MAX_PICTURES:,} files, and {MAX_COLLECTION_BYTES / 1e9:g} GB "
            "unpacked. Use a part of them, or smaller copies."
        )

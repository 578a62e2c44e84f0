"""Where the table is in a Grid: its header, its rows, and the titles and notes around it."""

import re
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.arrays import Ints, Mask
from kmeans_core.notices import InputError, Notice, count, rows_text
from kmeans_core.tables.blanks import SPACES
from kmeans_core.tables.grid import Grid, Row
from kmeans_core.tables.header import Head, column_names

_TAIL = 100
_NOTE = re.compile(
    r"(?i)[*#†©`](?!\d+$)|(sources?|notes?|footnotes?|quelle|generated|exported|end of)\b"
)


@dataclass(frozen=True, eq=False)
class Layout:
    header_row: int  # counted from 1; 0 for none
    names: list[str]  # as typed, and possibly empty or repeated
    cells: pa.Table
    row_numbers: Ints
    broken: Mask  # rows whose cells do not line up with the header
    notices: tuple[Notice, ...]


def find_layout(grid: Grid, header_row: int | None, aligned: bool) -> Layout:
    empty = _empty_lines(grid.cells)
    if empty.all():
        raise InputError("This file has no cells with anything in them. Check that it was saved.")
    head = Head(grid)
    line, names, first = _header(grid, head, header_row)
    kept, notices = _body(grid, head, empty, names, line, first)
    solid = len(kept) == kept[-1] - kept[0] + 1
    cells = grid.cells.slice(kept[0], len(kept)) if solid else grid.cells.take(kept)

    broken = np.zeros(len(kept), bool)
    if grid.lengths is not None:
        header_length = int(grid.lengths[line]) if line >= 0 else 0
        names, broken = _line_up(names, cells, grid.lengths[kept], header_length, aligned)
        short = (grid.lengths[kept] < header_length) & ~broken
        if (
            0 < short.sum() < len(kept) / 5
        ):  # If many are, the program just omits blanks at the end.
            text = f"Short of cells, so blank at the end: {rows_text(kept[short] + 1)}."
            notices.append(Notice("short_rows", text))
    if broken.any():
        text = (
            f"The cells of {rows_text(kept[broken] + 1)} do not line up with the columns, perhaps "
            "because of a separator inside a value. They count as blank until the file is mended."
        )
        notices.append(Notice("broken_rows", text))

    used = [j for j, name in enumerate(names) if name or not _empty_lines(cells.select([j])).all()]
    if dropped := len(names) - len(used):
        notices.append(Notice("skipped_columns", f"Skipped {count(dropped, 'empty column')}."))
    return Layout(
        line + 1, [names[j] for j in used], cells.select(used), kept + 1, broken, tuple(notices)
    )


def _header(grid: Grid, head: Head, header_row: int | None) -> tuple[int, Row, int]:
    """The header's line (-1 for none), its names, and the line at which the rows may begin."""
    no_names = [""] * grid.cells.num_columns
    if header_row is None:
        if lines := head.header_lines():
            return *column_names(head, lines), lines[-1] + 1
        return -1, no_names, next((i for i in head.lines if head.is_wide(head.rows[i])), 0)
    if not 0 <= header_row < len(grid):
        raise InputError(
            f"The header cannot be on row {header_row}: no rows would be left below it."
        )
    if header_row == 0:
        return -1, no_names, 0
    lines = head.header_lines()
    if header_row - 1 not in lines:
        return header_row - 1, grid.rows(header_row - 1, 1)[0], header_row
    line, names = column_names(head, lines)
    return (
        header_row - 1,
        names if line == header_row - 1 else head.rows[header_row - 1],
        lines[-1] + 1,
    )


def _body(
    grid: Grid, head: Head, empty: Mask, names: Row, line: int, first: int
) -> tuple[Ints, list[Notice]]:
    """The lines that are rows of the table, and a notice for each kind of line that is not."""
    end = _footer_start(grid, head, first)
    keep = ~empty
    keep[:first] = keep[end:] = False
    repeats = _repeats_of(grid.cells, names if head.valued else [])
    repeats = repeats[keep[repeats]]
    keep[repeats] = False
    if not keep.any():
        raise InputError("This file has a header but no rows under it. Add the rows and try again.")
    kept = np.flatnonzero(keep)

    notices, found = [], f"The header is on row {line + 1}. "
    if line < 0:
        found = ""
        notices.append(Notice("no_header", "There is no header row, so the columns are numbered."))
    for skipped, what in (
        (
            np.setdiff1d(np.flatnonzero(~empty[:first]), [line]),
            f"{found}Skipped as titles or units",
        ),
        (np.flatnonzero(~empty[end:]) + end, "Skipped as notes under the table"),
        (repeats, "Skipped as a repeat of the header"),
        (np.flatnonzero(empty[kept[0] : kept[-1]]) + kept[0], "Skipped as empty"),
    ):
        if len(skipped):
            notices.append(Notice("skipped_rows", f"{what}: {rows_text(skipped + 1)}."))
    return kept, notices


def _empty_lines(cells: pa.Table) -> Mask:
    """Lines with nothing but spaces. Most are ruled out by their first cell."""
    empty = np.arange(cells.num_rows)
    for column in cells.columns:
        part = column if len(empty) == cells.num_rows else column.take(empty)
        filled = pc.binary_length(pc.utf8_ltrim(part, SPACES)).fill_null(0).to_numpy()
        empty = empty[filled == 0]
        if not len(empty):
            break
    mask = np.zeros(cells.num_rows, bool)
    mask[empty] = True
    return mask


def _footer_start(grid: Grid, head: Head, first: int) -> int:
    """The line at which the notes under the table begin.

    A last row with only an ID in it is still a row. A note stands after a gap, opens like a
    note, or is prose in a column that holds none.
    """
    top = max(first + 1, len(grid) - _TAIL)
    tail, start = grid.rows(top - 1, _TAIL + 1), len(grid)
    for i in range(len(tail) - 1, 0, -1):
        row = tail[i]
        if not any(row):
            continue
        if not _could_be_a_note(row, head):
            break
        prose = _prose_in(row, head)
        sentence = prose and (head.words(row) or prose[0].endswith("."))
        if sentence or _opens_like_a_note(row) or not any(tail[i - 1]):
            start = top - 1 + i
    return start


def _prose_in(row: Row, head: Head) -> list[str]:
    cells = (cell for j, cell in enumerate(row) if j not in head.wordy)
    return [cell for cell in cells if len(cell) > 40 or len(cell.split()) > 3 or cell.endswith(":")]


def _opens_like_a_note(row: Row) -> bool:
    return bool(_NOTE.match(next(filter(None, row))))


def _could_be_a_note(row: Row, head: Head) -> bool:
    sparse = sum(map(bool, row)) <= max(head.typical / 2, 1)
    if not head.valued:
        return sparse and head.typical >= 2
    if head.values(row):  # A footnote may have its number in a column of values.
        return head.values(row) == 1 and sparse and bool(_prose_in(row, head))
    return sparse or _opens_like_a_note(row) or head.words(row) > 0


def _repeats_of(cells: pa.Table, header: Row) -> Ints:
    """Lines that repeat the header, as they do where files were joined."""
    named = [j for j, name in enumerate(header) if name][:3]
    if not named:
        return np.empty(0, int)
    same = reduce(pc.and_, (pc.equal(cells.column(j), header[j]) for j in named))
    return np.flatnonzero(same.fill_null(False).to_numpy())


def _line_up(
    names: Row, cells: pa.Table, lengths: Ints, header_length: int, aligned: bool
) -> tuple[Row, Mask]:
    """Match the header to rows of uneven length, and find the rows that cannot be matched."""
    usual = int(np.bincount(lengths).argmax())
    if header_length == usual - 1 and cells.column(usual - 1).null_count < cells.num_rows / 2:
        names, header_length = ["", *names[:-1]], usual  # R gives its row names no header cell.
    width = max(header_length, usual)
    spills = (
        ~_empty_lines(cells.select(range(width, cells.num_columns)))
        if width < cells.num_columns
        else False
    )
    return names, spills | ((lengths < width) & aligned)

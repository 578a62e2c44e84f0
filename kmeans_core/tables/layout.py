"""Where the table is in a Grid: its header, its rows, and the titles and notes around it.

A line is skipped only on strong evidence, and the user's word on a line beats any evidence.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.base.arrays import Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import count, listing, rows_text
from kmeans_core.tables.blanks import SPACES
from kmeans_core.tables.buffers import cells_at, first_bytes
from kmeans_core.tables.grid import Grid, Row
from kmeans_core.tables.header import Head, column_names
from kmeans_core.tables.stacked import table_starts
from kmeans_core.tables.table import ALIGNED, ReadOptions

EMPTY = "empty"

_TAIL = 100
_NOTE = re.compile(
    r"(?i)[*#†©`](?!\d+$)|(sources?|notes?|footnotes?|quelle|generated|exported|end of)\b"
)


@dataclass(frozen=True, eq=False)
class Layout:
    header_row: int  # counted from 1; 0 for none
    names: list[str]  # as typed, and possibly empty or repeated
    columns: list[int]  # the grid's columns that they head
    lines: Ints  # the grid's lines that are rows
    skipped: dict[str, Ints]  # other lines, by reason
    broken: Mask  # rows whose cells do not line up with the header
    notices: tuple[Notice, ...]


def find_layout(grid: Grid, options: ReadOptions) -> Layout:
    empty = _empty_lines(grid.cells)
    if empty.all():
        raise InputError("This file has no cells with anything in them. Check that it was saved.")
    if not 0 <= (options.header_row or 0) < len(grid):
        raise InputError(
            f"The header cannot be on row {options.header_row}: no rows would be left below it."
        )
    start, end, notices = _one_table(grid, empty, options.header_row)
    head = Head(grid, start, end)
    line, names, first = _header(grid, head, options.header_row, end)
    if line < 0:
        notices.append(Notice("no_header", "There is no header row, so the columns are numbered."))
    kept, skipped = _body(grid, head, empty, names, line, (start, first, end), options)
    cells = lines_of(grid.cells, kept)

    broken = np.zeros(len(kept), bool)
    if grid.lengths is not None:
        header_length = int(grid.lengths[line]) if line >= 0 else 0
        aligned = options.separator == ALIGNED
        names, broken = _line_up(names, cells, grid.lengths[kept], header_length, aligned)
        short = (grid.lengths[kept] < header_length) & ~broken
        # If many are short, the program just omits blanks at the end.
        if 0 < short.sum() < len(kept) / 5:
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
    return Layout(line + 1, [names[j] for j in used], used, kept, skipped, broken, tuple(notices))


def lines_of(cells: pa.Table, lines: Ints) -> pa.Table:
    """`lines` rise. Unless they are scattered, nothing is copied."""
    ends = np.flatnonzero(np.diff(lines) > 1) + 1
    if len(ends) > 100 or not len(lines):
        return cells.take(lines)
    runs = pairwise([0, *ends, len(lines)])
    return pa.concat_tables(cells.slice(lines[a], b - a) for a, b in runs)


def _one_table(grid: Grid, empty: Mask, header_row: int | None) -> tuple[int, int, list[Notice]]:
    """Of tables that are stacked, the one with the chosen header, or else the longest."""
    spans = [*pairwise([*table_starts(grid, empty), len(grid)])]
    start, end = max(spans, key=lambda span: np.count_nonzero(~empty[slice(*span)]))
    if header_row:
        start, end = next(span for span in spans if header_row <= span[1])
    if len(spans) == 1:
        return start, end, []
    others = (Head(grid, *span).header_lines() for span in spans[:9] if span != (start, end))
    text = f"This file holds {len(spans)} tables, one under the other, and one is read."
    if rows := [lines[0] + 1 for lines in others if lines]:
        text += f" For another, set the header row to {listing(rows, 9, 'or')}."
    return start, end, [Notice("stacked", text)]


def _header(grid: Grid, head: Head, header_row: int | None, end: int) -> tuple[int, Row, int]:
    """The header's line (-1 for none), its names, and the line at which the rows may begin."""
    no_names = [""] * grid.cells.num_columns
    if header_row == 0:
        return -1, no_names, min(head.rows)
    if lines := head.header_lines():
        line, names = column_names(head, lines)
        if header_row in (None, line + 1):
            return line, names, lines[-1] + 1
    if header_row is None:
        return -1, no_names, next((i for i in head.lines if head.is_wide(head.rows[i])), 0)
    below, lines = Head(grid, header_row - 1, end), [header_row - 1]
    while below.continues(lines, lines[-1] + 1):
        lines.append(lines[-1] + 1)
    return lines[0], below.rows[lines[0]], lines[-1] + 1


def _body(
    grid: Grid,
    head: Head,
    empty: Mask,
    names: Row,
    line: int,
    bounds: tuple[int, int, int],
    options: ReadOptions,
) -> tuple[Ints, dict[str, Ints]]:
    """The lines that are rows of the table, and the others by reason."""
    start, first, end = bounds
    footer = _footer_start(grid, head, first, end)
    filled = np.flatnonzero(~empty[first:footer]) + first
    gaps = np.flatnonzero(empty[first : filled[-1]]) + first if len(filled) else filled
    keep = np.zeros(len(grid), bool)
    keep[filled] = True
    if len(head.used) == 1 and len(gaps) < 0.8 * len(filled):  # or the lines are double-spaced
        # With one column, an empty line is a blank answer, and must keep its place.
        written = grid.cells.column(head.used[0]).slice(first, footer - first).is_valid()
        last = first + np.flatnonzero(written.to_numpy())[-1]
        keep[first : last + 1], gaps = True, np.arange(last + 1, footer)
    elif len(filled):
        gaps = gaps[gaps > filled[0]]

    def filled_in(low: int, high: int) -> Ints:
        return np.flatnonzero(~empty[low:high]) + low

    repeats = _repeats_of(grid.cells, names if head.valued else [])
    skipped = {
        "another table": np.r_[filled_in(0, start), filled_in(end, len(grid))],
        "a title": filled_in(start, line if line >= 0 else first),
        "units or a second header": filled_in(line + 1, first) if line >= 0 else gaps[:0],
        "a note under the table": filled_in(footer, end),
        "a repeat of the header": repeats[keep[repeats]],
        EMPTY: gaps,
    }
    keep[skipped["a repeat of the header"]] = False
    back = [row - 1 for row in options.keep_rows if 0 < row <= len(grid) and row != line + 1]
    skipped = {why: lines[~np.isin(lines, back)] for why, lines in skipped.items()}
    keep[back] = True
    if not keep.any():
        raise InputError("This file has a header but no rows under it. Add the rows and try again.")
    return np.flatnonzero(keep), skipped


def _empty_lines(cells: pa.Table) -> Mask:
    """Lines with nothing but spaces. Most are ruled out by their first cell."""
    empty = np.arange(cells.num_rows)
    for column in cells.columns:
        if len(empty) == cells.num_rows:  # A plain letter or digit up front settles it at once.
            first = first_bytes(column)
            empty = empty[(first <= ord(" ")) | (first > ord("~"))]
        part = cells_at(column, empty)
        filled = pc.binary_length(pc.utf8_ltrim(part, SPACES)).fill_null(0).to_numpy()
        empty = empty[filled == 0]
        if not len(empty):
            break
    mask = np.zeros(cells.num_rows, bool)
    mask[empty] = True
    return mask


def _footer_start(grid: Grid, head: Head, first: int, end: int) -> int:
    """The line at which the notes under the table begin.

    A last row with only an ID in it is still a row. A note has few cells, and stands after a
    gap, opens like a note, or is prose in a column that holds none.
    """
    top = max(first + 1, end - _TAIL)
    tail, start = grid.rows(top - 1, end - top + 1), end
    for i in range(len(tail) - 1, 0, -1):
        row = tail[i]
        if not any(row):
            continue
        if not _could_be_a_note(row, head):
            break
        prose = _prose_in(row, head)
        sentence = prose and (head.words(row) or prose[0].endswith("."))
        set_apart = not any(tail[i - 1]) and (prose or not head.is_labelled_as_a_row(row))
        if sentence or _opens_like_a_note(row) or set_apart:
            start = top - 1 + i
    return start


def _prose_in(row: Row, head: Head) -> list[str]:
    cells = (cell for j, cell in enumerate(row) if j not in head.wordy)
    return [cell for cell in cells if len(cell) > 40 or len(cell.split()) > 3 or ": " in cell + " "]


def _opens_like_a_note(row: Row) -> bool:
    return bool(_NOTE.match(next(filter(None, row))))


def _could_be_a_note(row: Row, head: Head) -> bool:
    sparse = sum(map(bool, row)) <= max(head.typical / 2, 1)
    if not head.valued:
        return sparse and head.typical >= 2
    if head.values(row):  # A footnote may have its number in a column of values.
        return head.values(row) == 1 and sparse and bool(_prose_in(row, head))
    return sparse or _opens_like_a_note(row)


def _repeats_of(cells: pa.Table, header: Row) -> Ints:
    """Lines that repeat the header, as they do where files were joined."""
    named = [j for j, name in enumerate(header) if name][:3]
    if not named:
        return np.empty(0, int)
    lines = np.flatnonzero(pc.equal(cells.column(named[0]), header[named[0]]).fill_null(False))
    for j in named[1:]:
        lines = lines[pc.equal(cells_at(cells.column(j), lines), header[j]).fill_null(False)]
    return lines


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

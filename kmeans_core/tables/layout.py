"""Where the table is in a Grid: its header, its rows, and the titles and notes around it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.arrays import Ints, Mask
from kmeans_core.notices import InputError, Notice, count, rows_text
from kmeans_core.tables.blanks import SPACES, is_blank
from kmeans_core.tables.dates import looks_like_date
from kmeans_core.tables.grid import Grid, Row
from kmeans_core.tables.numbers import looks_numeric

_HEAD = 150
_TAIL = 100
_RUN = 5  # this many rows of values in a row are the table, not part of a title block
_COLUMNS_JUDGED = 80
_NOT_A_NAME = re.compile(r"[A-Z]+[-_]?\d+|[(\[].*[)\]]")  # a code, or a unit
_NOTE = re.compile(r"(?i)[*#†©]|(sources?|notes?|footnotes?|quelle|generated|exported|end of)\b")


@dataclass(frozen=True, eq=False)
class Layout:
    header_row: int  # counted from 1; 0 for none
    names: list[str]  # as typed, and possibly empty or repeated
    cells: pa.Table
    row_numbers: Ints
    broken: Mask  # rows whose cells do not line up with the header
    notices: tuple[Notice, ...]


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or looks_like_date(cell)


class _Head:
    """The first lines of a grid, judged by which columns hold values further down."""

    def __init__(self, grid: Grid) -> None:
        self.rows = grid.rows(0, _HEAD)
        self.lines = [line for line, row in enumerate(self.rows) if any(row)]
        body = [self.rows[line] for line in self.lines[len(self.lines) // 3 :]]
        if len(self.lines) <= 3:
            body = [self.rows[line] for line in self.lines[-1:]]
        columns = [
            [cell for cell in cells if not is_blank(cell)] for cells in zip(*body, strict=True)
        ]
        self.used = [j for j, cells in enumerate(columns) if cells]
        judged = self.used[:: 1 + len(self.used) // _COLUMNS_JUDGED]
        self.valued = [j for j in judged if np.mean([*map(_is_value, columns[j])]) > 0.6]
        self.typical = float(np.median([sum(map(bool, row)) for row in body] or [0]))

    def values(self, row: Row) -> int:
        return sum(_is_value(row[j]) for j in self.valued)

    def words(self, row: Row) -> int:
        return sum(not is_blank(row[j]) and not _is_value(row[j]) for j in self.valued)

    def is_wide(self, row: Row) -> bool:
        filled = sum(map(bool, row))
        return filled >= self.typical / 2 and (filled > 1 or self.typical < 2 or not row[0])

    def is_header(self, line: int) -> bool:
        row = self.rows[line]
        if not self.is_wide(row) or (
            len(row) > 1 and row[0].startswith("# ") and not self.words(row)
        ):
            return False
        return self.words(row) > self.values(row) or self._counts_up(line)

    def _counts_up(self, line: int) -> bool:
        """Years, months or 0, 1, 2 as names, above rows that are nothing like that."""

        def rises(row: Row) -> bool:
            cells = [row[j] for j in self.valued if _is_value(row[j])]
            if len(cells) > 1 and all(map(looks_like_date, cells)):
                return len(set(cells)) == len(cells)
            if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
                return False
            numbers = [*map(int, cells)]
            years = numbers[0] >= 1800 and numbers[-1] <= 2200
            if years and all(a < b for a, b in pairwise(numbers)):
                return True
            first = 0 if len(row) == len(self.valued) else numbers[0]
            return len(cells) > 2 and first <= 1 and numbers == [*range(first, first + len(cells))]

        below = [self.rows[later] for later in self.lines if later > line][:20]
        return rises(self.rows[line]) and bool(below) and not any(map(rises, below))

    def header_lines(self) -> list[int]:
        """The line or lines of names that stand above the first real run of values."""
        if not self.valued:
            return [line for line in self.lines if self.is_wide(self.rows[line])][:1]
        blocks: list[tuple[list[int], list[int]]] = [([], [])]  # header lines, lines of values
        for line in self.lines:
            header, values = blocks[-1]
            if self.is_header(line):
                if values or not header or line > header[-1] + 1:
                    blocks.append(([], []))
                blocks[-1][0].append(line)
            elif self.values(self.rows[line]) and self.is_wide(self.rows[line]):
                values.append(line)
                if len(values) >= (_RUN if header else 2 * _RUN):
                    return header
        return max(reversed(blocks), key=lambda block: len(block[1]) + bool(block[0]))[0]


def _names(head: _Head, lines: list[int]) -> tuple[int, Row]:
    """Of several header lines, the one that names the columns, completed from the others."""

    def distinct_names(line: int) -> int:
        return len({cell for cell in head.rows[line] if cell and not _NOT_A_NAME.fullmatch(cell)})

    best = max(lines[::-1] if len(head.used) == 1 else lines, key=distinct_names)
    names = head.rows[best]
    if len(lines) > 1:
        upper, lower = (head.rows[line] for line in lines[-2:])
        groups = accumulate(upper, lambda left, cell: cell or left)  # Merged cells span columns.
        if "" in upper[1:] and max(Counter(filter(None, lower)).values()) > 1:
            joined = [f"{group} {cell}".strip() for group, cell in zip(groups, lower, strict=True)]
            if len(set(joined)) == len(joined):
                return lines[-1], joined
        names = [name or a or b for name, a, b in zip(names, upper, lower, strict=True)]
    return best, names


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


def _footer_start(grid: Grid, head: _Head, first: int) -> int:
    """The line at which the notes under the table begin."""
    top = max(first + 1, len(grid) - _TAIL)
    tail, start = grid.rows(top, _TAIL), len(grid)
    for i in reversed(range(len(tail))):
        filled = [cell for cell in tail[i] if cell]
        if not filled:
            continue
        prose = any(
            len(cell) > 40 or len(cell.split()) > 3 or cell.endswith(":") for cell in filled
        )
        if len(filled) > max(head.typical / 2, 1) and not _NOTE.match(filled[0]):
            if head.values(tail[i]) or not head.words(tail[i]):
                break
        elif (
            head.values(tail[i]) > (prose and len(filled) > 1)
            or (not head.valued
            and head.typical < 2)
        ):
            break
        after_gap = i > 0 and not any(tail[i - 1])
        if (
            after_gap
            or _NOTE.match(filled[0])
            or (prose and head.words(tail[i]))
            or (prose and len(filled) == 1 and filled[0].endswith("."))
        ):
            start = top + i
    return start


def _repeats_of(cells: pa.Table, header: Row) -> Ints:
    """Lines that repeat the header, as they do where files were joined."""
    named = [j for j, name in enumerate(header) if name][:3]
    if not named:
        return np.empty(0, int)
    same = reduce(pc.and_, (pc.equal(cells.column(j), header[j]) for j in named))
    return np.flatnonzero(same.fill_null(False).to_numpy())


def find_layout(grid: Grid, header_row: int | None, aligned: bool) -> Layout:
    empty = _empty_lines(grid.cells)
    if empty.all():
        raise InputError("This file has no cells with anything in them. Check that it was saved.")
    if header_row is not None and not 0 <= header_row < len(grid):
        raise InputError(
            f"The header cannot be on row {header_row}: no rows would be left below it."
        )
    head = _Head(grid)
    notices = []
    if header_row is None:
        lines = head.header_lines()
    else:
        lines = [header_row - 1] if header_row else []
    if not lines:
        line, names = -1, [""] * grid.cells.num_columns
        first = (
            next((i for i in head.lines if head.is_wide(head.rows[i])), 0)
            if header_row is None
            else 0
        )
        notices.append(Notice("no_header", "There is no header row, so the columns are numbered."))
    else:
        line, names = (
            _names(head, lines) if len(lines) > 1 else (lines[0], grid.rows(lines[0], 1)[0])
        )
        first = lines[-1] + 1
        if header_row and first < len(head.rows) and head.valued and head.is_header(first):
            first += 1  # the units under a header that the user picked

    keep = ~empty
    keep[:first] = False
    end = _footer_start(grid, head, first)
    keep[end:] = False
    repeats = _repeats_of(grid.cells, names)
    repeats = repeats[keep[repeats]] if head.valued else repeats[:0]
    keep[repeats] = False
    if not keep.any():
        raise InputError("This file has a header but no rows under it. Add the rows and try again.")

    kept = np.flatnonzero(keep)
    above = [i + 1 for i in np.flatnonzero(~empty[:first]) if i != line]
    gaps = np.flatnonzero(empty[kept[0] : kept[-1]]) + kept[0]
    for skipped, what in (
        (
            above,
            f"The header is on row {line + 1}. Skipped as titles or units"
            if lines
            else "Skipped as titles",
        ),
        (np.flatnonzero(~empty[end:]) + end + 1, "Skipped as notes under the table"),
        (repeats + 1, "Skipped as a repeat of the header"),
        (gaps + 1, "Skipped as empty"),
    ):
        if len(skipped):
            notices.append(Notice("skipped_rows", f"{what}: {rows_text(skipped)}."))

    solid = len(kept) == kept[-1] - kept[0] + 1
    cells = grid.cells.slice(kept[0], len(kept)) if solid else grid.cells.filter(keep)
    broken = np.zeros(len(kept), bool)
    if grid.lengths is not None:
        names, broken = _line_up(
            names, cells, grid.lengths[kept], grid.lengths[line] if lines else None, aligned
        )
    if broken.any():
        text = (
            f"The cells of {rows_text(kept[broken] + 1)} do not line up with the columns, perhaps "
            "because of a separator inside a value. They count as blank until the file is mended."
        )
        notices.append(Notice("broken_rows", text))

    used = [
        j
        for j, column in enumerate(cells.columns)
        if names[j] or not _empty_lines(cells.select([j])).all()
    ]
    if dropped := len(names) - len(used):
        notices.append(Notice("skipped_columns", f"Skipped {count(dropped, 'empty column')}."))
    return Layout(
        line + 1, [names[j] for j in used], cells.select(used), kept + 1, broken, tuple(notices)
    )


def _line_up(
    names: Row, cells: pa.Table, lengths: Ints, header_length: int | None, aligned: bool
) -> tuple[Row, Mask]:
    """Match the header to rows of uneven length, and find the rows that cannot be matched."""
    usual = int(np.bincount(lengths).argmax())
    if header_length == usual - 1 and cells.column(usual - 1).null_count < cells.num_rows / 2:
        names, header_length = ["", *names[:-1]], usual  # R gives its row names no header cell.
    width = max(header_length or 0, usual)
    spills = (
        ~_empty_lines(cells.select(range(width, cells.num_columns)))
        if width < cells.num_columns
        else False
    )
    return names, spills | ((lengths < width) & aligned)

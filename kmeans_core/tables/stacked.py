"""Several tables in one file or sheet, one under the other."""

import numpy as np

from kmeans_core.base.arrays import Ints, Mask
from kmeans_core.tables.buffers import cells_at, first_bytes
from kmeans_core.tables.cells import form_of, is_like, is_value
from kmeans_core.tables.grid import Grid, Row

_MOST_CHECKED = 300
_ROWS_BELOW = 6
_LONGEST_TITLE = 6  # lines


def table_starts(grid: Grid, empty: Mask) -> list[int]:
    """The first line of each table, titles included. The first table starts at 0."""
    starts, names = [0], None
    for line in _candidates(grid, empty).tolist():
        row, *below = grid.rows(line, 1 + _ROWS_BELOW)
        top = max(line - _LONGEST_TITLE, starts[-1])
        above = grid.rows(top, line - top)[::-1]
        lead_in = next((i for i, other in enumerate(above) if _is_a_row(other)), None)
        gap, titled = (any(any(r) == want for r in above[:lead_in]) for want in (False, True))
        if not _is_a_header(
            row, [other for other in below if any(other)], gap or titled or not line
        ):
            continue
        # Files that were joined repeat their header; under a new title, it heads a new table.
        if names is not None and lead_in is not None and (row != names or (gap and titled)):
            starts.append(line - lead_in)
        names = row
    return starts


def _candidates(grid: Grid, empty: Mask) -> Ints:
    """Lines with no cell that starts with a digit, above a line with one."""
    wordy = np.flatnonzero(~empty)
    for column in grid.cells.columns:
        many = len(wordy) > len(empty) / 8
        first = first_bytes(column)[wordy] if many else first_bytes(cells_at(column, wordy))
        wordy = wordy[(first < ord("0")) | (first > ord("9"))]
    following = wordy + 1
    lines = wordy[(following < len(empty)) & ~np.isin(following, wordy)]
    lines = lines[~empty[lines + 1]]
    if len(lines) > _MOST_CHECKED:
        lines = np.r_[lines[:1], lines[1:][empty[lines[1:] - 1] | empty[lines[1:] - 2]]]
    return lines[:_MOST_CHECKED]


def _is_a_row(row: Row) -> bool:
    return sum(map(bool, row)) > 1 and any(map(is_value, row))


def _is_a_header(row: Row, below: list[Row], set_apart: bool) -> bool:
    """Different words, right above every column of values."""
    valued = [j for j, cell in enumerate(below[0]) if is_value(cell)] if below else []
    names = {row[j] for j in valued if form_of(row[j]) == "word"}
    if not valued or len(names) < len(valued) or sum(map(bool, row)) < 2:
        return False
    labels = [j for j, cell in enumerate(below[0]) if form_of(cell) == "word"][:1]
    as_a_row = any(is_like(row[j], [other[j] for other in below]) for j in labels)
    if set_apart:
        return len(names) > 1 or not as_a_row
    return len(below) > 1 and len(names) >= (4 if as_a_row else 2 if labels else 3)

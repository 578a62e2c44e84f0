"""Which of a Grid's first lines is the header."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np

from kmeans_core.tables.blanks import is_blank
from kmeans_core.tables.dates import looks_like_date
from kmeans_core.tables.grid import Grid, Row
from kmeans_core.tables.numbers import looks_numeric

_HEAD = 150
_RUN = 5  # this many rows of values in a row are the table, not part of a title block
_COLUMNS_JUDGED = 80
_NOT_KNOWN = {"unknown", "unk", "tbd", "tba", "pending", "refused", "not available", "unbekannt"}
_UNIT = re.compile(r"[(\[][^0-9]*[)\]]")
_NOT_A_NAME = re.compile(rf"[A-Z]+[-_]?\d+|{_UNIT.pattern}")  # a code, or a unit


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or looks_like_date(cell)


class Head:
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
        self.wordy = {
            j for j in judged if np.mean([len(cell.split()) for cell in columns[j]]) > 2.5
        }
        self.typical = float(np.median([sum(map(bool, row)) for row in body] or [0]))

    def values(self, row: Row) -> int:
        return sum(_is_value(row[j]) for j in self.valued)

    def words(self, row: Row) -> int:
        cells = (row[j] for j in self.valued if row[j].lower() not in _NOT_KNOWN)
        return sum(not is_blank(cell) and not _is_value(cell) for cell in cells)

    def is_wide(self, row: Row) -> bool:
        filled = sum(map(bool, row))
        return filled >= self.typical / 2 and (filled > 1 or self.typical < 2 or not row[0])

    def is_header(self, line: int) -> bool:
        row = self.rows[line]
        if line - 1 in self.lines and self._holds_units(row) and self.is_header(line - 1):
            return True
        if not self.is_wide(row) or (
            len(row) > 1 and row[0].startswith("# ") and not self.words(row)
        ):
            return False
        return self.words(row) > self.values(row) or self._counts_up(line)

    def _holds_units(self, row: Row) -> bool:
        """Nothing but words where the values are, units in brackets, or dashes."""
        filled = [cell for cell in row if cell.strip("-–—=")]
        return any(row) and (len(filled) == self.words(row) or all(map(_UNIT.fullmatch, filled)))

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

    def _is_a_stray(self, line: int, block: "_Block") -> bool:
        """Whether words in the columns of values belong to a row of the table above them."""
        if not block.header:
            return False
        row, names = self.rows[line], self.rows[block.header[-1]]
        named = sum(bool(cell) and not _NOT_A_NAME.fullmatch(cell) for cell in names)
        unbroken = all(any(between) for between in self.rows[block.header[-1] : line])
        if not unbroken or named < len(self.used) - 1 or not self.words(names):
            return False
        if block.values:
            return True
        # Right under a header, a single word is more likely a missing value than a unit.
        one_word = len(self.valued) == 1 < len(self.used) == named
        return one_word and not self._holds_units(row) and not self._holds_units(names)

    def header_lines(self) -> list[int]:
        """The line or lines of names that stand above the first real run of values."""
        if not self.valued:
            return [line for line in self.lines if self.is_wide(self.rows[line])][:1]
        blocks = [_Block()]
        for line in self.lines:
            block, row = blocks[-1], self.rows[line]
            if self.is_header(line) and not self._is_a_stray(line, block):
                if block.values or block.header[-1:] != [line - 1]:
                    blocks.append(_Block())
                blocks[-1].header.append(line)
            elif self.values(row) and self.is_wide(row):
                block.values += 1
                if block.values >= (_RUN if block.header else 2 * _RUN):
                    return block.header
        return max(reversed(blocks), key=lambda block: block.values + bool(block.header)).header


@dataclass
class _Block:
    """Some lines that look like a header, and how many lines of values follow them."""

    header: list[int] = field(default_factory=list)
    values: int = 0


def _or_left(left: str, cell: str) -> str:
    return cell or left


def column_names(head: Head, lines: list[int]) -> tuple[int, Row]:
    """Of several header lines, the one that names the columns, completed from the others."""

    def distinct_names(line: int) -> int:
        return len({cell for cell in head.rows[line] if cell and not _NOT_A_NAME.fullmatch(cell)})

    best = max(lines[::-1] if len(head.used) == 1 else lines, key=distinct_names)
    names = head.rows[best]
    upper, lower = head.rows[lines[-1] - 1], head.rows[lines[-1]]
    if lines[-1] and (len(lines) > 1 or sum(map(bool, upper)) > 1):
        groups = accumulate(upper, _or_left)  # Merged cells span columns.
        if "" in upper[1:] and max(Counter(filter(None, lower)).values(), default=0) > 1:
            joined = [f"{group} {cell}".strip() for group, cell in zip(groups, lower, strict=True)]
            if len(set(joined)) == len(joined):
                return lines[-1], joined
    if len(lines) > 1:
        names = [name or a or b for name, a, b in zip(names, upper, lower, strict=True)]
    return best, names

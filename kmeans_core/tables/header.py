"""Which of a table's first lines name its columns. In doubt, a line is a row."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np

from kmeans_core.tables.cells import Form, form_of, is_like, is_name, is_unit
from kmeans_core.tables.grid import Grid, Row
from kmeans_core.tables.numbers import plain_number

_HEAD = 150
_TITLES = 10  # lines from the top in which a title can be as wide as the table
_RUN = 5  # this many rows of values in a row are the table, not part of a title block
_COLUMNS_JUDGED = 80
_ROWS_COMPARED = 30


class Head:
    """Up to 150 lines from `start`, judged by which columns hold values further down."""

    def __init__(self, grid: Grid, start: int, end: int) -> None:
        self.rows = dict(enumerate(grid.rows(start, min(_HEAD, end - start)), start))
        self.sentences = {start + i for i in grid.spaced_lines(start, _TITLES)}
        self.lines = [line for line, row in self.rows.items() if any(row)]
        lower = self.lines[len(self.lines) // 3 :] if len(self.lines) > 3 else self.lines[-1:]
        self.body = [self.rows[line] for line in lower]
        columns = [*zip(*self.body, strict=True)]
        self.used = [j for j, cells in enumerate(columns) if any(cells)]
        judged = self.used[:: 1 + len(self.used) // _COLUMNS_JUDGED]
        self.valued: dict[int, Form] = {}
        self.labelled: list[int] = []  # the columns of text
        for j in judged:
            forms = Counter(form for form in map(form_of, columns[j]) if form != "blank")
            words = forms.pop("word", 0)
            if forms.total() > 1.5 * words:
                self.valued[j] = forms.most_common(1)[0][0]
            elif words:
                self.labelled.append(j)
        self.wordy = {j for j in judged if np.mean([len(c.split()) for c in columns[j]]) > 2.5}
        self.typical = float(np.median([sum(map(bool, row)) for row in self.body] or [0]))

    def values(self, row: Row) -> int:
        return sum(form_of(row[j]) == form for j, form in self.valued.items())

    def words(self, row: Row) -> list[str]:
        """What stands in the columns of values, but is none: above numbers, a date is a name."""
        return [row[j] for j, form in self.valued.items() if form_of(row[j]) not in (form, "blank")]

    def is_wide(self, row: Row) -> bool:
        filled = sum(map(bool, row))
        return filled >= self.typical / 2 and (filled > 1 or self.typical < 2 or not row[0])

    def is_labelled_as_a_row(self, row: Row) -> bool:
        """Whether its first text is written like those of the rows."""
        return any(is_like(row[j], [other[j] for other in self.body]) for j in self.labelled[:1])

    def header_lines(self) -> list[int]:
        """The line or lines of names that stand above the first real run of values."""
        if not self.valued:
            first = [line for line in self.lines if self.is_wide(self.rows[line])][:1]
            return [line for line in first if not self._is_one_of_the_texts(self.rows[line])]
        blocks = [_Block()]
        for line in self.lines:
            block, row = blocks[-1], self.rows[line]
            if not (block.values or block.header) and self._is_a_wide_title(line):
                continue
            if not block.values and block.header and self.continues(block.header, line):
                block.header.append(line)
            elif self._opens_a_header(line, block):
                blocks.append(_Block([line]))
            elif self.is_wide(row) and (self.values(row) or block.header):
                block.values += 1
                if block.values >= (_RUN if block.header else 2 * _RUN):
                    return block.header
        return max(reversed(blocks), key=lambda block: block.values + bool(block.header)).header

    def continues(self, header: list[int], line: int) -> bool:
        """Whether the line under a header is more of it: units, or a second set of names."""
        if line != header[-1] + 1 or not any(row := self.rows.get(line, [])) or not self.valued:
            return False
        words, above = self.words(row), self.rows[header[-1]]
        if self.values(row) and len(words) <= self.values(row):
            return False
        filled = [cell for cell in row if cell.strip("-–—=")]
        # A name that is merged downward stands in both lines.
        unlabelled = bool(self.labelled) and all(row[j] in ("", above[j]) for j in self.labelled)
        if all(map(is_unit, filled)) or (words and unlabelled):
            return True
        if words and all(map(is_unit, words)):
            return len(words) > 1 or not self.is_labelled_as_a_row(row)
        # A row says "closed" again and again, where names differ from each other.
        distinct = len({*words}) > len(self.valued) / 2
        if not self._names_all(above):
            return distinct and not (len(words) == 1 and self.is_labelled_as_a_row(row))
        return distinct and len({*words}) >= 3 and not self.is_labelled_as_a_row(row)

    def _is_a_wide_title(self, line: int) -> bool:
        """A sentence with commas, or "Report:" and its value, right above a whole header."""
        row, below = self.rows[line], self.rows.get(line + 1)
        is_sentence = line in self.sentences and line + 1 not in self.sentences
        if not (below and (is_sentence or row[0].endswith(":"))) or self.values(below):
            return False
        names = [word for word in self.words(below) if not is_unit(word)]
        return bool(names) and self._names_all(below) and not self.is_labelled_as_a_row(below)

    def _names_all(self, row: Row) -> bool:
        """Whether this line is a whole header by itself."""
        named = {row[j] for j in self.used if is_name(row[j])}
        return bool(self.words(row)) and len(named) >= max(
            len(self.used) - 1, min(len(self.used), 2)
        )

    def _opens_a_header(self, line: int, block: "_Block") -> bool:
        row = self.rows[line]
        words, commented = self.words(row), len(row) > 1 and row[0].startswith("# ")
        if not self.is_wide(row) or (commented and not words):
            return False
        if block.header and all(any(self.rows[i]) for i in range(block.header[-1], line)):
            above = self.rows[block.header[-1]]
            whole = sum(bool(above[j]) for j in self.used) >= len(self.used) - 1
            if whole and (self.words(above) or block.values):
                return False  # Under a whole header, with no gap, it is a row however odd.
        if len(words) > self.values(row):
            repeats = len({*words}) == 1 < len(words) and self.is_labelled_as_a_row(row)
            return not (repeats or (block.values > 1 and self.is_labelled_as_a_row(row)))
        return self._is_a_scale(line)

    def _is_a_scale(self, line: int) -> bool:
        """Years, minutes or 0, 1, 2 as names, above rows that are nothing like that."""

        def numbers(row: Row) -> list[float]:
            found = (plain_number(row[j]) for j in self.valued)
            return [np.nan if value is None else value for value in found]

        def is_in_order(values: list[float]) -> bool:
            steps = [b - a for a, b in pairwise(v for v in values if not np.isnan(v))]
            return bool(steps) and (min(steps) > 0 or max(steps) < 0)

        row, own = self.rows[line], np.array(numbers(self.rows[line]))
        below = [numbers(self.rows[later]) for later in self.lines if later > line][:_ROWS_COMPARED]
        if not below or not is_in_order([*own]):
            return False
        known, others = own[~np.isnan(own)], np.array(below)[:, ~np.isnan(own)]
        steps, whole = np.abs(np.diff(known)), bool((known % 1 == 0).all())
        low, high = np.fmin.reduce(others), np.fmax.reduce(others)
        apart = (known < 2 * low - high) | (known > 2 * high - low)
        unlike = apart.mean() > 0.5 or (whole and (others % 1 > 0).mean() > 0.5)
        as_a_row = self.is_labelled_as_a_row(row)
        if whole and known.min() >= 1800 and known.max() <= 2200:
            return bool(unlike or steps.max() == 1 or (len({*steps}) == 1 and not as_a_row))
        if len(known) < 3 or sum(map(is_in_order, below)) > len(below) / 2:
            return False
        even = len(known) > 3 and np.ptp(steps) < 1e-9
        if not self.labelled:
            return bool((whole and known[0] == 0 and steps.max() == 1) or (unlike and even))
        return bool(unlike and (whole or even)) or (not as_a_row and bool(whole or even))

    def _is_one_of_the_texts(self, row: Row) -> bool:
        """A list of headlines has no header. A name is short, or asks a question."""
        if len(self.used) != 1 or not self.wordy:
            return False
        first, asks = row[self.used[0]], ("?", ":", "？")
        others_ask = sum(other[self.used[0]].endswith(asks) for other in self.body)
        is_question = first.endswith(asks) and others_ask < len(self.body) / 10
        return len(first.split()) > 3 and not is_question


@dataclass
class _Block:
    """Some lines that look like a header, and how many rows follow them."""

    header: list[int] = field(default_factory=list)
    values: int = 0


def _or_left(left: str, cell: str) -> str:
    return cell or left


def column_names(head: Head, lines: list[int]) -> tuple[int, Row]:
    """Of several header lines, the one that names the columns, completed from the others."""

    def distinct_names(line: int) -> int:
        row = head.rows[line]
        return len({cell for cell in row if is_name(cell)}) - (not head.words(row))

    best = max(lines[::-1] if len(head.used) == 1 else lines, key=distinct_names)
    if any(head.rows[best][j] == head.rows[lines[-1]][j] != "" for j in head.labelled[:1]):
        best = lines[-1]  # Beside a name that is merged downward, the upper ones span columns.
    names, lower = head.rows[best], head.rows[lines[-1]]
    upper = head.rows.get(lines[-1] - 1, [""] * len(lower))
    if len(lines) > 1 or sum(map(bool, upper)) > 1:
        groups = accumulate(upper, _or_left)  # Merged cells span columns.
        if "" in upper[1:] and max(Counter(filter(None, lower)).values(), default=0) > 1:
            pairs = zip(groups, lower, strict=True)
            joined = [" ".join(dict.fromkeys(pair)).strip() for pair in pairs]
            if len(set(joined)) == len(joined):
                return lines[-1], joined
    if len(lines) > 1:
        names = [name or a or b for name, a, b in zip(names, upper, lower, strict=True)]
    return best, names

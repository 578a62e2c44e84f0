"""Quotation marks, however a file uses them, brought into the one form that CSV readers expect.

A reader that trusts every mark loses rows: from a cell that starts with " to one that ends with
12", everything becomes one cell. So a mark quotes a cell only if it closes where a cell ends, and
only if the lines between are not rows in their own right.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kmeans_core.tables.numbers import looks_numeric

_SAMPLE_BYTES = 300_000
_LINES_CHECKED = 50
_LINES_TO_BE_SURE = 4  # in a table with no numbers to go by


@dataclass(frozen=True)
class _Style:
    """One way of quoting, as a pattern that finds each cell that opens with a mark."""

    mark: bytes
    backslash: bool
    separator: bytes

    @property
    def pattern(self) -> re.Pattern[bytes]:
        mark, ends = self.mark, re.escape(self.separator) + rb"\r\n"
        inside = rb"[^%b\\]++|\\." % mark if self.backslash else rb"[^%b]++" % mark
        quoted = rb"(?P<body>(?:%b|%b%b)*+)%b *(?![^%b])" % (inside, mark, mark, mark, ends)
        return re.compile(rb"(?<![^%b]) *%b(?:%b|[^%b]*)" % (ends, mark, quoted, ends), re.S)

    def unquoted(self, body: bytes) -> bytes:
        body = body.replace(2 * self.mark, self.mark) if not self.backslash else body
        return re.sub(rb'\\([\\"])|"(")', rb"\1\2", body) if self.backslash else body

    def score(self, sample: bytes) -> tuple[int, int]:
        """How many cells are quoted this way, and how many marks are left unexplained."""
        closed = [found["body"] is not None for found in self.pattern.finditer(sample)]
        return sum(closed), len(closed) - sum(closed)


def standard_quotes(data: bytes, separator: str) -> tuple[bytes, list[int]]:
    """The text with standard quoting, and the lines on which a stray mark was taken as text."""
    style = _style(data, separator.encode())
    if style is None:
        return data, []
    if style == _Style(b'"', False, style.separator) and _is_standard(data, style.separator):
        return data, []
    strays: list[int] = []
    rewritten = b"".join(_requoted(data, style, strays))
    breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n" if b"\n" in data else "\r"))
    return rewritten, np.unique(np.searchsorted(breaks, strays) + 1).tolist()


def _style(data: bytes, separator: bytes) -> _Style | None:
    sample = data[:_SAMPLE_BYTES]
    if len(data) > _SAMPLE_BYTES:
        sample = sample[: sample.rfind(b"\n")]
    usual, escaped = _Style(b'"', False, separator), _Style(b'"', True, separator)
    if b"'" in sample and separator in b",;\t|":
        closed, stray = (single := _Style(b"'", False, separator)).score(sample)
        # '007 and 's-Hertogenbosch open a cell too, but they come unpaired.
        paired = all(b"\n" not in (m["body"] or b"") for m in single.pattern.finditer(sample))
        if closed > 20 * stray and paired and not usual.score(sample)[0]:
            return single
    if b'"' not in data:
        return None
    if (first := data.find(rb"\"")) >= 0:
        around = data[data.rfind(b"\n", 0, first) + 1 :][:_SAMPLE_BYTES]
        return min(usual, escaped, key=lambda style: style.score(around)[1])
    return usual


def _is_standard(data: bytes, separator: bytes) -> bool:
    """Whether all marks pair up at the edges of cells, with no rows between a pair."""
    text = np.frombuffer(b"\n" + data + b"\n", np.uint8)
    marks = np.flatnonzero(text == ord('"'))
    opening, closing = marks[::2], marks[1::2]
    edge = np.zeros(256, bool)
    edge[[*b'"\r\n', *separator]] = True
    if len(marks) % 2 or not (edge[text[opening - 1]].all() and edge[text[closing + 1]].all()):
        return False
    breaks = np.flatnonzero(text == ord("\n" if b"\n" in data else "\r"))
    pairs = np.unique(np.searchsorted(marks, breaks))
    spanning = pairs[pairs % 2 == 1] // 2
    spans = zip((opening[spanning] - 1).tolist(), closing[spanning].tolist(), strict=True)
    return not any(_holds_rows(data, start, end, separator) for start, end in spans)


def _requoted(data: bytes, style: _Style, strays: list[int]) -> Iterator[bytes]:
    """Adds the place of each stray mark to `strays`."""
    pattern, done = style.pattern, 0
    cell_end = re.compile(rb"[%b\r\n]|\Z" % re.escape(style.separator))

    def between(end: int) -> bytes:
        part = data[done:end]
        if style.mark == b'"' or b'"' not in part:
            return part
        opens = rb'(?<![^%b\r\n])"[^%b\r\n]*' % ((re.escape(style.separator),) * 2)
        return re.sub(opens, lambda cell: _in_quotes(cell[0]), part)

    while found := pattern.search(data, done):
        (start, end), body = found.span(), found["body"]
        yield between(start)
        if body is None or _holds_rows(data, start, end, style.separator):
            stop = cell_end.search(data, start)
            end = stop.start() if stop else end
            if (cell := data[start:end]).count(style.mark) % 2:
                strays.append(start)
        else:
            cell = style.unquoted(body)
        yield _in_quotes(cell)
        done = end
    yield between(len(data))


def _in_quotes(cell: bytes) -> bytes:
    return b'"' + cell.replace(b'"', b'""') + b'"'


def _holds_rows(data: bytes, start: int, end: int, separator: bytes) -> bool:
    """Whether the lines of a quoted stretch, cut at every separator, are all rows of one table."""
    if data.find(b"\n", start, end) < 0 and data.find(b"\r", start, end) < 0:
        return False
    before = data[max(start - 10_000, 0) : start].replace(b"\r", b"\n").rpartition(b"\n")[2]
    after = (data[end : end + 10_000].splitlines() or [b""])[0]
    lines = [line for line in (before + data[start:end] + after).splitlines() if line.strip()]
    if separator not in data[start:end]:  # one column, or a cell of several lines
        inch_mark = data[end - 2 : end - 1].isdigit()
        return inch_mark and separator not in lines[0] + lines[-1] and len(lines) >= 10
    rows = [line.split(separator) for line in lines[:_LINES_CHECKED] + lines[-1:]]
    widths = [*map(len, rows)]
    width = max(set(widths), key=widths.count)
    if width < 2 or widths.count(width) < 0.9 * len(rows):
        return False
    if len(rows[0]) < width or len(rows[-1]) < width:
        return False
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    has_numbers = any(
        sum(looks_numeric(cell.decode(errors="ignore")) for cell in cells) > 0.7 * len(cells)
        for cells in columns
    )
    around = before.count(separator) + after.count(separator) + 1
    return has_numbers or (len(lines) >= _LINES_TO_BE_SURE and around == width)

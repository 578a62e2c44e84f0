"""Delimited and aligned text to a Grid."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice, zip_longest

import clevercsv
import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import MAX_BYTES, check_shape
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import listing
from kmeans_core.tables.grid import Grid, Row, cells_from_rows
from kmeans_core.tables.numbers import looks_numeric
from kmeans_core.tables.quotes import standard_quotes
from kmeans_core.tables.table import ALIGNED, ReadOptions

SEPARATORS = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    "|": "bar",
    ALIGNED: "spaces",
    "": "none",
}

_SAMPLE_LINES = 100
_SAMPLE_BYTES = 300_000
_NO_SEPARATOR = "\x1f"
_SEP_LINE = re.compile(rb'"?sep=(.)"?[^\S\r\n]*(?=[\r\n])', re.I)
_GAPS = (r"[ \t]+", r"[ \t]{2,}|\t")  # any space, or only wide ones, since names hold spaces

csv.field_size_limit(MAX_BYTES)


def read_text(data: bytes, options: ReadOptions) -> tuple[Grid, ReadOptions]:
    """`data` is UTF-8."""
    data = data.replace(b"\0", b"")  # Some exports pad with it, and it means nothing.
    separator = options.separator
    if announced := _SEP_LINE.match(data):
        data = data[announced.end() :]  # Its line break stays, so that rows keep their numbers.
        separator = announced[1].decode() if separator is None else separator
    lines = _sample(data)
    if not lines:
        raise InputError("This file is empty. Check that it was saved, and upload it again.")
    if separator is None:
        separator = _separator(lines)
    if len(separator.encode()) > 1 or separator in ('"', "\n", "\r"):
        raise InputError("The separator must be one plain character, such as a comma.")
    if separator == ALIGNED:
        grid = _parse(_aligned_to_tabs(data, lines), "\t")
    else:
        grid = _parse(data, separator or _NO_SEPARATOR)
    return grid, replace(options, separator=separator)


def _sample(data: bytes) -> list[str]:
    lines = data[:_SAMPLE_BYTES].splitlines()
    if len(data) > _SAMPLE_BYTES and len(lines) > 1:
        lines.pop()
    return [line.decode(errors="ignore") for line in lines if line.strip()][:_SAMPLE_LINES]


def _separator(lines: list[str]) -> str:
    dialect = clevercsv.Detector().detect("\n".join(lines)[:60_000], delimiters=[*",;\t|"])
    separator: str = dialect.delimiter if dialect else ","
    body = lines[len(lines) // 2 :]
    if (separator == "," and _is_one_column(lines[0], body)) or _is_prose(lines, separator):
        return ""
    return ALIGNED if _is_aligned(lines, body, separator) else separator


def _is_one_column(first: str, body: list[str]) -> bool:
    """One name above numbers such as 1,5: those commas are inside the numbers."""
    if any("," in line and not looks_numeric(line) for line in body):
        return False
    return "," not in first and not looks_numeric(first) and any(map(looks_numeric, body))


def _is_prose(lines: list[str], separator: str) -> bool:
    """Sentences, one to a line: what looks like a separator is their punctuation."""
    rows = [*csv.reader(lines, delimiter=separator or _NO_SEPARATOR)]
    width, agreeing = Counter(map(len, rows)).most_common(1)[0]
    later = [cell for row in rows for cell in row[1:]]
    # Short answers will do, if they stand under one name and have no one width.
    is_list = len(rows[0]) == 1 and (width == 1 or agreeing < 0.8 * len(rows))
    is_list = is_list and not any(map(looks_numeric, later))
    if separator == "\t" or not (is_list or np.median([len(line.split()) for line in lines]) >= 4):
        return False
    punctuated = sum(cell[:1] == " " or bool(re.match(r"\d{3}\b", cell)) for cell in later)
    if punctuated < (0.5 if is_list else 0.9) * len(later):
        return False
    if width == 1:
        return not _is_aligned(lines, lines[len(lines) // 2 :], "")
    has_numbers = any(
        sum(map(looks_numeric, cells)) > len(rows) / 2 for cells in zip_longest(*rows, fillvalue="")
    )
    has_names = len(rows[0]) == width and all(len(cell.split()) < 3 for cell in rows[0])
    return not has_numbers and not (has_names and agreeing > 0.8 * len(rows))


def _is_aligned(lines: list[str], body: list[str], separator: str) -> bool:
    """Whether cutting at spaces finds numbers that the separator leaves stuck together."""

    def numeric_share(rows: list[Row]) -> float:
        cells = [cell for row in rows for cell in row]
        return sum(map(looks_numeric, cells)) / max(len(cells), 1)

    gap = _gap(lines)
    spaced = [_split(line, gap) for line in body]
    width, agreeing = Counter(map(len, spaced)).most_common(1)[0]
    if width < 2 or agreeing < 0.8 * len(body):
        return False
    ours, theirs = (
        numeric_share(spaced),
        numeric_share([*csv.reader(body, delimiter=separator or _NO_SEPARATOR)]),
    )
    padded = any(re.search(r"[^\s,;|] {2,}[^\s,;|]", line) for line in body)
    headed = not separator and len(_split(lines[0], gap)) == width
    return ours > theirs and (
        ours == 1 or (headed and (padded or ours > 0.2)) or (padded and theirs == 0)
    )


def _cell_pattern(gap: str) -> str:
    return rf'("[^"\n]*"|(?:(?!{gap}).)+)(?:{gap})?'


def _split(line: str, gap: str) -> Row:
    return re.findall(_cell_pattern(gap), line.strip())


def _gap(lines: list[str]) -> str:
    """The kind of gap that cuts the most lines into the same number of cells."""

    def agreement(gap: str) -> int:
        widths = Counter(len(_split(line, gap)) for line in lines)
        return max((times for width, times in widths.items() if width > 1), default=0)

    return max(_GAPS, key=agreement)


def _aligned_to_tabs(data: bytes, lines: list[str]) -> bytes:
    gap = _gap(lines)
    data = b"\n".join(line.strip() for line in data.splitlines())
    if b'"' not in data:
        return re.sub(gap.encode(), b"\t", data)
    return re.sub(rf'("[^"\n]*")|{gap}'.encode(), lambda found: found[1] or b"\t", data)


def _parse(data: bytes, separator: str) -> Grid:
    data, strays = standard_quotes(data, separator)
    head = io.StringIO(data[:_SAMPLE_BYTES].decode(errors="ignore"), newline="")
    lengths = [*map(len, islice(filter(None, csv.reader(head, delimiter=separator)), 200))]
    if len(data) > _SAMPLE_BYTES and len(lengths) > 1:
        lengths.pop()  # It may have been cut short.
    widths = Counter(lengths)
    width = widths.most_common(1)[0][0]
    line_count = data.count(b"\n" if b"\n" in data[:_SAMPLE_BYTES] else b"\r")
    check_shape(line_count - 1, max(widths))

    grid = _parse_even(data, separator, width) or _parse_ragged(data, separator, width)
    if not strays:
        return grid
    text = (
        f"A quotation mark on {'lines' if len(strays) > 1 else 'line'} {listing(strays, 6)} "
        "encloses nothing, so it is read as part of its cell."
    )
    return replace(grid, notices=(Notice("stray_quotes", text),))


def _parse_even(data: bytes, separator: str, width: int) -> Grid | None:
    """Titles and notes are at the ends. If all between is even, it is read on all cores."""
    start, end = data.find(b"\n", _SAMPLE_BYTES) + 1, data.rfind(b"\n", 0, -_SAMPLE_BYTES) + 1
    if not 0 < start < end or data.count(b'"', 0, start) % 2 or data.count(b'"', end) % 2:
        return None
    try:
        middle = _arrow_csv(memoryview(data)[start:end], b'"' in data, separator, width, None)
    except pa.ArrowInvalid:
        return None
    head, tail = (_parse_ragged(part, separator, width) for part in (data[:start], data[end:]))
    cells = pa.concat_tables([head.cells, middle, tail.cells], promote_options="default")
    if head.lengths is None and tail.lengths is None:
        return Grid(cells)
    lengths = np.full(cells.num_rows, width)
    lengths[: len(head)] = width if head.lengths is None else head.lengths
    lengths[len(lengths) - len(tail) :] = width if tail.lengths is None else tail.lengths
    return Grid(cells, lengths)


def _arrow_csv(
    data: bytes | memoryview, quoted: bool, separator: str, width: int, odd: dict[int, str] | None
) -> pa.Table:
    """Lines with another number of cells are an error, or are put in `odd` by line."""

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        assert odd is not None
        odd[row.number - 1] = row.text
        return "skip"

    names = [str(i) for i in range(width)]
    return arrow_csv.read_csv(
        pa.BufferReader(data),
        # Arrow knows line numbers only when it reads on one thread.
        arrow_csv.ReadOptions(column_names=names, use_threads=odd is None, block_size=1 << 23),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=quoted,
            ignore_empty_lines=False,
            invalid_row_handler=None if odd is None else set_aside,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()),
            strings_can_be_null=True,
            null_values=[""],
            quoted_strings_can_be_null=width > 1,  # Alone on its line, "" is a row.
            check_utf8=False,
        ),
    )


def _parse_ragged(data: bytes, separator: str, width: int) -> Grid:
    odd: dict[int, str] = {}
    try:
        ended = data if data.endswith((b"\n", b"\r")) else data + b"\n"
        even = _arrow_csv(ended, b'"' in data, separator, width, odd)
    except pa.ArrowInvalid as error:
        raise InputError(
            "One line is far too long. Open the file in a spreadsheet and save it again as CSV."
        ) from error
    if not odd:
        return Grid(even)
    rows = [
        next(csv.reader(io.StringIO(text, newline=""), delimiter=separator), [])
        for text in odd.values()
    ]
    lengths = np.full(even.num_rows + len(rows), width)
    lengths[[*odd]] = [len(row) for row in rows]
    check_shape(len(lengths) - 1, int(lengths.max()))
    is_odd = np.zeros(len(lengths), bool)
    is_odd[[*odd]] = True
    both = pa.concat_tables([even, cells_from_rows(rows, width)], promote_options="default")
    order = np.where(is_odd, even.num_rows + is_odd.cumsum(), (~is_odd).cumsum()) - 1
    return Grid(both.take(order), lengths)

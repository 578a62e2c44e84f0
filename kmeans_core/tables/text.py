"""Text files: bytes to a Grid."""

import codecs
import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from kmeans_core.limits import MAX_BYTES, check_shape
from kmeans_core.notices import InputError
from kmeans_core.tables.grid import Grid, Row, cells_from_rows
from kmeans_core.tables.numbers import looks_numeric
from kmeans_core.tables.table import ALIGNED, ReadOptions

ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1250", "cp1251",
    "cp1254", "cp932", "gb18030", "cp949",
)  # fmt: skip
SEPARATORS = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    "|": "bar",
    ALIGNED: "spaces",
    "": "none",
}

NOT_A_TABLE = (
    "This file is not a table. Upload CSV, text in columns, Excel, ODS or Parquet; "
    "most programs offer one of these under Save as or Export."
)

_BLOCK = 2_000_000
_SAMPLE_LINES = 100
_SAMPLE_BYTES = 300_000
_MARKUP = re.compile(rb'\s*(<!doctype|<\?xml|<html|<svg|\{\s*"|\[\s*[{\[]|\{\\rtf)', re.I)
_SEP_LINE = re.compile(rb'"?sep=(.)"?[^\S\r\n]*(?=[\r\n])', re.I)
_GAPS = (r"[ \t]+", r"[ \t]{2,}|\t")  # any space, or only wide ones, since names hold spaces

csv.field_size_limit(MAX_BYTES)


def _telling_part(data: bytes) -> bytes:
    """The file from just before its first letter beyond ASCII; what comes earlier says nothing."""
    for start in range(0, len(data), _BLOCK // 4):
        if not data[start : start + _BLOCK // 4].isascii():
            return data[start : start + 2 * _BLOCK]
    return data[:_BLOCK]


def decode(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it was in."""
    if not data:
        return data, "utf-8"
    if encoding is None:
        found = chardet.detect(
            _telling_part(data),
            max_bytes=_BLOCK,
            include_encodings=["ascii", *ENCODINGS],
            compat_names=False,
        )
        if found["encoding"] is None:
            raise InputError(NOT_A_TABLE)
        encoding = "utf-8" if found["encoding"] == "ascii" else found["encoding"]
    try:
        text = data.decode(encoding)
        return (data if encoding == "utf-8" else text.encode()).removeprefix(
            codecs.BOM_UTF8
        ), encoding
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"This file is not valid {encoding} text. Choose another encoding, or save it again "
            "as CSV UTF-8."
        ) from error


def read_text(data: bytes, options: ReadOptions) -> tuple[Grid, ReadOptions]:
    data, encoding = decode(data, options.encoding)
    data = data.replace(b"\0", b"")  # Some exports pad with it, and it means nothing.
    if b'"kmeans-explorer-model"' in data[:100]:
        raise InputError("This is a saved model, not a table. Open it on the New rows page.")
    if _MARKUP.match(data):
        raise InputError(NOT_A_TABLE)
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
        grid = _parse(data, separator or "\x1f")
    return grid, replace(options, encoding=encoding, separator=separator)


def _sample(data: bytes) -> list[str]:
    lines = data[:_SAMPLE_BYTES].splitlines()
    if len(data) > _SAMPLE_BYTES and len(lines) > 1:
        lines.pop()
    return [line.decode(errors="ignore") for line in lines if line.strip()][:_SAMPLE_LINES]


def _separator(lines: list[str]) -> str:
    dialect = clevercsv.Detector().detect("\n".join(lines)[:60_000], delimiters=[*",;\t|"])
    separator: str = dialect.delimiter if dialect else ","
    body = lines[len(lines) // 2 :]
    if separator == "," and _is_one_column(lines[0], body):
        return ""
    return ALIGNED if _is_aligned(lines, body, separator) else separator


def _is_one_column(first: str, body: list[str]) -> bool:
    """One name above numbers such as 1,5: those commas are inside the numbers."""
    if any("," in line and not looks_numeric(line) for line in body):
        return False
    return "," not in first and not looks_numeric(first) and any(map(looks_numeric, body))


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
        numeric_share([*csv.reader(body, delimiter=separator or "\x1f")]),
    )
    padded = any(re.search(r"[^\s,;|] {2,}[^\s,;|]", line) for line in body)
    headed = not separator and len(_split(lines[0], gap)) == width
    return ours > theirs and (ours == 1 or headed or (padded and theirs == 0))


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
    head = io.StringIO(data[:_SAMPLE_BYTES].decode(errors="ignore"), newline="")
    lengths = [*map(len, islice(filter(None, csv.reader(head, delimiter=separator)), 200))]
    if len(data) > _SAMPLE_BYTES and len(lengths) > 1:
        lengths.pop()  # It may have been cut short.
    widths = Counter(lengths)
    width = widths.most_common(1)[0][0]
    line_count = max(data.count(b"\n"), data.count(b"\r", 0, _SAMPLE_BYTES) and data.count(b"\r"))
    check_shape(line_count - 1, max(widths))

    grid = None
    if len(widths) == 1:
        with suppress(pa.ArrowInvalid):
            grid = Grid(_arrow_csv(data, separator, width, None))
    grid = grid or _parse_ragged(data, separator, width)
    if len(grid) < line_count and b'"' in data:
        _check_quotes(data, separator, grid)
    return grid


def _arrow_csv(data: bytes, separator: str, width: int, odd: dict[int, str] | None) -> pa.Table:
    """Lines with another number of cells are an error, or are put in `odd` by line."""

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        assert odd is not None
        odd[row.number - 1] = row.text
        return "skip"

    names = [str(i) for i in range(width)]
    return arrow_csv.read_csv(
        pa.BufferReader(data if data.endswith((b"\n", b"\r")) else data + b"\n"),
        # Arrow knows line numbers only when it reads on one thread.
        arrow_csv.ReadOptions(column_names=names, use_threads=odd is None, block_size=1 << 24),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            invalid_row_handler=None if odd is None else set_aside,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()),
            strings_can_be_null=True,
            null_values=[""],
            check_utf8=False,
        ),
    )


def _parse_ragged(data: bytes, separator: str, width: int) -> Grid:
    odd: dict[int, str] = {}
    try:
        even = _arrow_csv(data, separator, width, odd)
    except pa.ArrowInvalid as error:
        raise InputError(
            "A quotation mark is never closed, or one line is far too long. Open the file in a "
            "spreadsheet and save it again as CSV."
        ) from error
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


def _check_quotes(data: bytes, separator: str, grid: Grid) -> None:
    """Some cells span lines. Make sure that no stray quotation mark has swallowed rows."""
    swallowed = rf"\n[^\n]*\{separator}" if separator in ",;|" else rf"\n[^\n]*{separator}"
    columns = grid.cells.columns
    if len(columns) > 1 and not any(
        pc.any(pc.match_substring_regex(column, swallowed)).as_py() for column in columns
    ):
        return
    reader = csv.reader(io.StringIO(data.decode(), newline=""), delimiter=separator, strict=True)
    line = 1
    while True:
        try:
            next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if reader.line_num > line:
                raise InputError(
                    f"A quotation mark on line {line:,} is never closed, so the lines after it "
                    "would be lost. Remove or close it, and upload the file again."
                ) from error
        line = reader.line_num + 1

"""An HTML table, which many web applications save under the name .xls."""

import io
import re
from collections import defaultdict

import pandas as pd

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import MAX_SHEET_CELLS, check_shape
from kmeans_core.base.notices import Notice
from kmeans_core.tables.encodings import NOT_A_TABLE
from kmeans_core.tables.grid import Grid, cells_from_rows

MARKUP_START = re.compile(
    rb"\s*(<(!doctype|\?xml|!--|html|svg|table|meta|head|body|div|style)\b|\{\\rtf)", re.I
)


def read_web_page(text: bytes) -> Grid:
    """The page's largest table."""
    spans = (re.findall(rb"(?i)%bspan\W{1,4}(\d{1,12})" % way, text) for way in (b"row", b"col"))
    down, across = (max(map(int, found), default=1) for found in spans)
    rows = len(re.findall(rb"(?i)<tr\b", text))
    check_shape(rows + down, across)
    if text.lower().count(b"span") * down * across > MAX_SHEET_CELLS:
        raise InputError("This page's cells span too many rows and columns. Save it as CSV.")
    # As plain cells, the header lines are judged like any file's, and no name is altered.
    plain = re.sub(
        r"(?i)(</?)th\b", r"\1td", re.sub(r"(?i)</?t(head|foot|body)\b[^>]*>", "", text.decode())
    )
    plain = re.sub(r"(?i)(?<=\d)<sup\b[^>]*>", "^", plain)  # A footnote's mark is no last digit.
    try:
        tables = pd.read_html(
            io.StringIO(re.sub(r"^\s*<\?xml[^>]*>", "", plain)),
            flavor="lxml",
            thousands=None,  # type: ignore[arg-type]
            keep_default_na=False,
            converters=defaultdict(lambda: str),
        )
    except (ValueError, SyntaxError, IndexError) as error:
        raise InputError(NOT_A_TABLE) from error
    if not tables:
        raise InputError(NOT_A_TABLE)
    largest = max(tables, key=lambda table: table.size)
    notice = Notice("stacked", f"This page holds {len(tables)} tables, and the largest is read.")
    cells = cells_from_rows(largest.fillna("").astype(str).to_numpy().tolist())
    return Grid(cells, notices=(notice,) if len(tables) > 1 else ())

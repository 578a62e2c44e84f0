"""CSV: the cells as they were typed, in the file's own separator."""

import codecs
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.base.arrays import Ints
from kmeans_core.base.notices import Notice
from kmeans_core.base.parallel import parallel_map
from kmeans_core.base.wording import count
from kmeans_core.export.labelled import Labelled
from kmeans_core.tables.buffers import (
    AS_ONES,
    bytes_of,
    cast_all,
    cell_ends,
    joined,
    signs_in,
    translated,
)
from kmeans_core.tables.numbers import looks_numeric
from kmeans_core.tables.table import ALIGNED, PASTED_CELLS, Table, as_text

_FORMULA_STARTS = "=+-@\t\r"
_SLICE_CELLS = 1_000_000


def _formulas(cells: pa.Array, text: bytes) -> Ints:
    """The cells that a spreadsheet would run. Numbers such as -5, and a bare dash, are safe."""
    if not signs_in(text, _FORMULA_STARTS):
        return np.empty(0, int)
    ends = cell_ends(cells)
    first = np.frombuffer(text + b" ", np.uint8)[ends[:-1] - ends[0]]
    suspects = np.flatnonzero(np.isin(first, [*_FORMULA_STARTS.encode()]) & (ends[1:] > ends[:-1]))
    if cast_all(cells.take(suspects), pa.float64()) is not None:
        return suspects[:0]
    shapes = pc.dictionary_encode(translated(cells.take(suspects), AS_ONES))
    safe = [
        (text[0] in "+-" and looks_numeric(text)) or not text.strip("-+= ")
        for text in shapes.dictionary.to_pylist()
    ]
    return np.compress(~np.array(safe)[shapes.indices], suspects)


def _cells(column: pa.ChunkedArray, separator: str, decimal: str) -> pa.Array:
    """One column, ready to be joined into lines."""
    cells = as_text(column).fill_null("").combine_chunks()
    if pa.types.is_floating(column.type) and decimal == ",":
        cells = pc.replace_substring(cells, ".", ",")
    text = bytes_of(cells)
    if len(risky := _formulas(cells, text)):
        marked = joined("'", cells)
        cells = pc.if_else(np.isin(np.arange(len(cells)), risky), marked, cells)
    if special := signs_in(text, f'{separator}"\r\n'):
        needed = reduce(pc.or_, (pc.match_substring(cells, sign) for sign in special))
        doubled = pc.replace_substring(cells, '"', '""')
        quoted = joined('"', doubled, '"')
        cells = pc.if_else(needed, quoted, cells)
    return cells


def separator_for(table: Table) -> str:
    own = table.options.separator
    if table.name == PASTED_CELLS and own == "\t":  # A spreadsheet pastes tabs, but opens none.
        return ";" if table.options.decimal == "," else ","
    return own if own and own != ALIGNED else ","


def to_csv(rows: Labelled) -> bytes:
    table, options = rows.table.raw, rows.table.options
    for name, values in rows.added.items():
        table = table.append_column(name, values)
    separator = separator_for(rows.table)
    decimal = options.decimal if options.separator and options.decimal else "."

    def lines(part: pa.Table) -> bytes:
        cells = [_cells(column, separator, decimal) for column in part.columns]
        cells[-1] = joined(cells[-1], "\r\n")
        return bytes_of(joined(*cells, between=separator))

    step = max(_SLICE_CELLS // table.num_columns, 5_000)
    header = pa.table([[name] for name in table.column_names], names=table.column_names)
    slices = [table.slice(start, step) for start in range(0, table.num_rows, step)]
    parts = parallel_map(lines, [header, *slices], table.num_rows)
    # Excel reads accents correctly only after this mark.
    mark = b"" if all(part.isascii() for part in parts) else codecs.BOM_UTF8
    return b"".join([mark, *parts])


def frame_to_csv(frame: pd.DataFrame, like: Table) -> bytes:
    """Any small table of ours, written as the user's own file is."""
    cells = pa.Table.from_pandas(frame, preserve_index=False)
    return to_csv(Labelled(replace(like, raw=cells), {}))


def formula_notices(table: Table) -> list[Notice]:
    """Tell the user where the CSV will differ from their cells."""
    risky = table.remembered("formulas", lambda: _count_formulas(table))
    text = (
        f"In the CSV, {count(risky, 'cell')} that a spreadsheet would run as a formula will have "
        "an apostrophe in front, to stay text."
    )
    return [Notice("formulas", text)] if risky else []


def _count_formulas(table: Table) -> int:
    texts = [column for column in table.raw.columns if pa.types.is_large_string(column.type)]
    texts.append(pa.chunked_array([table.raw.column_names], pa.large_string()))
    chunks = (chunk.fill_null("") for column in texts for chunk in column.chunks)
    return sum(len(_formulas(cells, bytes_of(cells))) for cells in chunks)

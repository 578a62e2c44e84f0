"""The file as it was read: its head and tail, with every skipped row in its place."""

import numpy as np
import pandas as pd
import pyarrow as pa

from kmeans_core.tables.buffers import cells_at
from kmeans_core.tables.layout import EMPTY
from kmeans_core.tables.names import key, unused
from kmeans_core.tables.table import Table, as_text

_HEAD, _TAIL, _AROUND = 30, 10, 10
_MOST_COLUMNS = 60
_MOST_EMPTY = 20


def file_preview(table: Table, around: int | None = None) -> pd.DataFrame:
    """Cells as typed, by the file's row numbers. The first two columns are ours: whether the row
    is used, and why not. `around` adds the rows near that row number.
    """
    names = [*table.kinds][:_MOST_COLUMNS]
    used, reason = (unused(name, {*map(key, names)}) for name in ("Use", "Skipped as"))

    def part(cells: pa.Table, numbers: pd.Index, why: str) -> pd.DataFrame:
        texts = {name: as_text(cells[name]).fill_null("").to_pylist() for name in names}
        return pd.DataFrame({used: not why, reason: why, **texts}, index=numbers)

    places = [np.arange(_HEAD), len(table) - 1 - np.arange(_TAIL)]
    # A row that was brought back stays in view, as do the neighbors of a skipped one.
    marks = [*table.options.keep_rows, *(row for s in table.skipped for row in s.rows[:50])]
    places += [np.searchsorted(table.row_numbers, marks) + step for step in (-1, 0)]
    if around:
        places.append(np.searchsorted(table.row_numbers, around) + np.arange(-_AROUND, _AROUND))
    rows = np.unique(np.clip(np.concatenate(places), 0, len(table) - 1))
    shown = pa.table([cells_at(table.raw[name], rows) for name in names], names)
    parts = [part(shown, pd.Index(table.row_numbers[rows]), "")]
    for skipped in table.skipped:
        cells = skipped.cells[:_MOST_EMPTY] if skipped.reason == EMPTY else skipped.cells
        parts.append(part(cells, pd.Index(skipped.rows[: cells.num_rows]), skipped.reason))
    return pd.concat(parts).sort_index().rename_axis("Row")

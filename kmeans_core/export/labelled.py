"""`Labelled`: the user's own rows, with the columns that we add."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.shape.rows import Rows
from kmeans_core.tables.names import key, unused
from kmeans_core.tables.table import Table, as_text

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_PREVIEW_COLUMNS = 60


@dataclass(frozen=True, eq=False)
class Labelled:
    table: Table
    added: Mapping[str, pa.Array]  # named so that they clash with none of the table's columns

    def preview(self, rows: int) -> pd.DataFrame:
        """The first rows as text, with the added columns in front."""
        own = self.table.raw.slice(0, rows)
        columns = {name: pa.chunked_array([values[:rows]]) for name, values in self.added.items()}
        columns |= {name: own[name] for name in own.column_names[:_PREVIEW_COLUMNS]}
        return pd.DataFrame({n: as_text(v).fill_null("").to_pylist() for n, v in columns.items()})


def labelled(
    rows: Rows,
    assigned: Ints,
    names: Sequence[str],
    details: Mapping[str, NDArray[Any]],
    word: str = "cluster",
) -> Labelled:
    """Arrays have an entry for each row of `rows.table`; `assigned` is -1 for one left out."""
    table, assigned = rows.source, rows.per_line(assigned, -1)
    out = assigned < 0
    added = {name: rows.lines.raw[name].combine_chunks() for name in rows.made} | {
        word: pa.array(assigned + 1, mask=out),
        f"{word}_name": pa.DictionaryArray.from_arrays(pa.array(assigned, mask=out), [*names]),
    }
    for name, values in details.items():
        if values.dtype == bool:
            added[name] = pa.array(rows.per_line(values, False))
        else:
            added[name] = pa.array(rows.per_line(rounded(values), np.nan), from_pandas=True)
    taken = {key(name) for name in table.kinds}
    return Labelled(table, {unused(name, taken): values for name, values in added.items()})


def labelled_result(result: "Analysis", grouped: bool) -> Labelled:
    prepared, rows = result.prepared, result.prepared.rows
    if grouped and rows.of_line is not None:
        rows = replace(rows, source=rows.table, lines=rows.table, of_line=None, made=())
    details: dict[str, NDArray[Any]] = {"distance": result.distances}
    if prepared.encoded.flagged.any():
        details = {"flagged": prepared.encoded.flagged, **details}
    if result.describer.has_features:
        silhouette, scored = np.full(len(rows.table), np.nan), result.silhouettes
        silhouette[prepared.shaping[scored.rows]] = scored.values
        details = {"flagged": prepared.encoded.flagged, **details, "silhouette": silhouette}
    return labelled(rows, result.assigned, result.names, details, result.describer.word)


def labels_series(rows: Rows, assigned: Ints) -> "pd.Series[int]":
    """From 1, with NA for a row left out, and an entry for each line of the source."""
    numbers = rows.per_line(assigned, -1).astype(np.int64) + 1
    values = pd.arrays.IntegerArray(numbers, numbers == 0)
    return pd.Series(values, index=rows.source.frame.index, name="cluster")


def rounded(values: Floats) -> Floats:
    """To six decimals, or to six digits where all values are small."""
    size = np.nanmax(np.abs(values), initial=0) or 1.0
    return np.round(values, 6 + int(np.clip(-np.log10(size), 0, 15)))


def only_rows(result: "Analysis", rows: Ints) -> Labelled:
    """Some rows of the table that was clustered, as the export has them."""
    whole = result.labelled(grouped=True)
    table = replace(whole.table, raw=whole.table.raw.take(rows))
    return Labelled(table, {name: values.take(rows) for name, values in whole.added.items()})

"""`Labelled`: the user's own rows, with the columns that we add."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.tables.names import key, unused
from kmeans_core.tables.table import Table, as_text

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
    table: Table,
    assigned: Ints,
    names: Sequence[str],
    details: Mapping[str, NDArray[Any]],
    word: str = "cluster",
) -> Labelled:
    """`assigned` counts from 0, with -1 for a row left out; such a row gets no details either."""
    out = assigned < 0
    added = {
        word: pa.array(assigned + 1, mask=out),
        f"{word}_name": pa.DictionaryArray.from_arrays(pa.array(assigned, mask=out), [*names]),
    }
    for name, values in details.items():
        if values.dtype == bool:
            added[name] = pa.array(values)
        else:
            added[name] = pa.array(rounded(values), mask=np.isnan(values))
    taken = {key(name) for name in table.kinds}
    return Labelled(table, {unused(name, taken): values for name, values in added.items()})


def rounded(values: Floats) -> Floats:
    """To six decimals, or to six digits where all values are small."""
    size = np.nanmax(np.abs(values), initial=0) or 1.0
    return np.round(values, 6 + int(np.clip(-np.log10(size), 0, 15)))

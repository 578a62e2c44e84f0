"""Rows that add up other rows. Left in, a total would be the largest "customer" of all."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.arrays import Floats, Ints, Mask

_WORDS = (
    "(grand |sub-? ?)?totals?|sums?|totale|totaal|gesamt|gesamtsumme|summe|итого|всего|合計|合计"
    "|总计|합계|average|mean|overall"
)
_LABEL = rf"(?i)^\s*(({_WORDS})([ :(].*)?|.* (sub)?total:?)\s*$"
_ENDS = 5
_SEARCH_ALL_BELOW = 100_000
_COLUMNS_CHECKED = 12


def total_rows(raw: pa.Table, frame: pd.DataFrame) -> Ints:
    """Rows whose label says "total" and whose numbers agree, or an unlabelled last row of sums."""
    numbers = frame.select_dtypes("number").iloc[:, :_COLUMNS_CHECKED]
    if len(frame) < 3 or numbers.empty:
        return np.empty(0, int)
    suspects = _labelled(raw)
    if not len(suspects):
        return np.array([len(frame) - 1] * _ends_in_sums(frame, numbers), int)

    ordinary = numbers.drop(index=numbers.index[suspects])
    whole = ordinary.sum().to_numpy(float), ordinary.mean().to_numpy(float)
    highest, values = ordinary.max().to_numpy(float), numbers.to_numpy(float)
    found = []
    for i, (before, row) in enumerate(zip([-1, *suspects], suspects, strict=False)):
        section = np.nansum(values[before + 1 : row], axis=0)
        agreeing = max(_agrees(values[row], target, 0.005).sum() for target in (*whole, section))
        # At the very end, a total is one even if its numbers are stale or missing.
        at_end = len(frame) - row == len(suspects) - i
        stale = at_end and ((values[row] > highest).any() or np.isnan(values[row]).all())
        if stale or 3 * agreeing >= max(np.isfinite(values[row]).sum(), 1):
            found.append(row)
    return np.array(found, int)


def _labelled(raw: pa.Table) -> Ints:
    rows = raw.num_rows
    places = np.arange(rows) if rows < _SEARCH_ALL_BELOW else np.r_[:_ENDS, rows - _ENDS : rows]
    labelled = np.zeros(len(places), bool)
    for column in raw.columns[:4]:
        found = pc.match_substring_regex(column.take(places), _LABEL).fill_null(False).to_numpy()
        if found.sum() <= rows / 2:  # More than that is a category called "Total" or "Average".
            labelled |= found
    return places[labelled]


def _ends_in_sums(frame: pd.DataFrame, numbers: pd.DataFrame) -> bool:
    last = numbers.iloc[-1].to_numpy(float)
    agreeing = int(_agrees(last, numbers.iloc[:-1].sum().to_numpy(float), 1e-6).sum())
    enough = 1 if frame.iloc[-1].isna().any() else 2
    return len(frame) > 4 and agreeing == int(np.isfinite(last).sum()) >= enough


def _agrees(values: Floats, target: Floats, tolerance: float) -> Mask:
    return np.asarray((np.abs(values - target) <= tolerance * np.abs(target)) & (target != 0))

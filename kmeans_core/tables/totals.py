"""Rows that add up other rows. Left in, a total would be the largest "customer" of all."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.arrays import Floats, Ints, Mask

_SUM = (
    "(grand |sub-? ?)?totals?|sums?|totale|totaal|gesamt|gesamtsumme|summe|итого|всего|合計|合计"
    "|总计|합계"
)
_LABEL = rf"(?i)^\s*(({_SUM}|average|mean|overall)([ :(].*)?|.* (sub)?total:?)\s*$"
_BARE_TOTAL = re.compile(rf"(?i)({_SUM}):?")
_ENDS = 5
_SEARCH_ALL_BELOW = 100_000
_COLUMNS_CHECKED = 12


def total_rows(raw: pa.Table, frame: pd.DataFrame) -> Ints:
    """Rows whose label says "total" and whose numbers agree, or an unlabelled last row of sums."""
    numbers = frame.select_dtypes("number").iloc[:, :_COLUMNS_CHECKED]
    if len(frame) < 3 or numbers.empty:
        return np.empty(0, int)
    labels = _labelled(raw)
    if not labels:
        return np.array([len(frame) - 1] if _ends_in_sums(frame, numbers) else [], int)

    ordinary, values = numbers.drop(index=numbers.index[[*labels]]), numbers.to_numpy(float)
    sums, means, highest = (ordinary.agg(way).to_numpy(float) for way in ("sum", "mean", "max"))
    adds_up = {}
    for i, (before, row) in enumerate(pairwise([-1, *labels])):
        own, section = values[row], values[before + 1 : row]
        as_sum = _agrees(own, sums, 0.002) | _agrees(own, np.nansum(section, axis=0), 0.002)
        as_mean, filled = _agrees(own, means, 0.005), np.isfinite(own).sum()
        adds_up[row] = as_sum.any() and 3 * (as_sum | as_mean).sum() >= filled
        if len(frame) - row == len(labels) - i:  # Only labelled rows follow.
            # Here, a bare "Total" is one even if its numbers are stale or missing.
            stale = _BARE_TOTAL.fullmatch(labels[row]) and ((own > highest).any() or not filled)
            adds_up[row] |= bool(stale) or as_mean.sum() == filled > 0
    # A label that also stands on an ordinary row is a category, or a product's name.
    ordinary_labels = {label for row, label in labels.items() if not adds_up[row]}
    return np.array([row for row, label in labels.items() if label not in ordinary_labels], int)


def _labelled(raw: pa.Table) -> dict[int, str]:
    """The rows that have a label like a total's, in order, with that label."""
    rows = raw.num_rows
    places = np.arange(rows) if rows < _SEARCH_ALL_BELOW else np.r_[:_ENDS, rows - _ENDS : rows]
    labels: dict[int, str] = {}
    for column in raw.columns[:4]:
        cells = column.take(places)
        found = pc.match_substring_regex(cells, _LABEL).fill_null(False).to_numpy()
        if found.sum() <= rows / 2:
            texts = (text.strip() for text in cells.filter(found).to_pylist())
            labels.update(zip(places[found].tolist(), texts, strict=True))
    return dict(sorted(labels.items()))


def _ends_in_sums(frame: pd.DataFrame, numbers: pd.DataFrame) -> bool:
    last = numbers.iloc[-1].to_numpy(float)
    agreeing = int(_agrees(last, numbers.iloc[:-1].sum().to_numpy(float), 1e-6).sum())
    enough = 1 if frame.iloc[-1].isna().any() else 2
    return len(frame) > 4 and agreeing == int(np.isfinite(last).sum()) >= enough


def _agrees(values: Floats, target: Floats, tolerance: float) -> Mask:
    return np.asarray((np.abs(values - target) <= tolerance * np.abs(target)) & (target != 0))

"""Single rows: the typical, the borderline, why one is where it is, and those most like it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.features.prepared import Prepared
from kmeans_core.tables.names import key, unused
from kmeans_core.tables.table import as_text

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis


def _lowest(scores: Floats, most: int) -> Ints:
    """The places of the lowest scores, lowest first."""
    best = np.argpartition(scores, most)[:most] if len(scores) > most else np.arange(len(scores))
    return np.take(best, np.lexsort([best, scores[best]]))


def typical_rows(result: "Analysis", cluster: int, most: int = 5) -> Ints:
    """The table's rows nearest to the centroid."""
    rows = result.prepared.shaping[result.members.labels == cluster]
    return np.take(rows, _lowest(result.distances[rows], most))


def borderline_rows(result: "Analysis", cluster: int, most: int = 5) -> Ints:
    """The cluster's rows that are almost as near to another centroid."""
    mine, lines = result.members.labels == cluster, result.prepared.unflagged
    own, other = result.nearest.cost[lines][mine], result.nearest.next_cost[lines][mine]
    return np.take(result.prepared.shaping[mine], _lowest(-own / np.maximum(other, 1e-300), most))


def _scaled_row(result: "Analysis", row: int) -> Floats:
    encoded = result.prepared.encoded
    if not encoded.included[row]:
        raise InputError(
            "This row is left out, by a filter or for its blanks, so it has no cluster."
        )
    line = int(encoded.included[:row].sum())
    return result.study.points.placed(encoded.X[line : line + 1].copy())


def similar_rows(result: "Analysis", row: int, most: int = 5) -> Ints:
    """The nearest other rows, in any cluster."""
    shaping = result.prepared.shaping
    nearest = shaping[_lowest(result.study.points.costs(_scaled_row(result, row))[0], most + 1)]
    return np.compress(nearest != row, nearest)[:most]


@dataclass(frozen=True, eq=False)
class Why:
    cluster: int
    runner_up: int
    distance: float
    next_distance: float
    pulls: dict[str, float]  # how much each feature favors the cluster over the runner-up

    @property
    def deciding(self) -> str:
        return next(iter(self.pulls))


def why(result: "Analysis", row: int) -> Why:
    points, cluster = result.study.points, int(result.assigned[row])
    values, encoder = _scaled_row(result, row)[0], result.prepared.encoder
    terms = points.terms(values, result.centroids)
    costs = terms.sum(axis=1)
    runner_up = int(np.argmin(np.where(np.arange(result.k) == cluster, np.inf, costs)))
    lead = terms[runner_up] - terms[cluster]
    if encoder.mixing:  # Each column's lead goes back to the features that it is a mix of.
        gaps = values - result.centroids[[cluster, runner_up]].mean(axis=0)
        slopes = np.divide(lead, gaps, out=0 * lead, where=gaps != 0)
        lead = encoder.unmixed(gaps) * encoder.mixed(slopes, transposed=True)
    pulls = {
        result.prepared.title(f): float(lead[block].sum())
        for f, block in result.prepared.encoder.blocks()
    }
    own, other = points.distance(costs[[cluster, runner_up]])
    return Why(cluster, runner_up, own, other, dict(sorted(pulls.items(), key=lambda p: -p[1])))


def find_rows(prepared: Prepared, query: str, most: int = 50) -> Ints:
    """Rows by their number in the file, or by a part of their name or ID."""
    table, query = prepared.table, query.strip()
    found = np.zeros(len(table), bool)
    if column := prepared.label_column:
        found |= (
            pc.match_substring(table.text(column), query, ignore_case=True)
            .fill_null(False)
            .to_numpy()
        )
    numbered = np.flatnonzero(table.row_numbers == (int(query[:12]) if query.isdecimal() else -1))
    return np.array([*dict.fromkeys([*numbered, *np.flatnonzero(found)[:most]])], int)


def with_similar(result: "Analysis", row: int) -> pd.DataFrame:
    """A row and those most like it, each with its cluster."""
    rows = np.array([row, *similar_rows(result, row)])
    frame = rows_frame(result.prepared, rows)
    frame.insert(0, unused("Cluster", {*map(key, frame.columns)}), result.assigned[rows] + 1)
    return frame


def rows_frame(
    prepared: Prepared, rows: Ints, most_columns: int = 30, first: str | None = None
) -> pd.DataFrame:
    """Some rows as they were typed: their name, then their features."""
    table = prepared.table
    names = dict.fromkeys([prepared.label_column, first, *(prepared.recipe.columns or ())])
    shown = [name for name in names if name][:most_columns]
    cells = {
        prepared.label(name): as_text(table.raw[name].take(rows)).fill_null("").to_pylist()
        for name in shown
    }
    return pd.DataFrame(cells, index=pd.Index(table.row_numbers[rows], name="Row"))

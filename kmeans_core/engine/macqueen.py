"""MacQueen's variant: centroids move after each single row, not after a full pass."""

from typing import Any

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.engine import centers
from kmeans_core.engine.kernels import TIE, pair_cost, tally
from kmeans_core.engine.points import Points
from kmeans_core.engine.running import helper, kernel

_MOST_ROWS_WITH_MEDIANS = 3_000


@helper
def _recenter(centroids: Floats, sums: Floats, X: Floats, cluster: Any, unit: bool) -> None:
    length = 0.0
    for column in range(X.shape[1]):
        centroids[cluster, column] = X[0, column] + sums[cluster, column] / sums[cluster, -2]
        length += centroids[cluster, column] ** 2
    if unit and length > 0:
        for column in range(X.shape[1]):
            centroids[cluster, column] /= length**0.5


@kernel
def _visit(
    X: Floats, state: tuple[Ints, Floats, Floats], forms: tuple[bool, bool],
    first: int, last: int, most: int,
) -> tuple[int, int]:  # fmt: skip
    """Visit rows in order until `most` have changed cluster. Returns the next row, and how many.

    state: labels (rows,), sums (k, columns + 2) and centroids (k, columns), all updated.
    forms: whether costs are Manhattan, and whether centroids have length 1.
    """
    (labels, sums, centroids), (manhattan, unit) = state, forms
    changed = 0
    for row in range(first, last):
        old, new, lowest = np.int64(labels[row]), 0, np.inf
        for cluster in range(len(centroids)):
            cost = pair_cost(X[row], centroids[cluster], manhattan)
            if cost < lowest * (1 - TIE):
                new, lowest = cluster, cost
        if new == old or (old >= 0 and sums[old, -1] == 1):
            continue
        if old >= 0:
            tally(sums, X, np.uint64(row), -1.0, np.uint64(old))
            _recenter(centroids, sums, X, old, unit)
        tally(sums, X, np.uint64(row), 1.0, np.uint64(new))
        _recenter(centroids, sums, X, np.int64(new), unit)
        labels[row] = new
        changed += 1
        if changed == most:
            return row + 1, changed
    return last, changed


class OnlineRun:
    """The changing state of one run. A row that a centroid starts on is its first member."""

    def __init__(self, points: Points, start: Floats, medians: bool) -> None:
        if medians and len(points) > _MOST_ROWS_WITH_MEDIANS:
            raise InputError(
                f"Moving medians after each row works on up to {_MOST_ROWS_WITH_MEDIANS:,} rows. "
                "Choose means, or move the centroids after each full pass."
            )
        self.points, self.medians = points, medians
        self.centroids = start.copy()
        self.labels: Ints = np.full(len(points), -1, np.int32)
        self._sums = np.zeros((len(start), start.shape[1] + 2))
        nearest = points.nearest(start)
        on_centroid = np.flatnonzero(nearest.cost == 0)
        clusters, first = np.unique(nearest.labels[on_centroid], return_index=True)
        self.labels[on_centroid[first]] = clusters
        self._sums[clusters, :-2], self._sums[clusters, -2:] = start[clusters] - points.X[0], 1

    def visit(self, first: int, last: int, most: int) -> tuple[int, int]:
        """Visit rows first..last, stopping early once `most` have changed cluster."""
        points = self.points
        state = self.labels, self._sums, self.centroids
        forms = points.manhattan, points.metric == "cosine"
        if not self.medians:
            return _visit(points.X, state, forms, first, last, most)
        changed = 0
        while first < last and changed < most:
            first, one = _visit(points.X, state, forms, first, last, 1)
            changed += one
            k = len(self.centroids)
            middles = np.vstack([self.centroids, self.centroids[:1]])  # one more, for the unvisited
            labels = np.where(self.labels < 0, np.int32(k), self.labels)
            centers.medians(points.X, points.weights, points.column_order, labels, middles)
            self.centroids[:] = middles[:k]
        return first, changed

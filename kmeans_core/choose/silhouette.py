"""Silhouettes: how much nearer each row is to its own cluster than to the next one.

Several clusterings of the same rows are scored in one pass. Rows are sorted into *cells* that
share a cluster in all of them; the distances from a row to a cell are summed once, and that sum
serves every clustering.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.progress import pulse
from kmeans_core.engine.kernels import fill_costs, fill_tile, lane_array, next_rows
from kmeans_core.engine.lanes import LANES, load, repeat, sqrt, store
from kmeans_core.engine.points import Metric, Points, as_points
from kmeans_core.engine.running import kernel, share
from kmeans_core.engine.sampling import within_clusters

EXACT_ROWS = 20_000
_SAMPLE_ROWS = 12_000
_SAMPLE_PER_CLUSTER = 200
_BLOCK = 32
_NARROW = 40  # columns; with more, those numbers of rows fall, so that the work stays the same


@dataclass(frozen=True, eq=False)
class Silhouettes:
    """`values` of the `rows` that were scored: all of them, or a sample within clusters."""

    rows: Ints
    labels: Ints
    values: Floats
    weights: Floats  # within each cluster, these add up to its true size
    sampled: bool

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @property
    def by_cluster(self) -> Floats:
        totals = np.bincount(self.labels, self.weights * self.values)
        return np.asarray(totals / np.bincount(self.labels, self.weights))


@kernel
def _distance_sums(
    X: Floats, weights: Floats, cells: tuple[Ints, Ints], forms: tuple[bool, bool],
    out: Floats, offset: int, first: int, last: int,
) -> None:  # fmt: skip
    """out[row - offset, cluster] = the row's summed distance to that cluster's rows.

    X is sorted by cell. cells: where each ends (cells,), and its clusters (cells, clusterings).
    forms: whether costs are Manhattan, and whether a distance is the root of a cost.
    """
    (ends, clusters), (manhattan, root) = cells, forms
    tile, costs, sums = (
        lane_array(X.shape[1]),
        lane_array(np.int64(_BLOCK)),
        lane_array(out.shape[1]),
    )
    rows = np.empty(LANES, np.uint64)
    for start in range(offset + first, offset + last, LANES):
        size = next_rows(rows, start, offset + last)
        fill_tile(tile, X, rows)
        for cluster in range(len(sums)):
            store(sums, cluster, repeat(0.0))
        cell, total = 0, repeat(0.0)
        for block in range(0, len(X), _BLOCK):
            fill_costs(costs, tile, X[block : block + _BLOCK], manhattan)
            for other in range(block, min(block + _BLOCK, len(X))):
                cost = load(costs, other - block)
                total = total + (sqrt(cost) if root else cost) * repeat(weights[other])
                if other + 1 == ends[cell]:
                    for cluster in clusters[cell]:
                        store(sums, cluster, load(sums, cluster) + total)
                    cell, total = cell + 1, repeat(0.0)
        for lane in range(size):
            for cluster in range(len(sums)):
                out[start + lane - offset, cluster] = sums[cluster, lane]


def _from_sums(sums: Floats, labels: Ints, weights: Floats, sizes: Floats) -> Floats:
    """(b - a) / max(a, b), given sums (rows, k). A row alone in its cluster scores 0."""
    own = np.arange(len(labels)), labels
    others = sizes[labels] - weights
    with np.errstate(divide="ignore", invalid="ignore"):
        a = sums[own] / others
        mean = np.where(sizes > 0, sums / sizes, np.inf)
        mean[own] = np.inf
        b = mean.min(axis=1)
        return np.where(others > 0, np.nan_to_num((b - a) / np.maximum(a, b)), 0.0)


def _exact(points: Points, labelings: Ints) -> Floats:
    """Silhouettes (clusterings, rows) for labelings of the same shape."""
    order = np.lexsort(labelings[::-1])
    points, labelings = points.take(order), labelings[:, order]
    sizes = [np.bincount(labels, points.weights).astype(float) for labels in labelings]
    offsets = np.cumsum([0, *map(len, sizes)])
    ends = np.append(np.flatnonzero(np.diff(labelings).any(axis=0)) + 1, len(points))
    cells = ends, np.ascontiguousarray(labelings[:, ends - 1].T + offsets[:-1])
    forms = points.manhattan, points.metric == "euclidean"

    # A slice of rows at a time keeps memory small and lets the work be canceled.
    per_row = points.work(1, len(points))
    step = 2 * LANES * int(max(1, min(2e9 // per_row, 1e6 // offsets[-1]) // (2 * LANES)))
    values = np.empty(labelings.shape)
    for start in range(0, len(points), step):
        part = slice(start, min(start + step, len(points)))
        sums = np.empty((part.stop - start, offsets[-1]))
        task = partial(_distance_sums, points.X, points.weights, cells, forms, sums, start)
        share(task, len(sums), per_row * len(sums))
        for i, labels in enumerate(labelings):
            own = sums[:, offsets[i] : offsets[i + 1]]
            values[i, order[part]] = _from_sums(own, labels[part], points.weights[part], sizes[i])
        pulse()
    return values


def silhouettes(points: Points, labelings: Sequence[Ints], seed: int) -> list[Silhouettes]:
    """Score each clustering: exactly up to EXACT_ROWS rows, and from a sample above that."""
    share_kept = float(np.clip(_NARROW / points.X.shape[1], 1 / 16, 1)) ** 0.5
    sampled = len(points) > EXACT_ROWS * share_kept
    rows: Ints = np.arange(len(points))
    sample = points
    if sampled:
        rng = np.random.default_rng(seed)
        size = int(_SAMPLE_ROWS * share_kept)
        rows, stands_for = within_clusters(labelings, size, _SAMPLE_PER_CLUSTER, rng)
        sample = points.take(rows, points.weights[rows] * stands_for)
    drawn = np.array([labels[rows] for labels in labelings])
    results = []
    for labels, own, values in zip(labelings, drawn, _exact(sample, drawn), strict=True):
        true_size, drawn_size = (
            np.bincount(labels, points.weights),
            np.bincount(own, sample.weights),
        )
        weights = sample.weights * true_size[own] / drawn_size[own]
        results.append(Silhouettes(rows, own, values, weights, sampled))
    return results


def silhouette_samples(X: ArrayLike, labels: ArrayLike, *, metric: Metric = "euclidean") -> Floats:
    """The exact silhouette of each row, from -1 (misplaced) to 1 (well placed).

    Args:
        X: (rows, features).
        labels: Each row's cluster.
        metric: "euclidean", "manhattan" or "cosine".

    Example:
        >>> silhouette_samples([[0], [0.1], [1]], [0, 0, 1]).round(2).tolist()
        [0.9, 0.89, 0.0]
    """
    points = as_points(X, metric)
    if np.shape(labels) != (len(points),):
        raise InputError(f"Give one label for each of the {len(points):,} rows.")
    names, numbers = np.unique(np.asarray(labels), return_inverse=True)
    if len(names) < 2:
        raise InputError("A silhouette compares clusters, so it needs at least 2 of them.")
    return np.asarray(_exact(points, numbers[None, :])[0])

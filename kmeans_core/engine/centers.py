"""The compiled loops that find the middle of each cluster."""

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.engine.kernels import squared_distance, tally
from kmeans_core.engine.running import kernel


@kernel
def means(sums: Floats, X: Floats, out: Floats) -> int:
    """out (k, columns) = the means in sums (chunks, k, columns + 2). Counts empty clusters."""
    chunks, k, width = sums.shape
    total, empty = np.empty(width), 0
    for cluster in range(k):
        for column in range(width):
            total[column] = 0.0
        for chunk in range(chunks):
            for column in range(width):
                total[column] += sums[chunk, cluster, column]
        empty += total[width - 1] == 0
        for column in range(width - 2):
            out[cluster, column] = X[0, column] + total[column] / total[width - 2]
    return empty


@kernel
def transfer(sums: Floats, X: Floats, row: int, weight: float, old: int, new: int) -> None:
    """Move one row between two lines of sums (k, columns + 2)."""
    tally(sums, X, np.uint64(row), -weight, np.uint64(old))
    tally(sums, X, np.uint64(row), weight, np.uint64(new))


@kernel
def medians(X: Floats, weights: Floats, order: Ints, labels: Ints, out: Floats) -> None:
    """out (k, columns) = weighted medians, given order (columns, rows), each column's sorting.

    Where the halves balance exactly, the median is midway between the two middle values.
    """
    k = len(out)
    half, passed = np.zeros(k), np.zeros(k)
    for row in range(len(X)):
        half[labels[row]] += weights[row] / 2
    for column in range(X.shape[1]):
        for cluster in range(k):
            passed[cluster] = 0.0
        for row in order[column]:
            cluster = labels[row]
            if passed[cluster] < half[cluster] * (1 - 1e-12):
                out[cluster, column] = X[row, column]
            elif passed[cluster] <= half[cluster] * (1 + 1e-12):
                out[cluster, column] = (out[cluster, column] + X[row, column]) / 2
            passed[cluster] += weights[row]


@kernel
def hartigan(X: Floats, weights: Floats, labels: Ints, sizes: Floats, centroids: Floats) -> int:
    """Move single rows while that lowers the squared error. Returns the number of moves.

    Unlike Lloyd's step, this allows for both means shifting when a row moves, so it finds gains
    in small clusters that Lloyd cannot. Updates labels, sizes (k,) and centroids in place.
    """
    moves, row, quiet = 0, 0, 0
    while quiet < len(X) and moves < 10 * len(X):
        old, weight = labels[row], weights[row]
        new, rest = old, sizes[old] - weight
        if rest > 1e-9 * weight:
            lowest = squared_distance(X[row], centroids[old]) * sizes[old] / rest
            lowest *= 1 - 1e-9
            for cluster in range(len(centroids)):
                cost = squared_distance(X[row], centroids[cluster])
                if cluster != old and cost * sizes[cluster] < lowest * (sizes[cluster] + weight):
                    new, lowest = cluster, cost * sizes[cluster] / (sizes[cluster] + weight)
        quiet += 1
        if new != old:
            sizes[old], sizes[new], labels[row] = rest, sizes[new] + weight, new
            for column in range(X.shape[1]):
                value = X[row, column]
                centroids[old, column] -= (value - centroids[old, column]) * weight / rest
                centroids[new, column] += (value - centroids[new, column]) * weight / sizes[new]
            moves, quiet = moves + 1, 0
        row = (row + 1) % len(X)
    return moves


@kernel
def moments(X: Floats, out: Floats, first: int, last: int) -> None:
    """out (chunks, 2, columns) = sums of values and of their squares, counted from row 0."""
    for chunk in range(first, last):
        total, squares = out[chunk, 0], out[chunk, 1]
        for row in range(len(X) * chunk // len(out), len(X) * (chunk + 1) // len(out)):
            for column in range(X.shape[1]):
                value = X[np.uint64(row), column] - X[0, column]
                total[column] += value
                squares[column] += value * value


@kernel
def merge_cheapest(centroids: Floats, sizes: Floats, merges: int) -> None:
    """Merge the pair of clusters that adds the least squared error (Ward), `merges` times.

    Works in place; a centroid that was merged away gets size -1.
    """
    k = len(centroids)
    gaps = np.empty((k, k))
    for a in range(k):
        for b in range(a):
            gaps[a, b] = gaps[b, a] = squared_distance(centroids[a], centroids[b])
    for _ in range(merges):
        lowest, keep, drop = np.inf, 0, 0
        for a in range(k):
            if sizes[a] < 0:
                continue
            for b in range(a):
                product, total = sizes[a] * sizes[b], sizes[a] + sizes[b] + 1e-300
                if sizes[b] >= 0 and gaps[a, b] * product < lowest * total:
                    lowest, keep, drop = gaps[a, b] * product / total, b, a
        pull = sizes[drop] / (sizes[keep] + sizes[drop] + 1e-300)
        for column in range(centroids.shape[1]):
            centroids[keep, column] += pull * (centroids[drop, column] - centroids[keep, column])
        sizes[keep], sizes[drop] = sizes[keep] + sizes[drop], -1.0
        for other in range(k):
            gap = squared_distance(centroids[keep], centroids[other])
            gaps[keep, other] = gaps[other, keep] = gap

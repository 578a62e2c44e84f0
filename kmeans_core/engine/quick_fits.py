"""Thousands of tiny fits in one compiled call. The engine's set-up would take longer than they."""

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.engine.learned_scaling import gain_from
from kmeans_core.engine.running import kernel

_STEPS = 8
_LEAST_SHARE = 0.06  # of an even share. Fewer rows are outliers, not a group.


def quick_gains(X: Floats, subsets: Ints, ks: Ints) -> Floats:
    """(subsets, ks): the gain of plain k-means on each set of columns."""
    X = X - X.mean(axis=0)
    columns, rng = np.ascontiguousarray(X.T), np.random.default_rng(0)
    used = columns[subsets]
    total = used @ used.transpose(0, 2, 1) / len(X)
    gains = np.empty((len(subsets), len(ks)))
    for i, k in enumerate(ks):
        means, sizes = np.zeros((len(subsets), k, subsets.shape[1])), np.zeros((len(subsets), k))
        _fit_each(used, rng.random((len(subsets), int(k))), means, sizes)
        shares = sizes / len(X)
        between = (means * shares[..., None]).transpose(0, 2, 1) @ means
        found = gain_from(total, total - between, shares)
        gains[:, i] = np.where(k * shares.min(axis=1) < _LEAST_SHARE, -1, found)
    return gains


@kernel
def _fit_each(tables: Floats, draws: Floats, means: Floats, sizes: Floats) -> None:
    """tables (fits, columns, rows) -> means (fits, k, columns) and sizes (fits, k)."""
    fits, width, rows = tables.shape
    k = sizes.shape[1]
    least, cost, labels = np.empty(rows), np.empty(rows), np.zeros(rows, np.int64)
    for fit in range(fits):
        X, centers = tables[fit], means[fit]
        for step in range(_STEPS):
            least[:] = 1e300
            for cluster in range(k):
                if step == 0:  # k-means++
                    row, left = 0, draws[fit, cluster] * least.sum()
                    while row < rows - 1 and left > least[row]:
                        left -= least[row]
                        row += 1
                    for column in range(width):
                        centers[cluster, column] = X[column, row]
                cost[:] = 0
                for column in range(width):
                    center = centers[cluster, column]
                    for row in range(rows):
                        cost[row] += (X[column, row] - center) ** 2
                for row in range(rows):
                    labels[row] = cluster if cost[row] < least[row] else labels[row]
                    least[row] = min(cost[row], least[row])
            centers[:] = 0
            sizes[fit] = 0
            for row in range(rows):
                sizes[fit, labels[row]] += 1
                for column in range(width):
                    centers[labels[row], column] += X[column, row]
            for cluster in range(k):
                for column in range(width):
                    centers[cluster, column] /= max(sizes[fit, cluster], 1)

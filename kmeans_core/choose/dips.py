"""Are two clusters separate groups, or two sides of one cut?

Put their rows on the line through both centroids. Between separate groups, rows thin out: a
window in the middle holds fewer than the same window around either centroid.
"""

from dataclasses import dataclass

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.engine.points import Points

_STEPS = 24  # bins from one centroid to the other
_WINDOW = 8
_MARGIN = _WINDOW // 2  # bins beyond each centroid
_BINS = _STEPS + 2 * _MARGIN


@dataclass(frozen=True, eq=False)
class Dips:
    """One value for each pair of clusters."""

    pairs: Ints  # (pairs, 2)
    z: Floats  # the shortfall of rows in the middle, in standard errors
    depth: Floats  # the same, as a share of the rows around the thinner centroid


def dips(X: Floats, labels: Ints, weights: Floats) -> Dips:
    """Measure every pair of the clusters in `labels`; there must be two at least."""
    _, labels = np.unique(labels, return_inverse=True)
    k = int(labels.max()) + 1
    place = np.clip(_along(X, labels, weights) * _STEPS + _MARGIN + 1, 0, _BINS + 1)
    # A flat index into counts of shape (own cluster, other cluster, bin).
    index = ((labels * k + np.arange(k)[:, None]) * (_BINS + 2) + place.astype(np.intp)).ravel()

    def window_sums(values: Floats) -> Floats:
        """(pairs, windows), from the window on one centroid to the window on the other."""
        counts = np.bincount(index, np.tile(values, k), k * k * (_BINS + 2))
        one_side = counts.reshape(k, k, -1)[..., 1:-1]
        both = (one_side + one_side.transpose(1, 0, 2)[..., ::-1])[np.triu_indices(k, 1)]
        running = np.hstack([np.zeros((len(both), 1)), both.cumsum(axis=1)])
        return np.asarray(running[:, _WINDOW:] - running[:, :-_WINDOW])

    rows, variance = window_sums(weights), window_sums(weights**2)
    pairs = np.arange(len(rows))
    end = pairs, np.where(rows[:, 0] < rows[:, -1], 0, -1)
    middle = pairs, _WINDOW + rows[:, _WINDOW:-_WINDOW].argmin(axis=1)
    shortfall, tiny = rows[end] - rows[middle], 1e-9 * weights.min()
    error = np.sqrt(np.abs(variance[end] + variance[middle])) + tiny
    return Dips(
        np.transpose(np.triu_indices(k, 1)), shortfall / error, shortfall / (rows[end] + tiny)
    )


def _along(X: Floats, labels: Ints, weights: Floats) -> Floats:
    """(k, rows): where each row lies from its own centroid (0) to each centroid (1)."""
    sizes = np.bincount(labels, weights)
    sums = np.stack([np.bincount(labels, weights * column) for column in X.T], axis=1)
    centroids = sums / sizes[:, None]
    cost = Points(X, weights).costs(centroids)
    apart = Points(centroids, np.ones(len(sizes))).costs(centroids)
    apart[apart == 0] = np.inf
    own = cost[labels, np.arange(len(X))]
    # A row pulls its own centroid toward itself, which in many columns would fake a dip.
    pull = 2 * own / np.maximum(np.bincount(labels)[labels] - 1, 1)
    return np.asarray(0.5 + (own + pull - cost) / (2 * apart[:, labels]))

"""Samples of rows that do not lose small clusters."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.engine.points import Points
from kmeans_core.engine.starts import plus_plus

_ROUGH_ROWS = 4_000
_ROUGH_CENTROIDS = 16


def _draw(chance: Floats, rng: Generator) -> tuple[Ints, Floats]:
    """The rows drawn, and how many rows each one stands for."""
    rows = np.flatnonzero(rng.random(len(chance)) < chance)
    return rows, 1 / np.minimum(chance[rows], 1.0)


def within_clusters(
    labelings: Iterable[Ints], size: int, quota: int, rng: Generator
) -> tuple[Ints, Floats]:
    """About `size` rows, and more where needed to hold about `quota` of every cluster.

    Returns the rows in order, and how many rows each stands for. A cluster smaller than the
    quota is taken whole.
    """
    chance = None
    for labels in labelings:
        if chance is None:
            chance = np.full(len(labels), size / len(labels))
        needed = quota / np.maximum(np.bincount(labels), 1)
        if needed.max() > size / len(labels):
            np.maximum(chance, needed[labels], out=chance)
    assert chance is not None
    return _draw(chance, rng)


def coreset(points: Points, size: int, rng: Generator) -> Points:
    """About `size` weighted rows whose inertia is close to that of all rows, for any centroids.

    Rows far from a few rough centroids, or in small rough clusters, are more likely to be drawn
    and weigh less, so a distant group of 30 rows in a million is still there to be found.
    """
    rough = plus_plus(
        points.take(rng.integers(len(points), size=_ROUGH_ROWS)), _ROUGH_CENTROIDS, rng
    )
    labels, cost = points.nearest(rough)
    sizes = np.bincount(labels, points.weights)
    odds = 1 / points.weights.sum() + 1 / (_ROUGH_CENTROIDS * sizes[labels])
    odds = points.weights * (odds + cost / (points.total(cost) or 1.0))
    rows, stands_for = _draw(odds * (size / odds.sum()), rng)
    return points.take(rows, points.weights[rows] * stands_for)


def blurred(X: Floats, rng: Generator) -> Floats:
    """X with each repeated value spread over its step, so that 1-5 ratings have no false gaps."""
    out, distinct = X.copy(), 1 + np.count_nonzero(np.diff(np.sort(X.T)), axis=1)
    for j in np.flatnonzero((distinct > 1) & (distinct <= len(X) / 2)):
        values, place = np.unique(X[:, j], return_inverse=True)
        gaps = np.diff(values)
        step = np.minimum(np.append(gaps[0], gaps), np.append(gaps, gaps[-1]))
        out[:, j] += step[place] * rng.uniform(-0.5, 0.5, len(X))
    return out

"""The search past local optima.

Lloyd's algorithm cannot carry a centroid from a crowded region to a starved one. Each round of
the search can: it *breathes in* extra centroids where the error is high, *breathes out* by
merging the pairs that are missed least, runs Lloyd, and keeps the result if it is better.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from kmeans_core.base.arrays import Floats
from kmeans_core.engine import centers
from kmeans_core.engine.lloyd import Fit, StopRule, settle
from kmeans_core.engine.points import Points
from kmeans_core.engine.sampling import coreset
from kmeans_core.engine.starts import Start, draw, make_start, plus_plus

_SAMPLE_ROWS = 12_000
_SAMPLE_ROWS_PER_CLUSTER = 300
SMALL_TABLE = 1_000
_HARTIGAN_ROWS = 5_000
_REAL_GAIN = 1e-4  # a smaller gain is kept, but does not prolong the search
ROUGH = StopRule(tol=2e-3)  # enough to rank candidates; a winner is then settled finely


def _descend(points: Points, start: Floats, stop: StopRule) -> tuple[Fit, Floats]:
    """Go down to a local optimum. Returns it, with each row's cost."""
    run = settle(points, start, stop)
    few_rows = len(points) <= min(100 * len(start), _HARTIGAN_ROWS)
    if points.metric == "euclidean" and few_rows and run.members().all():
        moved = run.centroids.copy()
        if centers.hartigan(points.X, points.weights, run.labels.copy(), run.sizes(), moved):
            run = settle(points, moved, stop)
    fit, nearest = run.result()
    return fit, nearest.cost


def _breathe(points: Points, fit: Fit, cost: Floats, rng: Generator) -> Floats:
    """A new start with as many centroids as `fit`, some of them in new places."""
    extra = min(max(2, int(fit.k * rng.uniform(0.5, 1.1))), len(points) - fit.k)
    crowd = np.vstack([fit.centroids, points.X[draw(points.weights * cost, extra, rng)]])
    run = settle(points, crowd, StopRule(1 if len(points) <= SMALL_TABLE else 3, None))
    centroids, sizes = run.centroids, np.maximum(run.sizes(), 0)
    centers.merge_cheapest(centroids, sizes, extra)
    return points.placed(centroids[sizes >= 0])


def improve(
    points: Points, start: Floats, stop: StopRule, rng: Generator, patience: int | None = None
) -> Fit:
    """The best fit found from `start`, once `patience` rounds in a row bring no real gain."""
    if patience is None:  # Small tables have more local optima, and rounds are cheap there.
        patience = max(min(12_000 // len(points), 5 * len(start), 45), 6)
    best, cost = _descend(points, start, stop)
    idle = 0
    while idle < patience and best.k > 1 and best.inertia > 0:
        restart = idle % 8 == 7
        start = plus_plus(points, best.k, rng) if restart else _breathe(points, best, cost, rng)
        fit, fit_cost = _descend(points, start, stop)
        idle = 0 if fit.inertia < best.inertia * (1 - _REAL_GAIN) else idle + 1
        if fit.inertia < best.inertia * (1 - 1e-12):
            best, cost = fit, fit_cost
    return best


def search_rows(points: Points, k: int, rng: Generator) -> Points:
    """The rows to search on: a weighted sample where that saves real time."""
    size = max(_SAMPLE_ROWS, _SAMPLE_ROWS_PER_CLUSTER * k)
    if len(points) < 2 * size:
        return points
    sample = coreset(points, size, rng)
    return sample if sample.distinct(k) == k else points


def finish(points: Points, centroids: Floats, stop: StopRule) -> Fit:
    """Settle the winner on all rows, more finely than the candidates were."""
    if stop.tol is not None:
        stop = replace(stop, tol=stop.tol / (1e4 if len(points) < 2 * _SAMPLE_ROWS else 10))
    return settle(points, centroids, stop).result()[0]


def best_fit(points: Points, k: int, start: Start | Floats, stop: StopRule, rng: Generator) -> Fit:
    """The best clustering that the search finds."""
    sample = search_rows(points, k, rng)
    centroids = make_start(sample, k, start, rng) if isinstance(start, str) else start
    return finish(points, improve(sample, centroids, stop, rng).centroids, stop)

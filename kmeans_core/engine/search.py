"""The search past local optima.

Lloyd's algorithm cannot carry a centroid from a crowded region to a starved one. Each round of
the search can: it *breathes in* extra centroids where the error is high, *breathes out* by
merging the pairs that are missed least, runs Lloyd, and keeps the result if it is better.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from kmeans_core.arrays import Floats, Ints
from kmeans_core.engine import centers
from kmeans_core.engine.lloyd import Fit, StopRule, settle
from kmeans_core.engine.points import Points
from kmeans_core.engine.sampling import coreset
from kmeans_core.engine.starts import Start, draw, make_start, plus_plus
from kmeans_core.lazy import cached_property

_SAMPLE_ROWS = 12_000
_SAMPLE_ROWS_PER_CLUSTER = 300
_SMALL_TABLE = 1_000
_REAL_GAIN = 1e-4  # a smaller gain is kept, but does not prolong the search
LADDER_TOP = 40
ROUGH = StopRule(tol=2e-3)  # enough to rank candidates; a winner is then settled finely


def _descend(points: Points, start: Floats, stop: StopRule) -> tuple[Fit, Floats]:
    """Go down to a local optimum. Returns it, with each row's cost."""
    run = settle(points, start, stop)
    if points.metric == "euclidean" and len(points) <= 100 * len(start) and run.members().all():
        moved = run.centroids.copy()
        if centers.hartigan(points.X, points.weights, run.labels.copy(), run.sizes(), moved):
            run = settle(points, moved, stop)
    fit, nearest = run.result()
    return fit, nearest.cost


def _breathe(points: Points, fit: Fit, cost: Floats, rng: Generator) -> Floats:
    """A new start with as many centroids as `fit`, some of them in new places."""
    extra = min(max(2, int(fit.k * rng.uniform(0.5, 1.1))), len(points) - fit.k)
    crowd = np.vstack([fit.centroids, points.X[draw(points.weights * cost, extra, rng)]])
    run = settle(points, crowd, StopRule(1 if len(points) <= _SMALL_TABLE else 3, None))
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


def _search_rows(points: Points, k: int, rng: Generator) -> Points:
    """The rows to search on: a weighted sample where that saves real time."""
    size = max(_SAMPLE_ROWS, _SAMPLE_ROWS_PER_CLUSTER * k)
    if len(points) < 2 * size:
        return points
    sample = coreset(points, size, rng)
    return sample if sample.distinct(k) == k else points


def _finish(points: Points, centroids: Floats, stop: StopRule) -> Fit:
    """Settle the winner on all rows, more finely than the candidates were."""
    if stop.tol is not None:
        stop = replace(stop, tol=stop.tol / (1e4 if len(points) < 2 * _SAMPLE_ROWS else 10))
    return settle(points, centroids, stop).result()[0]


def best_fit(points: Points, k: int, start: Start | Floats, stop: StopRule, rng: Generator) -> Fit:
    """The best clustering that the search finds."""
    sample = _search_rows(points, k, rng)
    centroids = make_start(sample, k, start, rng) if isinstance(start, str) else start
    return _finish(points, improve(sample, centroids, stop, rng).centroids, stop)


def largest_first(points: Points, centroids: Floats, labels: Ints) -> tuple[Floats, Ints]:
    """The same clusters, numbered by falling size; equal sizes by their centroids' values."""
    for _ in range(3):  # Tied rows go to the lowest number, which can change the sizes again.
        sizes = np.bincount(labels, points.weights, len(centroids))
        order = np.lexsort([*centroids.T[2::-1], -sizes])
        if (order == np.arange(len(order))).all():
            break
        centroids = centroids[order]
        labels = points.nearest(centroids).labels
    return centroids, labels


class Ladder:
    """The best fit for each k, found when first asked for, with its largest cluster first.

    Up to LADDER_TOP, each search starts from the fit below it plus one centroid, so inertia
    never rises with k. A fit depends on the points, the seed and k alone, never on which other
    fits were asked for.
    """

    def __init__(self, points: Points, seed: int) -> None:
        self.points = points
        self.seed = seed
        self._fits: dict[int, Fit] = {}

    def fit(self, k: int) -> Fit:
        if k not in self._fits:
            self.points.check_k(k)
            rng = np.random.default_rng([self.seed, k])
            if 1 < k <= LADDER_TOP:
                fit = self._climb(self.fit(k - 1), rng)
            else:
                fit = best_fit(self.points, k, "k-means++", StopRule(), rng)
            centroids, labels = largest_first(self.points, fit.centroids, fit.labels)
            self._fits[k] = replace(fit, centroids=centroids, labels=labels)
        return self._fits[k]

    def no_worse_than(self, below: Fit, fit: Fit) -> Fit:
        """`fit`, unless a fit with fewer clusters beats it; then that one, grown to its size."""
        if fit.inertia <= below.inertia:
            return fit
        rng = np.random.default_rng([self.seed, fit.k])
        return _finish(self.points, _grown(self.points, below, fit.k, rng), StopRule())

    @cached_property
    def _sample(self) -> Points:
        return _search_rows(self.points, LADDER_TOP, np.random.default_rng([self.seed, 0]))

    def _climb(self, below: Fit, rng: Generator) -> Fit:
        start = _grown(self._sample, below, below.k + 1, rng)
        stop = ROUGH if len(self._sample) > 2 * _SMALL_TABLE else StopRule()
        found = improve(self._sample, start, stop, rng)
        return self.no_worse_than(below, _finish(self.points, found.centroids, StopRule()))


def _grown(points: Points, fit: Fit, k: int, rng: Generator) -> Floats:
    cost = points.nearest(fit.centroids).cost
    return np.vstack([fit.centroids, plus_plus(points, k - fit.k, rng, cost)])

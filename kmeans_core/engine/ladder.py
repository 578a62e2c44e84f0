"""`Ladder`: the best fit for each k, each built on the one below."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.lazy import cached_property
from kmeans_core.engine.lloyd import Fit, StopRule, settle
from kmeans_core.engine.points import Points
from kmeans_core.engine.search import ROUGH, SMALL_TABLE, best_fit, finish, improve, search_rows
from kmeans_core.engine.starts import plus_plus

LADDER_TOP = 40
_FEW = 6  # clusters
_RESTARTS = 12
_RESTART_ROWS = 1_000


def largest_first(points: Points, centroids: Floats, labels: Ints) -> tuple[Floats, Ints]:
    """The same clusters, numbered by falling size; equal sizes by their centroids' values."""
    for _ in range(3):  # Tied rows go to the lowest number, which can change the sizes again.
        sizes = np.bincount(labels, points.weights, len(centroids))
        order = np.lexsort([*centroids[:, :3].T[::-1], -sizes])  # The last key comes first.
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
        return finish(self.points, _grown(self.points, below, fit.k, rng), StopRule())

    @cached_property
    def _sample(self) -> Points:
        return search_rows(self.points, LADDER_TOP, np.random.default_rng([self.seed, 0]))

    def _climb(self, below: Fit, rng: Generator) -> Fit:
        start = _grown(self._sample, below, below.k + 1, rng)
        stop = ROUGH if len(self._sample) > 2 * SMALL_TABLE else StopRule()
        found = improve(self._sample, start, stop, rng)
        if found.k <= _FEW and len(self._sample) > _RESTART_ROWS / 2:
            found = min(found, self._afresh(found.k, stop, rng), key=lambda fit: fit.inertia)
        return self.no_worse_than(below, finish(self.points, found.centroids, StopRule()))

    def _afresh(self, k: int, stop: StopRule, rng: Generator) -> Fit:
        """A few clusters can share out many groups in ways that no fit below them leads to."""
        few = self._sample.take(rng.permutation(len(self._sample))[:_RESTART_ROWS])
        few = few if few.distinct(k) == k else self._sample
        tries = (settle(few, plus_plus(few, k, rng), ROUGH).result()[0] for _ in range(_RESTARTS))
        best = min(tries, key=lambda fit: fit.inertia)
        return improve(self._sample, best.centroids, stop, rng, patience=0)


def _grown(points: Points, fit: Fit, k: int, rng: Generator) -> Floats:
    cost = points.nearest(fit.centroids).cost
    return np.vstack([fit.centroids, plus_plus(points, k - fit.k, rng, cost)])

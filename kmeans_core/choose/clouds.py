"""Yardsticks: how fast inertia falls in generated clouds that have no groups at all."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress

import numpy as np
from numpy.random import Generator

from kmeans_core.base.arrays import Floats
from kmeans_core.base.lazy import cached_property
from kmeans_core.engine.lloyd import settle
from kmeans_core.engine.points import Points, as_points
from kmeans_core.engine.sampling import blurred
from kmeans_core.engine.search import ROUGH, improve
from kmeans_core.engine.starts import draw, plus_plus

_ROWS = 1_000
_COPIES = 5
_SHAPE_TOP_K = 6
_BY_CHANCE = 0.15
_PROBE = 100  # clusters
_LEAST_UNIFORM_SPREAD = 0.25  # a standard deviation over the range; 0.29 if truly uniform


class Clouds:
    """Groupless clouds with the size and outline of `points`."""

    def __init__(self, points: Points, seed: int) -> None:
        self._points, self._seed = points, seed
        self._rows = points.X
        if len(points) > _ROWS:
            self._rows = points.X[draw(points.weights, _ROWS, np.random.default_rng(seed))]

    def gap(self, inertia: Mapping[int, float]) -> tuple[Floats, Floats]:
        """Tibshirani's gap statistic at each k, and its standard error.

        The reference is uniform in the box around the principal components.
        """
        rotated = self._principal if self._points.metric == "euclidean" else self._rows
        low, high = rotated.min(axis=0), rotated.max(axis=0)
        reference = self._log_inertia(lambda rng: rng.uniform(low, high, rotated.shape), [*inertia])
        own = _log(np.array([*inertia.values()]) / self._points.weights.sum())
        return reference.mean(axis=0) - own, reference.std(axis=0) * np.sqrt(1 + 1 / _COPIES)

    def explain_away(self, inertia: Callable[[int], float]) -> bool:
        """Whether a single normal or uniform cloud would split just as the data does."""
        ks = range(1, min(self._points.distinct(_SHAPE_TOP_K), max(2, len(self._rows) // 5)) + 1)
        own = _log(np.array([inertia(k) for k in ks]))

        def falls_like(make: Callable[[Generator], Floats]) -> bool:
            reference = self._log_inertia(make, ks)
            falls = reference[:, :1] - reference[:, 1:]
            by_chance = 0.02 + 2.5 * falls.std(axis=0, ddof=1).mean()
            return bool(np.abs(own[0] - own[1:] - falls.mean(axis=0)).mean() <= by_chance)

        if self._is_lopsided():  # Both kinds of cloud are symmetric.
            return False
        if falls_like(self._normal):
            return True
        low, high = self._rows.min(axis=0), self._rows.max(axis=0)
        if np.median(self._rows.std(axis=0) / (high - low + 1e-300)) < _LEAST_UNIFORM_SPREAD:
            return False
        return falls_like(lambda rng: rng.uniform(low, high, self._rows.shape))

    def cut_as_tightly(self, ks: Iterable[int]) -> list[int]:
        """Those ks at which the clusters of a normal cloud are as tight as the data's.

        In many columns, even those have dips between them: their border rows go to third ones.
        """
        ks = [k for k in ks if 2 * k <= len(self._rows)]
        if self._points.metric == "cosine" or not ks:
            return []
        own, cloud = (self._log_inertia(make, [1, *ks], 1)[0] for make in (self._own, self._normal))
        return [*compress(ks, own[0] - own[1:] < (1 + _BY_CHANCE) * (cloud[0] - cloud[1:]))]

    def falls(self, k: int) -> tuple[float, float]:
        """The slope of log inertia against log k: up to 10 clusters, and at its steepest past k.

        In one cloud it never grows, and even along a line it is only 2. It is measured on rows
        that were not fitted, or a few far rows with a centroid each would steepen it.
        """
        rng = np.random.default_rng(self._seed)
        rows = blurred(self._points.X[rng.permutation(len(self._points))[: 2 * _ROWS]], rng)
        fitted, others = (as_points(rows[half::2], self._points.metric) for half in (0, 1))
        most = fitted.distinct(min(len(fitted) // 4, _PROBE))
        if not (beyond := [each for each in (2 * k, 4 * k, 8 * k) if each <= most]):
            return 0.0, 0.0
        start = plus_plus(fitted, beyond[-1], rng)
        fits = (settle(fitted, start[:each], ROUGH).centroids for each in (1, 10, k, *beyond))
        first, tenth, own, *later = _log(np.array([others.nearest(c).cost.sum() for c in fits]))
        slopes = (own - np.array(later)) / np.log(np.array(beyond) / k)
        return float((first - tenth) / np.log(10)), float(slopes.max())

    def _own(self, _: Generator) -> Floats:
        return self._rows

    def _normal(self, rng: Generator) -> Floats:
        shape = len(self._rows), len(self._covariance_root)
        return np.asarray(self._rows.mean(axis=0) + rng.normal(size=shape) @ self._covariance_root)

    @cached_property
    def _covariance_root(self) -> Floats:
        centered = self._rows - self._rows.mean(axis=0)
        return np.asarray(np.linalg.qr(centered, mode="r") / np.sqrt(len(centered)))

    def _is_lopsided(self) -> bool:
        """Whether the columns, or the longest axis, are clearly more skewed than by chance."""
        rows, columns = self._rows.shape
        error = np.sqrt(6 / rows)  # the standard error of one column's skew
        by_columns = _skews(self._rows).mean() > 0.15 + error * (1 + 2 / columns**0.5)
        return bool(by_columns or _skews(self._principal[:, :1])[0] > 0.3 + 3 * error)

    @cached_property
    def _principal(self) -> Floats:
        left, spread, _ = np.linalg.svd(self._rows - self._rows.mean(axis=0), full_matrices=False)
        # An axis's sign is arbitrary; fixing it keeps results the same on every machine.
        return np.asarray(left * spread * np.where(left[0] < 0, -1, 1))

    def _log_inertia(
        self,
        make: Callable[[Generator], Floats],
        ks: Sequence[int],
        copies: int = _COPIES,
    ) -> Floats:
        """(copies, ks): the log of the mean cost of a row."""
        table = np.empty((copies, len(ks)))
        for copy in range(copies):
            cloud = as_points(make(np.random.default_rng([self._seed, copy])), self._points.metric)
            start = plus_plus(cloud, max(ks), np.random.default_rng([self._seed, copy, 1]))
            for i, k in enumerate(ks):
                rng = np.random.default_rng([self._seed, copy, k, 2])
                fit = improve(cloud, start[:k], ROUGH, rng, patience=1)
                table[copy, i] = fit.inertia / len(cloud)
        return _log(table)


def _skews(X: Floats) -> Floats:
    scores = (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-300)
    return np.asarray(np.abs((scores * scores * scores).mean(axis=0)))


def _log(inertia: Floats) -> Floats:
    return np.asarray(np.log(inertia + (inertia.max() * 1e-12 or 1.0)))

"""Stability: does each cluster come back when the rows are resampled? (Hennig's method.)"""

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.engine.lloyd import Fit
from kmeans_core.engine.points import Points
from kmeans_core.engine.sampling import within_clusters
from kmeans_core.engine.search import ROUGH, improve
from kmeans_core.engine.starts import plus_plus

UNSTABLE = 0.6  # a mean overlap below this is not to be trusted
STABLE = 0.75
HIGHLY_STABLE = 0.85

_RESAMPLES = 16
_ROWS = 2_000
_ROWS_PER_CLUSTER = 60


def stability(points: Points, fit: Fit, seed: int) -> Floats:
    """Each cluster's mean Jaccard overlap with its best match in fresh fits to resampled rows."""
    rng = np.random.default_rng([seed, fit.k, 1])
    overlaps = []
    for _ in range(_RESAMPLES):
        rows, stands_for = within_clusters([fit.labels], _ROWS, _ROWS_PER_CLUSTER, rng)
        if len(points) < 2 * _ROWS:  # A small share of a large table is a resample already.
            times = np.bincount(rng.integers(len(rows), size=len(rows)), minlength=len(rows))
            rows, stands_for = rows[times > 0], (stands_for * times)[times > 0]
        sample = points.take(rows, points.weights[rows] * stands_for)
        k = sample.distinct(fit.k)
        again = improve(sample, plus_plus(sample, k, rng), ROUGH, rng, patience=2)
        overlaps.append(_best_overlaps(fit.labels[rows], again.labels, sample.weights, fit.k))
    drawn = np.maximum(np.isfinite(overlaps).sum(axis=0), 1)
    return np.asarray(np.nansum(overlaps, axis=0) / drawn)


def _best_overlaps(old: Ints, new: Ints, weights: Floats, k: int) -> Floats:
    """For each old cluster, the highest Jaccard overlap with a new one; NaN if none was drawn."""
    shared = np.bincount(old * k + new, weights, k * k).reshape(k, k)
    size = shared.sum(axis=1)
    either = size[:, None] + shared.sum(axis=0) - shared
    return np.where(size > 0, (shared / np.where(either > 0, either, 1)).max(axis=1), np.nan)


def in_words(overlap: float) -> str:
    overlap = round(overlap, 2)  # as it is shown
    if overlap >= HIGHLY_STABLE:
        return "highly stable"
    if overlap >= STABLE:
        return "stable"
    return "somewhat stable" if overlap >= UNSTABLE else "not to be trusted"

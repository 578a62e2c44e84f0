"""`Clustering`: a prepared table with its rows in clusters. Counted from 0, largest first."""

from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.choose.silhouette import Silhouettes, silhouettes
from kmeans_core.choose.stability import stability
from kmeans_core.choose.sweep import Study
from kmeans_core.engine.ladder import largest_first
from kmeans_core.engine.lloyd import Fit
from kmeans_core.engine.points import Nearest, Points, as_centroids, as_points
from kmeans_core.features.prepared import Prepared
from kmeans_core.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Clustering:
    prepared: Prepared
    study: Study  # of the rows that shape the clusters
    centroids: Floats
    nearest: Nearest  # for the rows that get a cluster, flagged ones too

    @property
    def k(self) -> int:
        return len(self.centroids)

    @cached_property
    def assigned(self) -> Ints:
        """For each row of the table: its cluster, or -1."""
        return spread(self.nearest.labels, self.prepared.encoded.included, -1)

    @cached_property
    def distances(self) -> Floats:
        """For each row of the table: its distance to its centroid, in scaled units."""
        distance = self.study.points.distance(self.nearest.cost)
        return spread(distance, self.prepared.encoded.included, np.nan)

    @cached_property
    def members(self) -> Ints:
        """For each row that shapes the clusters: its cluster."""
        return self.nearest.labels[self.prepared.shaping_lines]

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.nearest.labels, minlength=self.k)

    @cached_property
    def inertia(self) -> Floats:
        """Of each cluster."""
        cost = self.nearest.cost[self.prepared.shaping_lines]
        return np.asarray(np.bincount(self.members, cost, self.k), dtype=np.float64)

    @cached_property
    def silhouettes(self) -> Silhouettes:
        """The sweep's own numbers wherever these are the sweep's clusters."""
        if self._renumbering is None:
            return silhouettes(self.study.points, [self.members], self.study.seed)[0]
        scored = self.study.silhouette(self.k)
        return replace(scored, labels=self._renumbering[scored.labels])

    @cached_property
    def stability(self) -> Floats:
        """Of each cluster: its mean Jaccard overlap under resampling."""
        if self._renumbering is None:
            fit = Fit(self.centroids, self.members, float(self.inertia.sum()), 0, "no_change")
            return stability(self.study.points, fit, self.study.seed)
        return self.study.stability(self.k)[np.argsort(self._renumbering)]

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two clusterings only if they put the same rows in the same clusters."""
        return sha256(self.assigned.astype(np.int16).tobytes()).hexdigest()[:24]

    @cached_property
    def separation(self) -> Floats:
        """(k, k): the distances between centroids, in scaled units."""
        points = replace(self.study.points, X=self.centroids, weights=np.ones(self.k))
        return points.distance(points.costs(self.centroids))

    @property
    def is_best_found(self) -> bool:
        return self._renumbering is not None

    @cached_property
    def _renumbering(self) -> Ints | None:
        """Our number for each cluster of the study's fit; None if the clusters differ."""
        if self.study.points.distinct(self.k) < self.k:
            return None
        theirs, ours = self.study.fit(self.k).labels, np.zeros(self.k, np.int32)
        ours[theirs] = self.members
        same = len(set(ours)) == self.k and (ours[theirs] == self.members).all()
        return ours if same else None


def spread(values: NDArray[Any], where: Mask, missing: float) -> NDArray[Any]:
    """`values` at the places that `where` marks, and `missing` elsewhere."""
    if len(values) == len(where):
        return values
    out = np.full(len(where), missing, values.dtype)
    out[where] = values
    return out


def study_of(prepared: Prepared) -> Study:
    return Study(as_points(prepared.X, prepared.recipe.metric), prepared.recipe.seed)


def _all_points(prepared: Prepared, study: Study) -> Points:
    if len(prepared.X) == len(prepared.encoded.X):
        return study.points
    return as_points(prepared.encoded.X, prepared.recipe.metric)


def cluster(prepared: Prepared, study: Study, recipe: Recipe) -> Clustering:
    """Cluster at the recipe's k or centroids, or else at the suggested k."""
    points = _all_points(prepared, study)
    if recipe.centroids is not None:
        centroids = as_centroids(recipe.centroids, points)
        if recipe.k not in (None, len(centroids)):
            raise InputError(f"k is {recipe.k}, but the recipe holds {len(centroids)} centroids.")
    else:
        centroids = study.fit(recipe.k or study.sweep.best_k).centroids
    nearest = points.nearest(centroids)
    ordered, _ = largest_first(points, centroids, nearest.labels)
    result = with_centroids(prepared, study, ordered, nearest if ordered is centroids else None)
    if result.k < 2 or not np.bincount(result.members, minlength=result.k).all():
        raise InputError("These centroids leave a cluster with no rows. Try another start.")
    return result


def with_centroids(
    prepared: Prepared, study: Study, centroids: Floats, nearest: Nearest | None = None
) -> Clustering:
    """Cluster at exactly these centroids, in this order."""
    return Clustering(
        prepared, study, centroids, nearest or _all_points(prepared, study).nearest(centroids)
    )
